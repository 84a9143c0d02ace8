/* Physics materials and collision filters. */
#ifndef PHYSICS_IO_GLTF_MATERIALS_H
#define PHYSICS_IO_GLTF_MATERIALS_H

#include "io/gltf/reader.h"

void gltf_read_materials(gltf_reader *reader);
void gltf_read_filters(gltf_reader *reader);

#endif
