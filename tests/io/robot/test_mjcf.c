/* MJCF bodies, geoms, actuators and files. */
#include "robots.h"

#include <stdlib.h>
#include <unistd.h>

#define MODEL(bodies, more) "<mujoco><worldbody>" bodies "</worldbody>" more "</mujoco>"
#define FREE_BALL(name, at, more)                                                                                      \
    "<body name='" name "' pos='" at "'><freejoint/><geom name='" name "' size='0.1' mass='1' " more "/></body>"
#define LIFT(more)                                                                                                     \
    "<body name='lift'><joint name='j' type='slide' axis='0 0 1' " more "/><geom size='0.1' mass='2'/></body>"

static void set_control(phy_world *world, const phy_robot *robot, float control) {
    expect_ok(phy_robot_set_controls(world, robot, &control, 1));
}

static void geoms_rest_on_the_floor_at_their_sizes(void) {
    static const char *const geoms[] = {"type='box' size='1 2 0.3'", "type='capsule' size='0.3' fromto='0 0 0 1 0 0'",
                                        "type='cylinder' size='1 0.3'", "type='ellipsoid' size='1 2 0.3'",
                                        "type='mesh' mesh='m'"};
    phy_world *world = make_world();
    load_text(world,
              format_text(
                  MODEL("<geom type='plane' size='1 1 1'/><body name='it' pos='1 2 0.5'><freejoint/><geom %s/></body>",
                        "<asset><mesh name='m' vertex='-1 -1 -.3  2 -1 -.3  -1 2 -.3  0 0 1'/></asset>"),
                  geoms[CHOOSE("box", "capsule", "cylinder", "ellipsoid", "mesh")]));
    run(world, 1);
    expect_vector(position_of(world, body_named(world, "it")), vec(1, 0.3f, -2), 0.01f);
}

static void a_heightfields_first_row_in_the_file_is_at_its_far_edge(void) {
    phy_world *world = make_world();
    load_text(world,
              MODEL("<geom type='hfield' hfield='h'/>",
                    "<asset><hfield name='h' nrow='2' ncol='3' size='4 1 2 1' elevation='0 0 1  0 0 0'/></asset>"));
    phy_hit
        hit; /* The peak is at x = 4, y = 1, the world's z = -1; halfway along that edge's last cell is half as high. */
    expect(phy_query_ray(world, vec(2, 5, -0.999f), vec(0, -1, 0), 9, NULL, &hit));
    expect_near(hit.point.y, 1, 0.01f);
    expect(phy_query_ray(world, vec(2, 5, 0.999f), vec(0, -1, 0), 9, NULL, &hit));
    expect_near(hit.point.y, 0, 0.01f);
}

static void geoms_meet_by_either_affinity_or_a_pair_unless_excluded(void) {
    phy_world *world = make_world();
    load_text(
        world,
        MODEL("<geom name='floor' type='plane' size='1 1 1' contype='2' conaffinity='1'/>" FREE_BALL(
                  "type", "0 0 .1", "contype='1' conaffinity='0'") FREE_BALL("affinity", "1 0 .1",
                                                                             "contype='0' conaffinity='2'")
                  FREE_BALL("paired", "2 0 .1", "contype='0' conaffinity='0'")
                      FREE_BALL("neither", "3 0 .1", "contype='2' conaffinity='4'") FREE_BALL("excluded", "4 0 .1", ""),
              "<contact><pair geom1='floor' geom2='paired'/><exclude body1='world' body2='excluded'/></contact>"));
    run(world, 0.5f);
    static const char *const names[] = {"type", "affinity", "paired", "neither", "excluded"};
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_equal(height_of(world, body_named(world, names[i])) > 0.09f, i < 3);
    }
}

