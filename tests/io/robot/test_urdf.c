/* URDF links and joints. */
#include "robots.h"

#include <string.h>

#define INERTIAL(mass, at, moment)                                                                                     \
    "<inertial><origin xyz='" at "'/><mass value='" mass "'/><inertia ixx='" moment "' iyy='" moment "' izz='" moment  \
    "'/></inertial>"
#define BALL "<collision><geometry><sphere radius='0.2'/></geometry></collision>"
#define LINK(name) "<link name='" name "'>" INERTIAL("1", "0 0 0", "0.1") "</link>"
#define JOINT(type, parent, child, more)                                                                               \
    "<joint name='" child "' type='" type "'><parent link='" parent "'/><child link='" child "'/>" more "</joint>"
#define ROBOT(parts) "<robot name='r'><link name='base'/>" parts "</robot>"

static void z_becomes_up_and_roll_pitch_and_yaw_are_about_the_parents_axes(void) {
    phy_world *world = make_world();
    const phy_robot *robot =
        load_text(world, ROBOT("<link name='post'><collision><geometry><cylinder radius='0.1' "
                               "length='2'/></geometry></collision></link>" JOINT(
                                   "fixed", "base", "post", "<origin xyz='1 2 3' rpy='1.5707963 0 1.5707963'/>")));
    /* The roll lays the cylinder's Z along -Y, and the yaw then along X. */
    const phy_aabb bounds = phy_body_bounds(world, body_named(world, "post"));
    expect_vector(bounds.lower, vec(0, 2.9f, -2.1f), 1e-3f);
    expect_vector(bounds.upper, vec(2, 3.1f, -1.9f), 1e-3f);
    expect_text(phy_node_name(world, robot->root), "r");
    expect_equal(robot->report.note_count, 0);
}

static void an_inertia_keeps_its_products_and_its_rotation(void) {
    phy_world *world = make_world();
    load_text(world, "<robot><link name='it'><inertial><origin xyz='0 0 1' rpy='0 0 0.7853982'/><mass value='3'/>"
                     "<inertia ixx='2.5e-6' ixy='0.5e-6' iyy='2.5e-6' izz='4e-6'/></inertial></link></robot>");
    /* The moment is 2.5 + 0.5 along (1, 1, 0), which the yaw turns to Y, the world's -Z; and 2.5 - 0.5 across it. */
    const phy_body body = body_named(world, "it");
    expect_ok(phy_body_apply_angular_impulse(world, body, vec(12e-6f, 12e-6f, 12e-6f)));
    expect_vector(phy_body_angular_velocity(world, body), vec(12.0f / 2, 12.0f / 4, 12.0f / 3), 1e-3f);
    expect_vector(phy_body_center_of_mass(world, body), Y_AXIS, 1e-6f);
}

static void a_pendulum_swings_with_its_period(void) {
    phy_world *world = make_world();
    const phy_robot *robot =
        load_text(world, ROBOT("<link name='bob'>" INERTIAL("2", "0 0 -1", "0.5") "</link>" JOINT(
                             "continuous", "base", "bob", "<origin rpy='0 0.1 0'/><axis xyz='0 3 0'/>")));
    const float period = 2 * PHY_PI * sqrtf((0.5f + 2 * 1) / (2 * GRAVITY * 1));
    run(world, 1.7f);
    expect_near(coordinate_of(world, joint_named(robot, "bob")), 0.1f * (cosf(2 * PHY_PI * 1.7f / period) - 1), 0.006f);
}

static void a_slide_falls_against_its_damping_and_friction_to_its_limit(void) {
    phy_world *world = make_world();
    const phy_robot *robot =
        load_text(world, ROBOT(LINK("lift") JOINT("prismatic", "base", "lift",
                                                  "<axis xyz='0 0 1'/><limit lower='-1.5' upper='-0.5' effort='7' "
                                                  "velocity='2'/><dynamics damping='10' friction='3'/>")));
    const phy_joint joint = joint_named(robot, "lift");
    expect_near(coordinate_of(world, joint), -0.5f, 1e-5f);
    expect(robot->joints[0].max_force == 7 && robot->joints[0].max_velocity == 2 && robot->joints[0].damping == 10);
    run(world, 1);
    expect_near(rate_of(world, joint), -(GRAVITY - 3) / 10, 0.01f);
    run(world, 1);
    expect_near(height_of(world, body_named(world, "lift")), -1.5f, 0.005f);
}

