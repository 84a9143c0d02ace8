/* Any shape as triangles. */
#include "base/check.h"
#include "kit/report.h"

#include <physics/debug_draw.h>
#include <physics/mesh.h>

enum {
    MAX_SEGMENTS = 1024
};

static const float QUARTER_TURN = 1.57079633f;

typedef struct surface {
    phy_drawn_triangle *triangles;
    size_t count, capacity;
    int segments;
} surface;

/* A circle about Y, and how the surface faces there. */
typedef struct ring {
    float radius, height;
    float outward, upward;
} ring;

static void add(surface *mesh, phy_drawn_triangle triangle) {
    if (mesh->count < mesh->capacity) {
        mesh->triangles[mesh->count] = triangle;
    }
    mesh->count++;
}

static void add_flat(surface *mesh, phy_vec3 a, phy_vec3 b, phy_vec3 c) {
    const phy_vec3 area =
        phy_vec3_cross(phy_vec3_normalize(phy_vec3_sub(b, a)), phy_vec3_normalize(phy_vec3_sub(c, a)));
    const phy_vec3 normal = phy_vec3_length(area) > 0 ? phy_vec3_normalize(area) : phy_vec3_make(0, 1, 0);
    add(mesh, (phy_drawn_triangle){{a, b, c}, {normal, normal, normal}});
}

/* The rectangle about `center` that faces along u x v. */
static void add_rectangle(surface *mesh, phy_vec3 center, phy_vec3 u, phy_vec3 v) {
    const phy_vec3 first = phy_vec3_sub(center, phy_vec3_add(u, v));
    const phy_vec3 third = phy_vec3_add(center, phy_vec3_add(u, v));
    add_flat(mesh, first, phy_vec3_add(center, phy_vec3_sub(u, v)), third);
    add_flat(mesh, first, third, phy_vec3_add(center, phy_vec3_sub(v, u)));
}

static void add_box(surface *mesh, phy_vec3 half) {
    const phy_vec3 axes[3] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    for (int i = 0; i < 3; i++) {
        add_rectangle(mesh, axes[i], axes[(i + 1) % 3], axes[(i + 2) % 3]);
        add_rectangle(mesh, phy_vec3_negate(axes[i]), axes[(i + 2) % 3], axes[(i + 1) % 3]);
    }
}

static void add_between_rings(surface *mesh, const ring *const rings[3], const int places[3]) {
    phy_drawn_triangle triangle;
    for (int i = 0; i < 3; i++) {
        const float angle = 4 * QUARTER_TURN * (float)(places[i] % mesh->segments) / (float)mesh->segments;
        const ring *on = rings[i];
        triangle.corners[i] = phy_vec3_make(on->radius * sinf(angle), on->height, on->radius * cosf(angle));
        triangle.normals[i] = phy_vec3_make(on->outward * sinf(angle), on->upward, on->outward * cosf(angle));
    }
    add(mesh, triangle);
}

/* The rings are in order from the bottom of the profile to its top. */
static void add_band(surface *mesh, ring lower, ring upper) {
    for (int i = 0; i < mesh->segments; i++) {
        if (lower.radius > 0) {
            add_between_rings(mesh, (const ring *const[]){&lower, &lower, &upper}, (const int[]){i, i + 1, i + 1});
        }
        if (upper.radius > 0) {
            add_between_rings(mesh, (const ring *const[]){&lower, &upper, &upper}, (const int[]){i, i + 1, i});
        }
    }
}

/* The ring that is `step` steps from the equator toward the pole on the side of `sign`. */
static ring dome_ring(const surface *mesh, float radius, float half_height, int step, float sign) {
    const int steps = mesh->segments / 4;
    const float outward = sinf(QUARTER_TURN * (float)(steps - step) / (float)steps);
    const float upward = sinf(QUARTER_TURN * (float)step / (float)steps);
    return (ring){radius * outward, sign * (half_height + radius * upward), outward, sign * upward};
}

static void add_capsule(surface *mesh, float radius, float half_height) {
    for (int step = 0; step < mesh->segments / 4; step++) {
        add_band(mesh, dome_ring(mesh, radius, half_height, step, 1),
                 dome_ring(mesh, radius, half_height, step + 1, 1));
        add_band(mesh, dome_ring(mesh, radius, half_height, step + 1, -1),
                 dome_ring(mesh, radius, half_height, step, -1));
    }
    if (half_height > 0) {
        add_band(mesh, (ring){radius, -half_height, 1, 0}, (ring){radius, half_height, 1, 0});
    }
}

static void add_cylinder(surface *mesh, float radius, float half_height) {
    add_band(mesh, (ring){0, -half_height, 0, -1}, (ring){radius, -half_height, 0, -1});
    add_band(mesh, (ring){radius, -half_height, 1, 0}, (ring){radius, half_height, 1, 0});
    add_band(mesh, (ring){radius, half_height, 0, 1}, (ring){0, half_height, 0, 1});
}

static phy_vec3 rim_point(const surface *mesh, float radius, int place) {
    const float angle = 4 * QUARTER_TURN * (float)(place % mesh->segments) / (float)mesh->segments;
    return phy_vec3_make(radius * cosf(angle), radius * sinf(angle), 0);
}

static void add_circle(surface *mesh, float radius) {
    for (int i = 0; i < mesh->segments; i++) {
        add_flat(mesh, phy_vec3_zero(), rim_point(mesh, radius, i), rim_point(mesh, radius, i + 1));
    }
}

static void add_mesh(surface *mesh, const phy_mesh *source) {
    const size_t count = phy_mesh_definition(source).triangle_count;
    for (size_t i = 0; i < count && i < mesh->capacity; i++) {
        phy_vec3 corners[3];
        phy_mesh_triangle(source, i, corners);
        add_flat(mesh, corners[0], corners[1], corners[2]);
    }
    mesh->count = count;
}

static bool check_segments(int segments) {
    return (segments >= 4 && segments <= MAX_SEGMENTS && segments % 4 == 0) ||
           PHYI_REFUSE("segments is %d; it must be a multiple of 4 from 4 to %d", segments, MAX_SEGMENTS);
}

size_t phy_shape_triangulate(phy_shape shape, int segments, phy_drawn_triangle *out, size_t capacity) {
    if (!phyi_check_shape(&shape) || !check_segments(segments) || !phyi_check_list(out, capacity)) {
        phyi_kit_report(NULL, "triangulation", NULL);
        return 0;
    }
    surface mesh = {out, 0, capacity, segments};
    if (shape.type == PHY_BOX) {
        add_box(&mesh, shape.half_extents);
    } else if (shape.type == PHY_CYLINDER) {
        add_cylinder(&mesh, shape.radius, shape.half_height);
    } else if (shape.type == PHY_PLANE) {
        add_rectangle(&mesh, phy_vec3_zero(), phy_vec3_make(0, 0, 1), phy_vec3_make(1, 0, 0));
    } else if (shape.type == PHY_CIRCLE) {
        add_circle(&mesh, shape.radius);
    } else if (shape.type == PHY_RECTANGLE) {
        add_rectangle(&mesh, phy_vec3_zero(), phy_vec3_make(shape.half_extents.x, 0, 0),
                      phy_vec3_make(0, shape.half_extents.y, 0));
    } else if (shape.type == PHY_MESH) {
        add_mesh(&mesh, shape.mesh);
    } else {
        add_capsule(&mesh, shape.radius, shape.type == PHY_CAPSULE ? shape.half_height : 0);
    }
    return mesh.count;
}
