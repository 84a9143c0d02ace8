/* Limits and drives. */
#include "documents.h"

#define PINNED "{'linearAxes':[0,1,2],'min':0,'max':0}"
#define UNTURNED "{'angularAxes':[0,1,2],'min':0,'max':0}"

typedef struct jointed {
    phy_world *world;
    phy_body body;
    phy_joint joint;
    phy_import_report report;
} jointed;

/* A ball of 2 kg at the origin, joined to the world there. `frame` adds members to the nodes of both frames. */
static jointed load_joint(phy_world *world, const char *limits, const char *drives, const char *frame) {
    const phy_gltf *gltf =
        LOAD(world, .physics = format_text("'physicsJoints':[{'limits':[%s],'drives':[%s]}]", limits, drives),
             .nodes = format_text(
                 "{%s" PHYSICS(
                     "'joint':{'connectedNode':2,'joint':0}") "},"
                                                              "{'name':'ball','children':[2]," PHYSICS(
                                                                  "'motion':{'mass':2}," SHAPE(1)) "},{%s'name':'end'}",
                 frame, frame));
    return (jointed){world, body_named(world, "ball"), gltf->nodes[0].joint, gltf->report};
}

static phy_vec3 unit_vector(unsigned axis) {
    return vec(axis == 0, axis == 1, axis == 2);
}

static const char *other_axes(unsigned axis) {
    return axis == 0 ? "1,2" : axis == 1 ? "2,0" : "0,1";
}

static phy_vec3 turn_of(jointed scene) {
    return phy_quat_to_rotation_vector(phy_body_pose(scene.world, scene.body).rotation);
}

static void push(jointed scene, phy_vec3 force, phy_vec3 torque, int steps) {
    for (int i = 0; i < steps; i++) {
        expect_ok(phy_body_apply_force(scene.world, scene.body, force));
        expect_ok(phy_body_apply_torque(scene.world, scene.body, torque));
        step(scene.world, 1);
    }
}

static void six_locked_axes_are_a_fixed_joint_and_three_a_ball_joint(void) {
    phy_world *world = make_world();
    expect_equal(phy_joint_definition(world, load_joint(world, PINNED "," UNTURNED, "", "").joint).type, PHY_FIXED);
    expect_equal(phy_joint_definition(world, load_joint(world, PINNED, "", "").joint).type, PHY_SPHERICAL);
}

static void a_hinge_about_any_axis_stops_at_its_limit(void) {
    const unsigned axis = CHOOSE("X", "Y", "Z");
    const jointed scene =
        load_joint(make_weightless_world(),
                   format_text(PINNED ",{'angularAxes':[%s],'max':0},{'angularAxes':[%u],'min':-0.2,'max':0.7}",
                               other_axes(axis), axis),
                   "", "");
    expect_equal(phy_joint_definition(scene.world, scene.joint).type, PHY_REVOLUTE);
    push(scene, ORIGIN, vec(1, 1, 1), 90);
    expect_vector(turn_of(scene), phy_vec3_scale(unit_vector(axis), 0.7f), 0.02f);
}

static void a_slider_along_any_axis_stops_at_its_limit_and_a_mirror_reverses_it(void) {
    const unsigned axis = CHOOSE("X", "Y", "Z");
    const bool mirrored = CHOOSE("plain", "mirrored");
    const jointed scene =
        load_joint(make_weightless_world(),
                   format_text(UNTURNED ",{'linearAxes':[%s],'min':0,'max':0},{'linearAxes':[%u],'min':-0.2,'max':0.7}",
                               other_axes(axis), axis),
                   "", mirrored ? "'scale':[-1,-1,-1]," : "");
    expect_equal(phy_joint_definition(scene.world, scene.joint).type, PHY_PRISMATIC);
    push(scene, vec(5, 5, 5), ORIGIN, 90);
    expect_vector(position_of(scene.world, scene.body), phy_vec3_scale(unit_vector(axis), mirrored ? 0.2f : 0.7f),
                  0.005f);
}

static void a_limit_on_two_angles_is_a_cone_about_the_third_axis(void) {
    const unsigned axis = CHOOSE("X", "Y", "Z");
    const jointed scene = load_joint(make_weightless_world(),
                                     format_text(PINNED ",{'angularAxes':[%s],'max':0.5}", other_axes(axis)), "", "");
    push(scene, ORIGIN, phy_vec3_sub(vec(1, 1, 1), unit_vector(axis)), 60);
    const phy_vec3 leaning = phy_quat_rotate(phy_body_pose(scene.world, scene.body).rotation, unit_vector(axis));
    expect_near(acosf(phy_vec3_dot(leaning, unit_vector(axis))), 0.5f, 0.02f);
}