static void a_mimic_joint_follows_with_its_multiplier_and_offset(void) {
    phy_world *world = make_weightless_world();
    const phy_robot *robot = load_text(
        world,
        ROBOT(LINK("a") LINK("b") LINK("c") JOINT("prismatic", "base", "a", "<mimic joint='b' multiplier='0.5'/>")
                  JOINT("continuous", "base", "b", "<mimic joint='c' multiplier='-2' offset='0.3'/>")
                      JOINT("continuous", "base", "c", "")));
    DRIVE(world, joint_named(robot, "c"), .stiffness = 500, .damping = 60, .position = 0.4f);
    run(world, 2);
    expect_near(coordinate_of(world, joint_named(robot, "b")), 0.3f - 2 * 0.4f, 0.01f);
    expect_near(coordinate_of(world, joint_named(robot, "a")), 0.5f * (0.3f - 2 * 0.4f), 0.01f);
}

static void a_planar_joint_moves_only_across_its_axis(void) {
    phy_world *world = make_world();
    load_text(world, ROBOT(LINK("puck") JOINT("planar", "base", "puck", "<axis xyz='1 0 1'/>")));
    run(world, 1);
    /* On a 45 degree slope, gravity less its part along the normal is (g/2, -g/2, 0). */
    expect_vector(phy_body_linear_velocity(world, body_named(world, "puck")), vec(GRAVITY / 2, -GRAVITY / 2, 0), 0.05f);
}

static void the_base_floats_if_it_has_a_mass_unless_the_def_says_otherwise(void) {
    static const char *const texts[] = {
        "<robot>" LINK("it") "</robot>", ROBOT(LINK("it") JOINT("fixed", "base", "it", "")),
        "<robot><link name='it'>" INERTIAL("0", "0 0 0", "0") BALL "</link></robot>",
        "<robot><link name='world'/>" LINK("it") JOINT("fixed", "world", "it", "") "</robot>"};
    const unsigned file = CHOOSE("a mass", "a mass fixed to it", "a mass of 0", "fixed to the world");
    phy_robot_def def = phy_robot_def_default();
    def.base = (phy_robot_base)CHOOSE("from the file", "fixed", "floating");
    phy_world *world = make_world();
    loaded(try_text(world, texts[file], &def));
    const bool floats = def.base == PHY_ROBOT_BASE_FROM_FILE ? file < 2 : def.base == PHY_ROBOT_BASE_FLOATING;
    expect_equal(phy_body_type_of(world, body_named(world, "it")), floats ? PHY_DYNAMIC : PHY_STATIC);
}

static void links_without_mass_ride_on_a_body_as_nodes_with_their_shapes(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_robot *robot =
        load_text(world, ROBOT(LINK("body") "<link name='foot'>" BALL
                                            "</link>" JOINT("fixed", "base", "body", "<origin xyz='0 0 1'/>")
                                                JOINT("fixed", "body", "foot", "<origin xyz='0 0 -0.1'/>")));
    run(world, 1);
    expect_equal(phy_world_stats(world).bodies, 2);
    expect_near(phy_node_world_pose(world, phy_node_find(world, robot->root, "foot")).position.y, 0.2f, 0.005f);
    expect_near(phy_node_world_pose(world, phy_node_find(world, robot->root, "base")).position.y, 0.3f - 1, 0.005f);
}

