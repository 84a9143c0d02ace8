/* The checksum, and saving and restoring. */
#include "busy_world.h"
#include "replay.h"
#include "topics.h"

#include <string.h>

static phy_buffer *save(phy_world *world) {
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    return snapshot;
}

static void restore(phy_world *world, const phy_buffer *snapshot) {
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
}

/* A busy world at some moment of its game: by the latest, its sleeper sleeps. */
static phy_world *make_world_in_play(void) {
    phy_world *world = make_busy_world();
    play(world, (int)vary("steps before", 70, 0, 105));
    return world;
}

static void the_checksum_covers_steps_poses_velocities_and_sleep(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .mass = 1);
    const uint64_t before = phy_world_checksum(world);
    expect_ok(phy_body_set_user_data(world, ball, 1));
    expect_equal(phy_world_checksum(world), before);
    switch (CHOOSE("step count", "position", "rotation", "velocity", "spin", "id", "sleep")) {
    case 0:
        step(world, 1);
        break;
    case 1:
        expect_ok(phy_body_teleport(world, ball, phy_pose_at(1e-9f, 0, 0)));
        break;
    case 2:
        expect_ok(phy_body_teleport(world, ball, phy_pose_make(ORIGIN, yaw(1e-6f))));
        break;
    case 3:
        expect_ok(phy_body_set_linear_velocity(world, ball, vec(0, 0, 1e-9f)));
        break;
    case 4:
        expect_ok(phy_body_set_angular_velocity(world, ball, vec(0, 0, 1e-9f)));
        break;
    case 5:
        expect_ok(phy_body_destroy(world, ball));
        ADD(world, .mass = 1);
        break;
    default:
        require_feature(PHY_FEATURE_SLEEP);
        expect_ok(phy_body_sleep(world, ball));
    }
    expect(phy_world_checksum(world) != before);
}

static void the_same_calls_give_the_same_bits_whether_or_not_the_world_is_saved(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world *worlds[] = {make_busy_world(), make_busy_world()};
    phy_buffer *snapshot = make_buffer();
    for (int i = 0; i < 20; i++) {
        expect_equal(play(worlds[0], 7), play(worlds[1], 7));
        expect_ok(i % 2 ? phy_world_save(worlds[0], snapshot) : phy_world_save_light(worlds[0], snapshot));
    }
}

static void a_replay_matches_bit_for_bit_with_its_events(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_world_in_play();
    const phy_buffer *snapshot = save(world);
    const uint64_t saved = phy_world_checksum(world);
    const uint64_t first = play(world, REPLAY_STEPS);
    phy_world *used = make_busy_world();
    ADD(used, .at = {0, 5, 0});
    play(used, 10);
    phy_world *worlds[] = {world, make_world(), used};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        restore(worlds[i], snapshot);
        expect(phy_world_restore_was_exact(worlds[i]));
        expect_equal(phy_world_checksum(worlds[i]), saved);
        if (play(worlds[i], REPLAY_STEPS) != first) {
            trial_miss("the replay differs in %s", (const char *[]){"the same world", "a new one", "a used one"}[i]);
        }
    }
}

static void a_replay_matches_in_another_process(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_busy_world();
    play(world, 70);
    const phy_buffer *snapshot = save(world);
    expect_equal(replay_in_another_process(snapshot), play(world, REPLAY_STEPS));
}

static void a_game_handed_to_another_world_every_few_steps_goes_the_same(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *steady = make_busy_world();
    phy_world *relay[] = {make_busy_world(), make_world()};
    phy_buffer *snapshot = make_buffer();
    for (int leg = 0; leg < 60; leg++) {
        expect_ok(phy_world_save(relay[leg % 2], snapshot));
        restore(relay[1 - leg % 2], snapshot);
        expect_equal(play(relay[1 - leg % 2], 3), play(steady, 3));
    }
}

static void rolling_back_every_few_frames_changes_nothing(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *steady = make_busy_world();
    phy_world *world = make_busy_world();
    phy_buffer *snapshot = make_buffer();
    for (int round = 0; round < 30; round++) {
        expect_ok(phy_world_save_light(world, snapshot));
        /* A wrong guess at the other player's input. */
        const phy_body sleeper = phy_body_find(world, "sleeper");
        expect_ok(phy_body_apply_impulse(world, sleeper, vec(9, 0, 0)));
        expect_ok(phy_body_set_mass(world, sleeper, 1 + (float)(round % 2)));
        expect_ok(phy_world_set_gravity(world, vec(0, round % 3 ? -GRAVITY : -5, 0)));
        play(world, 1 + round % 5);
        restore(world, snapshot);
        expect_equal(play(world, 5), play(steady, 5));
    }
}

