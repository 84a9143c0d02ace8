/* Bodies that rest on something. */
#include "topics.h"

static void add_floor(phy_world *world) {
    if (vary_flag("on a box") && (declared().shapes & (1u << PHY_BOX))) {
        ADD(world, .type = PHY_STATIC, .shape = box(40, 0.5f, 40), .at = {0, -0.5f, 0});
    } else {
        add_ground(world);
    }
}

/* One of the shapes, with its centre as high as it rests. */
static object choose_resting_object(float size) {
    const phy_quat lying = phy_quat_from_axis_angle(X_AXIS, PHY_PI / 2);
    const phy_quat upright = phy_quat_identity();
    const phy_vec3 at = vec(0, size, 0);
    switch (CHOOSE("sphere", "box", "hull", "cylinder", "lying cylinder", "lying capsule", "2 cm box")) {
    case 0:
        return (object){.shape = phy_shape_sphere(size), .at = at, .turn = upright};
    case 1:
        return (object){.shape = box(1.5f * size, size, 0.8f * size), .at = at, .turn = upright};
    case 2:
        return (object){.shape = prism_hull(size, size, 6), .at = at, .turn = upright};
    case 3:
        return (object){.shape = phy_shape_cylinder(size, size), .at = at, .turn = upright};
    case 4:
        return (object){.shape = phy_shape_cylinder(size, 2 * size), .at = at, .turn = lying};
    case 5:
        return (object){.shape = phy_shape_capsule(size, 2 * size), .at = at, .turn = lying};
    default:
        return (object){.shape = cube(0.01f), .at = {0, 0.01f, 0}, .turn = upright};
    }
}

static void a_body_at_rest_stays_where_it_is(void) {
    phy_world *world = make_world();
    object resting = choose_resting_object(vary("half size", 0.5f, 0.03f, 2));
    resting.turn = phy_quat_multiply(yaw(vary("yaw", 0, -1, 2)), resting.turn);
    resting.mass = vary("mass", 1, 0.01f, 2000);
    resting.restless = vary_flag("awake");
    add_floor(world);
    const phy_body body = add_object(world, &resting);
    run(world, 10);
    const phy_vec3 moved = phy_vec3_sub(position_of(world, body), resting.at);
    measure("height error", fabsf(moved.y), 0.002f, METRES);
    measure("drift", hypotf(moved.x, moved.z), 0.005f, METRES);
    expect_to_lift_off(world, body);
}

static float distance_moved_in_10_s(phy_world *world, phy_body body) {
    const phy_vec3 start = position_of(world, body);
    run(world, 10);
    return phy_vec3_distance(position_of(world, body), start);
}

static object vary_brick(float size) {
    object brick = {.shape = cube(size / 2)};
    brick.mass = vary("mass", 1, 0.1f, 1000);
    brick.turn = yaw(vary("yaw", 0, -1, 2));
    brick.restless = vary_flag("awake");
    return brick;
}

static void a_stack_of_10_stands(void) {
    phy_world *world = make_world();
    const float size = vary("size", 1, 0.25f, 2);
    object brick = vary_brick(size);
    add_floor(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 10; level++) {
        brick.at.y = size * ((float)level + 0.5f);
        top = add_object(world, &brick);
    }
    measure("top moves", distance_moved_in_10_s(world, top), 0.03f, METRES);
    expect_to_lift_off(world, top);
}

static void a_pyramid_with_15_at_the_base_stands(void) {
    phy_world *world = make_world();
    const float size = vary("size", 1, 0.25f, 2);
    const float spacing = size * vary("spacing", 1, 1.05f, 1.1f);
    object brick = vary_brick(size);
    add_floor(world);
    phy_body top = NO_BODY;
    for (int level = 0; level < 15; level++) {
        for (int i = 0; i < 15 - level; i++) {
            const float along = spacing * ((float)i - 0.5f * (float)(14 - level));
            brick.at = phy_quat_rotate(brick.turn, vec(along, size * ((float)level + 0.5f), 0));
            top = add_object(world, &brick);
        }
    }
    measure("top moves", distance_moved_in_10_s(world, top), 0.05f, METRES);
    expect_to_lift_off(world, top);
}

