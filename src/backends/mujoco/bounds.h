/* The broad phase: where each collider is, and the box that holds it throughout a step. */
#ifndef PMJ_BOUNDS_H
#define PMJ_BOUNDS_H

#include "instance.h"

/* Colliders this near get contact points whatever their speed, in metres. */
#define PMJ_CONTACT_MARGIN ((double)PHY_PART_DISTANCE)

/* Takes a collider's shape and pose from the scene, adding it if it is new. */
void pmj_measure_collider(pmj_instance *instance, uint32_t collider);

void pmj_remove_collider(pmj_instance *instance, uint32_t collider);

/* Puts a body's colliders at its frame, in boxes that cover a step at its expected velocity. */
void pmj_place_colliders(pmj_instance *instance, uint32_t body);

/* Lists, in instance->candidates and by rising slot, the colliders that may collide with this one and whose boxes meet
 * `box`. Those of simulated bodies before `first_order` are left out. */
void pmj_find_candidates(pmj_instance *instance, uint32_t collider, phy_aabb box, uint32_t first_order);

/* A box stretched over a motion of its centre. */
phy_aabb pmj_sweep_box(phy_aabb box, vec travel, double margin);

#endif
