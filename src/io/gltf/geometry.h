/* The meshes that colliders need. Each distinct one is first planned, which counts its triangles against the limit, and
 * later made once. */
#ifndef PHYSICS_IO_GLTF_GEOMETRY_H
#define PHYSICS_IO_GLTF_GEOMETRY_H

#include "io/gltf/triangles.h"

typedef enum gltf_form {
    GLTF_SURFACE,     /* the triangles */
    GLTF_HULL,        /* their hull */
    GLTF_CONVEX_PARTS /* hulls that stand for them */
} gltf_form;

/* Returns the index of a mesh that will be needed, shared by all that ask for the same, and counts its triangles. */
size_t gltf_plan_mesh(gltf_reader *reader, gltf_source source, gltf_form form, gltf_linear stretch);

/* Makes a planned mesh, once. NULL, with a note, if it has no triangles. */
phy_mesh *gltf_planned_mesh(gltf_reader *reader, size_t plan);

#endif