static void a_restore_brings_back_old_handles_and_issues_the_same_ids_again(void) {
    phy_world *world = make_world();
    const phy_body old = ADD(world, .at = {1, 2, 3}, .name = "old");
    expect_ok(phy_body_destroy(world, ADD(world, .at = {9, 0, 0})));
    const phy_collider collider = collider_of(world, old);
    const phy_buffer *snapshot = save(world);
    expect_ok(phy_body_destroy(world, old));
    const phy_body young = ADD(world, .mass = 1);
    step(world, 2);
    phy_world *target = CHOOSE("the same world", "another world") ? make_world() : world;
    restore(target, snapshot);
    expect(!phy_body_is_valid(target, young));
    expect_same(phy_collider_body(target, collider), old);
    expect_text(phy_body_name(target, old), "old");
    expect_vector(position_of(target, old), vec(1, 2, 3), 0);
    expect_ok(phy_body_destroy(target, old));
    expect_same(ADD(target, .mass = 1), young);
}

static void a_snapshot_holds_pending_forces_targets_and_events(void) {
    phy_world *world = make_weightless_world();
    add_ground(world);
    const phy_body doomed = ADD(world, .at = {9, 0.5f, 0});
    const phy_body ball = ADD(world, .at = {0, 5, 0}, .mass = 1);
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {5, 5, 0});
    expect_ok(phy_world_update(world, 1.75 / 60));
    expect_ok(phy_body_apply_force(world, ball, vec(60, 0, 0)));
    expect_ok(phy_body_move_to(world, lift, phy_pose_at(5, 6, 0)));
    expect_ok(phy_body_destroy(world, doomed));
    phy_world *copy = make_world();
    restore(copy, save(world));
    expect_ok(phy_world_update(copy, 0.5 / 60)); /* a step, with the saved remainder */
    expect_equal(phy_world_step_count(copy), 2);
    expect_vector(phy_body_linear_velocity(copy, ball), X_AXIS, 1e-4f);
    expect_near(height_of(copy, lift), 6, 1e-6);
    expect_equal(count_events(copy, PHY_CONTACT_END), 1);
}

static void a_snapshot_holds_settings_nodes_and_what_reset_returns_to(void) {
    phy_world_def def = world_def();
    def.fixed_dt = 0.01;
    def.gravity = vec(1, 0, 0);
    phy_world *world = make_world_from(&def);
    const phy_body a = ADD(world, .at = {0, 5, 0});
    const phy_body b = ADD(world, .at = {0, 5.5f, 0});
    const phy_node node = add_node(world, phy_body_node(world, a), phy_pose_at(0, 1, 0));
    expect_ok(phy_body_set_pair_excluded(world, a, b, true));
    expect_ok(phy_node_attach(world, node, 3, 4));
    memcpy(phy_node_attachment(world, node, 3, NULL), "abc", 4);
    step(world, 50);
    const phy_buffer *snapshot = save(world);
    memcpy(phy_node_attachment(world, node, 3, NULL), "xyz", 4);
    expect_ok(phy_body_set_pair_excluded(world, a, b, false));
    expect_ok(phy_node_set_parent(world, node, NO_NODE, PHY_KEEP_LOCAL));
    expect_ok(phy_node_set_name(world, node, "renamed"));
    phy_world *target = CHOOSE("the same world", "another world") ? make_world() : world;
    restore(target, snapshot);
    step(target, 50);
    expect_near(phy_world_time(target), 1, 1e-9);
    expect_vector(phy_body_linear_velocity(target, a), X_AXIS, 1e-4f);
    expect_vector(phy_node_world_pose(target, node).position, vec(0.5f, 6, 0), 0.01f);
    expect_text(phy_node_attachment(target, node, 3, NULL), "abc");
    expect_text(phy_node_name(target, node), "");
    expect_ok(phy_world_reset(target));
    expect_vector(position_of(target, a), vec(0, 5, 0), 0);
}

