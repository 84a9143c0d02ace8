/* The file's nodes: their tree, and where those of the scene stand. */
#ifndef PHYSICS_IO_GLTF_NODES_H
#define PHYSICS_IO_GLTF_NODES_H

#include "io/gltf/reader.h"

void gltf_read_nodes(gltf_reader *reader);

void gltf_set_transform(gltf_node *node, phy_vec3 translation, phy_quat rotation, phy_vec3 scale);

/* Splits the node's transform, with its parent's stretch, into a pose and a stretch of its own. */
void gltf_place_node(gltf_node *node, const gltf_node *parent);

bool gltf_is_beneath(const gltf_reader *reader, const gltf_node *node, const gltf_node *ancestor);

/* Returns the scene's name. */
const char *gltf_place_scene(gltf_reader *reader, int scene);
void gltf_note_animations(gltf_reader *reader);

/* Makes the node the place of notes and errors. */
void gltf_at_node(const gltf_reader *reader, const gltf_node *node);

/* The node that a member refers to, which it must have. */
gltf_node *gltf_node_reference(const gltf_reader *reader, const json_t *object, const char *key);

#endif
