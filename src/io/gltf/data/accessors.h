/* Accessors: typed views of a file's buffers, checked against their bounds when they are opened. */
#ifndef PHYSICS_IO_GLTF_DATA_ACCESSORS_H
#define PHYSICS_IO_GLTF_DATA_ACCESSORS_H

#include "io/gltf/reader.h"

typedef enum gltf_component {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126
} gltf_component;

typedef struct gltf_accessor {
    const json_t *json;
    size_t count, width; /* elements, and components in each */
    gltf_component component;
    bool normalized;
    const char *data; /* NULL: zeros */
    size_t stride;
    /* Elements that replace those of `data`, by rising index. */
    size_t sparse_count, sparse_index_size;
    const char *sparse_indices, *sparse_values;
} gltf_accessor;

/* Open the accessor that a member refers to, which it must have, as vectors or as indices. Without `decode`, which
 * spares decompressing it, it cannot be read. */
gltf_accessor gltf_open_vectors(const gltf_reader *reader, const json_t *object, const char *key, size_t width,
                                bool decode);
gltf_accessor gltf_open_indices(const gltf_reader *reader, const json_t *object, const char *key, bool decode);

/* `element` is below the accessor's count. */
phy_vec3 gltf_read_vector(const gltf_accessor *accessor, size_t element);
phy_quat gltf_read_quaternion(const gltf_accessor *accessor, size_t element);
size_t gltf_read_index(const gltf_accessor *accessor, size_t element);

void gltf_check_accessors(const gltf_reader *reader);

#endif
