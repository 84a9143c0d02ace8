/* Joint and drive settings: read back, and refused when they are bad. */
#include "topics.h"

typedef struct pair {
    phy_world *world;
    phy_body a, b;
} pair;

static pair make_pair(phy_world *world) {
    const phy_body a = ADD(world, .name = "frame");
    return (pair){world, a, ADD(world, .at = {2, 0, 0}, .name = "door")};
}

static void expect_joint_refused(phy_world *world, const phy_joint_def *def, phy_status status) {
    require_joint(def->type);
    const size_t before = phy_world_joints(world, NULL, 0);
    expect_failure(phy_joint_create(world, def).id == 0, status);
    expect_equal(phy_world_joints(world, NULL, 0), before);
}

static void a_joint_reads_back_as_it_was_defined_and_set(void) {
    require_feature(PHY_FEATURE_SOFT_LIMITS | PHY_FEATURE_JOINT_FRICTION);
    const pair bodies = make_pair(make_world());
    phy_world *world = bodies.world;
    const phy_joint joint = add_joint(world, joint_between(world, PHY_SPHERICAL, bodies.a, bodies.b));
    expect_ok(phy_joint_set_limits(world, joint, PHY_DOF_RX, (phy_range){-1, 2}));
    expect_ok(phy_joint_set_limit_spring(world, joint, PHY_DOF_RX, (phy_spring){3, 4}));
    expect_ok(phy_joint_set_swing_limit(world, joint, 0.5f, (phy_spring){5, 6}));
    expect_ok(phy_joint_set_friction(world, joint, PHY_DOF_RY, 7));
    expect_ok(phy_joint_set_collide_connected(world, joint, true));
    expect_ok(phy_joint_set_user_data(world, joint, 8));
    const phy_joint_def read = phy_joint_definition(world, joint);
    expect(read.type == PHY_SPHERICAL && read.body_a.id == bodies.a.id && read.body_b.id == bodies.b.id);
    expect_vector(read.frame_b.position, vec(-1, 0, 0), 1e-6f);
    expect_vector(phy_quat_rotate(read.frame_a.rotation, X_AXIS), Z_AXIS, 1e-6f);
    expect(read.limits[PHY_DOF_RX].lower == -1 && read.limits[PHY_DOF_RX].upper == 2);
    expect(read.limit_springs[PHY_DOF_RX].stiffness == 3 && read.swing_limit == 0.5f && read.swing_spring.damping == 6);
    expect(read.friction[PHY_DOF_RY] == 7 && read.collide_connected && read.user_data == 8 && read.enabled);
    expect_ok(phy_joint_destroy(world, joint));
    add_joint(world, read);
}

static void a_bad_joint_def_is_refused_by_name(void) {
    const pair bodies = make_pair(make_world());
    phy_joint_def defs[9];
    for (size_t i = 0; i < COUNT(defs); i++) {
        defs[i] = joint_between(bodies.world, PHY_REVOLUTE, bodies.a, bodies.b);
    }
    defs[0].body_a = bodies.b;
    defs[1].limits[PHY_DOF_MAIN] = (phy_range){1, -1};
    defs[2].limits[PHY_DOF_MAIN].lower = NAN;
    defs[3].limits[PHY_DOF_MAIN] = (phy_range){INFINITY, INFINITY};
    defs[4].limits[PHY_DOF_Y] = (phy_range){0, 1};
    defs[5].frame_b.rotation = phy_quat_make(0, 0, 0, 0);
    defs[6].break_force = -1;
    defs[7].friction[PHY_DOF_MAIN] = -1;
    defs[8].limit_springs[PHY_DOF_MAIN].stiffness = -1;
    const unsigned which = CHOOSE("to itself", "lower above upper", "NaN limit", "locked at infinity",
                                  "a coordinate it lacks", "zero rotation", "threshold", "friction", "spring");
    expect_joint_refused(bodies.world, &defs[which], PHY_ERROR_INVALID);
    expect_message("door");
}

static void a_zero_axis_leaves_a_def_that_is_refused(void) {
    const pair bodies = make_pair(make_world());
    const phy_joint_def def = phy_joint_def_revolute(bodies.world, bodies.a, bodies.b, X_AXIS, ORIGIN);
    expect_equal(phy_last_error().status, PHY_ERROR_INVALID);
    expect_message("axis");
    require_joint(PHY_REVOLUTE);
    expect(phy_joint_create(bodies.world, &def).id == 0);
}

static void a_joint_to_a_destroyed_body_is_refused(void) {
    const pair bodies = make_pair(make_world());
    const phy_joint_def def = joint_between(bodies.world, PHY_REVOLUTE, bodies.a, bodies.b);
    expect_ok(phy_body_destroy(bodies.world, CHOOSE("a", "b") ? bodies.b : bodies.a));
    expect_joint_refused(bodies.world, &def, PHY_ERROR_STALE_HANDLE);
}

