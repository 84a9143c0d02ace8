/* Fixed steps, frames, callbacks and reset. */
#include "topics.h"

static phy_body add_glider(phy_world *world) {
    return ADD(world, .velocity = {6, 0, 0}); /* 0.1 m a step */
}

static void a_step_advances_time_by_the_fixed_dt(void) {
    const double rates[] = {60, 30, 1000};
    phy_world_def def = world_def();
    def.fixed_dt = 1 / rates[CHOOSE("60 Hz", "30 Hz", "1000 Hz")];
    phy_world *world = make_world_from(&def);
    const phy_body ball = add_glider(world);
    step(world, 10);
    expect_equal(phy_world_step_count(world), 10);
    expect_near(phy_world_time(world), 10 * def.fixed_dt, 1e-12);
    expect_near(position_of(world, ball).x, 60 * def.fixed_dt, 1e-4);
    expect_near(phy_body_linear_velocity(world, ball).y, -GRAVITY * 10 * def.fixed_dt, 1e-4);
}

static void an_update_takes_the_steps_that_fit_and_keeps_the_remainder(void) {
    phy_world *world = make_world();
    expect_ok(phy_world_update(world, 2.75 / 60));
    expect_equal(phy_world_step_count(world), 2);
    expect_near(phy_world_blend_factor(world), 0.75, 1e-5);
    expect_ok(phy_world_update(world, 0.5 / 60));
    expect_equal(phy_world_step_count(world), 3);
    expect_near(phy_world_blend_factor(world), 0.25, 1e-5);
    step(world, 1);
    expect_near(phy_world_blend_factor(world), 1, 0);
}

static void an_update_drops_the_time_past_its_cap(void) {
    phy_world_def def = world_def();
    def.max_steps_per_update = 3;
    phy_world *world = make_world_from(&def);
    expect_ok(phy_world_update(world, CHOOSE("a second", "a year") ? 3e7 : 1));
    expect_equal(phy_world_step_count(world), 3);
    expect_between(phy_world_blend_factor(world), 0, 1);
    expect_ok(phy_world_update(world, 0));
    expect_equal(phy_world_step_count(world), 3);
}

static void passing_the_fixed_dt_is_always_one_step(void) {
    const bool as_float = CHOOSE("a double", "a float");
    phy_world_def def = world_def();
    def.fixed_dt = 1.0 / roundf(vary("hertz", 60, 50, 144));
    phy_world *world = make_world_from(&def);
    expect_ok(phy_world_update(world, def.fixed_dt * vary("remainder", 0, 0, 0.9999f)));
    for (unsigned frame = 1; frame <= 5000; frame++) {
        expect_ok(phy_world_update(world, as_float ? (float)def.fixed_dt : def.fixed_dt));
        expect_equal(phy_world_step_count(world), frame);
    }
}

static void an_update_of_zero_moves_nothing(void) {
    phy_world *world = make_world();
    add_glider(world);
    const uint64_t before = phy_world_checksum(world);
    expect_ok(phy_world_update(world, 0));
    expect_equal(phy_world_checksum(world), before);
    expect_near(phy_world_time(world), 0, 0);
}

static void a_bad_elapsed_time_is_refused(void) {
    phy_world *world = make_world();
    const double times[] = {-0.01, NAN, INFINITY};
    const double elapsed = times[CHOOSE("negative", "NaN", "infinite")];
    expect_status(phy_world_update(world, elapsed), PHY_ERROR_INVALID);
    expect_ok(phy_world_update(world, 1.5 / 60));
    expect_equal(phy_world_step_count(world), 1);
}

static void the_frame_rate_does_not_change_the_result(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    const double frame = 1 / vary("frames a second", 144, 25, 500);
    phy_world *worlds[] = {make_world(), make_world()};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        add_ground(worlds[i]);
        ADD(worlds[i], .at = {0, 1, 0}, .velocity = {2, 0, 0}, .restitution = 0.5f);
    }
    while (phy_world_time(worlds[0]) < 1) {
        expect_ok(phy_world_update(worlds[0], frame));
    }
    step(worlds[1], (int)phy_world_step_count(worlds[0]));
    expect_equal(phy_world_checksum(worlds[0]), phy_world_checksum(worlds[1]));
}

static void the_drawn_pose_blends_the_last_step(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = {6, 0, 0}, .spin = {0, 6, 0});
    const phy_node attached = add_node(world, phy_body_node(world, ball), phy_pose_at(0, 1, 0));
    expect_ok(phy_world_update(world, 2.25 / 60));
    expect_pose(phy_body_interpolated_pose(world, ball), phy_pose_make(vec(0.125f, 0, 0), yaw(0.125f)), 1e-3f);
    expect_ok(phy_world_update(world, 0.5 / 60));
    expect_pose(phy_node_interpolated_pose(world, attached), phy_pose_make(vec(0.175f, 1, 0), yaw(0.175f)), 1e-3f);
}

