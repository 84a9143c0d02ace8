/* Projecting a displacement onto the intersection of a few half-spaces, for sliding and depenetration. */
#ifndef PHYSICS_KIT_CHARACTER_PLANES_H
#define PHYSICS_KIT_CHARACTER_PLANES_H

#include <physics/math.h>

enum {
    PHYI_MAX_PLANES = 8
};

/* Each allows the displacements x with dot(normal, x) >= offset. */
typedef struct phyi_planes {
    phy_vec3 normals[PHYI_MAX_PLANES];
    float offsets[PHYI_MAX_PLANES];
    int count;
} phyi_planes;

/* A plane takes the place of one with the same normal or, when there is no room, of the oldest. */
void phyi_planes_add(phyi_planes *planes, phy_vec3 normal, float offset);

/* Finds the allowed displacement nearest to `desired`. False if the planes allow none. */
bool phyi_planes_nearest(const phyi_planes *planes, phy_vec3 desired, phy_vec3 *nearest);

/* The same with the offsets taken as 0, which always allows standing still. */
phy_vec3 phyi_planes_clip(const phyi_planes *planes, phy_vec3 desired);

#endif