static void missing_and_impossible_inertias_are_replaced_and_reported(void) {
    phy_world *world = make_world();
    const phy_robot *robot = load_text(
        world,
        ROBOT("<link name='empty'/><link name='wet'>" BALL "</link>"
              "<link name='point'>" INERTIAL("5", "0 0 0", "0") BALL
              "</link>"
              "<link name='odd'><inertial><mass value='1'/><inertia ixx='1' iyy='1' izz='4'/></inertial></link>" JOINT(
                  "continuous", "base", "empty", "") JOINT("continuous", "empty", "point", "")
                  JOINT("floating", "base", "wet", "") JOINT("floating", "base", "odd", "")));
    expect_near(phy_body_mass(world, body_named(world, "empty")), 0.001f * 5, 1e-5f);
    expect_near(phy_body_mass(world, body_named(world, "wet")), 1000 * 4 * PHY_PI / 3 * 0.008f, 0.01f);
    expect_near(phy_body_mass_properties(world, body_named(world, "point")).inertia.x, 0.4f * 5 * 0.04f, 1e-5f);
    expect_vector(phy_body_mass_properties(world, body_named(world, "odd")).inertia, vec(2, 2, 4), 1e-5f);
    expect_equal(robot->report.note_count, 4);
}

static void links_that_start_in_each_other_do_not_collide_and_those_apart_do(void) {
#define HEAVY_BALL(name) "<link name='" name "'>" INERTIAL("1", "0 0 0", "0.1") BALL "</link>"
    phy_world *world = make_world();
    load_text(world,
              ROBOT(HEAVY_BALL("low") HEAVY_BALL("beside") HEAVY_BALL("high") JOINT("prismatic", "base", "low", "")
                        JOINT("prismatic", "base", "beside", "<origin xyz='0.39 0 0'/>")
                            JOINT("prismatic", "base", "high", "<origin xyz='0 0 1'/><axis xyz='0 0 1'/>")));
    run(world, 0.6f);
    expect_near(position_of(world, body_named(world, "beside")).x, 0.39f, 1e-3f);
    expect_near(height_of(world, body_named(world, "high")), 0.4f, 0.01f);
}

static void links_two_joints_apart_pass_through_each_other(void) {
    phy_world *world = make_world();
    load_text(world, ROBOT(HEAVY_BALL("arm") LINK("wrist") HEAVY_BALL("hand")
                               JOINT("fixed", "world", "arm", "") "<link name='world'/>" JOINT(
                                   "continuous", "arm", "wrist", "<axis xyz='0 0 1'/>")
                                   JOINT("prismatic", "wrist", "hand", "<origin xyz='0 0 1'/><axis xyz='0 0 1'/>")));
    run(world, 1);
    expect_near(height_of(world, body_named(world, "hand")), 1 - GRAVITY / 2, 0.1f);
}

static void a_file_as_people_save_it_loads(void) {
    phy_world *world = make_world();
    const phy_robot *robot =
        load_text(world, "\xEF\xBB\xBF\r\n<!----- mine ----->\r\n<?xml version='0.0'?>\r\n<robot><gazebo/><gazebo/>"
                         "<link name='p\xC3\xA9 &amp; q'>" INERTIAL("$(optenv MASS 2.5)", " 0\r\n0\t+1e0 ",
                                                                    ".1") "</link></robot>");
    static const char exported[] = "<robot><link name='a'>" INERTIAL("1", "0.5, 0, 0", "1") "</link></robot>\n";
    phy_robot_free(phy_robot_load_memory(world, exported, sizeof exported, NULL)); /* with its NUL */
    expect_vector(phy_body_center_of_mass(world, body_named(world, "a")), vec(0.5f, 0, 0), 1e-6f);
    expect_near(phy_body_mass(world, body_named(world, "p\xC3\xA9 & q")), 2.5f, 1e-6f);
    expect_equal(count_notes(robot->report, "line 4: <gazebo> is not read"), 2);
}

