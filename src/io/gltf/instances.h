/* EXT_mesh_gpu_instancing: a node's mesh stands at each of its instances, and not at the node. */
#ifndef PHYSICS_IO_GLTF_INSTANCES_H
#define PHYSICS_IO_GLTF_INSTANCES_H

#include "io/gltf/data/accessors.h"

typedef struct gltf_instances {
    size_t count;
    gltf_accessor translations, rotations, scales; /* each has no `json` if the file leaves it out */
} gltf_instances;

/* Counts them against the limit of nodes, before any is decoded. */
void gltf_count_instances(gltf_reader *reader, gltf_node *node);

gltf_instances gltf_open_instances(const gltf_reader *reader, const gltf_node *node);

/* A node that has only the instance's transform, as a child of the instanced one. */
gltf_node gltf_read_instance(const gltf_reader *reader, const gltf_instances *instances, size_t index);

#endif
