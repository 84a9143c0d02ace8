/* Remembers which pairs a one-way collider stops and which it lets pass. */
#ifndef PMJ_PASSAGES_H
#define PMJ_PASSAGES_H

#include "instance.h"

/* Whether two colliders pass through each other, given their nearest point. The normal is from a to b. */
bool pmj_passes(pmj_instance *instance, const uint32_t colliders[2], vec normal, double gap);

/* Whether either collider is one-way. */
bool pmj_is_one_way(const phy_scene *scene, const uint32_t colliders[2]);

/* Keeps this step's decisions for the next, and forgets the pairs that it did not meet. */
void pmj_keep_passages(pmj_instance *instance);

#endif
