/* Objects that come and go in a running world. */
#include "topics.h"

static void a_new_body_inherits_nothing_from_the_one_that_it_replaces(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body_type type =
        (phy_body_type)CHOOSE("after a dynamic one", "after a static one", "after a kinematic one");
    const phy_body old = ADD(world, .type = type, .shape = phy_shape_sphere(2), .at = {0, 3, 0}, .offset = {0, -1, 0},
                             .restitution = 1, .mass = 500);
    expect_ok(phy_body_set_damping(world, old, 5, 5));
    expect_ok(phy_body_set_gravity_scale(world, old, 0));
    run(world, CHOOSE("soon", "asleep") ? 2 : STEP);
    if (type == PHY_DYNAMIC) {
        expect_ok(phy_body_apply_force(world, old, vec(1000, 0, 0)));
    } else if (type == PHY_KINEMATIC) {
        expect_ok(phy_body_move_to(world, old, phy_pose_at(9, 3, 0)));
    }
    expect_ok(phy_body_destroy(world, old));
    step(world, (int)CHOOSE("at once", "a step later"));
    const phy_body young = ADD(world, .at = {0, 3, 0}, .mass = 1);
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, young), vec(0, -GRAVITY / 2, 0), 1e-3f);
    run(world, 1.5f);
    expect_vector(position_of(world, young), vec(0, 0.5f, 0), 0.005f);
}

static void what_is_made_and_destroyed_between_steps_leaves_no_trace(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = {1, 0, 0});
    step(world, 1);
    const phy_body ghost = ADD(world, .at = {0.3f, 0, 0});
    const phy_collider lump = add_shape(world, ball, phy_shape_sphere(1), Y_AXIS);
    if (CHOOSE("never committed", "committed")) {
        expect_ok(phy_world_update(world, 0));
    }
    expect_ok(phy_collider_destroy(world, lump));
    expect_ok(phy_body_destroy(world, ghost));
    expect_equal(run_counting_events(world, 1 - STEP).total, 0);
    expect_vector(position_of(world, ball), X_AXIS, 1e-4f);
}

static void a_stream_of_new_bodies_does_not_disturb_the_old(void) {
    phy_world *worlds[] = {make_world(), make_world()};
    phy_body roller = NO_BODY; /* the same calls issue the same ids in both worlds */
    phy_body bouncer = NO_BODY;
    for (size_t i = 0; i < COUNT(worlds); i++) {
        add_ground(worlds[i]);
        roller = ADD(worlds[i], .at = {0, 0.5f, -5}, .velocity = {1, 0, 0}, .spin = {0, 0, -2});
        bouncer = ADD(worlds[i], .at = {0, 1.5f, -9}, .restitution = 1);
    }
    phy_world *crowded = worlds[1];
    phy_body stream[40] = {{0}};
    for (size_t i = 0; i < 120; i++) {
        phy_body *slot = &stream[i % COUNT(stream)];
        if (slot->id) {
            expect_near(height_of(crowded, *slot), 0.5, 0.01);
            expect_ok(phy_body_destroy(crowded, *slot));
        }
        *slot = ADD(crowded, .at = {2 * (float)(i % COUNT(stream)), 0.6f, 0});
        step(worlds[0], 1);
        step(crowded, 1);
        expect_vector(position_of(crowded, roller), position_of(worlds[0], roller), 0.01f);
        expect_vector(position_of(crowded, bouncer), position_of(worlds[0], bouncer), 0.01f);
    }
}

static void a_body_changes_from_any_shape_to_any_other(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_shape shapes[] = {phy_shape_sphere(0.5f),         cube(0.45f),
                                phy_shape_cylinder(0.5f, 0.4f), prism_hull(0.5f, 0.48f, 6),
                                prism_hull(0.5f, 0.42f, 3),     phy_shape_sphere(0.44f)};
    const phy_body body = ADD(world, .type = PHY_DYNAMIC, .at = {0, 0.5f, 0});
    for (size_t i = 0; i < COUNT(shapes); i++) {
        require_shape(shapes[i].type);
        expect_ok(phy_collider_set_shape(world, collider_of(world, body), shapes[i]));
        run(world, 1);
        expect_near(phy_body_bounds(world, body).lower.y, 0, 0.005);
    }
}

