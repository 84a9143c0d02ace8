/* Whatever an MJCF file says about motion either acts, with the figure that mechanics gives, or gets a note. */
#include "robots.h"

#define SLIDER(name, at, joint)                                                                                        \
    "<body name='" name "' pos='" at "'><joint name='" name "' type='slide' axis='0 0 1' " joint "/>"                  \
    "<geom size='0.1' mass='1'/></body>"
#define LIFT(joint) SLIDER("lift", "0 0 0", joint)
#define TWO_LIFTS(joint) SLIDER("lift", "0 0 0", joint) SLIDER("other", "1 0 0", joint)
#define SUM(attributes)                                                                                                \
    "<tendon><fixed name='sum' " attributes                                                                            \
    "><joint joint='lift' coef='1'/><joint joint='other' coef='1'/></fixed></tendon>"
#define HUNG_BALL                                                                                                      \
    "<site name='hook' pos='0 0 1'/><body name='lift'><freejoint/><geom size='0.1' mass='1'/><site "                   \
    "name='eye'/></body>"
#define CORD(attributes)                                                                                               \
    "<tendon><spatial name='cord' " attributes "><site site='hook'/><site site='eye'/></spatial></tendon>"
#define BENT_CORD(attributes)                                                                                          \
    "<worldbody><site name='end' pos='1 0 1'/></worldbody><tendon><spatial name='cord' " attributes ">"                \
    "<site site='end'/><site site='hook'/><site site='eye'/></spatial></tendon>"
#define FLAG(flags) "<option><flag " flags "/></option>"

enum {
    NOTHING = 0,
    ARMATURE = 1,
    TENDONS = 2,
    BEFORE_STEP = 4
};

/* After 1 s, the body "lift" has a height, or else a vertical speed. */
typedef struct motion {
    const char *name, *bodies, *more;
    unsigned needs;
    float height, speed; /* one is NAN */
    const char *note;    /* NULL if it gets none */
} motion;

#define HEIGHT(value) (value), NAN
#define SPEED(value) NAN, (value)