static void a_spring_holds_about_its_rest_position_and_the_coordinate_starts_at_its_ref(void) {
    phy_world *world = make_world();
    const phy_robot *robot = load_text(world, MODEL(LIFT("ref='1' springref='1.5' stiffness='100' damping='30'"), ""));
    expect_near(coordinate_of(world, joint_named(robot, "j")), 1, 1e-5f);
    run(world, 3);
    expect_near(height_of(world, body_named(world, "lift")), 0.5f - 2 * GRAVITY / 100, 0.005f);
}

static void a_position_actuator_acts_through_its_gear_within_its_control_range(void) {
    phy_world *world = make_world();
    const phy_robot *robot = load_text(
        world, MODEL(LIFT(""),
                     "<actuator><position name='p' joint='j' gear='2' kp='100' kv='15' ctrlrange='0 1'/></actuator>"));
    expect_text(robot->actuators[0].name, "p");
    set_control(world, robot, 7);
    run(world, 2);
    /* gear kp (1 - gear q) = m g */
    expect_near(height_of(world, body_named(world, "lift")), (1 - 2 * GRAVITY / (2 * 100)) / 2, 0.005f);
}

static void velocity_and_motor_actuators_work_against_damping_within_their_force_range(void) {
    static const char *const actuators[] = {
        "<velocity joint='j' kv='30'/>", "<velocity joint='j' kv='1000' forcerange='-5 5'/>",
        "<motor joint='j' gear='3'/>", "<motor joint='j' gear='3' forcerange='-1 1'/>"};
    const float speeds[] = {2.0f * 30 / (30 + 10), 5.0f / 10, 2.0f * 3 / 10, 1.0f * 3 / 10};
    const unsigned choice = CHOOSE("velocity", "limited velocity", "motor", "limited motor");
    phy_world *world = make_weightless_world();
    const phy_robot *robot =
        load_text(world, format_text(MODEL(LIFT("damping='10'"), "<actuator>%s</actuator>"), actuators[choice]));
    set_control(world, robot, 2);
    run(world, 2);
    expect_near(rate_of(world, robot->joints[0].joint), speeds[choice], 0.01f);
}

static void bad_controls_are_refused(void) {
    phy_world *world = make_world();
    const phy_robot *robot = load_text(world, MODEL(LIFT(""), "<actuator><motor joint='j'/></actuator>"));
    expect_status(phy_robot_set_controls(world, robot, (const float[]){NAN}, 1), PHY_ERROR_INVALID);
    expect_status(phy_robot_set_controls(world, robot, (const float[]){INFINITY}, 1), PHY_ERROR_INVALID);
    expect_status(phy_robot_set_controls(world, robot, (const float[]){1, 1}, 2), PHY_ERROR_INVALID);
    expect_ok(phy_node_destroy(world, robot->root));
    expect_status(phy_robot_set_controls(world, robot, (const float[]){1}, 1), PHY_ERROR_STALE_HANDLE);
}

static void two_hinges_in_one_body_turn_one_after_the_other(void) {
    phy_world *world = make_weightless_world();
    const phy_robot *robot = load_text(
        world,
        MODEL(
            "<body name='it'><joint name='yaw' axis='0 0 1'/><joint name='pitch' pos='1 0 0' axis='0 1 0'/>"
            "<geom size='0.3' pos='1 0 0' mass='2'/></body>",
            "<actuator><position joint='yaw' kp='200' kv='40'/><position joint='pitch' kp='200' kv='40'/></actuator>"));
    expect_ok(phy_robot_set_controls(world, robot, (const float[]){PHY_PI / 2, PHY_PI / 2}, 2));
    run(world, 2);
    /* The yaw takes the second anchor to y = 1, and the pitch lifts the origin 1 m above it. */
    expect_vector(position_of(world, body_named(world, "it")), vec(0, 1, -1), 0.01f);
    expect_near(phy_body_mass(world, body_named(world, "it")) + phy_body_mass(world, body_named(world, "it/yaw")), 2,
                1e-5f);
}

