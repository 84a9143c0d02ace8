/* A world's settings that can change while it runs: the fixed step, the sleep thresholds and the slowest bounce. */
#include "busy_world.h"
#include "topics.h"

static void a_new_fixed_step_keeps_the_time_and_the_motion(void) {
    phy_world *world = make_world();
    const phy_body ball = ADD(world, .velocity = {3, 0, 0});
    step(world, 30);
    const double time = phy_world_time(world), dt = CHOOSE("shorter", "longer") ? 1.0 / 30 : 1.0 / 240;
    const uint64_t checksum = phy_world_checksum(world);
    expect_ok(phy_world_set_fixed_dt(world, dt));
    expect(phy_world_time(world) == time && phy_world_definition(world).fixed_dt == dt);
    expect_equal(phy_world_checksum(world), checksum);
    step(world, (int)lround(0.5 / dt));
    expect_near(phy_world_time(world), 1, 1e-12);
    expect_vector(phy_body_linear_velocity(world, ball), vec(3, -GRAVITY, 0), 1e-3f);
    expect_near(position_of(world, ball).x, 3, 1e-3);
    expect_ok(phy_world_reset(world));
    step(world, 1);
    expect(phy_world_time(world) == dt);
}

static void a_stack_stays_put_through_changes_of_step_with_no_event(void) {
    phy_world *world = make_world();
    add_ground(world);
    const bool restless = CHOOSE("may sleep", "awake");
    phy_body top = NO_BODY;
    for (int level = 0; level < 3; level++) {
        top = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f + (float)level, 0}, .restless = restless);
    }
    run(world, 2);
    const bool awake = phy_body_is_awake(world, top);
    for (int i = 0; i < 6; i++) {
        expect_ok(phy_world_set_fixed_dt(world, i % 2 ? 1.0 / 30 : 1.0 / 120));
        expect_equal(run_counting_events(world, 0.2f).total, 0);
        expect_vector(position_of(world, top), vec(0, 2.5f, 0), 0.02f);
        expect_equal(phy_body_is_awake(world, top), awake);
    }
}

static void a_new_fixed_step_leaves_drawn_poses_where_they_are(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = {6, 0, 0});
    expect_ok(phy_world_update(world, 1.75 * STEP));
    const phy_vec3 drawn = phy_body_interpolated_pose(world, ball).position;
    expect_ok(phy_world_set_fixed_dt(world, 1.0 / 240));
    expect_ok(phy_world_update(world, 1e-6));
    expect_equal(phy_world_step_count(world), 1);
    expect_vector(phy_body_interpolated_pose(world, ball).position, drawn, 1e-3f);
}

static void a_body_sleeps_under_the_speed_threshold_after_the_time(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world *world = make_weightless_world();
    const phy_sleep_thresholds thresholds = {vary("speed", 0.5f, 0.002f, 2), 0.004f, vary("time", 0.2f, 0.1f, 2)};
    expect_ok(phy_world_set_sleep_thresholds(world, thresholds));
    const phy_body slow = ADD(world, .velocity = {0.9f * thresholds.speed, 0, 0});
    const phy_body fast = ADD(world, .at = {0, 5, 0}, .velocity = {1.1f * thresholds.speed, 0, 0});
    run(world, thresholds.time - 2 * STEP);
    expect(phy_body_is_awake(world, slow));
    step(world, 4);
    expect(!phy_body_is_awake(world, slow) && phy_body_is_awake(world, fast));
    expect_ok(phy_world_set_sleep_thresholds(world, thresholds));
    expect(!phy_body_is_awake(world, slow));
    expect_ok(phy_world_set_sleep_thresholds(world, (phy_sleep_thresholds){0, 0, 0}));
    step(world, 10);
    expect(phy_body_is_awake(world, slow));
}

static void a_body_sleeps_only_under_the_acceleration_threshold(void) {
    require_feature(PHY_FEATURE_SLEEP);
    phy_world_def def = world_def();
    const unsigned way = CHOOSE("just under", "just over", "no limit");
    def.gravity = vec(0, -0.1f, 0);
    def.sleep_thresholds = (phy_sleep_thresholds){1, (const float[]){0.09f, 0.11f, INFINITY}[way], 0.5f};
    phy_world *world = make_world_from(&def);
    const phy_body ball = ADD(world, .mass = 1);
    run(world, 0.6f);
    expect_equal(phy_body_is_awake(world, ball), way == 0);
}

