/* The triangles of meshes and of trees of nodes. */
#ifndef PHYSICS_IO_GLTF_TRIANGLES_H
#define PHYSICS_IO_GLTF_TRIANGLES_H

#include "io/gltf/reader.h"

/* Where a mesh comes from: one of the three. */
typedef struct gltf_source {
    const json_t *shape; /* an implicit shape, which only has a hull */
    const json_t *mesh;  /* a mesh at rest */
    const gltf_node
        *node; /* a node's mesh with its morph weights, and with `children` its instances and the nodes beneath it */
    bool children;
} gltf_source;

/* Adds a source's triangles to the reader's soup, or with `count_only` charges the job for them. */
void gltf_gather_triangles(gltf_reader *reader, gltf_source source, gltf_linear stretch, bool count_only);

#endif
