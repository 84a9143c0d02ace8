#include "io/gltf/transform.h"

#include "base/values.h"

/* Shear under this share of an axis's length is taken for the rounding of a file's quaternions and matrices. */
static const float noise = 1e-4f;

/* Lengths are rounded to this many bits, 8 parts in a million, which is above what a few rotations leave. */
static const int significant_bits = 17;

gltf_linear gltf_linear_identity(void) {
    return (gltf_linear){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
}

gltf_linear gltf_linear_from_rotation(phy_quat rotation) {
    const gltf_linear axes = gltf_linear_identity();
    return (gltf_linear){phy_quat_rotate(rotation, axes.x), phy_quat_rotate(rotation, axes.y),
                         phy_quat_rotate(rotation, axes.z)};
}

phy_vec3 gltf_linear_apply(gltf_linear map, phy_vec3 v) {
    return phy_vec3_add_scaled(phy_vec3_add_scaled(phy_vec3_scale(map.x, v.x), map.y, v.y), map.z, v.z);
}

gltf_linear gltf_linear_multiply(gltf_linear outer, gltf_linear inner) {
    return (gltf_linear){gltf_linear_apply(outer, inner.x), gltf_linear_apply(outer, inner.y),
                         gltf_linear_apply(outer, inner.z)};
}

gltf_affine gltf_affine_multiply(gltf_affine outer, gltf_affine inner) {
    return (gltf_affine){gltf_linear_multiply(outer.linear, inner.linear),
                         phy_vec3_add(outer.origin, gltf_linear_apply(outer.linear, inner.origin))};
}

gltf_linear gltf_linear_scale_axes(gltf_linear map, phy_vec3 scale) {
    return (gltf_linear){phy_vec3_scale(map.x, scale.x), phy_vec3_scale(map.y, scale.y),
                         phy_vec3_scale(map.z, scale.z)};
}

bool gltf_linear_is_zero(gltf_linear map) {
    return phyi_is_zero(map.x) && phyi_is_zero(map.y) && phyi_is_zero(map.z);
}

float gltf_linear_determinant(gltf_linear map) {
    return phy_vec3_dot(phy_vec3_cross(map.x, map.y), map.z);
}

/* Matrix to quaternion, by Shepperd's method. Each row is the quaternion times four times one of its components, and
 * the row of the largest component is the most precise. */
static phy_quat rotation_of_axes(phy_vec3 x, phy_vec3 y, phy_vec3 z) {
    const phy_quat rows[] = {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                             {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                             {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                             {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    const float squares[] = {rows[0].x, rows[1].y, rows[2].z, rows[3].w};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = squares[i] > squares[best] ? i : best;
    }
    return phy_quat_normalize(rows[best]);
}

phy_quat gltf_linear_rotation(gltf_linear map, phy_quat fallback) {
    const phy_vec3 given_y = phy_vec3_normalize(map.y), given_z = phy_vec3_normalize(map.z);
    const phy_vec3 x = phy_vec3_normalize(phy_vec3_length(map.x) > 0 ? map.x : phy_vec3_cross(given_y, given_z));
    const phy_vec3 normal = phy_vec3_cross(x, phy_vec3_length(given_y) > 0 ? given_y : phy_vec3_cross(given_z, x));
    if (!(phy_vec3_length(normal) > noise)) {
        return fallback;
    }
    const phy_vec3 z = phy_vec3_normalize(normal);
    return rotation_of_axes(x, phy_vec3_cross(z, x), z);
}

static float clean(float value, float length) {
    int exponent;
    const float fraction = frexpf(value, &exponent);
    return fabsf(value) <= noise * length
               ? 0
               : ldexpf(roundf(ldexpf(fraction, significant_bits)), exponent - significant_bits);
}

static phy_vec3 unrotate_axis(phy_vec3 axis, phy_quat rotation) {
    const phy_vec3 v = phy_quat_unrotate(rotation, axis);
    const float length = phy_vec3_length(v);
    return phy_vec3_make(clean(v.x, length), clean(v.y, length), clean(v.z, length));
}

gltf_linear gltf_linear_unrotate(gltf_linear map, phy_quat rotation) {
    return (gltf_linear){unrotate_axis(map.x, rotation), unrotate_axis(map.y, rotation),
                         unrotate_axis(map.z, rotation)};
}

bool gltf_linear_is_scale(gltf_linear map, phy_vec3 *scale) {
    *scale = phy_vec3_make(fabsf(map.x.x), fabsf(map.y.y), fabsf(map.z.z));
    return map.x.y == 0 && map.x.z == 0 && map.y.x == 0 && map.y.z == 0 && map.z.x == 0 && map.z.y == 0;
}

phy_mat4 gltf_linear_to_matrix(gltf_linear map) {
    return (phy_mat4){
        {map.x.x, map.x.y, map.x.z, 0, map.y.x, map.y.y, map.y.z, 0, map.z.x, map.z.y, map.z.z, 0, 0, 0, 0, 1}};
}
