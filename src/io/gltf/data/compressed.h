/* KHR_draco_mesh_compression. */
#ifndef PHYSICS_IO_GLTF_DATA_COMPRESSED_H
#define PHYSICS_IO_GLTF_DATA_COMPRESSED_H

#include "io/gltf/data/accessors.h"

/* If a primitive has its data only in Draco's form, puts the decoded positions and indices in place of those that its
 * accessors describe, and returns true. Without `decode`, it gives only the count of the indices. */
bool gltf_open_draco(const gltf_reader *reader, const json_t *primitive, bool decode, gltf_accessor *positions,
                     gltf_accessor *indices);

#endif
