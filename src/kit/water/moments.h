/* The solids that water acts on, and what it needs to know of the part that is wet. */
#ifndef PHYSICS_KIT_WATER_MOMENTS_H
#define PHYSICS_KIT_WATER_MOMENTS_H

#include "kit/tensor.h"

#include <physics/mesh.h>

/* A collider, or one hull of a set. 2D shapes are 1 m thick, so that their volume is their area. */
typedef struct phyi_piece {
    phy_shape shape;
    const phy_mesh_def *mesh;
    size_t first_triangle, triangle_count;
    region box; /* around it, in its own axes */
} phyi_piece;

/* Integrals over a solid, in its own axes and with p measured from the centre of its box. They add up. */
typedef struct phyi_moments {
    double volume;
    vec first;         /* of p dV */
    tensor second;     /* of p p^T dV */
    tensor skin;       /* of n n^T dA, over its own faces */
    double waterplane; /* the area that the surface cuts from it, less that of any interface */
} phyi_moments;

/* Adds moments that were measured from a point at `shift`, by the parallel axis theorem. */
static inline void phyi_add_moments(phyi_moments *total, const phyi_moments *part, vec shift) {
    if (part->volume > 0) {
        const vec before = vec_scale(part->first, 1 / part->volume), after = vec_add(before, shift);
        const tensor change = tensor_along(tensor_outer(after), tensor_outer(before), -1);
        total->volume += part->volume;
        total->first = vec_along(total->first, after, part->volume);
        total->second = tensor_add(total->second, tensor_along(part->second, change, part->volume));
        total->skin = tensor_add(total->skin, part->skin);
        total->waterplane += part->waterplane;
    }
}

#endif