static void a_limit_on_three_lengths_is_a_rope_which_may_also_keep_the_body_upright(void) {
    const bool is_upright = CHOOSE("free to turn", "upright");
    const jointed scene =
        load_joint(make_world(),
                   format_text("{'linearAxes':[0,1,2],'min':0,'max':1.5}%s", is_upright ? "," UNTURNED : ""), "", "");
    push(scene, ORIGIN, vec(0, 0.1f, 0), 60);
    expect_vector(position_of(scene.world, scene.body), vec(0, -1.5f, 0), 0.005f);
    /* Half of torque / inertia times t^2, where a ball has 2/5 m r^2. */
    expect_near(turn_of(scene).y, is_upright ? 0 : 0.5f * 0.1f / (0.4f * 2 * 0.25f), 0.01f);
}

static void a_soft_limit_gives_by_the_weight_over_its_stiffness(void) {
    const jointed scene =
        load_joint(make_world(), UNTURNED ",{'linearAxes':[1],'min':-0.5,'stiffness':200,'damping':40}", "", "");
    run(scene.world, 3);
    expect_near(height_of(scene.world, scene.body), -0.5f - 2 * GRAVITY / 200, 0.003f);
}

static void travel_locked_away_from_zero_is_an_offset(void) {
    const jointed scene =
        load_joint(make_world(),
                   UNTURNED ",{'linearAxes':[0,1],'min':0,'max':0},{'linearAxes':[2],'min':0.25,'max':0.25}", "", "");
    run(scene.world, 1);
    expect_vector(position_of(scene.world, scene.body), vec(0, 0, 0.25f), 0.005f);
}

static void a_position_drive_sags_by_its_mode(void) {
    const bool by_force = CHOOSE("acceleration", "force");
    const jointed scene =
        load_joint(make_world(), UNTURNED ",{'linearAxes':[0,2],'min':0,'max':0}",
                   format_text("{'type':'linear','mode':'%s','axis':1,'positionTarget':1,'stiffness':100,'damping':25}",
                               by_force ? "force" : "acceleration"),
                   "");
    run(scene.world, 3);
    expect_near(height_of(scene.world, scene.body), 1 - (by_force ? 2.0f : 1.0f) * GRAVITY / 100, 0.005f);
}

static void a_velocity_drive_speeds_up_within_its_force_limit(void) {
    const jointed scene =
        load_joint(make_world(), PINNED ",{'angularAxes':[0,1],'min':0,'max':0}",
                   "{'type':'angular','mode':'force','axis':2,'velocityTarget':-4,'damping':1000,'maxForce':0.5}", "");
    run(scene.world, 1);
    expect_vector(phy_body_angular_velocity(scene.world, scene.body), vec(0, 0, -0.5f / (0.4f * 2 * 0.25f)), 0.05f);
    run(scene.world, 1);
    expect_vector(phy_body_angular_velocity(scene.world, scene.body), vec(0, 0, -4), 0.01f);
}

static void limits_with_no_exact_joint_are_reported(void) {
    const jointed scene =
        load_joint(make_world(), "{'linearAxes':[0,1],'max':1},{'angularAxes':[0,1,2],'min':0.1,'max':1}", "", "");
    expect_equal(count_notes(scene.report, "became a square"), 1);
    expect_equal(count_notes(scene.report, "became a cone and a twist"), 1);
    expect_equal(count_notes(scene.report, "minimum angle"), 1);
}

MAIN(CASE(six_locked_axes_are_a_fixed_joint_and_three_a_ball_joint), CASE(a_hinge_about_any_axis_stops_at_its_limit),
     CASE(a_slider_along_any_axis_stops_at_its_limit_and_a_mirror_reverses_it),
     CASE(a_limit_on_two_angles_is_a_cone_about_the_third_axis),
     CASE(a_limit_on_three_lengths_is_a_rope_which_may_also_keep_the_body_upright),
     CASE(a_soft_limit_gives_by_the_weight_over_its_stiffness), CASE(travel_locked_away_from_zero_is_an_offset),
     CASE(a_position_drive_sags_by_its_mode), CASE(a_velocity_drive_speeds_up_within_its_force_limit),
     CASE(limits_with_no_exact_joint_are_reported))
