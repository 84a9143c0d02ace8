/* Contacts are found for the motion that a body starts a step with. A blow changes that motion: one end of a rod lands,
 * and the other slams down on ground that it was not expected to reach. A sweep, too, finds only a pair's
 * first impact. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_MISSED_CONTACTS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_MISSED_CONTACTS_H

#include "backends/mujoco/island_context.h"

/* Adds to the task's missed manifolds where the model's present poses press into bodies that are not dynamic. Returns
 * whether there are new ones, in which case the island should be solved again. */
bool pmj_find_missed_contacts(pmj_island_context *context);

#endif