static const motion motions[] = {
    {"armature on a slide", LIFT("armature='3'"), "", ARMATURE, SPEED(-GRAVITY / 4), NULL},
    {"an actuator's armature, with actuators off", LIFT(""),
     "<actuator><motor joint='lift' gear='2' armature='1'/></actuator>" FLAG("actuation='disable'"), ARMATURE,
     SPEED(-GRAVITY / 5), NULL},
    {"a limit's margin", LIFT("range='-0.5 0.5' margin='0.2'"), "", NOTHING, HEIGHT(-0.3f), NULL},
    {"a soft limit", LIFT("range='0 1' solreflimit='0.1 1' solimplimit='0.5 0.5 0.001'"), "", NOTHING,
     HEIGHT(-GRAVITY * 0.01f / 2), "limit's softness"},
    {"friction, with constraints off", LIFT("frictionloss='50'"), FLAG("constraint='disable'"), NOTHING,
     SPEED(-GRAVITY), NULL},
    {"a tendon's limit and margin", TWO_LIFTS(""), SUM("range='-1 1' margin='0.4'"), TENDONS, HEIGHT(-0.3f), NULL},
    {"a tendon's armature", TWO_LIFTS(""), SUM("armature='2'"), TENDONS | ARMATURE, SPEED(-GRAVITY / 5), NULL},
    {"a tendon's friction", TWO_LIFTS(""), SUM("frictionloss='5'"), TENDONS, SPEED(5 - GRAVITY), NULL},
    {"a tendon's spring past its slack", TWO_LIFTS(""), SUM("stiffness='100' damping='14' springlength='-0.4 0'"),
     TENDONS, HEIGHT(-(0.4f + GRAVITY / 100) / 2), NULL},
    {"a cord's damping within its slack", HUNG_BALL, CORD("stiffness='100' damping='10' springlength='0 9'"), NOTHING,
     SPEED(-GRAVITY / 10), NULL},
    {"a servo on a tendon", TWO_LIFTS("damping='20'"), SUM("") "<actuator><position tendon='sum' kp='100'/></actuator>",
     TENDONS, HEIGHT(-GRAVITY / 200), NULL},
    {"a tendon's limit on its actuators", TWO_LIFTS(""),
     SUM("actuatorfrclimited='true' actuatorfrcrange='-1 4'") "<actuator><motor tendon='sum' ctrlrange='9 "
                                                              "10'/></actuator>",
     TENDONS, SPEED(4 - GRAVITY), NULL},
    {"a winch on a cord", HUNG_BALL, CORD("") "<actuator><motor tendon='cord' ctrlrange='-20 -11'/></actuator>",
     NOTHING, SPEED(11 - GRAVITY), NULL},
    {"a tendon held by an equality", SLIDER("lift", "0 0 0", "") SLIDER("other", "1 0 0", "ref='3'"),
     SUM("") "<equality><tendon tendon1='sum' polycoef='-0.2 0 0 0 0'/></equality>", TENDONS, HEIGHT(-0.1f),
     "eased into place"},
    {"tendons with their flags off", HUNG_BALL,
     CORD("stiffness='300' damping='9' range='0 1.1' frictionloss='50'")
         FLAG("spring='disable' damper='disable' limit='disable' frictionloss='disable'"),
     NOTHING, SPEED(-GRAVITY), NULL},
    {"a spring beside a servo at its limit", LIFT("stiffness='100' damping='20'"),
     "<actuator><position joint='lift' kp='1000' forcerange='-2 2'/></actuator>", TENDONS, HEIGHT((2 - GRAVITY) / 100),
     NULL},
    {"a motor with an uneven range", LIFT(""),
     "<actuator><motor joint='lift' ctrlrange='9 10' forcerange='-20 4'/></actuator>", NOTHING, SPEED(4 - GRAVITY),
     NULL},
    {"controls that are not clamped", LIFT(""),
     "<actuator><motor joint='lift' ctrlrange='9 10'/></actuator>" FLAG("clampctrl='disable'"), NOTHING,
     SPEED(-GRAVITY), NULL},
    {"gravity compensation by a weak motor",
     "<body name='lift' gravcomp='1'><joint name='j' type='slide' axis='0 0 1' actuatorgravcomp='true' "
     "actuatorfrcrange='-7 7'/>"
     "<geom size='0.1' mass='1'/></body>",
     "<actuator><motor joint='j'/></actuator>", NOTHING, SPEED(7 - GRAVITY), NULL},
    {"gravity compensation, with passive forces off",
     "<body name='lift' gravcomp='1'><freejoint/><geom size='0.1'/></body>", FLAG("spring='disable' damper='disable'"),
     NOTHING, SPEED(-GRAVITY), NULL},
    {"a soft connect", HUNG_BALL,
     "<equality><connect body1='lift' anchor='0 0 0' solref='-200 -40' solimp='0.5 0.5 0.001'/></equality>", NOTHING,
     HEIGHT(-GRAVITY / 400), "softness"},
    {"a soft joint equality", LIFT(""),
     "<equality><joint joint1='lift' solref='0.1 1' solimp='0.5 0.5 0.001'/></equality>", TENDONS,
     HEIGHT(-GRAVITY * 0.01f / 2), "softness"},
    {"the last of three joints in a body",
     "<body name='lift'><joint type='slide' axis='1 0 0'/><joint type='slide' axis='0 1 0'/><joint name='j' "
     "type='slide' axis='0 0 1'/>"
     "<geom size='0.1' mass='1'/></body>",
     "<actuator><motor joint='j' ctrlrange='12 20'/></actuator>", NOTHING, SPEED(12 - GRAVITY), NULL},
    {"a pair of a parent and its child, whose other geoms pass",
     "<body><joint type='slide' axis='1 0 0'/><geom type='box' size='1 1 0.05' pos='0 0 -0.3'/>"
     "<geom name='shelf' type='box' size='1 1 0.05' pos='0 0 -0.75'/><body name='lift'><joint type='slide' axis='0 0 "
     "1'/>"
     "<geom name='ball' size='0.1'/></body></body>",
     "<contact><pair geom1='shelf' geom2='ball'/></contact>", NOTHING, HEIGHT(-0.6f), NULL},
    {"a pair of excluded bodies",
     "<geom name='floor' type='plane' size='1 1 1' pos='0 0 -0.5'/><body name='lift'><freejoint/><geom name='ball' "
     "size='0.1'/></body>",
     "<contact><pair geom1='floor' geom2='ball'/><exclude body1='world' body2='lift'/></contact>", NOTHING,
     HEIGHT(-0.4f), NULL},
    {"a body that starts asleep",
     "<body name='lift' sleep='init'><joint type='slide' axis='0 0 1'/><joint/><geom size='0.1'/></body>",
     FLAG("sleep='enable'"), NOTHING, HEIGHT(0), NULL},
    /* MuJoCo takes a body for the box with its inertia, which for this ball has sides of 0.1 sqrt(2.4). */
    {"viscosity", HUNG_BALL, "<option viscosity='10'/>", BEFORE_STEP, SPEED(-GRAVITY / (3 * PHY_PI * 0.15492f * 10)),
     NULL},
    {"a cord over a hook", HUNG_BALL, BENT_CORD("range='0 2.5'"), BEFORE_STEP, HEIGHT(-0.5f), NULL},
    {"a spring over a hook", HUNG_BALL, BENT_CORD("stiffness='100' damping='20'"), BEFORE_STEP, HEIGHT(-GRAVITY / 100),
     NULL},
    {"a free joint's spring and damping",
     "<body name='lift'><joint type='free' stiffness='100' damping='20'/><geom size='1' mass='1'/></body>", "",
     BEFORE_STEP, HEIGHT(-GRAVITY / 100), NULL},
    {"a free joint's friction",
     "<body name='lift'><joint type='free' frictionloss='5'/><geom size='1' mass='1'/></body>", "", BEFORE_STEP,
     SPEED(5 - GRAVITY), NULL},
    {"a thruster", HUNG_BALL, "<actuator><motor site='eye' gear='0 0 1' ctrlrange='12 20'/></actuator>", BEFORE_STEP,
     SPEED(12 - GRAVITY), NULL},
    {"an actuator that integrates", LIFT(""),
     "<actuator><general joint='lift' dyntype='integrator' ctrlrange='4 5'/></actuator>", BEFORE_STEP,
     SPEED(4.0f / 2 - GRAVITY), NULL}};