static void armature_slows_a_wheel(void) {
    require_feature(PHY_FEATURE_ARMATURE);
    phy_world *world = make_world();
    const phy_robot *robot =
        load_text(world, MODEL("<body><joint name='j' armature='0.3'/><geom size='0.5' mass='2'/></body>",
                               "<actuator><motor joint='j'/></actuator>"));
    set_control(world, robot, 1);
    run(world, 1);
    expect_near(rate_of(world, robot->joints[0].joint), 1 / (0.4f * 2 * 0.25f + 0.3f), 0.02f);
}

static void equalities_and_straight_tendons_hold(void) {
    phy_world *world = make_world();
    const phy_robot *robot = load_text(
        world,
        MODEL("<site name='hook' pos='2 0 1'/><body name='hand' mocap='true' pos='5 0 0'/>" FREE_BALL(
                  "pinned", "0 0 0",
                  "") "<body name='welded' pos='6 0 0' euler='10 20 30'><freejoint/><geom size='0.1'/></body>"
                      "<body name='hung' pos='2 0 0'><freejoint/><geom size='0.1'/><site name='eye'/></body>"
                      "<body pos='8 0 0'><joint name='a' type='slide' axis='0 0 1' range='-0.5 0'/><geom "
                      "size='0.1'/></body>"
                      "<body pos='9 0 0'><joint name='b' type='slide' axis='1 0 0'/><geom size='0.1'/></body>",
              "<equality><connect body1='pinned' anchor='0 0 1'/><weld body1='hand' body2='welded' anchor='0 0.5 0'/>"
              "<joint joint1='b' joint2='a' polycoef='0.1 -2 0 0 0'/></equality>"
              "<tendon><spatial range='0 1.5'><site site='hook'/><site site='eye'/></spatial></tendon>"));
    const phy_pose welded = phy_body_pose(world, body_named(world, "welded"));
    run(world, 2);
    expect_vector(position_of(world, body_named(world, "pinned")), ORIGIN, 0.005f);
    expect_pose(phy_body_pose(world, body_named(world, "welded")), welded, 0.005f);
    expect_near(height_of(world, body_named(world, "hung")), 1 - 1.5f, 0.005f);
    expect_near(coordinate_of(world, joint_named(robot, "b")), 0.1f - 2 * -0.5f, 0.02f);
    expect_equal(robot->report.note_count, 0);
}

static void the_files_gravity_is_applied_on_request_and_otherwise_reported(void) {
    static const char text[] = MODEL("", "<option gravity='1 2 -3'/>");
    phy_world *world = make_world();
    expect_equal(count_notes(load_text(world, text)->report, "gravity of (1, -3, -2)"), 1);
    phy_robot_def def = phy_robot_def_default();
    def.options.strict = true;
    expect_failure(!try_text(world, text, &def), PHY_ERROR_UNSUPPORTED);
    expect_vector(phy_world_gravity(world), vec(0, -GRAVITY, 0), 0);
    def.apply_gravity = true;
    loaded(try_text(world, text, &def));
    expect_vector(phy_world_gravity(world), vec(1, -3, -2), 0);
}

static const char keyed_model[] = MODEL(
    "<body name='hand' mocap='true'/>"
    "<body name='base'><freejoint/><geom size='0.1'/>"
    "<body name='arm' pos='1 0 0'><joint name='slide' type='slide' axis='1 0 0'/><joint name='turn'/><geom size='0.1'/>"
    "<body name='tip' pos='1 0 0'><joint type='ball'/><geom size='0.1' pos='0 0 1'/></body></body></body>",
    "<actuator><position joint='slide' kp='10'/></actuator><keyframe><key qpos='0 0 7 1 0 0 0 0 0 1 0 0 0'/>"
    "<key name='thrown' qpos='0 0 5  2 0 0 2  0.5 12.566371  1 1 0 0' qvel='1 0 0  1 0 0  2 3  0 0 4' ctrl='0.25'"
    " mpos='1 2 3'/></keyframe>");

