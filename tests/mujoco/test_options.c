/* phy_mujoco_options. */
#include "cases.h"

#include <physics/mujoco.h>

#include <stddef.h>

static phy_world *make_world_with(const phy_mujoco_options *options) {
    phy_world_def def = world_def();
    def.backend_options = &options->base;
    return make_world_from(&def);
}

static phy_body add_stack(phy_world *world, int height) {
    phy_body top = NO_BODY;
    add_ground(world);
    for (int i = 0; i < height; i++) {
        top = ADD(world, .shape = cube(0.5f), .at = {0.02f * (float)i, 0.55f + 1.05f * (float)i, 0}, .restless = true);
    }
    return top;
}

static uint64_t checksum_with(const phy_mujoco_options *options) {
    phy_world *world = make_world_with(options);
    expect_ok(phy_body_set_linear_velocity(world, add_stack(world, 3), vec(1, 0, 0.5f)));
    run(world, 0.5f);
    return phy_world_checksum(world);
}

static void every_solver_holds_a_stack_and_a_pendulum(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.solver = (phy_mujoco_solver)CHOOSE("automatic", "Newton", "conjugate gradient", "Gauss-Seidel");
    options.noslip_iterations = CHOOSE("", "noslip") ? 5 : 0;
    options.soft_contacts = CHOOSE("", "soft");
    options.cone = (phy_mujoco_cone)CHOOSE("", "pyramidal");
    phy_world *world = make_world_with(&options);
    const phy_body top = add_stack(world, 4);
    const phy_body bob = ADD(world, .at = {6, 5, 0});
    add_joint(world, phy_joint_def_distance(world, NO_BODY, bob, vec(5, 6, 0), vec(6, 5, 0)));
    run(world, 2);
    expect_vector(position_of(world, top), vec(0.06f, 3.5f, 0), 0.02f);
    expect_near(phy_vec3_distance(position_of(world, bob), vec(5, 6, 0)), sqrtf(2), 0.005f);
}

static void each_option_changes_the_result(void) {
    const phy_mujoco_options usual = phy_mujoco_options_default();
    phy_mujoco_options options = usual;
    switch (CHOOSE("solver", "iterations", "tolerance", "substeps", "impratio", "noslip", "soft")) {
    case 0:
        options.solver = PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT;
        break;
    case 1:
        options.iterations = 1;
        break;
    case 2:
        options.tolerance = 0.5;
        break;
    case 3:
        options.substeps = 2;
        break;
    case 4:
        options.impratio = 10;
        break;
    case 5:
        options.noslip_iterations = 3;
        break;
    default:
        options.soft_contacts = true;
    }
    expect(checksum_with(&options) != checksum_with(&usual));
}

static void substeps_shorten_the_error_of_a_fall(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.substeps = (int)vary("substeps", 4, 1, 64);
    phy_world *world = make_world_with(&options);
    const phy_body ball = ADD(world, .mass = 1);
    run(world, 1);
    /* Semi-implicit Euler falls g t (t + h) / 2. */
    expect_near(height_of(world, ball), -GRAVITY * (1 + STEP / (float)options.substeps) / 2, 1e-4f);
}

static void soft_contacts_let_a_landing_ball_sink_in(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.soft_contacts = CHOOSE("rigid", "soft");
    phy_world *world = make_world_with(&options);
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 3, 0});
    float depth = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        depth = worse(depth, 0.5f - height_of(world, ball));
    }
    expect(options.soft_contacts ? depth > 0.01f : depth < 0.001f);
    expect_near(height_of(world, ball), 0.5f, 0.002f);
}

static void an_option_out_of_range_is_refused_by_name(void) {
    static const char *const names[] = {"solver",   "iterations",        "tolerance", "substeps",
                                        "impratio", "noslip_iterations", "cone"};
    const unsigned which = choose(names, COUNT(names));
    phy_mujoco_options options = phy_mujoco_options_default();
    options.solver = which == 0 ? (phy_mujoco_solver)4 : options.solver;
    options.iterations = which == 1 ? 0 : options.iterations;
    options.tolerance = which == 2 ? NAN : options.tolerance;
    options.substeps = which == 3 ? 65 : options.substeps;
    options.impratio = which == 4 ? 0 : options.impratio;
    options.noslip_iterations = which == 5 ? -1 : options.noslip_iterations;
    options.cone = which == 6 ? (phy_mujoco_cone)2 : options.cone;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_INVALID);
    expect_message(names[which]);
}

static void the_pyramidal_cone_refuses_an_impratio_above_one(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.cone = PHY_MUJOCO_CONE_PYRAMIDAL;
    options.impratio = 1.01;
    phy_world_def def = world_def();
    def.backend_options = &options.base;
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_INVALID);
    expect_message("impratio");
    expect_message("pyramidal");
}

/* On level ground the pyramid's edges lie along X and Z. Halfway between them its friction is 1 / sqrt(2) as much. */
static void each_cone_slows_a_slide_by_its_own_law(void) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.cone = (phy_mujoco_cone)CHOOSE("elliptic", "pyramidal");
    const bool diagonal = CHOOSE("along X", "diagonal");
    const float friction = vary("friction", 0.5f, 0.05f, 0.9f), speed = 6, time = 0.5f;
    phy_world *world = make_world_with(&options);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = friction);
    const phy_body puck =
        ADD(world, .shape = phy_shape_box(vec(0.5f, 0.1f, 0.5f)), .at = {0, 0.1f, 0}, .friction = friction);
    expect_ok(
        phy_body_set_linear_velocity(world, puck, phy_vec3_scale(phy_vec3_normalize(vec(1, 0, diagonal)), speed)));
    run(world, time);
    const float share = diagonal && options.cone == PHY_MUJOCO_CONE_PYRAMIDAL ? sqrtf(0.5f) : 1;
    const float lost = share * friction * GRAVITY * time;
    expect_near(speed - speed_of(world, puck), lost, 0.01f * lost);
    expect_near(height_of(world, puck), 0.1f, 0.001f);
}

static void shorter_options_get_defaults_for_the_rest(void) {
    const phy_mujoco_options usual = phy_mujoco_options_default();
    phy_mujoco_options older = usual;
    older.base.size = offsetof(phy_mujoco_options, substeps);
    older.substeps = -1;
    expect_equal(checksum_with(&older), checksum_with(&usual));
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(every_solver_holds_a_stack_and_a_pendulum),
                                      CASE(each_option_changes_the_result),
                                      CASE(substeps_shorten_the_error_of_a_fall),
                                      CASE(soft_contacts_let_a_landing_ball_sink_in),
                                      CASE(an_option_out_of_range_is_refused_by_name),
                                      CASE(shorter_options_get_defaults_for_the_rest),
                                      CASE(the_pyramidal_cone_refuses_an_impratio_above_one),
                                      CASE(each_cone_slows_a_slide_by_its_own_law)};
    return run_cases(phy_backend_mujoco(), argc, argv, cases, COUNT(cases), false);
}
