/* The container, the JSON, and the version and extensions that the file declares. */
#ifndef PHYSICS_IO_GLTF_DOCUMENT_H
#define PHYSICS_IO_GLTF_DOCUMENT_H

#include "io/gltf/reader.h"

void gltf_parse(gltf_reader *reader, import_bytes bytes);
void gltf_check_extensions(gltf_reader *reader);

#endif
