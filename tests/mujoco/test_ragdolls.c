/* Large trees in contact are solved by projected Gauss-Seidel where that converges. They must obey the same laws as
 * under Newton's method. */
#include "bar.h"
#include "cases.h"
#include "observe.h"

#include <physics/mujoco.h>

enum {
    LEGS = 4
};

typedef struct crawler {
    phy_body trunk;
    phy_joint hips[LEGS];
} crawler;

/* A box with four bars on limited ball joints, all lying on y = 0: 18 degrees of freedom. */
static crawler add_crawler(phy_world *world, float size, float leg_mass, float friction, float height) {
    const float thickness = 0.1f * size;
    crawler made = {.trunk = ADD(world, .shape = box(0.4f * size, thickness, 0.4f * size), .mass = 10,
                                 .at = {0, height + thickness, 0}, .friction = friction, .restless = true)};
    for (int i = 0; i < LEGS; i++) {
        const phy_vec3 along = phy_quat_rotate(yaw((float)i * PHY_PI / 2), X_AXIS);
        const phy_vec3 hip = phy_vec3_add_scaled(vec(0, height + thickness, 0), along, size / 2);
        const phy_body leg = add_bar(world, hip, phy_vec3_add_scaled(hip, along, size), leg_mass);
        set_material(world, leg, material_of(world, made.trunk));
        phy_joint_def def = phy_joint_def_spherical(world, made.trunk, leg, hip, along);
        def.swing_limit = 0.5f;
        made.hips[i] = add_joint(world, def);
    }
    return made;
}

/* Ground of a friction, with gravity tilted as if it sloped down along `way`. */
static phy_world *make_slope(float friction, float angle, phy_vec3 way) {
    phy_world *world = make_world();
    ADD(world, .type = PHY_STATIC, .shape = box(100, 1, 100), .at = {0, -1, 0}, .friction = friction);
    expect_ok(phy_world_set_gravity(
        world, phy_vec3_add_scaled(vec(0, -GRAVITY * cosf(angle), 0), way, GRAVITY * sinf(angle))));
    return world;
}

static void a_jointed_body_does_not_creep_down_a_gentle_slope(void) {
    phy_world *world = make_slope(0.5f, 20 * DEGREE, phy_quat_rotate(yaw(vary("bearing", 0, 0.5f, 6)), X_AXIS));
    const crawler body = add_crawler(world, vary("size", 0.5f, 0.1f, 2), vary("leg mass", 2, 0.1f, 20), 0.5f, 0);
    run(world, 1);
    const phy_vec3 start = position_of(world, body.trunk);
    run(world, 15);
    measure("creep", phy_vec3_distance(position_of(world, body.trunk), start), 0.001f, METRES);
    expect_to_lift_off(world, body.trunk);
}

static void a_jointed_body_slides_down_a_steep_slope_by_coulombs_law(void) {
    const float friction = vary("friction", 0.5f, 0.1f, 0.55f), angle = 35 * DEGREE;
    const phy_vec3 way = phy_quat_rotate(yaw(vary("bearing", 0, 0.5f, 6)), X_AXIS);
    phy_world *world = make_slope(friction, angle, way);
    const crawler body = add_crawler(world, vary("size", 0.5f, 0.1f, 2), vary("leg mass", 2, 0.1f, 20), friction, 0);
    run(world, 2);
    const phy_vec3 expected = phy_vec3_scale(way, 2 * GRAVITY * (sinf(angle) - friction * cosf(angle)));
    measure("velocity error", relative_vector_error(phy_body_linear_velocity(world, body.trunk), expected), 0.03f,
            SHARE);
}

/* Its limits are out of reach until the impact throws a leg against one. */
static void a_limit_holds_when_an_impact_reaches_it_within_a_step(void) {
    phy_world *world = make_weightless_world();
    const float size = vary("size", 0.5f, 0.2f, 1), speed = vary("speed", 10, 3, 20);
    const crawler body = add_crawler(world, size, 1, 0.5f, 0);
    ADD(world, .shape = phy_shape_sphere(0.1f * size), .mass = 20, .at = {1.3f * size, 2, 0},
        .velocity = {0, -speed, 0});
    float widest = 0;
    for (int i = 0; i < 60; i++) {
        step(world, 1);
        widest = worse(widest, hypotf(phy_joint_position(world, body.hips[0], PHY_DOF_RY),
                                      phy_joint_position(world, body.hips[0], PHY_DOF_RZ)));
    }
    expect_near(widest, 0.5f, 0.02f);
}

