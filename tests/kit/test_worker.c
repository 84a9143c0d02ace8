/* Nothing here depends on how fast the machine is: a test waits for what must happen, with a generous limit. */
#define _POSIX_C_SOURCE 200809L /* asks for nanosleep */

#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PATIENCE = 60000, /* naps */
    SENDERS = 2,
    COMMANDS_EACH = 50000
};

static void nap(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void destroy_worker(void *worker) {
    phy_worker_destroy(worker);
}

static phy_worker *make_worker_from(phy_world *world, const phy_worker_def *def) {
    phy_worker *worker = phy_worker_create(world, def);
    expect_ok(worker ? PHY_OK : phy_last_error().status);
    return release_later(destroy_worker, worker);
}

static phy_worker *make_worker(phy_world *world, bool paused) {
    phy_worker_def def = phy_worker_def_default();
    def.paused = paused;
    return make_worker_from(world, &def);
}

static const phy_frame *flushed_frame(phy_worker *worker) {
    expect_ok(phy_worker_flush(worker));
    return phy_worker_take_frame(worker);
}

static const phy_frame *frame_of_step(phy_worker *worker, uint64_t step_count) {
    for (int i = 0; i < PATIENCE && phy_worker_take_frame(worker)->step_count < step_count; i++) {
        nap(1);
    }
    const phy_frame *frame = phy_worker_take_frame(worker);
    expect(frame->step_count >= step_count);
    return frame;
}

static size_t index_of(const phy_frame *frame, phy_body body) {
    size_t index = 0;
    while (index < frame->body_count && frame->bodies[index].body.id != body.id) {
        index++;
    }
    expect(index < frame->body_count);
    return index;
}

static phy_status do_nothing(phy_world *world, void *context) {
    (void)world;
    (void)context;
    return PHY_OK;
}

typedef struct toys {
    phy_world *world;
    phy_body ball, crate, paddle;
    phy_joint hinge;
} toys;

static toys make_toys(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body wheel = ADD(world, .at = vec(0, 5, 9), .mass = 1);
    const toys made = {world, ADD(world, .at = vec(0, 1, 0), .mass = 1, .restitution = 0.9f),
                       ADD(world, .shape = cube(0.5f), .at = vec(3, 0.5f, 0), .mass = 2),
                       ADD(world, .type = PHY_KINEMATIC, .at = vec(-5, 1, 0)),
                       add_hinge(world, NO_BODY, wheel, vec(0, 5, 9), Z_AXIS)};
    DRIVE(world, made.hinge, .stiffness = 10, .damping = 1);
    return made;
}

static void commands_do_what_the_direct_calls_do_bit_for_bit(void) {
    const toys direct = make_toys(), posted = make_toys();
    const phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    const phy_collider_def collider = phy_collider_def_default(cube(0.2f));
    const phy_drive_target target = {.position = 1};
    expect_ok(phy_body_apply_impulse(direct.world, direct.ball, X_AXIS));
    expect_ok(phy_body_teleport(direct.world, direct.crate, phy_pose_at(3, 2, 0)));
    expect_ok(phy_body_apply_force(direct.world, direct.crate, vec(0, 0, 50)));
    expect_ok(phy_body_move_to(direct.world, direct.paddle, phy_pose_at(-5, 1.1f, 0)));
    expect_ok(phy_joint_set_target(direct.world, direct.hinge, PHY_DOF_MAIN, target));
    step(direct.world, 20);
    expect_ok(phy_body_destroy(direct.world, direct.ball));
    add_collider(direct.world, add_body(direct.world, &body), &collider);
    step(direct.world, 20);

    phy_worker *worker = make_worker(posted.world, true);
    expect_ok(phy_worker_apply_impulse(worker, 0, posted.ball, X_AXIS));
    expect_ok(phy_worker_teleport(worker, 0, posted.crate, phy_pose_at(3, 2, 0)));
    expect_ok(phy_worker_apply_force(worker, 0, posted.crate, vec(0, 0, 50)));
    expect_ok(phy_worker_move_to(worker, 0, posted.paddle, phy_pose_at(-5, 1.1f, 0)));
    expect_ok(phy_worker_set_target(worker, 0, posted.hinge, PHY_DOF_MAIN, target));
    for (int i = 0; i < 40; i++) {
        if (i == 20) {
            expect_ok(phy_worker_destroy_body(worker, 0, posted.ball));
            expect_ok(phy_worker_spawn(worker, 0, &body, &collider, 1));
        }
        expect_ok(phy_worker_step(worker, 0));
    }
    expect_ok(phy_worker_stop(worker));
    expect_equal(phy_world_checksum(posted.world), phy_world_checksum(direct.world));
    const phy_frame *frame = phy_worker_take_frame(worker);
    expect_equal(frame->result_count, 47);
    expect_equal(frame->body_count, phy_world_bodies(direct.world, NULL, 0));
    for (size_t i = 0; i < frame->body_count; i++) {
        expect_pose(frame->bodies[i].pose, phy_body_pose(direct.world, frame->bodies[i].body), 1e-6f);
    }
}

static phy_status refuse(phy_world *world, void *context) {
    return phy_report_error(world, PHY_ERROR_LIMIT, context);
}

static void results_bring_back_handles_and_errors_under_their_tags(void) {
    phy_world *world = make_world();
    phy_worker *worker = make_worker(world, true);
    char name[] = "rock", reason[] = "out of ammunition";
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.name = name;
    phy_mesh *hull = phy_mesh_create_hull((const phy_vec3[]){ORIGIN, X_AXIS, Y_AXIS, Z_AXIS}, 4);
    phy_collider_def colliders[] = {phy_collider_def_default(phy_shape_mesh(hull)), phy_collider_def_default(cube(-1))};
    expect_ok(phy_worker_spawn(worker, 10, &body, colliders, 1));
    expect_ok(phy_worker_spawn(worker, 11, &body, colliders, 2));
    phy_mesh_release(hull);
    name[0] = 's';
    expect_ok(phy_worker_apply_impulse(worker, 12, NO_BODY, X_AXIS));
    expect_ok(phy_worker_call(worker, 13, refuse, reason));

    const phy_frame *frame = flushed_frame(worker);
    expect_equal(frame->result_count, 4);
    expect_equal(frame->body_count, 1);
    expect_same(phy_frame_result(frame, 0).body, frame->bodies[0].body);
    const phy_status statuses[] = {PHY_OK, PHY_ERROR_INVALID, PHY_ERROR_STALE_HANDLE, PHY_ERROR_LIMIT};
    for (size_t i = 0; i < 4; i++) {
        expect_equal(phy_frame_result(frame, i).tag, 10 + i);
        expect_equal(phy_frame_result(frame, i).error.status, statuses[i]);
    }
    expect(strstr(phy_frame_result(frame, 1).error.message, "rock"));
    expect_text(phy_frame_result(frame, 3).error.message, reason);
    expect_equal(phy_frame_result(frame, 4).error.status, PHY_ERROR_INVALID);
    expect_equal(phy_worker_take_frame(worker)->result_count, 0);
}

static void a_frame_has_both_ends_of_its_step_and_a_teleport_does_not_smear(void) {
    phy_world *world = make_weightless_world();
    const phy_body ball = ADD(world, .velocity = vec(6, 0, 0));
    expect_ok(phy_world_update(world, CHOOSE("whole steps so far", "half a step left over") ? STEP / 2 : 0));
    phy_worker *worker = make_worker(world, true);
    expect_ok(phy_worker_teleport(worker, 0, ball, phy_pose_at(50, 0, 0)));
    expect_ok(phy_worker_step(worker, 0));
    expect_ok(phy_worker_step(worker, 0));
    const phy_frame *frame = flushed_frame(worker);
    expect_equal(frame->step_count, 2);
    expect_near(frame->previous_poses[0].position.x, 50 + 6 * STEP, 1e-4f);
    expect_near(frame->bodies[0].pose.position.x, 50 + 12 * STEP, 1e-4f);
    expect_between(phy_frame_blend_factor(frame), 0, 1);
    for (int i = 0; i < PATIENCE && phy_frame_blend_factor(frame) < 1; i++) {
        nap(1);
    }
    expect(phy_frame_blend_factor(frame) == 1);

    expect_ok(phy_worker_teleport(worker, 0, ball, phy_pose_at(-9, 0, 0)));
    expect_near(flushed_frame(worker)->previous_poses[0].position.x, -9, 0);
}

static void a_frame_draws_a_fast_spin_about_the_centre_of_mass(void) {
    phy_world *world = make_weightless_world();
    ADD(world, .offset = X_AXIS, .spin = {0, 195, 0});
    phy_worker *worker = make_worker(world, true);
    expect_ok(phy_worker_step(worker, 0));
    const phy_frame *frame = flushed_frame(worker);
    const phy_pose drawn = phy_frame_interpolated_pose(frame, 0, 0.5f);
    expect_below(angle_between(drawn.rotation, yaw(195 * STEP / 2)), 0.01);
    expect_vector(phy_pose_transform(drawn, X_AXIS), X_AXIS, 1e-4f);
    expect_failure(phy_frame_interpolated_pose(frame, 0, 2).rotation.w == 1, PHY_ERROR_INVALID);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void it_never_runs_ahead_of_the_clock_and_stands_still_while_paused(void) {
    phy_world *world = make_world();
    const phy_body ball = ADD(world, .mass = 1);
    const double start = seconds_now();
    phy_worker *worker = make_worker(world, false);
    const phy_frame *frame = frame_of_step(worker, 10);
    expect_below(frame->time, seconds_now() - start);
    const float fallen = GRAVITY * (float)(frame->time * frame->time) / 2;
    expect_near(frame->bodies[index_of(frame, ball)].pose.position.y, -fallen, 0.11f * fallen); /* one step in ten */

    expect_ok(phy_worker_pause(worker, 0));
    const uint64_t paused_at = flushed_frame(worker)->step_count;
    nap(50);
    frame = flushed_frame(worker);
    expect(frame->paused);
    expect_equal(frame->step_count, paused_at);
    expect_ok(phy_worker_resume(worker, 0));
    expect(!frame_of_step(worker, paused_at + 2)->paused);
}

static phy_status stall(phy_world *world, void *context) {
    (void)world;
    (void)context;
    nap(200);
    return PHY_OK;
}

static void after_a_stall_it_catches_up_no_more_than_the_cap(void) {
    phy_world_def def = world_def();
    def.max_steps_per_update = 3;
    phy_worker *worker = make_worker(make_world_from(&def), false);
    expect_ok(phy_worker_call(worker, 0, stall, NULL));
    const uint64_t stalled_at = flushed_frame(worker)->step_count;
    expect(frame_of_step(worker, stalled_at + 1)->dropped_steps >= 12 - 3 - 1); /* 0.2 s is 12 steps */
}

static size_t copy_events(const phy_frame *frame, phy_event *out, size_t count, size_t capacity) {
    expect(count + frame->event_count <= capacity);
    for (size_t i = 0; i < frame->event_count; i++) {
        out[count++] = *phy_frame_event(frame, i);
    }
    return count;
}

static void a_slow_reader_skips_frames_and_loses_no_event(void) {
    enum {
        CAPACITY = 8192
    };
    phy_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        phy_world_def def = world_def();
        def.fixed_dt = 0.002;
        def.allow_sleep = false;
        worlds[i] = make_world_from(&def);
        add_ground(worlds[i]);
        expect_ok(phy_body_set_stay_events(worlds[i], ADD(worlds[i], .at = vec(0, 0.5f, 0)), true));
    }
    phy_worker_def def = phy_worker_def_default();
    def.max_unread = CHOOSE("ample room", "room for 5") ? 5 : def.max_unread;
    phy_worker *worker = make_worker_from(worlds[0], &def);
    phy_event *events = allocate_for_trial(CAPACITY, sizeof *events);
    size_t count = 0;
    for (int i = 0; i < PATIENCE && count < 60; i++) {
        nap(i % 4 == 0 ? 20 : 1);
        const phy_frame *frame = phy_worker_take_frame(worker);
        expect(frame->event_count <= def.max_unread);
        count = copy_events(frame, events, count, CAPACITY);
    }
    expect_ok(phy_worker_stop(worker));
    count = copy_events(phy_worker_take_frame(worker), events, count, CAPACITY);

    size_t matched = 0;
    while (phy_world_step_count(worlds[1]) < phy_world_step_count(worlds[0])) {
        step(worlds[1], 1);
        for (size_t i = 0; i < phy_world_event_count(worlds[1]); i++, matched++) {
            expect(matched < count);
            expect_equal(events[matched].type, phy_world_event(worlds[1], i)->type);
            expect(events[matched].impulse == phy_world_event(worlds[1], i)->impulse);
        }
    }
    expect_equal(matched, count);
    expect(count >= 60);
}

static void a_full_queue_is_a_clear_error_and_nothing_accepted_is_lost(void) {
    phy_worker_def def = phy_worker_def_default();
    def.queue_capacity = 4;
    def.max_unread = 2;
    def.paused = true;
    phy_worker *worker = make_worker_from(make_world(), &def);
    for (uint64_t tag = 0; tag < 6; tag++) {
        expect_ok(phy_worker_call(worker, tag, do_nothing, NULL));
        expect_status(phy_worker_flush(worker), tag < 2 ? PHY_OK : PHY_ERROR_LIMIT);
    }
    expect_status(phy_worker_call(worker, 6, do_nothing, NULL), PHY_ERROR_LIMIT);
    expect_message("queue is full");
    for (uint64_t first = 0; first < 6; first += 2) {
        const phy_frame *frame = phy_worker_take_frame(worker);
        expect_equal(frame->result_count, 2);
        expect_equal(phy_frame_result(frame, 0).tag, first);
        expect_status(phy_worker_flush(worker), first == 0 ? PHY_ERROR_LIMIT : PHY_OK);
    }
}

typedef struct sender {
    phy_worker *worker;
    uint64_t first_tag;
    uint64_t accepted, run; /* the second is the worker's to write */
    pthread_t thread;
} sender;

static phy_status count_run(phy_world *world, void *context) {
    (void)world;
    ((sender *)context)->run++;
    return PHY_OK;
}

/* Until it has sent them all, or the worker has stopped. */
static void *send(void *context) {
    sender *self = context;
    phy_status status = PHY_OK;
    while (self->accepted < COMMANDS_EACH && status != PHY_ERROR_INVALID) {
        status = phy_worker_call(self->worker, self->first_tag + self->accepted, count_run, self);
        self->accepted += status == PHY_OK;
        if (status == PHY_ERROR_LIMIT) {
            nap(1);
        }
    }
    return NULL;
}

static void start_senders(sender senders[SENDERS], phy_worker *worker) {
    for (uint64_t i = 0; i < SENDERS; i++) {
        senders[i] = (sender){.worker = worker, .first_tag = i * COMMANDS_EACH};
        expect_equal(pthread_create(&senders[i].thread, NULL, send, &senders[i]), 0);
    }
}

static void stop_senders(sender senders[SENDERS]) {
    phy_worker_stop(senders[0].worker);
    for (int i = 0; i < SENDERS; i++) {
        pthread_join(senders[i].thread, NULL);
    }
}

static void a_hundred_thousand_commands_from_two_threads_arrive_once_each_and_in_order(void) {
    phy_worker *worker = make_worker(make_toys().world, false);
    sender senders[SENDERS];
    start_senders(senders, worker);
    uint64_t next[SENDERS] = {0}, out_of_order = 0;
    for (int i = 0; i < PATIENCE && next[0] + next[1] < SENDERS * COMMANDS_EACH; i++) {
        nap(1);
        const phy_frame *frame = phy_worker_take_frame(worker);
        for (size_t j = 0; j < frame->result_count; j++) {
            const uint64_t tag = phy_frame_result(frame, j).tag;
            out_of_order += tag % COMMANDS_EACH != next[tag / COMMANDS_EACH % SENDERS]++;
        }
    }
    stop_senders(senders);
    expect_equal(out_of_order, 0);
    expect_equal(phy_worker_take_frame(worker)->result_count, 0);
    for (int i = 0; i < SENDERS; i++) {
        expect_equal(next[i], COMMANDS_EACH);
        expect_equal(senders[i].run, COMMANDS_EACH);
    }
}

static void stopping_at_any_moment_runs_exactly_the_commands_that_were_accepted(void) {
    phy_world *world = make_toys().world;
    for (long round = 0; round < 12; round++) {
        phy_worker *worker = make_worker(world, round % 2);
        sender senders[SENDERS];
        start_senders(senders, worker);
        nap(round / 2);
        stop_senders(senders);
        expect_equal(senders[0].run, senders[0].accepted);
        expect_equal(senders[1].run, senders[1].accepted);
        expect_equal(phy_worker_take_frame(worker)->result_count, senders[0].run + senders[1].run);
        expect_status(phy_worker_resume(worker, 0), PHY_ERROR_INVALID);
        expect_ok(phy_worker_flush(worker));
        step(world, 1);
    }
}

static phy_status wait_for_itself(phy_world *world, void *context) {
    (void)world;
    const bool refused = phy_worker_flush(context) == PHY_ERROR_BUSY && phy_worker_stop(context) == PHY_ERROR_BUSY &&
                         phy_worker_destroy(context) == PHY_ERROR_BUSY;
    return refused ? phy_worker_pause(context, 2) : PHY_ERROR_INVALID;
}

static void its_own_thread_may_post_but_not_wait_for_it(void) {
    phy_worker *worker = make_worker(make_world(), true);
    expect_ok(phy_worker_call(worker, 1, wait_for_itself, worker));
    expect_ok(phy_worker_flush(worker));
    const phy_frame *frame = flushed_frame(worker);
    expect_equal(frame->result_count, 2);
    expect_ok(phy_frame_result(frame, 0).error.status);
}

static void *allocate_within(size_t size, void *budget) {
    return atomic_fetch_sub((atomic_long *)budget, 1) > 0 ? malloc(size) : NULL;
}

static void free_block(void *memory, void *budget) {
    (void)budget;
    free(memory);
}

static void without_memory_it_refuses_to_start_or_waits_and_loses_nothing(void) {
    const toys made = make_toys();
    atomic_long *budget = allocate_for_trial(1, sizeof *budget);
    phy_worker_def def = phy_worker_def_default();
    def.allocator = (phy_allocator){allocate_within, free_block, budget};
    def.paused = true;
    for (long allowed = 0; allowed < 16; allowed++) {
        atomic_store(budget, allowed);
        phy_worker *worker = phy_worker_create(made.world, &def);
        if (!worker) {
            expect_equal(phy_last_error().status, PHY_ERROR_OUT_OF_MEMORY);
            continue;
        }
        release_later(destroy_worker, worker);
        expect_ok(phy_worker_apply_impulse(worker, 1, NO_BODY, X_AXIS));
        expect_ok(phy_worker_step(worker, 2));
        const phy_status status = phy_worker_flush(worker);
        expect(status == PHY_OK || status == PHY_ERROR_OUT_OF_MEMORY);
        atomic_store(budget, 1000);
        expect_equal(flushed_frame(worker)->result_count, 2);
        expect_ok(phy_worker_stop(worker));
    }
}

static void bad_arguments_are_refused(void) {
    phy_world *world = make_world();
    phy_worker_def def = phy_worker_def_default();
    expect_failure(!phy_worker_create(NULL, &def), PHY_ERROR_INVALID);
    expect_failure(!phy_worker_create(world, NULL), PHY_ERROR_INVALID);
    phy_world_def detached = phy_world_def_default(NULL);
    detached.detached = true;
    expect_failure(!phy_worker_create(make_world_from(&detached), &def), PHY_ERROR_INVALID);
    def.queue_capacity = 0;
    expect_failure(!phy_worker_create(world, &def), PHY_ERROR_INVALID);
    expect_message("queue_capacity");

    phy_worker *worker = make_worker(world, true);
    const phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    expect_status(phy_worker_spawn(worker, 0, NULL, NULL, 0), PHY_ERROR_INVALID);
    expect_status(phy_worker_spawn(worker, 0, &body, NULL, 1), PHY_ERROR_INVALID);
    expect_status(phy_worker_spawn(worker, 0, &body, NULL, SIZE_MAX), PHY_ERROR_LIMIT);
    expect_status(phy_worker_call(worker, 0, NULL, NULL), PHY_ERROR_INVALID);
    expect_status(phy_worker_pause(NULL, 0), PHY_ERROR_INVALID);
    expect_failure(!phy_worker_take_frame(NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_frame_event(phy_worker_take_frame(worker), 0), PHY_ERROR_INVALID);
    expect_ok(phy_worker_destroy(NULL));
}

MAIN(CASE(commands_do_what_the_direct_calls_do_bit_for_bit),
     CASE(results_bring_back_handles_and_errors_under_their_tags),
     CASE(a_frame_has_both_ends_of_its_step_and_a_teleport_does_not_smear),
     CASE(a_frame_draws_a_fast_spin_about_the_centre_of_mass),
     CASE(it_never_runs_ahead_of_the_clock_and_stands_still_while_paused),
     CASE(after_a_stall_it_catches_up_no_more_than_the_cap), CASE(a_slow_reader_skips_frames_and_loses_no_event),
     CASE(a_full_queue_is_a_clear_error_and_nothing_accepted_is_lost),
     CASE(a_hundred_thousand_commands_from_two_threads_arrive_once_each_and_in_order),
     CASE(stopping_at_any_moment_runs_exactly_the_commands_that_were_accepted),
     CASE(its_own_thread_may_post_but_not_wait_for_it),
     CASE(without_memory_it_refuses_to_start_or_waits_and_loses_nothing), CASE(bad_arguments_are_refused))
