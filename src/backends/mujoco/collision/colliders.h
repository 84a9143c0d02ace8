/* Keeps colliders' frames and their proxies in the shared broad phase up to date, and asks it what a collider may meet.
 * MuJoCo keeps no contacts between steps, so pairs are found afresh in each. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_COLLIDERS_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_COLLIDERS_H

#include "backends/mujoco/world.h"

/* Colliders this near get contact points whatever their speed, in metres. */
#define PMJ_CONTACT_MARGIN ((double)PHY_PART_DISTANCE)

/* Takes a collider's shape and pose from the scene, adding it if it is new. */
void pmj_set_proxy(pmj_world *world, uint32_t collider);

/* Puts a body's colliders at its frame, in boxes that cover a step at its expected velocity. */
void pmj_place_colliders(pmj_world *world, uint32_t body);

/* Lists, as the worker's neighbours, the colliders whose boxes meet `box`. Those of simulated bodies before
 * `first_order` are left out. */
void pmj_find_neighbours(const pmj_world *world, pmj_worker *worker, phy_aabb box, uint32_t first_order);

/* Narrows those down in the same way, to the ones that may collide with `collider`, and lists them by rising slot as
 * the worker's candidates. */
void pmj_choose_candidates(const pmj_world *world, pmj_worker *worker, uint32_t collider, phy_aabb box,
                           uint32_t first_order);

#endif