static void count_call(phy_world *world, double dt, void *count) {
    (void)world;
    (void)dt;
    ++*(int *)count;
}

static void callbacks_and_threads_belong_to_the_world_that_restores(void) {
    int saver_calls = 0;
    int restorer_calls = 0;
    phy_world *saver = make_world();
    expect_ok(phy_world_set_callbacks(saver, count_call, NULL, &saver_calls));
    phy_world_def def = world_def();
    def.threads = 2;
    def.after_step = count_call;
    def.context = &restorer_calls;
    phy_world *restorer = make_world_from(&def);
    restore(restorer, save(saver));
    step(restorer, 3);
    expect(saver_calls == 0 && restorer_calls == 3);
    expect_equal(phy_world_definition(restorer).threads, 2);
}

static void a_light_snapshot_refers_to_meshes_that_its_world_keeps(void) {
    phy_world *world = make_world();
    const phy_body level = ADD(world, .type = PHY_STATIC, .shape = flat_mesh(40, 1));
    const phy_body ball = ADD(world, .at = {0, 1, 0});
    phy_buffer *light = make_buffer();
    expect_ok(phy_world_save_light(world, light));
    expect(light->size + 40 * 40 * sizeof(phy_vec3) < save(world)->size);
    expect(phy_world_restore(make_world(), light->data, light->size) != PHY_OK);
    expect_message("mesh");

    phy_world *peer = make_world();
    ADD(peer, .type = PHY_STATIC, .shape = flat_mesh(40, 1)); /* the same contents */
    restore(peer, light);

    expect_ok(phy_body_destroy(world, level));
    step(world, 2);
    restore(world, light);
    run(world, 1);
    expect_near(height_of(world, ball), 0.5, 0.01);
    expect_ok(phy_body_destroy(world, level));
    step(world, 1);
    expect_ok(phy_world_release_saved_meshes(world));
    expect(phy_world_restore(world, light->data, light->size) != PHY_OK);
}

static void a_damaged_snapshot_is_refused_and_the_world_goes_on_untouched(void) {
    phy_world *world = make_busy_world();
    phy_world *twin = make_busy_world();
    play(world, 30);
    play(twin, 30);
    const phy_buffer *snapshot = save(world);
    play(world, 5);
    play(twin, 5);
    unsigned char *bytes = allocate_for_trial(snapshot->size + 1, 1);
    memcpy(bytes, snapshot->data, snapshot->size);
    for (size_t place = 0; place < snapshot->size; place += 1 + place / 4) {
        expect_status(phy_world_restore(world, bytes, place), PHY_ERROR_FORMAT);
        bytes[place] ^= 0x10;
        expect_status(phy_world_restore(world, bytes, snapshot->size), PHY_ERROR_FORMAT);
        bytes[place] ^= 0x10;
    }
    expect_status(phy_world_restore(world, bytes, snapshot->size - 1), PHY_ERROR_FORMAT);
    expect(phy_world_restore(world, NULL, snapshot->size) != PHY_OK);
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    expect_equal(play(world, 10), play(twin, 10));
    memmove(bytes + 1, bytes, snapshot->size);
    expect_ok(phy_world_restore(world, bytes + 1, snapshot->size)); /* it need not be aligned */
}

TOPIC(saved_state, CASE(the_checksum_covers_steps_poses_velocities_and_sleep),
      CASE(the_same_calls_give_the_same_bits_whether_or_not_the_world_is_saved),
      CASE(a_replay_matches_bit_for_bit_with_its_events), CASE(a_replay_matches_in_another_process),
      CASE(a_game_handed_to_another_world_every_few_steps_goes_the_same),
      CASE(rolling_back_every_few_frames_changes_nothing),
      CASE(a_restore_brings_back_old_handles_and_issues_the_same_ids_again),
      CASE(a_snapshot_holds_pending_forces_targets_and_events),
      CASE(a_snapshot_holds_settings_nodes_and_what_reset_returns_to),
      CASE(callbacks_and_threads_belong_to_the_world_that_restores),
      CASE(a_light_snapshot_refers_to_meshes_that_its_world_keeps),
      CASE(a_damaged_snapshot_is_refused_and_the_world_goes_on_untouched));