static void a_drawn_pose_follows_a_fast_spin_about_the_centre_of_mass(void) {
    phy_world *world = make_weightless_world();
    const phy_vec3 spin = phy_vec3_scale(vary_direction("axis", Y_AXIS), vary("rad/s", 195, 20, 450));
    const phy_vec3 center = {vary("offset", 1, 0.1f, 3), 0, 0};
    const float blend = vary("blend", 0.5f, 0.1f, 0.9f);
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.max_angular_speed = INFINITY;
    const phy_body wheel = add_body(world, &def);
    add_shape(world, wheel, phy_shape_sphere(0.5f), center);
    expect_ok(phy_body_set_angular_velocity(world, wheel, spin));
    expect_ok(phy_world_update(world, (1 + blend) * STEP));
    const phy_pose drawn = phy_body_interpolated_pose(world, wheel);
    expect_below(angle_between(drawn.rotation, phy_quat_from_rotation_vector(phy_vec3_scale(spin, blend * STEP))),
                 0.01);
    expect_vector(phy_pose_transform(drawn, center), center, 1e-4f);
}

static void a_teleport_does_not_smear(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = add_glider(world);
    expect_ok(phy_world_update(world, 1.5 / 60));
    expect_ok(phy_body_teleport(world, ball, phy_pose_at(50, 0, 0)));
    expect_vector(phy_body_interpolated_pose(world, ball).position, vec(50, 0, 0), 1e-5f);
    expect_ok(phy_world_update(world, 1.0 / 60));
    expect_vector(phy_body_interpolated_pose(world, ball).position, vec(50.05f, 0, 0), 1e-3f);
}

static size_t times_listed_as_moved(const phy_world *world, phy_body body) {
    size_t count = 0;
    size_t found = 0;
    const phy_body *moved = phy_world_moved_bodies(world, &count);
    for (size_t i = 0; i < count; i++) {
        found += moved[i].id == body.id;
    }
    return found;
}

static void the_moved_list_has_each_moving_body_once(void) {
    phy_world *world = make_weightless_world();
    const phy_body wall = ADD(world, .type = PHY_STATIC, .at = {0, 5, 0});
    const phy_body ball = add_glider(world);
    step(world, 3);
    expect_ok(phy_world_update(world, 3.25 / 60));
    expect_equal(times_listed_as_moved(world, ball), 1);
    expect_equal(times_listed_as_moved(world, wall), 0);
    expect_ok(phy_body_teleport(world, wall, phy_pose_at(0, 6, 0)));
    expect_ok(phy_world_update(world, 0.25 / 60)); /* no step, but the blend has moved on */
    expect_equal(times_listed_as_moved(world, ball), 1);
    expect_equal(times_listed_as_moved(world, wall), 1);
}

static void drawing_only_the_moved_bodies_keeps_the_picture_true(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body bodies[] = {ADD(world, .at = {0, 1, 0}), ADD(world, .type = PHY_KINEMATIC, .at = {5, 1, 0}),
                               ADD(world, .at = {9, 3, 0})};
    phy_pose drawn[COUNT(bodies)];
    for (size_t i = 0; i < COUNT(bodies); i++) {
        drawn[i] = phy_body_pose(world, bodies[i]);
    }
    const float longest = vary("longest frame", 0.03f, 0.015f, 0.1f);
    for (int frame = 0; frame < 300; frame++) {
        if (frame % 50 == 7) {
            expect_ok(phy_body_move_to(world, bodies[1], phy_pose_at(5, random_between(1, 2), 0)));
        }
        if (frame == 20 || frame == 40) {
            expect_ok(phy_body_set_enabled(world, bodies[2], frame == 40));
        }
        expect_ok(phy_world_update(world, random_between(0, longest)));
        for (size_t i = 0; i < COUNT(bodies); i++) {
            const phy_pose now = phy_body_interpolated_pose(world, bodies[i]);
            drawn[i] = times_listed_as_moved(world, bodies[i]) ? now : drawn[i];
            expect_pose(drawn[i], now, 1e-5f);
        }
    }
}

typedef struct call_log {
    char order[16];
    size_t count;
    double dt;
    phy_body body;
    phy_status statuses[6];
    const phy_buffer *snapshot;
} call_log;

