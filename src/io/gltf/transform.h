/* The linear part of a glTF transform, which may scale unevenly, mirror and shear. */
#ifndef PHYSICS_IO_GLTF_TRANSFORM_H
#define PHYSICS_IO_GLTF_TRANSFORM_H

#include <physics/math.h>

/* Where the three axes go. */
typedef struct gltf_linear {
    phy_vec3 x, y, z;
} gltf_linear;

typedef struct gltf_affine {
    gltf_linear linear;
    phy_vec3 origin;
} gltf_affine;

gltf_linear gltf_linear_identity(void);
gltf_linear gltf_linear_from_rotation(phy_quat rotation);
phy_vec3 gltf_linear_apply(gltf_linear map, phy_vec3 v);

/* `inner`, then `outer`. */
gltf_linear gltf_linear_multiply(gltf_linear outer, gltf_linear inner);
gltf_affine gltf_affine_multiply(gltf_affine outer, gltf_affine inner);

/* A scale along the axes, then `map`. */
gltf_linear gltf_linear_scale_axes(gltf_linear map, phy_vec3 scale);

bool gltf_linear_is_zero(gltf_linear map);
float gltf_linear_determinant(gltf_linear map);

/* The rotation of a map that does not mirror, by Gram-Schmidt from X, then Y; `fallback` if it flattens two axes. */
phy_quat gltf_linear_rotation(gltf_linear map, phy_quat fallback);

/* What is left of a map once `rotation` is undone, with rounding noise taken out so that equal scales compare equal. */
gltf_linear gltf_linear_unrotate(gltf_linear map, phy_quat rotation);

/* Whether a result of gltf_linear_unrotate is a scale along the axes; if so, stores its size along each. */
bool gltf_linear_is_scale(gltf_linear map, phy_vec3 *scale);

phy_mat4 gltf_linear_to_matrix(gltf_linear map);

#endif