static void a_flaw_is_named_by_its_line(void) {
    static const flawed_text flaws[] = {
        {"", "it has no <link>"},
        {"<link name='a'>", "line 2: not well-formed"},
        {"<link/>", "line 2, <link>: it has no name"},
        {LINK("a") LINK("a"), "the name \"a\" is also"},
        {LINK("a") JOINT("fixed", "a", "b", ""), "line 2, <child>: there is no link named \"b\""},
        {LINK("a") LINK("b") JOINT("fixed", "a", "b", "") JOINT("fixed", "b", "a", ""), "cycle"},
        {LINK("a") LINK("b") JOINT("screw", "a", "b", ""), "its type is \"screw\""},
        {LINK("a") LINK("b") JOINT("revolute", "a", "b", "<axis xyz='0 0 0'/>"), "xyz is zero"},
        {LINK("a") LINK("b") JOINT("fixed", "a", "b", "<origin xyz='0,5 0 0'/>"), "decimal point"},
        {LINK("a") LINK("b") JOINT("fixed", "a", "b", "<origin xyz='nan 0 0'/>"), "must be three numbers"},
        {LINK("a") LINK("b") LINK("c") JOINT("revolute", "a", "b", "<mimic joint='c' offset='1'/>")
             JOINT("revolute", "a", "c", "<mimic joint='b'/>"),
         "in a cycle"},
        {"<link name='a'>" INERTIAL("-1", "0 0 0", "1") "</link>", "<mass>: value is -1"},
        {"<link name='a'>" INERTIAL("${m}", "0 0 0", "1") "</link>", "xacro"}};
    expect_refusals("robot", flaws, COUNT(flaws));
    expect_failure(!try_text(make_world(), "<!DOCTYPE r [<!ENTITY a 'b'>]><robot/>", NULL), PHY_ERROR_UNSUPPORTED);
    expect_failure(!try_text(make_world(), "<sdf/>", NULL), PHY_ERROR_FORMAT);
#ifndef PHYSICS_HAS_MJCF
    expect_failure(!try_text(make_world(), "<mujoco/>", NULL), PHY_ERROR_UNSUPPORTED);
    expect_message("this is MJCF");
#endif
    char *deep = format_text("%*s", 3 * (PHY_IMPORT_MAX_DEPTH + 1), "");
    for (size_t i = 0; deep[i]; i++) {
        deep[i] = "<a>"[i % 3];
    }
    expect_failure(!try_text(make_world(), deep, NULL), PHY_ERROR_LIMIT);
}

static bool load_gripper(phy_world *world) {
    static const char text[] = "<robot>" HEAVY_BALL("palm") HEAVY_BALL("a")
        HEAVY_BALL("b") "<gazebo/>" JOINT("prismatic", "palm", "a", "<dynamics damping='1'/>")
            JOINT("prismatic", "palm", "b", "<mimic joint='a'/>") "</robot>";
    phy_robot *robot = phy_robot_load_memory(world, text, sizeof text - 1, NULL);
    const bool succeeded = robot != NULL;
    phy_robot_free(robot);
    return succeeded;
}

static void running_out_of_memory_anywhere_leaves_nothing_behind(void) {
    fail_each_allocation(load_gripper);
}

MAIN(CASE(z_becomes_up_and_roll_pitch_and_yaw_are_about_the_parents_axes),
     CASE(an_inertia_keeps_its_products_and_its_rotation), CASE(a_pendulum_swings_with_its_period),
     CASE(a_slide_falls_against_its_damping_and_friction_to_its_limit),
     CASE(a_mimic_joint_follows_with_its_multiplier_and_offset), CASE(a_planar_joint_moves_only_across_its_axis),
     CASE(the_base_floats_if_it_has_a_mass_unless_the_def_says_otherwise),
     CASE(links_without_mass_ride_on_a_body_as_nodes_with_their_shapes),
     CASE(missing_and_impossible_inertias_are_replaced_and_reported),
     CASE(links_that_start_in_each_other_do_not_collide_and_those_apart_do),
     CASE(links_two_joints_apart_pass_through_each_other),

     CASE(a_file_as_people_save_it_loads), CASE(a_flaw_is_named_by_its_line),
     CASE(running_out_of_memory_anywhere_leaves_nothing_behind))