static void log_before(phy_world *world, double dt, void *context) {
    call_log *log = context;
    log->order[log->count++] = (char)('a' + phy_world_step_count(world));
    log->dt = dt;
}

static void log_after(phy_world *world, double dt, void *context) {
    call_log *log = context;
    log->order[log->count++] = (char)('0' + phy_world_step_count(world));
    log->dt = dt;
}

static void callbacks_surround_each_step(void) {
    call_log log = {0};
    phy_world_def def = world_def();
    def.before_step = log_before;
    def.after_step = log_after;
    def.context = &log;
    phy_world *world = make_world_from(&def);
    expect_ok(phy_world_update(world, 3.2 / 60));
    expect_ok(phy_world_update(world, 0.2 / 60));
    expect_ok(phy_world_set_callbacks(world, NULL, log_after, &log));
    step(world, 1);
    expect_text(log.order, "a1b2c34");
    expect_near(log.dt, def.fixed_dt, 0);
}

static void set_one_callback(phy_world *world, phy_step_fn callback, void *context) {
    const bool is_after = CHOOSE("before the step", "after the step");
    expect_ok(phy_world_set_callbacks(world, is_after ? NULL : callback, is_after ? callback : NULL, context));
}

static void replace_ball(phy_world *world, double dt, void *context) {
    call_log *log = context;
    const phy_pose pose = phy_body_pose(world, log->body);
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    const phy_collider_def collider = phy_collider_def_default(phy_shape_sphere(0.5f));
    def.pose = pose;
    log->count += phy_body_destroy(world, log->body) == PHY_OK;
    log->body = phy_body_create(world, &def);
    phy_collider_create(world, log->body, &collider);
    phy_body_set_linear_velocity(world, log->body, vec(0.1f / (float)dt, 0, 0));
}

static void a_callback_may_create_edit_and_destroy(void) {
    phy_world *world = make_weightless_world();
    call_log log = {.body = add_glider(world)};
    set_one_callback(world, replace_ball, &log);
    expect_ok(phy_world_update(world, 5.0 / 60));
    expect_equal(phy_last_error().status, PHY_OK);
    expect_equal(log.count, 5);
    expect_equal(phy_world_stats(world).bodies, 1);
    expect_near(position_of(world, log.body).x, 0.5, 1e-4);
}

static void reenter(phy_world *world, double dt, void *context) {
    call_log *log = context;
    log->statuses[0] = phy_world_step(world);
    log->statuses[1] = phy_world_update(world, dt);
    log->statuses[2] = phy_world_reset(world);
    log->statuses[3] = phy_world_restore(world, log->snapshot->data, log->snapshot->size);
    log->statuses[4] = phy_world_set_backend(world, subject().backend, subject().options);
    log->statuses[5] = phy_world_destroy(world);
}

static void a_callback_may_not_step_rewind_swap_or_destroy_its_world(void) {
    phy_world *world = make_world();
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    call_log log = {.snapshot = snapshot};
    set_one_callback(world, reenter, &log);
    step(world, 2);
    for (size_t i = 0; i < COUNT(log.statuses); i++) {
        expect_equal(log.statuses[i], PHY_ERROR_BUSY);
    }
    expect_equal(phy_world_step_count(world), 2);
}

static void reset_returns_everything_to_its_first_commit(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body ball = ADD(world, .at = {9, 9, 9}, .spin = {0, 0, 3});
    expect_ok(phy_body_teleport(world, ball, phy_pose_at(0, 1, 0))); /* before the first commit, so it counts */
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {5, 1, 0}, .velocity = {0, 1, 0});
    const phy_node marker = add_node(world, NO_NODE, phy_pose_at(1, 2, 3));
    run(world, 1);
    const phy_body late = ADD(world, .at = {-5, 4, 0}, .velocity = {1, 0, 0});
    expect_ok(phy_node_set_local_pose(world, marker, phy_pose_identity()));
    run(world, 1);
    expect_ok(phy_world_reset(world));
    expect_near(phy_world_time(world), 0, 0);
    expect_equal(phy_world_step_count(world), 0);
    expect_pose(phy_body_pose(world, ball), phy_pose_at(0, 1, 0), 0);
    expect_vector(phy_body_angular_velocity(world, ball), vec(0, 0, 3), 0);
    expect_pose(phy_body_interpolated_pose(world, lift), phy_pose_at(5, 1, 0), 0);
    expect_vector(phy_body_linear_velocity(world, lift), Y_AXIS, 0);
    expect_vector(position_of(world, late), vec(-5, 4, 0), 0);
    expect_vector(phy_body_linear_velocity(world, late), X_AXIS, 0);
    expect_pose(phy_node_world_pose(world, marker), phy_pose_at(1, 2, 3), 0);
}