static void a_keyframe_gives_positions_velocities_and_controls(void) {
    phy_world *world = make_world();
    phy_robot_def def = phy_robot_def_default();
    def.keyframe = "thrown";
    const phy_robot *robot = loaded(try_text(world, keyed_model, &def));
    const phy_body tip = body_named(world, "tip");
    /* The base has turned a quarter about Z, so the arm runs along the file's Y, and the tip's ball lies toward its X.
     */
    expect_vector(position_of(world, tip), vec(0, 5, -2.5f), 1e-4f);
    expect_vector(phy_body_center_of_mass(world, tip), vec(1, 5, -2.5f), 1e-4f);
    expect_vector(position_of(world, body_named(world, "hand")), vec(1, 3, -2), 1e-5f);
    expect_near(coordinate_of(world, joint_named(robot, "turn")), 4 * PHY_PI, 1e-4f);
    expect_near(rate_of(world, joint_named(robot, "turn")), 3, 1e-4f);
    expect_near(rate_of(world, joint_named(robot, "slide")), 2, 1e-4f);
    expect_vector(phy_body_angular_velocity(world, tip), vec(4, 3, -1), 1e-4f);
    expect_vector(phy_body_linear_velocity(world, tip), vec(1 - 3, -1, -2 - 3), 1e-4f);
    expect(robot->controls[0] == 0.25f);
    expect_near(phy_joint_target(world, joint_named(robot, "slide"), PHY_DOF_MAIN).position, 0.25f, 1e-6f);
}

static void a_keyframe_with_no_name_goes_by_its_index_and_a_missing_one_is_refused(void) {
    phy_world *world = make_world();
    phy_robot_def def = phy_robot_def_default();
    def.keyframe = "dropped";
    expect_failure(!try_text(world, keyed_model, &def), PHY_ERROR_INVALID);
    expect_message("the model has \"0\", \"thrown\"");
    def.keyframe = "0";
    expect_failure(!try_text(world, "<robot name='r'><link name='a'/></robot>", &def), PHY_ERROR_INVALID);
    expect_equal(phy_world_stats(world).nodes, 0);
    loaded(try_text(world, keyed_model, &def));
    expect_near(height_of(world, body_named(world, "base")), 7, 1e-5f);
}

static void write_corner(const char *path, int size) {
    write_text(path, format_text("v 0 0 0\nv %d 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n", size));
}

static void includes_and_meshes_are_read_afresh_and_textures_not_at_all(void) {
    enter_temporary_folder();
    write_text("scene/parts/looks.xml",
               "<mujoco><texture name='t' file='absent.png'/><material name='m' texture='t'/></mujoco>");
    write_text(
        "scene/parts/body.txt",
        "\xEF\xBB\xBF" MODEL("<body name='it'><freejoint/><geom type='mesh' mesh='a b' material='m'/></body>", ""));
    write_text(
        "scene/M.XML",
        "<mujoco><compiler meshdir='my meshes'/><asset><mesh file='a b.obj'/><include file='parts/looks.xml'/></asset>"
        "<include file='parts/body.txt'/></mujoco>");
    for (int size = 1; size <= 2; size++) {
        phy_world *world = make_world();
        write_corner("scene/my meshes/a b.obj", size);
        loaded(try_file(world, "scene/M.XML", NULL));
        expect_near(phy_body_mass(world, body_named(world, "it")), 1000 * (float)size / 6, 0.1f);
    }
    expect(access("MUJOCO_LOG.TXT", F_OK) != 0);
}