static void a_landing_replays_exactly_from_any_step(void) {
    phy_world *world = make_slope(0.5f, 10 * DEGREE, X_AXIS);
    add_crawler(world, 0.5f, 2, 0.5f, 0.3f);
    phy_buffer *snapshot = make_buffer();
    step(world, (int)vary("steps before the save", 16, 10, 60));
    expect_ok(phy_world_save(world, snapshot));
    step(world, 30);
    const uint64_t checksum = phy_world_checksum(world);
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    step(world, 30);
    expect_equal(phy_world_checksum(world), checksum);
}

/* Enough bodies for the search for contacts to be shared out too. */
static uint64_t checksum_of_landings(int threads, float spacing) {
    phy_world_def def = world_def();
    def.threads = threads;
    phy_world *world = make_world_from(&def);
    ADD(world, .type = PHY_STATIC, .shape = flat_mesh(16, 2));
    for (int i = 0; i < 100; i++) {
        const int column = i % 10, row = i / 10;
        ADD(world, .shape = phy_shape_capsule(0.1f, 0.5f), .velocity = {0, -4, 0},
            .at = {spacing * (float)(column - 5), 0.7f, spacing * (float)(row - 5) + 6},
            .turn = phy_quat_from_axis_angle(X_AXIS, 0.1f * (float)i));
    }
    add_crawler(world, 0.5f, 2, 0.5f, 0.3f);
    step(world, 30);
    return phy_world_checksum(world);
}

static void landings_are_the_same_on_any_number_of_threads(void) {
    const float spacing = CHOOSE("apart", "born inside each other") ? 0.15f : 1.3f;
    expect_equal(checksum_of_landings(3, spacing), checksum_of_landings(1, spacing));
}

/* A drag of 2 per second takes a whipped strand from 20 m/s to 5 cm/s in 6 s, if nothing gives it energy. */
static void limp_hair_slows_as_fast_as_its_drag_says(void) {
    enum {
        STRANDS = 3,
        LINKS = 12,
        BONES = 1 + STRANDS * LINKS
    };
    phy_world *world = make_world();
    const float length = vary("link length", 0.03f, 0.02f, 0.05f);
    phy_bone bones[BONES] = {
        phy_bone_default(add_node(world, NO_NODE, phy_pose_identity()), PHY_BONE_FOLLOW, phy_shape_sphere(0.1f))};
    for (int i = 1; i < BONES; i++) {
        const int strand = i / LINKS;
        const bool is_root = i % LINKS == 1;
        const phy_pose on_head =
            phy_pose_multiply(phy_pose_make(ORIGIN, yaw((float)strand * 2 * PHY_PI / STRANDS)),
                              phy_pose_make(vec(0.08f, 0.08f, 0), phy_quat_from_axis_angle(Z_AXIS, 1.2f)));
        const phy_node node =
            add_node(world, bones[is_root ? 0 : i - 1].node, is_root ? on_head : pose_at(vec(0, -length, 0)));
        bones[i] = phy_bone_default(node, is_root ? PHY_BONE_PINNED : PHY_BONE_SIMULATE,
                                    phy_shape_capsule(0.003f, length / 2));
        bones[i].shape_pose = pose_at(vec(0, -length / 2, 0));
        bones[i].hertz = 0;
    }
    const phy_rig_def def = phy_rig_def_default(bones, BONES);
    const phy_rig rig = phy_rig_create(world, &def);
    float fastest = 0;
    for (int s = 0; s < 420; s++) {
        const float phase = PHY_PI * fminf((float)s, 60);
        expect_ok(phy_node_set_local_pose(world, bones[0].node,
                                          phy_pose_make(vec(0.3f * sinf(phase / 15), 0, 0), yaw(sinf(phase / 20)))));
        expect_ok(phy_rig_before_step(world, rig));
        step(world, 1);
        expect_ok(phy_rig_after_step(world, rig));
        for (size_t i = 1; s >= 400 && i < BONES; i++) {
            fastest = worse(fastest, speed_of(world, phy_rig_body(world, rig, i)));
        }
    }
    measure("speed left", fastest, 0.05f, METRES_PER_SECOND);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {COSTLY_CASE(limp_hair_slows_as_fast_as_its_drag_says, 1),
                                      CASE(a_jointed_body_does_not_creep_down_a_gentle_slope),
                                      CASE(a_jointed_body_slides_down_a_steep_slope_by_coulombs_law),
                                      CASE(a_limit_holds_when_an_impact_reaches_it_within_a_step),
                                      CASE(a_landing_replays_exactly_from_any_step),
                                      CASE(landings_are_the_same_on_any_number_of_threads)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