static void a_reset_world_runs_as_it_first_did(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world *world = make_world();
    add_ground(world);
    for (int i = 0; i < 4; i++) {
        ADD(world, .at = {0.1f * (float)i, 0.6f + 1.1f * (float)i, 0});
    }
    ADD(world, .at = {5, 0.6f, 0}); /* asleep by the end */
    run(world, 2);
    const uint64_t first = phy_world_checksum(world);
    expect_ok(phy_world_reset(world));
    run(world, 2);
    expect_equal(phy_world_checksum(world), first);
}

static void reset_forgets_contacts_and_overlaps_without_events(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body zone = ADD(world, .type = PHY_STATIC, .is_trigger = true);
    const phy_body ball = ADD(world, .at = {0, 3, 0});
    run_until_event(world, PHY_CONTACT_BEGIN);
    expect_ok(phy_world_reset(world));
    expect_equal(phy_world_event_count(world), 0);
    expect_equal(phy_body_contacts(world, ball, NULL, 0), 0);
    expect_equal(phy_trigger_bodies(world, collider_of(world, zone), NULL, 0), 0);
    expect_equal(run_counting_events(world, 0.2f).total, 0);
    expect_equal(run_counting_events(world, 1).of[PHY_TRIGGER_ENTER], 1);
}

static void gravity_changes_from_the_next_step(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = add_glider(world);
    step(world, 2);
    expect_ok(phy_world_set_gravity(world, vec(0, 0, 4)));
    expect_vector(phy_world_gravity(world), vec(0, 0, 4), 0);
    expect_vector(phy_world_definition(world).gravity, vec(0, 0, 4), 0);
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(6, 0, 2), 1e-3f);
}

static void a_world_can_be_built_and_queried_before_it_has_a_backend(void) {
    phy_world_def def = phy_world_def_default(NULL);
    def.detached = true;
    phy_world *world = make_world_from(&def);
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 1, 0});
    expect(phy_query_ray_any(world, vec(-5, 1, 0), X_AXIS, 10, NULL));
    expect(phy_world_step(world) != PHY_OK);
    expect_ok(phy_world_set_backend(world, subject().backend, subject().options));
    run(world, 1.5f);
    expect_near(height_of(world, ball), 0.5, 0.01);
}

static void stats_count_the_objects_and_the_last_step(void) {
    phy_world *world = make_world();
    add_ground(world);
    add_node(world, NO_NODE, phy_pose_identity());
    add_shape(world, ADD(world, .at = {0, 0.5f, 0}), phy_shape_sphere(0.1f), ORIGIN);
    ADD(world, .at = {0, 9, 0});
    step(world, 3);
    const phy_stats stats = phy_world_stats(world);
    expect_equal(stats.nodes, 4);
    expect_equal(stats.bodies, 3);
    expect_equal(stats.colliders, 4);
    expect_equal(stats.joints, 0);
    expect_equal(stats.awake_bodies, 2);
    expect_equal(stats.touching_pairs, 1);
    expect_near(stats.commit_seconds + stats.broad_phase_seconds + stats.narrow_phase_seconds + stats.solver_seconds +
                    stats.backend_other_seconds + stats.core_seconds,
                stats.step_seconds, 1e-6);
}

TOPIC(stepping, CASE(a_step_advances_time_by_the_fixed_dt),
      CASE(an_update_takes_the_steps_that_fit_and_keeps_the_remainder), CASE(an_update_drops_the_time_past_its_cap),
      CASE(passing_the_fixed_dt_is_always_one_step), CASE(an_update_of_zero_moves_nothing),
      CASE(a_bad_elapsed_time_is_refused), CASE(the_frame_rate_does_not_change_the_result),
      CASE(the_drawn_pose_blends_the_last_step), CASE(a_drawn_pose_follows_a_fast_spin_about_the_centre_of_mass),
      CASE(a_teleport_does_not_smear), CASE(the_moved_list_has_each_moving_body_once),
      CASE(drawing_only_the_moved_bodies_keeps_the_picture_true), CASE(callbacks_surround_each_step),
      CASE(a_callback_may_create_edit_and_destroy), CASE(a_callback_may_not_step_rewind_swap_or_destroy_its_world),
      CASE(reset_returns_everything_to_its_first_commit), CASE(a_reset_world_runs_as_it_first_did),
      CASE(reset_forgets_contacts_and_overlaps_without_events), CASE(gravity_changes_from_the_next_step),
      CASE(a_world_can_be_built_and_queried_before_it_has_a_backend), CASE(stats_count_the_objects_and_the_last_step));