static const char *model_text(const char *bodies, const char *more) {
    return format_text("<mujoco><worldbody>%s</worldbody>%s</mujoco>", bodies, more);
}

static void step_robot(phy_world *world, const phy_robot *robot, int count) {
    for (int i = 0; i < count; i++) {
        expect_ok(phy_robot_before_step(world, robot));
        step(world, 1);
    }
}

static phy_robot_def stepped_def(void) {
    phy_robot_def def = phy_robot_def_default();
    def.use_before_step = true;
    return def;
}

static void expect_note(const char *text, const char *note, phy_robot_def def) {
    expect(count_notes(loaded(try_text(make_world(), text, &def))->report, note) > 0);
    def.options.strict = true;
    expect_failure(!try_text(make_world(), text, &def), PHY_ERROR_UNSUPPORTED);
    expect_message(note);
}

static void a_model_moves_as_mechanics_says(void) {
    static const char *names[COUNT(motions)];
    for (size_t i = 0; i < COUNT(motions); i++) {
        names[i] = motions[i].name;
    }
    const motion *model = &motions[choose(names, COUNT(motions))];
    require_feature(model->needs & ARMATURE ? PHY_FEATURE_ARMATURE : 0);
    if (model->needs & TENDONS) {
        require_joint(PHY_TENDON);
    }
    phy_world *world = make_world();
    const phy_robot_def def = stepped_def();
    const char *text = model_text(model->bodies, model->more);
    const phy_robot *robot = loaded(try_text(world, text, &def));
    expect_equal(robot->report.note_count, model->note != NULL);
    expect_equal(robot->needs_before_step, (model->needs & BEFORE_STEP) != 0);
    if (model->note || robot->needs_before_step) {
        expect_note(text, model->note ? model->note : "use_before_step", phy_robot_def_default());
    }
    step_robot(world, robot, 60);
    const phy_body lift = body_named(world, "lift");
    if (isnan(model->speed)) {
        expect_near(height_of(world, lift), model->height, 0.003f);
    } else {
        expect_near(phy_body_linear_velocity(world, lift).y, model->speed, 0.015f * fabsf(model->speed));
    }
}

static void a_backend_refuses_by_name_what_it_lacks(void) {
    const bool wants_tendon = CHOOSE("armature", "a tendon");
    phy_world *world = make_world();
    const phy_robot *robot = try_text(world,
                                      wants_tendon ? model_text(TWO_LIFTS(""), SUM("range='0 1'"))
                                                   : model_text(TWO_LIFTS("armature='1'"), SUM("")),
                                      NULL);
    if (wants_tendon ? declared().joints >> PHY_TENDON & 1 : declared().features & PHY_FEATURE_ARMATURE) {
        expect_equal(loaded(robot)->tendon_count, wants_tendon);
    } else {
        expect(!robot && phy_last_error().status == PHY_ERROR_UNSUPPORTED);
        expect_message(wants_tendon ? "\"tendon\"" : "\"armature\"");
        expect_equal(phy_world_stats(world).nodes, 0);
    }
}

