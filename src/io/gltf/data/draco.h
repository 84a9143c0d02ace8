/* Draco's decoder, behind a C function. */
#ifndef PHYSICS_IO_GLTF_DATA_DRACO_H
#define PHYSICS_IO_GLTF_DATA_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gltf_draco_request {
    const char *data;
    size_t size;
    uint32_t position_id; /* of the attribute */
    /* Each is asked before the memory is taken, and ends the decoding by giving false or NULL. The first hears of the
     * triangles, then the second of the bytes of the decoder's own arrays. The third gives the memory of the result. */
    bool (*allow_triangles)(void *context, size_t count);
    bool (*allow_bytes)(void *context, uint64_t size);
    void *(*allocate)(void *context, size_t size);
    void *context;
} gltf_draco_request;

typedef struct gltf_draco_mesh {
    size_t point_count, triangle_count;
    int component;         /* glTF's code for the type of a coordinate */
    const char *positions; /* three coordinates for each point */
    size_t stride;
    const uint32_t *indices;
    char error[200];
} gltf_draco_mesh;

bool gltf_draco_decode(const gltf_draco_request *request, gltf_draco_mesh *mesh);

#ifdef __cplusplus
}
#endif
#endif
