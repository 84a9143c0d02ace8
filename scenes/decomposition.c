/* Two copies of one concave mesh, a ring: as its single hull and as its decomposition. */
#include "parts.h"

#include <physics/decompose.h>

#include <math.h>

#define INNER_RADIUS 0.8f
#define OUTER_RADIUS 1.2f
#define RING_HEIGHT 0.5f
#define BALL_RADIUS 0.3f

enum {
    SIDES = 6,
    RING_VERTICES = 4 * SIDES,
    RING_TRIANGLES = 8 * SIDES
};

enum {
    BALL_ON_HULL,
    BALL_IN_RING
};

static void shape_ring(phy_vec3 vertices[RING_VERTICES], uint32_t indices[3 * RING_TRIANGLES]) {
    static const float section[4][2] = {
        {INNER_RADIUS, -0.5f}, {OUTER_RADIUS, -0.5f}, {OUTER_RADIUS, 0.5f}, {INNER_RADIUS, 0.5f}};
    for (uint32_t vertex = 0; vertex < RING_VERTICES; ++vertex) {
        const uint32_t side = vertex / 4;
        const float angle = 2 * PHY_PI * (float)side / SIDES;
        const float *corner = section[vertex % 4];
        vertices[vertex] = (phy_vec3){corner[0] * cosf(angle), corner[1] * RING_HEIGHT, corner[0] * sinf(angle)};

        const uint32_t next = 4 * side + (vertex + 1) % 4;
        const uint32_t quad[4] = {vertex, next, (next + 4) % RING_VERTICES, (vertex + 4) % RING_VERTICES};
        for (uint32_t index = 0; index < 6; ++index) {
            indices[6 * vertex + index] = quad[index < 3 ? index : (index - 1) % 4];
        }
    }
}

/* Takes over the reference to the mesh. Returns the ball that is dropped on it. */
static phy_body add_ring(scene_instance *instance, const char *name, phy_mesh *mesh, float x) {
    scene_expect(instance, mesh != NULL);
    scene_add_dynamic(instance, name, phy_shape_mesh(mesh), phy_pose_at(x, 0.5f, 0), 0);
    phy_mesh_release(mesh);
    return scene_add_dynamic(instance, "ball", phy_shape_sphere(BALL_RADIUS), phy_pose_at(x, 3, 0), 0);
}

static void build(scene_instance *instance) {
    phy_vec3 vertices[RING_VERTICES];
    uint32_t indices[3 * RING_TRIANGLES];
    shape_ring(vertices, indices);
    phy_mesh *surface = phy_mesh_create_triangles(vertices, RING_VERTICES, indices, RING_TRIANGLES);
    scene_expect(instance, surface != NULL);

    scene_add_ground(instance, 10);
    instance->bodies[BALL_ON_HULL] = add_ring(instance, "hull", phy_mesh_create_hull(vertices, RING_VERTICES), -1.6f);
    instance->bodies[BALL_IN_RING] = add_ring(instance, "decomposed", phy_mesh_decompose(surface, NULL), 1.6f);
    phy_mesh_release(surface);
}

static bool rests_at(const scene_instance *instance, int ball, float floor) {
    return fabsf(phy_body_pose(instance->world, instance->bodies[ball]).position.y - BALL_RADIUS - floor) < 0.01f;
}

static bool check(const scene_instance *instance) {
    return rests_at(instance, BALL_ON_HULL, RING_HEIGHT) && rests_at(instance, BALL_IN_RING, 0);
}

const scene_type scene_decomposition = {
    .name = "decomposition",
    .description = "A ball lands on a ring's single hull, and falls through the same ring decomposed",
    .seconds = 3,
    .camera = {{0, 5, 6}, {0, 0.6f, 0}},
    .build = build,
    .check = check,
};