static void what_cannot_act_gets_a_note_that_strict_mode_refuses(void) {
#define BALL(attributes)                                                                                               \
    "<geom name='floor' type='plane' size='1 1 1'/><body><freejoint/><geom name='ball' size='0.1' " attributes         \
    "/></body>"
#define PAIR(attributes) "<contact><pair geom1='floor' geom2='ball' " attributes "/></contact>"
    static const char *const rows[][3] = {
        {LIFT("stiffness='1 2'"), "", "stiffness keeps only"},
        {LIFT("damping='-1'"), "", "negative damping"},
        {LIFT("range='0 1' solimplimit='0 0.99 0.1'"), "", "width of its solimp"},
        {LIFT("frictionloss='1' solreffriction='0.5 1'"), "", "no creep"},
        {LIFT(""), "<actuator><position joint='lift' timeconst='0.1'/></actuator>", "no filter"},
        {LIFT(""), "<actuator><position joint='lift' forcerange='-1 2'/></actuator>", "larger end"},
        {LIFT(""), "<actuator><general joint='lift' gaintype='user'/></actuator>", "callback"},
        {LIFT(""), "<actuator><plugin joint='lift' plugin='mujoco.pid'/></actuator>", "plug-ins"},
        {TWO_LIFTS(""), "<equality><joint joint1='lift' joint2='other' polycoef='0 1 1 0 0'/></equality>",
         "polynomial"},
        {HUNG_BALL, CORD("armature='1'"), "armature has no effect"},
        {"<body><joint type='free' armature='1'/><geom size='1'/></body>", "", "a free joint's armature"},
        {LIFT("range='1 2'"), "", "eased into place"},
        {HUNG_BALL, "<equality><connect site1='hook' site2='eye'/></equality>", "eased into place"},
        {HUNG_BALL, "<equality><weld body1='lift' torquescale='0.01'/></equality>", "torquescale"},
        {HUNG_BALL "<body sleep='init'><freejoint/><geom size='0.1' pos='1 0 0'/><site name='s'/></body>",
         "<tendon><spatial range='0 9'><site site='s'/><site site='eye'/></spatial></tendon>" FLAG("sleep='enable'"),
         "wakes its sleeping body"},
        {"<body><joint type='ball' stiffness='1'/><geom size='1'/></body>", "", "its twist and its swing"},
        {BALL("margin='0.01'"), "", "margin"},
        {BALL("solref='0.1 1'"), "", "softness or bounce"},
        {BALL("solref='0.01 0.2'"), "", "softness or bounce"},
        {BALL("condim='6'"), "", "rolling friction"},
        {BALL(""), "<option o_margin='0.1'><flag override='enable'/></option>", "margin"},
        {BALL(""), PAIR("friction='1 0.5'"), "second sliding friction"},
        {BALL(""), PAIR("solreffriction='0.1 1'"), "solreffriction"},
        {BALL(""), PAIR("friction='0.3 0.3'"), "one material"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        expect_note(model_text(rows[i][0], rows[i][1]), rows[i][2], stepped_def());
    }
}

static void a_contact_has_the_friction_that_mujoco_chooses(void) {
    static const char *const rows[][3] = {
        {"friction='0.3'", "condim='1' friction='0.1'", ""},
        {"friction='0.1'", "condim='1' friction='0.3'", ""},
        {"", "priority='1' friction='0.3'", ""},
        {"", "contype='0' conaffinity='0'", "<contact><pair geom1='floor' geom2='box' friction='0.3 0.3'/></contact>"},
        {"", "", "<option o_friction='0.3 0.3'><flag override='enable'/></option>"}};
    const char *const *row = rows[CHOOSE("the floor's", "a frictionless geom's", "priority", "a pair", "the override")];
    phy_world *world = make_world();
    const phy_robot *robot = load_text(
        world,
        model_text(
            format_text("<geom name='floor' type='plane' size='1 1 1' %s/><body name='box' pos='0 0 0.1'><freejoint/>"
                        "<geom name='box' type='box' size='0.5 0.5 0.1' %s/></body>",
                        row[0], row[1]),
            row[2]));
    expect_equal(robot->report.note_count, 0);
    expect_ok(phy_body_set_linear_velocity(world, body_named(world, "box"), vec(5, 0, 0)));
    run(world, 1);
    expect_near(speed_of(world, body_named(world, "box")), 5 - 0.3f * GRAVITY, 0.1f);
}

static void many_geoms_may_pair_with_one_floor(void) {
    const char *bodies = "<geom name='floor' type='plane' size='1 1 1'/>", *pairs = "";
    for (int i = 0; i < 70; i++) {
        bodies = format_text("%s<body name='b%d' pos='%d 0 0.1'><freejoint/><geom name='g%d' size='0.1' contype='0' "
                             "conaffinity='0'/></body>",
                             bodies, i, i, i);
        pairs = format_text("%s<pair geom1='floor' geom2='g%d'/>", pairs, i);
    }
    phy_world *world = make_world();
    expect_equal(load_text(world, model_text(bodies, format_text("<contact>%s</contact>", pairs)))->report.note_count,
                 0);
    step(world, 10);
    expect_near(height_of(world, body_named(world, "b69")), 0.1f, 0.005f);
}

/* The base is free, so it takes the opposite torque. The robot is loaded on its side. */
static void a_torque_on_a_ball_joint_turns_both_bodies_and_rolls_back(void) {
    phy_world *world = make_weightless_world();
    phy_robot_def def = stepped_def();
    def.options.pose.rotation = phy_quat_from_axis_angle(Z_AXIS, PHY_PI / 2);
    const phy_robot *robot = loaded(
        try_text(world,
                 model_text("<body name='base'><freejoint/><geom size='0.5' mass='20'/><body name='wheel'><joint "
                            "name='j' type='ball'/><geom size='0.5' mass='10'/></body></body>",
                            "<actuator><general joint='j' gear='1 0 0' dyntype='integrator'/></actuator>"),
                 &def));
    expect(robot->actuator_count == 1 && robot->actuators[0].joint == PHY_ROBOT_NO_JOINT);
    expect_status(phy_robot_set_controls(world, robot, (const float[]){INFINITY}, 1), PHY_ERROR_INVALID);
    expect_ok(phy_robot_set_controls(world, robot, (const float[]){8}, 1));
    step_robot(world, robot, 30);
    phy_buffer *saved = make_buffer();
    expect_ok(phy_world_save(world, saved));
    step_robot(world, robot, 30);
    expect_vector(phy_body_angular_velocity(world, body_named(world, "wheel")), vec(0, 4, 0), 0.05f);
    expect_vector(phy_body_angular_velocity(world, body_named(world, "base")), vec(0, -2, 0), 0.05f);
    const uint64_t checksum = phy_world_checksum(world);
    expect_ok(phy_robot_set_controls(world, robot, (const float[]){-1}, 1));
    expect_ok(phy_world_restore(world, saved->data, saved->size));
    step_robot(world, robot, 30);
    expect_equal(phy_world_checksum(world), checksum);
    expect_ok(phy_joint_destroy(world, joint_named(robot, "j")));
    expect_status(phy_robot_before_step(world, robot), PHY_ERROR_STALE_HANDLE);
}

static void forces_that_mujoco_cannot_work_out_are_an_error(void) {
    phy_world *world = make_world();
    const phy_robot_def def = stepped_def();
    const phy_robot *robot =
        loaded(try_text(world, model_text(HUNG_BALL, "<actuator><motor site='eye' gear='0 0 1'/></actuator>"), &def));
    expect_ok(phy_robot_set_controls(world, robot, (const float[]){1e11f}, 1));
    expect_status(phy_robot_before_step(world, robot), PHY_ERROR_DIVERGED);
    expect_ok(phy_robot_set_controls(world, robot, (const float[]){GRAVITY}, 1));
    step_robot(world, robot, 10);
    expect_below(speed_of(world, body_named(world, "lift")), 0.01f);
}

static bool load_in_a_medium(phy_world *world) {
    static const char text[] = "<mujoco><option density='1'/><worldbody>" LIFT("") "</worldbody></mujoco>";
    const phy_robot_def def = stepped_def();
    phy_robot *robot = phy_robot_load_memory(world, text, sizeof text - 1, &def);
    const bool succeeded = robot != NULL;
    phy_robot_free(robot);
    return succeeded;
}

static void running_out_of_memory_releases_mujocos_model(void) {
    fail_each_allocation(load_in_a_medium);
}

MAIN(CASE(a_model_moves_as_mechanics_says), CASE(a_backend_refuses_by_name_what_it_lacks),
     CASE(what_cannot_act_gets_a_note_that_strict_mode_refuses), CASE(a_contact_has_the_friction_that_mujoco_chooses),
     CASE(many_geoms_may_pair_with_one_floor), CASE(a_torque_on_a_ball_joint_turns_both_bodies_and_rolls_back),
     CASE(forces_that_mujoco_cannot_work_out_are_an_error), CASE(running_out_of_memory_releases_mujocos_model))
