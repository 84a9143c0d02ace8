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

/* The model is compiled once, and then follows the motion, a mocap body and a target. */
static void the_model_follows_the_world_without_compiling_again(void) {
    phy_world *world = make_world();
    const bool is_backward = CHOOSE("forward", "backward");
    const phy_body base = add_bare_body(world, PHY_KINEMATIC, ORIGIN);
    const phy_body upper = add_bar(world, ORIGIN, X_AXIS, 2), lower = add_bar(world, X_AXIS, vec(2, 0, 1), 1);
    const phy_joint motor = add_hinge(world, is_backward ? upper : base, is_backward ? base : upper, ORIGIN, Y_AXIS);
    add_joint(world,
              phy_joint_def_spherical(world, is_backward ? lower : upper, is_backward ? upper : lower, X_AXIS, Z_AXIS));
    DRIVE(world, motor, .damping = 100);
    for (int i = 1; i < 4; i++) {
        expect_ok(phy_joint_set_target(world, motor, PHY_DOF_MAIN, (phy_drive_target){.velocity = 2 * (float)i}));
        expect_ok(phy_body_move_to(world, base, phy_pose_at(0, 0.01f * (float)i, 0)));
        step(world, 30);
        const mjModel *m = phy_mujoco_model(world);
        mjData *d = phy_mujoco_data(world);
        const int body = phy_mujoco_body_id(world, lower);
        mjtNum velocity[6];
        mj_objectVelocity(m, d, mjOBJ_BODY, body, velocity, 0);
        expect_vector(narrow(d->xpos + 3 * body), position_of(world, lower), 1e-4f);
        expect_vector(narrow(velocity), phy_body_angular_velocity(world, lower), 1e-3f);
        expect_vector(narrow(velocity + 3), phy_body_linear_velocity(world, lower), 1e-3f);
        expect_near(d->qpos[0], coordinate_of(world, motor), 1e-5);
        mj_forward(m, d);
        expect_near(d->actuator_force[0], 100 * (2 * (float)i - rate_of(world, motor)), 0.01);
    }
    expect_equal(compilations(world), 1);
}

static void the_model_has_each_edit(void) {
    phy_world *world = make_world();
    const phy_body wall = ADD(world, .type = PHY_STATIC, .at = {5, 0, 0});
    const phy_body puck = ADD(world, .at = {0, 3, 0}, .locks = PHY_LOCK_Y);
    const phy_joint hinge = add_hinge(world, NO_BODY, add_bar(world, ORIGIN, X_AXIS, 1), ORIGIN, Z_AXIS);
    const int joint = phy_mujoco_joint_id(world, hinge);
    expect_ok(phy_body_teleport(world, wall, phy_pose_at(6, 1, 0)));
    expect_vector(narrow(phy_mujoco_model(world)->body_pos + 3 * phy_mujoco_body_id(world, wall)), vec(6, 1, 0), 0);
    expect_ok(phy_body_teleport(world, puck, phy_pose_at(0, 4, 0)));
    expect_vector(narrow(phy_mujoco_data(world)->xpos + 3 * phy_mujoco_body_id(world, puck)), vec(0, 4, 0), 1e-6f);
    expect_ok(phy_joint_set_limits(world, hinge, PHY_DOF_MAIN, (phy_range){-1, 2}));
    expect_near(phy_mujoco_model(world)->jnt_range[2 * joint + 1], 2, 0);
    expect_ok(phy_body_set_pair_excluded(world, wall, puck, true));
    expect_equal(phy_mujoco_model(world)->nexclude, 1);
    DRIVE(world, hinge, .stiffness = 3);
    const mjModel *m = phy_mujoco_model(world);
    mjSpec *spec = phy_mujoco_spec(world);
    expect(spec && mjs_firstElement(spec, mjOBJ_ACTUATOR) && m == phy_mujoco_model(world));
    expect_equal(m->nu, 1);
}

static void the_model_has_the_options(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.solver = PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT;
    options.cone = PHY_MUJOCO_CONE_PYRAMIDAL;
    options.iterations = 7;
    options.substeps = 5;
    options.impratio = 0.5;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    def.fixed_dt = 0.01;
    def.gravity = vec(1, 2, 3);
    const mjModel *m = phy_mujoco_model(make_world_from(&def));
    expect(m && m->opt.solver == mjSOL_CG && m->opt.cone == mjCONE_PYRAMIDAL && m->opt.iterations == 7);
    expect_near(m->opt.impratio, 0.5, 0);
    expect_near(m->opt.timestep, 0.002, 1e-12);
    expect_vector(narrow(m->opt.gravity), def.gravity, 0);
}

static void a_world_too_large_to_compile_is_refused_and_runs_on(void) {
    phy_world *world = make_world();
    for (int i = 0; i <= 20000; i++) {
        add_bare_body(world, PHY_STATIC, vec((float)i, 0, 0));
    }
    expect_failure(phy_mujoco_model(world) == NULL, PHY_ERROR_LIMIT);
    expect_equal(compilations(world), 0);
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
                                      CASE(the_model_follows_the_world_without_compiling_again),
                                      CASE(the_model_has_each_edit),
                                      CASE(the_model_has_the_options),
                                      CASE(a_world_too_large_to_compile_is_refused_and_runs_on),
                                      CASE(asking_for_the_model_does_not_change_the_simulation),
                                      CASE(spawning_joining_and_destroying_compile_nothing)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
