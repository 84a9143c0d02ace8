/* Implicit shapes: the library's own where the node's stretch allows, and otherwise hulls or triangles. */
#ifndef PHYSICS_IO_GLTF_SHAPES_H
#define PHYSICS_IO_GLTF_SHAPES_H

#include "io/gltf/geometry.h"

/* Sets a def's shape, and adjusts its pose, from an implicit shape on a node. With `solid` it must have a volume.
 * Returns false, with a note, if it is left out. */
bool gltf_set_implicit_shape(gltf_reader *reader, const json_t *shape, const gltf_node *node, bool solid,
                             phy_collider_def *def);

#endif
