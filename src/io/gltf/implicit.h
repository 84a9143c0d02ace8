/* The shapes of KHR_implicit_shapes: reading their sizes, and turning them into points for a hull. */
#ifndef PHYSICS_IO_GLTF_IMPLICIT_H
#define PHYSICS_IO_GLTF_IMPLICIT_H

#include "io/gltf/reader.h"

/* What a plane that is endless along one axis only is cut to, in metres. */
#define GLTF_STRIP_LENGTH 2000.0f

typedef struct gltf_implicit_shape {
    phy_shape_type type; /* PHY_MESH for one that this extension does not define */
    phy_vec3 half_size;  /* of a box or a plane; y is also half the height of a capsule or a cylinder */
    float bottom, top;   /* radii */
    bool double_sided;
} gltf_implicit_shape;

gltf_implicit_shape gltf_read_shape(const gltf_reader *reader, const json_t *json);

/* Adds the corners of an implicit shape to the reader's soup. */
void gltf_gather_shape(gltf_reader *reader, const json_t *shape, gltf_linear stretch);

#endif
