/* Buffers and their views: a file's binary data, as bytes. A view that is compressed with meshopt is decoded when it is
 * first read. */
#ifndef PHYSICS_IO_GLTF_DATA_VIEWS_H
#define PHYSICS_IO_GLTF_DATA_VIEWS_H

#include "io/gltf/reader.h"

void gltf_load_buffers(gltf_reader *reader);

/* The bytes of the bufferView that `user` must refer to. Without `decode`, a compressed one gives only its size. */
import_bytes gltf_view_bytes(const gltf_reader *reader, const json_t *user, bool decode);

#endif
