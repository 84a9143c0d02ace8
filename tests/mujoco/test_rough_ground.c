/* Bodies that tumble over steps and edges must not sink into them. */
#include "cases.h"

#include <physics/mujoco.h>

enum {
    BLOCKS = 12, /* along each side of the ground */
    BLOCK_CORNERS = 8,
    BLOCK_INDICES = 36,
    BODIES = 16
};

/* One mesh of closed blocks, whose tops are up to `rise` above y = 0. */
static phy_shape block_ground(float size, float rise) {
    static const uint32_t faces[BLOCK_INDICES] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                                  2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
    const size_t count = (size_t)BLOCKS * BLOCKS;
    phy_vec3 *corners = allocate_for_trial(count * BLOCK_CORNERS, sizeof *corners);
    uint32_t *indices = allocate_for_trial(count * BLOCK_INDICES, sizeof *indices);
    for (uint32_t block = 0; block < count; block++) {
        const uint32_t column = block % BLOCKS, row = block / BLOCKS;
        const float top = random_between(0, rise);
        for (uint32_t i = 0; i < BLOCK_CORNERS; i++) {
            corners[block * BLOCK_CORNERS + i] = vec(size * ((float)(column + (i >> 2)) - BLOCKS / 2.0f),
                                                     i & 2 ? top : -1, size * ((float)(row + (i & 1)) - BLOCKS / 2.0f));
        }
        for (uint32_t i = 0; i < BLOCK_INDICES; i++) {
            indices[block * BLOCK_INDICES + i] = block * BLOCK_CORNERS + faces[i];
        }
    }
    return own_mesh(phy_mesh_create_triangles(corners, count * BLOCK_CORNERS, indices, count * BLOCK_INDICES / 3));
}

static void bodies_tumble_over_a_mesh_of_blocks_without_sinking_in(void) {
    phy_world *world = make_world();
    const float radius = vary("radius", 0.25f, 0.08f, 0.5f), half_height = radius * vary("length", 1.2f, 0.3f, 3);
    const float size = vary("block size", 1, 0.7f, 2), speed = vary("speed", 3, 1, 5);
    const phy_shape shapes[] = {phy_shape_cylinder(radius, half_height), phy_shape_capsule(radius, half_height),
                                box(radius, half_height, radius), phy_shape_sphere(radius)};
    const phy_shape shape = shapes[CHOOSE("cylinder", "capsule", "box", "sphere")];
    const phy_body ground =
        ADD(world, .type = PHY_STATIC, .shape = block_ground(size, vary("rise", 0.2f, 0.03f, 0.5f)));
    phy_body bodies[BODIES];
    for (int i = 0; i < BODIES; i++) {
        bodies[i] = ADD(world, .shape = shape, .velocity = phy_vec3_scale(random_direction(), speed),
                        .at = {random_between(-2, 2), 0.6f + radius + half_height, random_between(-2, 2)},
                        .turn = phy_quat_from_axis_angle(random_direction(), random_between(0, PHY_PI)));
        expect_ok(phy_collider_set_filter(world, collider_of(world, bodies[i]), (phy_filter){2, 1}));
    }
    float deepest = 0;
    bool has_landed[BODIES] = {false};
    for (int s = 0; s < 180; s++) {
        step(world, 1);
        for (int i = 0; i < BODIES; i++) {
            phy_hit hit;
            if (phy_collider_distance(world, collider_of(world, ground), shape, phy_body_pose(world, bodies[i]), 0.005f,
                                      &hit)) {
                has_landed[i] = true;
                deepest = worse(deepest, -hit.distance);
            }
        }
    }
    measure("depth", deepest, 0.015f, METRES);
    for (int i = 0; i < BODIES; i++) { /* or it flew past the edge */
        const phy_vec3 at = position_of(world, bodies[i]);
        expect(has_landed[i] || fmaxf(fabsf(at.x), fabsf(at.z)) > size * BLOCKS / 2);
    }
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(bodies_tumble_over_a_mesh_of_blocks_without_sinking_in)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