static void a_file_outside_the_folder_is_read_only_with_a_search_path(void) {
    static const char *const forms[][2] = {{"<include file='", "/part.xml'/>"},
                                           {"<asset><model name='p' file='", "/part.xml'/></asset>"},
                                           {"<asset><mesh file='", "/a.obj'/></asset>"},
                                           {"<compiler meshdir='", "'/><asset><mesh file='a.obj'/></asset>"}};
    phy_world *world = make_world();
    enter_temporary_folder();
    write_text("other/part.xml", MODEL("", ""));
    write_corner("other/a.obj", 1);
    expect(symlink("../other", "scene/link") == 0);
    const char *folders[] = {"../other", "link", release_later(free, realpath("other", NULL))};
    const char *const *form = forms[CHOOSE("include", "model", "mesh", "meshdir")];
    write_text("scene/m.xml",
               format_text("<mujoco>%s%s%s</mujoco>", form[0], folders[CHOOSE("parent", "link", "absolute")], form[1]));
    expect_failure(!try_file(world, "scene/m.xml", NULL), PHY_ERROR_FORMAT);
    expect_message("is not found in the scene's folder");
    const phy_robot_def def = searching((const char *const[]){"other"});
    loaded(try_file(world, "scene/m.xml", &def));
}

static void a_model_that_contains_itself_is_refused(void) {
    enter_temporary_folder();
    write_text("scene/m.xml", CHOOSE("include", "model") ? "<mujoco><asset><model file='m.xml'/></asset></mujoco>"
                                                         : "<mujoco><include file='../scene/m.xml'/></mujoco>");
    expect(!try_file(make_world(), "scene/m.xml", NULL));
}

static void a_flaw_is_named_by_its_line(void) {
    static const flawed_text flaws[] = {
        {"<worldbody>\n<geom sise='1'/></worldbody>", "line 3"},
        {"<worldbody><body><joint/></body></worldbody>", "mass and inertia"},
        {"<worldbody><flexcomp name='f'/></worldbody>", "line 2, <flexcomp>: this is a deformable body"},
        {"<asset><mesh name='m'><plugin plugin='p'/></mesh></asset>", "plug-ins"},
        {"<worldbody><replicate count='1000'><replicate count='1000'><geom "
         "size='1'/></replicate></replicate></worldbody>",
         "past the limit"},
        {"<asset><hfield name='h' nrow='40000' ncol='40000' size='1 1 1 1'/></asset>", "triangles"}};
    expect_refusals("mujoco", flaws, COUNT(flaws));
}

static bool load_lift(phy_world *world) {
    static const char text[] =
        MODEL("<geom type='ellipsoid' size='1 2 3'/>" LIFT(""), "<actuator><motor joint='j'/></actuator>");
    phy_robot *robot = phy_robot_load_memory(world, text, sizeof text - 1, NULL);
    const bool succeeded = robot != NULL;
    phy_robot_free(robot);
    return succeeded;
}

static void running_out_of_memory_anywhere_leaves_nothing_behind(void) {
    fail_each_allocation(load_lift);
}

MAIN(CASE(geoms_rest_on_the_floor_at_their_sizes), CASE(a_heightfields_first_row_in_the_file_is_at_its_far_edge),
     CASE(geoms_meet_by_either_affinity_or_a_pair_unless_excluded),
     CASE(a_spring_holds_about_its_rest_position_and_the_coordinate_starts_at_its_ref),
     CASE(a_position_actuator_acts_through_its_gear_within_its_control_range),
     CASE(velocity_and_motor_actuators_work_against_damping_within_their_force_range), CASE(bad_controls_are_refused),
     CASE(two_hinges_in_one_body_turn_one_after_the_other), CASE(armature_slows_a_wheel),
     CASE(equalities_and_straight_tendons_hold), CASE(the_files_gravity_is_applied_on_request_and_otherwise_reported),
     CASE(a_keyframe_gives_positions_velocities_and_controls),
     CASE(a_keyframe_with_no_name_goes_by_its_index_and_a_missing_one_is_refused),
     CASE(includes_and_meshes_are_read_afresh_and_textures_not_at_all),
     CASE(a_file_outside_the_folder_is_read_only_with_a_search_path), CASE(a_model_that_contains_itself_is_refused),
     CASE(a_flaw_is_named_by_its_line), CASE(running_out_of_memory_anywhere_leaves_nothing_behind))