/* A plank lies across a table's edge at x = 0, with its origin on one side of the edge and its mass on the other. */
static void a_body_topples_about_its_centre_of_mass(void) {
    phy_world *world = make_world();
    const bool overhangs = CHOOSE("centre over the table", "centre past the edge");
    const float length = vary("half length", 1, 0.2f, 2);
    const float centre = length * vary("centre share", 0.3f, 0.1f, 0.6f) * (overhangs ? 1.0f : -1.0f);
    const float origin = length * vary("origin share", 1, 0.2f, 3) * (overhangs ? -1.0f : 1.0f);
    const phy_quat turn = yaw(vary("yaw", 0, -1, 2));
    ADD(world, .type = PHY_STATIC, .shape = cube(5), .at = phy_quat_rotate(turn, vec(-5, -5, 0)), .turn = turn);
    const phy_body plank = ADD(world, .shape = box(length, 0.1f * length, 0.3f * length), .turn = turn,
                               .at = phy_quat_rotate(turn, vec(origin, 0.1f * length, 0)),
                               .offset = {centre - origin, 0, 0}, .mass = vary("mass", 5, 0.1f, 500));
    float tilt = 0;
    for (int i = 0; i < 120; i++) {
        step(world, 1);
        tilt = worse(tilt, angle_between(turn, phy_body_pose(world, plank).rotation));
    }
    measure("wrong outcomes", (overhangs ? tilt > 0.5f : tilt < 0.02f) ? 0 : 1, 0, TIMES);
}

static void a_kinematic_platform_carries_its_load(void) {
    phy_world *world = make_world();
    const bool by_node = CHOOSE("by move_to", "by its node");
    const float half = vary("load half size", 0.5f, 0.1f, 1);
    const float reach = vary("reach", 1, 0.2f, 1.2f);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0, -3, 2)), vec(reach, vary("rise", 0.5f, 0.1f, 1), 0));
    const phy_body platform = ADD(world, .type = PHY_KINEMATIC, .shape = box(3, 0.25f, 3));
    const phy_vec3 seat = vec(0.5f, 0.25f + half, 0);
    const float mass = vary("mass", 1000, 1, 5000);
    const phy_body load = ADD(world, .shape = cube(half), .at = seat, .turn = yaw(vary("yaw", 0, -1, 2)), .mass = mass);
    run(world, 1);
    float lag = 0;
    float slip = 0;
    for (int i = 1; i <= 240; i++) {
        /* At 1.5 rad/s the sideways acceleration is at most 2.7 m/s^2, which friction of 0.5 can give. */
        const phy_pose target = pose_at(phy_vec3_scale(way, 1 - cosf(1.5f * STEP * (float)i)));
        expect_ok(by_node ? phy_node_set_world_pose(world, phy_body_node(world, platform), target)
                          : phy_body_move_to(world, platform, target));
        step(world, 1);
        lag = worse(lag, phy_vec3_distance(position_of(world, platform), target.position));
        slip = worse(slip, phy_vec3_distance(position_of(world, load), phy_vec3_add(target.position, seat)));
    }
    measure("off target", lag, 0.001f, METRES);
    measure("load shifts", slip, 0.02f, METRES);
}

static void remove_support(phy_world *world, phy_body support, phy_body sleeper, unsigned way) {
    const phy_collider collider = collider_of(world, support);
    const phy_pose lowered = phy_pose_at(0, -50, 0);
    switch (way) {
    case 0:
        expect_ok(phy_body_destroy(world, support));
        break;
    case 1:
        expect_ok(phy_collider_destroy(world, collider));
        break;
    case 2:
        expect_ok(phy_body_teleport(world, support, phy_pose_multiply(phy_body_pose(world, support), lowered)));
        break;
    case 3:
        expect_ok(phy_body_set_enabled(world, support, false));
        break;
    case 4:
        expect_ok(phy_collider_set_filter(world, collider, (phy_filter){1, 0}));
        break;
    case 5:
        expect_ok(phy_collider_set_pose(world, collider, lowered));
        break;
    default:
        expect_ok(phy_body_set_pair_excluded(world, support, sleeper, true));
    }
}

static void a_sleeper_falls_at_once_when_its_support_goes(void) {
    phy_world *world = make_world();
    const unsigned way =
        CHOOSE("destroyed", "collider destroyed", "teleported", "disabled", "filtered", "collider moved", "excluded");
    const float radius = vary("radius", 0.5f, 0.05f, 2);
    const float mass = vary("mass", 1, 0.01f, 1000);
    const phy_vec3 up = vary_direction("up", Y_AXIS);
    expect_ok(phy_world_set_gravity(world, phy_vec3_scale(up, -GRAVITY)));
    const phy_body ground =
        ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = phy_quat_between(Y_AXIS, up));
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = phy_vec3_scale(up, radius), .mass = mass);
    run_until_asleep(world, ball);
    remove_support(world, ground, ball, way);
    step(world, 6);
    /* g t, to the tolerance of free fall: a delay of one step would be 17%. */
    const phy_vec3 expected = phy_vec3_scale(up, -GRAVITY * 6 * STEP);
    measure("speed error", relative_vector_error(phy_body_linear_velocity(world, ball), expected), 0.002f, SHARE);
}

TOPIC(support, CASE(a_body_at_rest_stays_where_it_is), CASE(a_stack_of_10_stands),
      COSTLY_CASE(a_pyramid_with_15_at_the_base_stands, 2), CASE(a_body_topples_about_its_centre_of_mass),
      CASE(a_kinematic_platform_carries_its_load), CASE(a_sleeper_falls_at_once_when_its_support_goes));
