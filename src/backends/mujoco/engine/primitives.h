/* Contacts between primitives, by MuJoCo's own collision functions. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_PRIMITIVES_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_PRIMITIVES_H

#include "backends/mujoco/algebra.h"

#include <physics/backend.h>

#include <mujoco/mujoco.h>

enum {
    PMJ_MANIFOLD_POINTS = 8
};

/* A minimal mjModel and mjData with two geoms, which is all that MuJoCo's collision functions read. It starts
 * zeroed. */
typedef struct pmj_geoms {
    mjModel m;
    mjData d;
    double sizes[2][3], positions[2][3], rotations[2][9];
} pmj_geoms;

typedef struct pmj_shape_contact {
    vec position, normal; /* the position is midway between the surfaces; the normal points from a to b */
    double gap;
} pmj_shape_contact;

typedef struct pmj_shape_manifold {
    pmj_shape_contact points[PMJ_MANIFOLD_POINTS];
    int point_count;
    uint32_t triangle;
    const phy_material *material; /* a concave shape's own, or NULL */
} pmj_shape_manifold;

/* A primitive as MuJoCo describes it. */
typedef struct pmj_geom {
    mjtGeom type;
    pmj_frame frame;
    vec size;
} pmj_geom;

pmj_geom pmj_geom_of(const phy_shape *shape, pmj_frame frame);

/* Stores the manifold where two shapes are at most `margin` apart. Returns 1 if there is one and 0 if not, or -1 if
 * MuJoCo has no exact function for such a pair. */
int pmj_collide_primitives(pmj_geoms *geoms, const phy_shape *const pair[2], const pmj_frame frames[2], double margin,
                           pmj_shape_manifold *manifold);

#endif
