/* Where two colliders touch, or may within the step. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_NARROW_PHASE_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_NARROW_PHASE_H

#include "backends/mujoco/world.h"

/* Adds the manifolds between two colliders to `results`, and returns whether there were any. */
bool pmj_add_contacts(const pmj_world *world, pmj_worker *worker, pmj_narrow_results *results, uint32_t collider_a,
                      uint32_t collider_b);

/* Adds the manifolds where a collider presses into one that is not dynamic, if its body ends the step at `end`. */
void pmj_add_penetrating_contacts(const pmj_world *world, pmj_worker *worker, pmj_narrow_results *results,
                                  uint32_t collider, uint32_t other, pmj_frame end);

#endif
