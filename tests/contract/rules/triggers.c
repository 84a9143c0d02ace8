/* Triggers. They are the core's, so any shape serves on any backend. */
#include "topics.h"

static size_t count_inside(const phy_world *world, phy_body zone) {
    return phy_trigger_bodies(world, collider_of(world, zone), NULL, 0);
}

static void a_trigger_reports_a_passing_body_and_does_not_push_it(void) {
    phy_world *world = make_weightless_world();
    const phy_shape shapes[] = {phy_shape_sphere(1), cube(1), phy_shape_capsule(1, 1), phy_shape_cylinder(1, 1),
                                prism_hull(1, 1, 6)};
    const phy_shape shape = shapes[CHOOSE("sphere", "box", "capsule", "cylinder", "hull")];
    const phy_body_type type = (phy_body_type)CHOOSE("dynamic", "static", "kinematic");
    const phy_body zone = ADD(world, .type = type, .shape = shape, .is_trigger = true);
    const phy_body ball = ADD(world, .at = {-2.02f, 0, 0}, .velocity = {3, 0, 0}); /* 5 cm a step */
    const phy_event event = run_until_event(world, PHY_TRIGGER_ENTER);
    expect_near(position_of(world, ball).x, -1.47, 1e-3);
    expect_same(event.body_a, zone);
    expect_same(event.collider_a, collider_of(world, zone));
    expect_same(event.body_b, ball);
    phy_body inside = NO_BODY;
    expect_equal(phy_trigger_bodies(world, event.collider_a, &inside, 1), 1);
    expect_same(inside, ball);
    expect_same(run_until_event(world, PHY_TRIGGER_EXIT).body_b, ball);
    expect_near(position_of(world, ball).x, 1.53, 1e-3);
    expect_equal(count_inside(world, zone), 0);
    expect_vector(position_of(world, zone), ORIGIN, 0);
}

static void a_trigger_follows_the_true_shape_and_not_its_bounds(void) {
    phy_world *world = make_weightless_world();
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_sphere(1), .is_trigger = true);
    ADD(world, .at = {1.1f, 1.1f, 0}); /* 1.56 m from the centre */
    expect_equal(run_counting_events(world, 0.1f).total, 0);
}

static void a_body_of_several_colliders_enters_and_exits_once(void) {
    phy_world *world = make_weightless_world();
    ADD(world, .type = PHY_STATIC, .is_trigger = true);
    const phy_body train = ADD(world, .at = {-2, 0, 0}, .velocity = {6, 0, 0});
    add_shape(world, train, phy_shape_sphere(0.5f), vec(-1, 0, 0));
    const event_counts events = run_counting_events(world, 1);
    expect(events.of[PHY_TRIGGER_ENTER] == 1 && events.of[PHY_TRIGGER_EXIT] == 1 && events.total == 2);
}

static void a_trigger_ignores_its_own_body_and_other_triggers(void) {
    phy_world *world = make_weightless_world();
    add_shape(world, ADD(world, .is_trigger = true), phy_shape_sphere(0.1f), vec(-0.4f, 0, 0));
    ADD(world, .at = {0.8f, 0, 0}, .is_trigger = true);
    expect_equal(run_counting_events(world, 0.1f).total, 0);
}

static void only_a_static_trigger_ignores_static_bodies(void) {
    phy_world *world = make_weightless_world();
    const phy_body_type zone_type = (phy_body_type)CHOOSE("dynamic trigger", "static trigger", "kinematic trigger");
    const phy_body_type type = (phy_body_type)CHOOSE("dynamic body", "static body", "kinematic body");
    const phy_body zone = ADD(world, .type = zone_type, .is_trigger = true);
    ADD(world, .type = type, .at = {0.5f, 0, 0});
    const size_t expected = zone_type != PHY_STATIC || type != PHY_STATIC;
    expect_equal(run_counting_events(world, 2).total, expected);
    expect_equal(count_inside(world, zone), expected);
}

static void a_moving_trigger_finds_sleepers_and_the_ground_without_waking_them(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    const phy_body zone = ADD(world, .type = PHY_KINEMATIC, .at = {0, 3, 0}, .is_trigger = true);
    run_until_asleep(world, ball);
    expect_ok(phy_body_set_linear_velocity(world, zone, vec(0, -3, 0)));
    expect_equal(run_counting_events(world, 1).of[PHY_TRIGGER_ENTER], 2);
    expect(!phy_body_is_awake(world, ball));
}

static void a_trigger_obeys_masks_but_not_exclusions(void) {
    phy_world *world = make_weightless_world();
    const phy_body zone = ADD(world, .type = PHY_STATIC, .is_trigger = true);
    const phy_body ball = ADD(world, .mass = 1);
    expect_ok(phy_body_set_pair_excluded(world, zone, ball, true));
    expect_ok(phy_collider_set_filter(world, collider_of(world, ball), (phy_filter){1, 2}));
    expect_equal(run_counting_events(world, 2).total, 0);
    expect_ok(phy_collider_set_filter(world, collider_of(world, zone), (phy_filter){2, 1}));
    expect_equal(run_counting_events(world, STEP).of[PHY_TRIGGER_ENTER], 1);
}

