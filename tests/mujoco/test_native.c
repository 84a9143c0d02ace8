/* The model that callers of MuJoCo's own API get, and that nothing else compiles. */
#include "bar.h"
#include "cases.h"

#include <physics/mujoco.h>

#include <mujoco/mujoco.h>

static phy_vec3 narrow(const mjtNum *values) {
    return vec((float)values[0], (float)values[1], (float)values[2]);
}

static uint32_t compilations(phy_world *world) {
    step(world, 1);
    return phy_world_stats(world).rebuilds;
}

static void a_chain_of_hinges_is_a_kinematic_tree_at_the_present_state(void) {
    phy_world *world = make_world();
    const phy_body upper = add_bar(world, ORIGIN, vec(1, 0, 0), 2),
                   lower = add_bar(world, vec(1, 0, 0), vec(2, 0, 0), 1);
    const phy_joint shoulder = add_hinge(world, NO_BODY, upper, ORIGIN, Z_AXIS);
    const phy_joint elbow = add_hinge(world, upper, lower, vec(1, 0, 0), vary_direction("elbow", Z_AXIS));
    for (int i = 0; i < 3; i++) {
        step(world, 7);
        const mjModel *m = phy_mujoco_model(world);
        const mjData *d = phy_mujoco_data(world);
        const int body = phy_mujoco_body_id(world, lower), joint = phy_mujoco_joint_id(world, elbow);
        expect(m && d && body > 0 && joint >= 0);
        expect_equal(m->nv, 2);
        expect_equal(m->body_parentid[body], phy_mujoco_body_id(world, upper));
        expect_equal(m->jnt_type[joint], mjJNT_HINGE);
        expect_near(d->qpos[m->jnt_qposadr[joint]], coordinate_of(world, elbow), 1e-5);
        expect_near(d->qvel[m->jnt_dofadr[phy_mujoco_joint_id(world, shoulder)]], rate_of(world, shoulder), 1e-4);
        expect_vector(narrow(d->xipos + 3 * body), phy_body_center_of_mass(world, lower), 1e-5f);
    }
    expect_equal(compilations(world), 1);
}

static void mujoco_finds_the_torque_that_holds_an_arm(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 2, 0.1f, 100), length = vary("length", 1, 0.1f, 5);
    add_hinge(world, NO_BODY, add_bar(world, ORIGIN, vec(length, 0, 0), mass), ORIGIN, Z_AXIS);
    const mjData *d = phy_mujoco_data(world);
    expect(d != NULL);
    expect_below(relative_error((float)d->qfrc_bias[0], mass * GRAVITY * length / 2), 1e-5f);
}

static void mujoco_casts_rays_at_the_same_shapes(void) {
    phy_world *world = make_world();
    const phy_shape shapes[] = {phy_shape_sphere(0.5f), box(0.5f, 0.3f, 0.7f), phy_shape_capsule(0.3f, 0.5f),
                                phy_shape_cylinder(0.4f, 0.7f), prism_hull(0.6f, 0.4f, 5)};
    const phy_shape shape = shapes[CHOOSE("sphere", "box", "capsule", "cylinder", "hull")];
    const phy_body_type type = (phy_body_type)CHOOSE("dynamic", "static", "kinematic");
    const phy_body body = ADD(world, .type = type, .shape = shape, .at = {1, 2, 3}, .offset = {0.1f, 0, 0.05f},
                              .turn = phy_quat_from_axis_angle(vary_direction("axis", Z_AXIS), 0.7f));
    const mjModel *m = phy_mujoco_model(world);
    const mjData *d = phy_mujoco_data(world);
    const mjtNum origin[] = {1, 6, 3}, down[] = {0, -1, 0};
    int geom = -1;
    phy_hit hit;
    expect(m && d && phy_query_ray(world, narrow(origin), narrow(down), 10, NULL, &hit));
    expect_near(mj_ray(m, d, origin, down, NULL, true, -1, &geom, NULL), hit.distance, 1e-4);
    expect_equal(geom, phy_mujoco_geom_id(world, collider_of(world, body)));
}

static void what_has_no_counterpart_is_an_error(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body terrain = ADD(world, .type = PHY_STATIC, .shape = flat_mesh(2, 1));
    const phy_joint rod = add_joint(world, joint_between(world, PHY_DISTANCE, NO_BODY, ADD(world, .at = {0, 2, 0})));
    expect(phy_mujoco_model(world) != NULL);
    phy_clear_error();
    expect_equal(phy_mujoco_geom_id(world, collider_of(world, terrain)), -1);
    expect(phy_last_error().status != PHY_OK);
    expect_equal(phy_mujoco_joint_id(world, rod), -1);
}

static void asking_for_the_model_does_not_change_the_simulation(void) {
    uint64_t checksums[2];
    for (int asks = 0; asks < 2; asks++) {
        phy_world *world = make_world();
        add_ground(world);
        const phy_body a = add_bar(world, vec(0, 1, 0), vec(1, 1.5f, 0), 1),
                       b = add_bar(world, vec(1, 1.5f, 0), vec(2, 1, 0), 3);
        add_joint(world, phy_joint_def_spherical(world, a, b, vec(1, 1.5f, 0), X_AXIS));
        for (int i = 0; i < 60; i++) {
            expect(!asks || phy_mujoco_data(world));
            step(world, 1);
        }
        checksums[asks] = phy_world_checksum(world);
    }
    expect_equal(checksums[0], checksums[1]);
}

static void spawning_joining_and_destroying_compile_nothing(void) {
    phy_world *world = make_world();
    add_ground(world);
    for (int i = 0; i < 10; i++) {
        const phy_body hull = ADD(world, .shape = prism_hull(0.3f + 0.01f * (float)i, 0.2f, 5), .at = {0, 1, 0});
        const phy_body compound = ADD(world, .at = {2, 1, 0});
        add_shape(world, compound, cube(0.2f), Y_AXIS);
        DRIVE(world, add_hinge(world, hull, compound, vec(1, 1, 0), X_AXIS), .damping = 10, .velocity = (float)i);
        step(world, 2);
        expect_ok(phy_body_destroy(world, hull));
        expect_ok(phy_body_destroy(world, compound));
    }
    expect_equal(compilations(world), 0);
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(a_chain_of_hinges_is_a_kinematic_tree_at_the_present_state),
                                      CASE(mujoco_finds_the_torque_that_holds_an_arm),
                                      COSTLY_CASE(mujoco_casts_rays_at_the_same_shapes, 2),
                                      CASE(what_has_no_counterpart_is_an_error),
                                      CASE(asking_for_the_model_does_not_change_the_simulation),
                                      CASE(spawning_joining_and_destroying_compile_nothing)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
