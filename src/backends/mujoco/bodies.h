/* Keeps the backend's records of bodies, colliders and joints in step with the scene. */
#ifndef PMJ_BODIES_H
#define PMJ_BODIES_H

#include "world.h"

/* Takes the scene's edits. The only failure is running out of memory. */
void pmj_commit(pmj_world *world, const phy_changes *changes);

/* Takes a body's pose and velocity from the scene. A body that is not dynamic is left still. */
void pmj_read_state(pmj_world *world, uint32_t body);

#endif