static void whatever_empties_a_trigger_brings_one_exit_with_the_next_step(void) {
    phy_world *world = make_weightless_world();
    const phy_body zone = ADD(world, .type = PHY_STATIC, .is_trigger = true);
    const phy_body ball = ADD(world, .mass = 1);
    const phy_body changed = CHOOSE("the body", "the trigger") ? zone : ball;
    const phy_collider collider = collider_of(world, changed);
    expect_equal(run_counting_events(world, 2).total, 1); /* falling asleep inside is no event */
    switch (CHOOSE("destroyed", "collider destroyed", "disabled", "teleported", "filtered")) {
    case 0:
        expect_ok(phy_body_destroy(world, changed));
        break;
    case 1:
        expect_ok(phy_collider_destroy(world, collider));
        break;
    case 2:
        expect_ok(phy_body_set_enabled(world, changed, false));
        break;
    case 3:
        expect_ok(phy_body_teleport(world, changed, phy_pose_at(9, 0, 0)));
        break;
    default:
        expect_ok(phy_collider_set_filter(world, collider, (phy_filter){1, 0}));
    }
    step(world, 1);
    expect_equal(phy_world_event_count(world), 1);
    const phy_event *event = phy_world_event(world, 0);
    expect(event->type == PHY_TRIGGER_EXIT && event->body_a.id == zone.id && event->body_b.id == ball.id);
    expect_equal(run_counting_events(world, 0.1f).total, 0);
}

static void an_exit_has_the_last_user_data_of_a_destroyed_body(void) {
    phy_world *world = make_weightless_world();
    const phy_body zone = ADD(world, .type = PHY_STATIC, .is_trigger = true), ball = ADD(world, .mass = 1);
    step(world, 1);
    expect_ok(phy_body_set_user_data(world, zone, 7));
    expect_ok(phy_body_set_user_data(world, ball, 8));
    expect_ok(phy_body_destroy(world, ball));
    expect_ok(phy_body_set_user_data(world, ADD(world, .at = {9, 0, 0}), 9)); /* in the ball's slot */
    expect_ok(phy_body_destroy(world, zone));
    if (CHOOSE("at once", "after a save and a restore")) {
        phy_buffer *snapshot = make_buffer();
        expect_ok(phy_world_save(world, snapshot));
        expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    }
    const phy_event exit = run_until_event(world, PHY_TRIGGER_EXIT);
    expect_equal(exit.user_data_a, 7);
    expect_equal(exit.user_data_b, 8);
}

static void a_body_that_crosses_a_trigger_within_a_step_enters_and_exits_once(void) {
    phy_world *world = make_weightless_world();
    const float speed = vary("speed", 40, 5, 300), radius = vary("radius", 0.1f, 0.01f, 0.5f);
    const float trigger_share = 0.5f * (float)CHOOSE("a fast body", "both fast", "a fast trigger");
    const bool misses = CHOOSE("through it", "past its edge");
    const phy_vec3 way = vary_direction("way", X_AXIS);
    const phy_quat turn = phy_quat_between(X_AXIS, way);
    const phy_vec3 start = {-radius - 0.1f - random_between(2, 3) * speed * STEP, 1 + (misses ? 1.1f : 0.5f) * radius,
                            0};
    ADD(world, .type = PHY_KINEMATIC, .shape = box(0.005f, 1, 1), .turn = turn, .is_trigger = true,
        .velocity = phy_vec3_scale(way, -trigger_share * speed));
    const phy_vec3 velocity = phy_vec3_scale(way, (1 - trigger_share) * speed);
    const phy_body ball =
        ADD(world, .shape = phy_shape_sphere(radius), .at = phy_quat_rotate(turn, start), .velocity = velocity);
    int inside = 0, entries = 0;
    for (int i = 0; i < 30; i++) {
        step(world, 1);
        for (size_t k = 0; k < phy_world_event_count(world); k++) {
            const bool enters = phy_world_event(world, k)->type == PHY_TRIGGER_ENTER;
            entries += enters;
            inside += enters ? 1 : -1;
            expect_between(inside, 0, 1);
        }
    }
    expect_equal(entries, !misses);
    expect_equal(inside, 0);
    expect_vector(phy_body_linear_velocity(world, ball), velocity, 1e-4f * speed);
}

static void a_body_that_is_teleported_across_a_trigger_does_not_enter_it(void) {
    phy_world *world = make_weightless_world();
    ADD(world, .type = PHY_STATIC, .is_trigger = true);
    const phy_body ball = ADD(world, .at = {-5, 0, 0}, .velocity = {60, 0, 0});
    step(world, 1);
    expect_ok(phy_body_teleport(world, ball, phy_pose_at(5, 0, 0)));
    expect_equal(run_counting_events(world, 0.1f).total, 0);
}

TOPIC(triggers, CASE(a_body_that_crosses_a_trigger_within_a_step_enters_and_exits_once),
      CASE(a_body_that_is_teleported_across_a_trigger_does_not_enter_it),
      CASE(a_trigger_reports_a_passing_body_and_does_not_push_it),
      CASE(a_trigger_follows_the_true_shape_and_not_its_bounds),
      CASE(a_body_of_several_colliders_enters_and_exits_once), CASE(a_trigger_ignores_its_own_body_and_other_triggers),
      CASE(only_a_static_trigger_ignores_static_bodies),
      CASE(a_moving_trigger_finds_sleepers_and_the_ground_without_waking_them),
      CASE(a_trigger_obeys_masks_but_not_exclusions), CASE(an_exit_has_the_last_user_data_of_a_destroyed_body),
      CASE(whatever_empties_a_trigger_brings_one_exit_with_the_next_step));
