/* A collider's geometry: an implicit shape, or the meshes of a node, with the stretch of the collider's own node. */
#ifndef GLTF_GEOMETRY_H
#define GLTF_GEOMETRY_H

#include "io/gltf/reader.h"

typedef enum gltf_form {
    GLTF_SURFACE,     /* the triangles */
    GLTF_HULL,        /* their hull */
    GLTF_CONVEX_PARTS /* hulls that stand for them */
} gltf_form;

/* Where a mesh comes from: one of the three. */
typedef struct gltf_source {
    const json_t *shape;   /* an implicit shape, which only has a hull */
    const json_t *mesh;    /* a mesh at rest */
    const gltf_node *node; /* a node's mesh with its morph weights, and with `children` those beneath it */
    bool children;
} gltf_source;

/* Returns the index of a mesh that will be needed, shared by all that ask for the same, and counts its triangles. */
size_t gltf_plan_mesh(gltf_reader *reader, gltf_source source, gltf_form form, gltf_linear stretch);

/* Makes a planned mesh, once. NULL, with a note, if it has no triangles. */
phy_mesh *gltf_planned_mesh(gltf_reader *reader, size_t plan);

/* Adds a source's triangles to the reader's soup, or with `count_only` charges the job for them (triangles.c). */
void gltf_gather_triangles(gltf_reader *reader, gltf_source source, gltf_linear stretch, bool count_only);

/* Sets a def's shape, and adjusts its pose, from an implicit shape on a node. With `solid` it must have a volume.
 * Returns false, with a note, if it is left out (shapes.c). */
bool gltf_set_implicit_shape(gltf_reader *reader, const json_t *shape, const gltf_node *node, bool solid,
                             phy_collider_def *def);

/* Adds the corners of an implicit shape to the reader's soup (shapes.c). */
void gltf_gather_shape(gltf_reader *reader, const json_t *shape, gltf_linear stretch);

#endif