static void a_pulley_needs_a_positive_ratio(void) {
    const pair bodies = make_pair(make_world());
    phy_joint_def def = joint_between(bodies.world, PHY_PULLEY, bodies.a, bodies.b);
    def.ratio = -(float)CHOOSE("zero", "negative");
    expect_joint_refused(bodies.world, &def, PHY_ERROR_INVALID);
    expect_message("ratio");
}

static void a_bad_gear_is_refused(void) {
    const pair bodies = make_pair(make_world());
    phy_world *world = bodies.world;
    const unsigned fault = CHOOSE("zero ratio", "a ball joint", "one joint twice", "a destroyed joint");
    const phy_joint first = add_hinge(world, NO_BODY, bodies.a, ORIGIN, Z_AXIS);
    const phy_joint second =
        add_joint(world, joint_between(world, fault == 1 ? PHY_SPHERICAL : PHY_REVOLUTE, NO_BODY, bodies.b));
    const phy_joint_def def = phy_joint_def_gear(world, first, fault == 2 ? first : second, fault == 0 ? 0.0f : 2.0f);
    if (fault == 3) {
        expect_ok(phy_joint_destroy(world, second));
    }
    expect_joint_refused(world, &def, fault == 3 ? PHY_ERROR_STALE_HANDLE : PHY_ERROR_INVALID);
}

static void a_bad_drive_or_limit_changes_nothing(void) {
    const pair bodies = make_pair(make_world());
    phy_world *world = bodies.world;
    const phy_joint hinge = add_hinge(world, bodies.a, bodies.b, X_AXIS, Z_AXIS);
    DRIVE(world, hinge, .stiffness = 5, .position = 1);
    phy_drive_def defs[6];
    for (size_t i = 0; i < COUNT(defs); i++) {
        defs[i] = phy_drive_def_default();
    }
    defs[0].stiffness = -1;
    defs[1].damping = INFINITY;
    defs[2].max_force = -1;
    defs[3].max_velocity = 3; /* with no finite max_force */
    defs[4].model = (phy_drive_model)5;
    defs[5] = (phy_drive_def){0};
    for (size_t i = 0; i < COUNT(defs); i++) {
        expect_status(phy_joint_set_drive(world, hinge, PHY_DOF_MAIN, &defs[i]), PHY_ERROR_INVALID);
    }
    phy_drive_def read = phy_drive_def_default();
    expect_status(phy_joint_set_drive(world, hinge, PHY_DOF_Y, &read), PHY_ERROR_INVALID);
    expect_status(phy_joint_set_drive(world, hinge, PHY_DOF_COUNT, &read), PHY_ERROR_INVALID);
    expect_status(phy_joint_set_target(world, hinge, PHY_DOF_MAIN, (phy_drive_target){0, NAN, 0}), PHY_ERROR_INVALID);
    expect_status(phy_joint_set_target_rotation(world, hinge, phy_quat_identity()), PHY_ERROR_INVALID);
    expect_status(phy_joint_set_limits(world, hinge, PHY_DOF_MAIN, (phy_range){1, 0}), PHY_ERROR_INVALID);
    expect_status(phy_joint_set_swing_limit(world, hinge, 1, (phy_spring){0, 0}), PHY_ERROR_INVALID);
    expect_failure(phy_joint_position(world, hinge, PHY_DOF_RX) == 0, PHY_ERROR_INVALID);
    expect(phy_joint_drive(world, hinge, PHY_DOF_MAIN, &read) && read.stiffness == 5);
    expect_near(phy_joint_target(world, hinge, PHY_DOF_MAIN).position, 1, 0);
    expect(isinf(phy_joint_definition(world, hinge).limits[PHY_DOF_MAIN].lower));
}

static void a_joint_that_would_leave_the_plane_is_refused_in_2D(void) {
    const pair bodies = make_pair(make_flat_world());
    phy_world *world = bodies.world;
    const phy_joint_def defs[] = {phy_joint_def_revolute(world, bodies.a, bodies.b, X_AXIS, Y_AXIS),
                                  phy_joint_def_prismatic(world, bodies.a, bodies.b, X_AXIS, vec(1, 0, 1)),
                                  joint_between(world, PHY_SPHERICAL, bodies.a, bodies.b)};
    expect_joint_refused(world, &defs[CHOOSE("revolute", "prismatic", "spherical")], PHY_ERROR_INVALID);
    add_slider(world, bodies.a, bodies.b, vec(1, 1, 0));
}

TOPIC(joint_input, CASE(a_joint_reads_back_as_it_was_defined_and_set), CASE(a_bad_joint_def_is_refused_by_name),
      CASE(a_zero_axis_leaves_a_def_that_is_refused), CASE(a_joint_to_a_destroyed_body_is_refused),
      CASE(a_pulley_needs_a_positive_ratio), CASE(a_bad_gear_is_refused), CASE(a_bad_drive_or_limit_changes_nothing),
      CASE(a_joint_that_would_leave_the_plane_is_refused_in_2D));
