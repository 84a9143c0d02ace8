/* Nodes, bodies, colliders and triggers. */
#ifndef PHYSICS_IO_GLTF_BODIES_H
#define PHYSICS_IO_GLTF_BODIES_H

#include "io/gltf/reader.h"

/* The first stage plans, so that a file past a limit is refused before the slow work. */
void gltf_plan_body(gltf_reader *reader, gltf_node *node);
void gltf_create_node(gltf_reader *reader, gltf_node *node);
void gltf_create_colliders(gltf_reader *reader, gltf_node *node);
void gltf_set_mass(gltf_reader *reader, gltf_node *node);

#endif
