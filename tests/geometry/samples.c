#include "samples.h"

static uint64_t sequence;

void check_near(double actual, double expected, double tolerance, const char *text, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        fail_msg("line %d: %s is %.9g, not within %g of %.9g", line, text, actual, tolerance, expected);
    }
}

void sample_seed(uint64_t seed) {
    sequence = seed;
}

uint32_t sample_below(uint32_t count) {
    sequence = sequence * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((sequence >> 32U) * count) >> 32U);
}

float sample_between(float lower, float upper) {
    return lower + (upper - lower) * (float)sample_below(1U << 24U) / (float)(1U << 24U);
}

phy_vec3 sample_point(float reach) {
    const float x = sample_between(-reach, reach);
    const float y = sample_between(-reach, reach);
    return (phy_vec3){x, y, sample_between(-reach, reach)};
}

phy_vec3 sample_direction(void) {
    return phy_vec3_normalize(sample_point(1));
}

phy_quat sample_rotation(void) {
    const float quarter = 1.57079633F;
    if (sample_below(4) == 0) {
        const phy_quat first = phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, quarter * (float)sample_below(4));
        return phy_quat_multiply(first,
                                 phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, quarter * (float)sample_below(4)));
    }
    const phy_vec3 axis = sample_direction();
    return phy_quat_from_axis_angle(axis, sample_between(0, 4 * quarter));
}

phy_shape sample_convex(int kind, float size) {
    const float first = size * sample_between(0.2F, 0.8F);
    const float second = size * sample_between(0.2F, 0.7F);
    const phy_vec3 half = {first, second, size * sample_between(0.2F, 0.8F)};
    const phy_shape primitives[] = {phy_shape_sphere(first), phy_shape_box(half), phy_shape_capsule(first, second),
                                    phy_shape_cylinder(first, second)};
    if (kind < 4) {
        return primitives[kind];
    }
    phy_vec3 points[60];
    const size_t count = kind == 4 ? 12 : 60;
    for (size_t i = 0; i < count; i++) {
        points[i] = phy_vec3_multiply(sample_direction(), half);
    }
    return phy_shape_mesh(phy_mesh_create_hull(points, count));
}

double support_distance(const phy_shape *shape, phy_pose pose, phy_vec3 direction) {
    const vec d = vec_abs(vec_from(phy_quat_unrotate(pose.rotation, direction)));
    const double origin = vec_dot(vec_from(pose.position), vec_from(direction));
    if (shape->type == PHY_BOX) {
        return origin + vec_dot(d, vec_from(shape->half_extents));
    }
    if (shape->type != PHY_MESH) {
        return origin + d.y * shape->half_height + shape->radius * (shape->type == PHY_CYLINDER ? hypot(d.x, d.z) : 1);
    }
    const phy_mesh_def def = phy_mesh_definition(shape->mesh);
    double reach = -INFINITY;
    for (size_t i = 0; i < def.vertex_count; i++) {
        reach = fmax(reach, phy_vec3_dot(phy_quat_rotate(pose.rotation, def.vertices[i]), direction));
    }
    return origin + reach;
}

void soup_add_triangle(soup *triangles, phy_vec3 a, phy_vec3 b, phy_vec3 c) {
    const bool flipped = sample_below(2) == 0;
    const phy_vec3 corners[3] = {a, flipped ? c : b, flipped ? b : c};
    for (uint32_t i = 0; i < 3; i++) {
        triangles->vertices[3 * triangles->count + i] = corners[i];
        triangles->indices[3 * triangles->count + i] = 3 * triangles->count + i;
    }
    triangles->count++;
}

void soup_add_quad(soup *triangles, phy_vec3 corner, phy_vec3 along, phy_vec3 across) {
    const phy_vec3 opposite = phy_vec3_add(phy_vec3_add(corner, along), across);
    soup_add_triangle(triangles, corner, phy_vec3_add(corner, along), opposite);
    soup_add_triangle(triangles, corner, opposite, phy_vec3_add(corner, across));
}

void soup_add_box(soup *triangles, phy_vec3 lower, phy_vec3 upper) {
    const phy_vec3 edges[3] = {{upper.x - lower.x, 0, 0}, {0, upper.y - lower.y, 0}, {0, 0, upper.z - lower.z}};
    for (int i = 0; i < 3; i++) {
        soup_add_quad(triangles, lower, edges[i], edges[(i + 1) % 3]);
        soup_add_quad(triangles, upper, phy_vec3_negate(edges[i]), phy_vec3_negate(edges[(i + 1) % 3]));
    }
}

phy_shape soup_finish(soup *triangles) {
    const size_t count = triangles->count;
    triangles->count = 0;
    return phy_shape_mesh(phy_mesh_create_triangles(triangles->vertices, 3 * count, triangles->indices, count));
}

void box_corners(phy_vec3 center, phy_vec3 half, phy_vec3 corners[8]) {
    for (unsigned i = 0; i < 8; i++) {
        const phy_vec3 signs = {i & 1U ? 1.0F : -1.0F, i & 2U ? 1.0F : -1.0F, i & 4U ? 1.0F : -1.0F};
        corners[i] = phy_vec3_add(center, phy_vec3_multiply(half, signs));
    }
}