static void a_static_body_gains_and_loses_colliders(void) {
    phy_world *world = make_world();
    const phy_body level = add_bare_body(world, PHY_STATIC, ORIGIN);
    const phy_body ball = ADD(world, .at = {0, 1, 0});
    step(world, 1);
    const phy_collider upper = add_shape(world, level, phy_shape_plane(), ORIGIN);
    add_shape(world, level, phy_shape_plane(), vec(0, -1, 0));
    run(world, 2);
    expect_near(height_of(world, ball), 0.5, 0.005);
    expect_ok(phy_collider_destroy(world, upper));
    run(world, 2);
    expect_near(height_of(world, ball), -0.5, 0.005);
}

static void bodies_born_at_one_point_part_without_exploding(void) {
    phy_world *world = make_weightless_world();
    const phy_shape shape = CHOOSE("spheres", "boxes") ? cube(0.5f) : phy_shape_sphere(0.5f);
    phy_body bodies[12];
    for (size_t i = 0; i < COUNT(bodies); i++) {
        bodies[i] = ADD(world, .shape = shape);
    }
    run(world, 3);
    for (size_t i = 0; i < COUNT(bodies); i++) {
        expect_below(speed_of(world, bodies[i]), 3 * 11 / 2.0); /* a line, parting at 3 m/s a pair */
        expect_above(phy_vec3_distance(position_of(world, bodies[i]), position_of(world, bodies[(i + 1) % 12])), 0.5);
    }
}

static void a_thousand_bodies_at_one_point_are_refused_until_they_are_spread_out(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_shape shape = CHOOSE("spheres", "boxes") ? cube(0.5f) : phy_shape_sphere(0.5f);
    const bool is_teleported = CHOOSE("born there", "teleported there");
    const phy_body bystander = ADD(world, .at = {-50, 1, 0});
    phy_body sparks[1000];
    for (size_t i = 0; i < COUNT(sparks); i++) {
        sparks[i] = ADD(world, .shape = shape, .at = {is_teleported ? 2 * (float)i : 0, 5, 0}, .name = "spark");
    }
    step(world, is_teleported);
    for (size_t i = 0; i < COUNT(sparks) && is_teleported; i++) {
        expect_ok(phy_body_teleport(world, sparks[i], phy_pose_at(0, 5, 0)));
    }
    const uint64_t before = phy_world_checksum(world);
    for (int attempt = 0; attempt < 2; attempt++) {
        expect_status(phy_world_step(world), PHY_ERROR_LIMIT);
        expect_message("\"spark\": it is one of 1000");
        expect_equal(phy_world_checksum(world), before);
    }
    for (size_t i = 0; i < COUNT(sparks); i++) {
        expect_ok(phy_body_teleport(world, sparks[i], phy_pose_at(2 * (float)i, 5, 0)));
    }
    step(world, 1);
    expect_near(phy_body_linear_velocity(world, bystander).y, -GRAVITY * phy_world_time(world), 1e-4);
}

static void any_number_of_bodies_that_do_not_collide_may_share_a_point(void) {
    phy_world *world = make_world();
    phy_body last = NO_BODY;
    for (int i = 0; i <= PHY_MAX_BODIES_AT_ONE_POINT; i++) {
        last = ADD(world, .mass = 1);
        expect_ok(phy_collider_set_filter(world, collider_of(world, last), (phy_filter){2, 1}));
    }
    step(world, 1);
    expect_vector(phy_body_linear_velocity(world, last), vec(0, -GRAVITY * STEP, 0), 1e-4f);
}

TOPIC(spawning, CASE(a_new_body_inherits_nothing_from_the_one_that_it_replaces),
      CASE(what_is_made_and_destroyed_between_steps_leaves_no_trace),
      CASE(a_stream_of_new_bodies_does_not_disturb_the_old), CASE(a_body_changes_from_any_shape_to_any_other),
      CASE(a_static_body_gains_and_loses_colliders), CASE(bodies_born_at_one_point_part_without_exploding),
      CASE(a_thousand_bodies_at_one_point_are_refused_until_they_are_spread_out),
      CASE(any_number_of_bodies_that_do_not_collide_may_share_a_point));
