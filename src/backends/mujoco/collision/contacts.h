/* Finds the contacts of a step, on all threads, and reports them once they have been solved. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTACTS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_CONTACTS_H

#include "backends/mujoco/world.h"

/* Finds the contacts of the simulated bodies, adding to the step the sleepers that they touch or are joined to. */
void pmj_find_contacts(pmj_world *world);

/* Lists the manifolds that pushed or came near. */
void pmj_report_contacts(pmj_world *world);

#endif
