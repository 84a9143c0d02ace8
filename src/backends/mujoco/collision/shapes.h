/* Contact manifolds between two shapes. MuJoCo's own collision functions take the pairs of primitives that they
 * handle exactly, and the core's geometry takes the rest. */
#ifndef PHYSICS_BACKENDS_MUJOCO_COLLISION_SHAPES_H
#define PHYSICS_BACKENDS_MUJOCO_COLLISION_SHAPES_H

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

bool pmj_shape_is_concave(const phy_geometry_services *geometry, const phy_shape *shape);

/* Stores the manifolds where two shapes are at most `margin` apart, and returns their count. `origin` is any point
 * near the contact: poses are made relative to it before they are rounded to floats. */
int pmj_collide(const phy_geometry_services *geometry, pmj_geoms *geoms, const phy_shape *const pair[2],
                const pmj_frame frames[2], vec origin, double margin, pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]);

/* The same for shapes that cannot move along Z. */
int pmj_collide_in_plane(const phy_geometry_services *geometry, const phy_shape *const pair[2],
                         const pmj_frame frames[2], vec origin, double margin,
                         pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS]);

#endif