static void only_an_impact_over_the_bounce_threshold_bounces(void) {
    require_accuracy(PHY_ACCURACY_STANDARD);
    phy_world *world = make_weightless_world();
    add_ground(world);
    const float least = vary("threshold", 1, 0.1f, 8);
    const phy_body slow = ADD(world, .at = {0, 0.55f, 0}, .velocity = {0, -0.9f * least, 0}, .restitution = 0.5f);
    const phy_body fast = ADD(world, .at = {3, 0.55f, 0}, .velocity = {0, -1.1f * least, 0}, .restitution = 0.5f);
    expect_ok(phy_world_update(world, 0));
    expect_ok(phy_world_set_min_bounce_speed(world, least));
    run(world, 0.8f);
    expect_near(speed_of(world, slow), 0, 0.02 * least);
    expect_near(phy_body_linear_velocity(world, fast).y, 0.55 * least, 0.02 * least);
}

static void change_settings(phy_world *world, float factor, bool step_too) {
    expect_ok(phy_world_set_sleep_thresholds(world, (phy_sleep_thresholds){0.2f * factor, factor, 0.1f * factor}));
    expect_ok(phy_world_set_min_bounce_speed(world, factor));
    expect_ok(phy_world_set_fixed_dt(world, step_too ? factor / 90 : phy_world_definition(world).fixed_dt));
}

static void a_restore_brings_back_the_settings_and_replays_bit_for_bit(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    const bool step_too = CHOOSE("the same step", "another step");
    phy_world *world = make_busy_world();
    play(world, 10);
    change_settings(world, 1, step_too);
    play(world, (int)CHOOSE("saved at once", "a step later"));
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    const uint64_t first = play(world, 20);
    const double time = phy_world_time(world);
    change_settings(world, 2, step_too);
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    expect(phy_world_definition(world).min_bounce_speed == 1);
    expect(phy_world_definition(world).sleep_thresholds.acceleration == 1);
    expect_equal(play(world, 20), first);
    expect(phy_world_time(world) == time);
}

static void try_to_set_the_step(phy_world *world, double dt, void *context) {
    *(phy_status *)context = phy_world_set_fixed_dt(world, 2 * dt);
}

static void a_bad_setting_is_refused_by_name(void) {
    phy_world *world = make_world();
    const phy_world_def before = phy_world_definition(world);
    expect_status(phy_world_set_fixed_dt(world, 0), PHY_ERROR_INVALID);
    expect_message("fixed_dt");
    expect_status(phy_world_set_min_bounce_speed(world, -1), PHY_ERROR_INVALID);
    expect_message("min_bounce_speed");
    expect_status(phy_world_set_sleep_thresholds(world, (phy_sleep_thresholds){NAN, 1, 1}), PHY_ERROR_INVALID);
    expect_message("sleep_thresholds.speed");
    expect_status(phy_world_set_sleep_thresholds(world, (phy_sleep_thresholds){1, 1, 61}), PHY_ERROR_INVALID);
    expect_message("sleep_thresholds.time");
    phy_status in_callback = PHY_OK;
    expect_ok(phy_world_set_callbacks(world, try_to_set_the_step, NULL, &in_callback));
    step(world, 1);
    expect_equal(in_callback, PHY_ERROR_BUSY);
    const phy_world_def after = phy_world_definition(world);
    expect(after.fixed_dt == before.fixed_dt && after.min_bounce_speed == before.min_bounce_speed &&
           after.sleep_thresholds.speed == before.sleep_thresholds.speed);
}

TOPIC(settings, CASE(a_new_fixed_step_keeps_the_time_and_the_motion),
      CASE(a_stack_stays_put_through_changes_of_step_with_no_event),
      CASE(a_new_fixed_step_leaves_drawn_poses_where_they_are),
      CASE(a_body_sleeps_under_the_speed_threshold_after_the_time),
      CASE(a_body_sleeps_only_under_the_acceleration_threshold), CASE(only_an_impact_over_the_bounce_threshold_bounces),
      CASE(a_restore_brings_back_the_settings_and_replays_bit_for_bit), CASE(a_bad_setting_is_refused_by_name));
