/* A worker's whole life, as one call. So that it can be replayed, the worker stays paused, and its commands are chosen
 * on its own thread while the game's waits. tests/kit has the races. */
#include "calls.h"

enum {
    MOST_COMMANDS = 8
};

typedef struct shift {
    player *p;
    phy_worker *worker;
    uint64_t posted; /* and so the next tag */
} shift;

static phy_status play(phy_world *w, void *context) {
    (void)w;
    player_call_from(context, FROM_WORKER);
    return PHY_OK;
}

static phy_status post_spawn(player *p, phy_worker *worker, uint64_t tag) {
    phy_body_def def = body_def(p);
    const phy_collider_def colliders[] = {collider_def(p), collider_def(p)};
    return phy_worker_spawn(worker, tag, given(p, &def), required(p, (void *)colliders), pick(p, 3));
}

/* Both run in one round, so no step comes between them. */
static phy_status post_resume_and_pause(shift *s) {
    player_expect(s->p, phy_worker_resume(s->worker, s->posted++) == PHY_OK, "a worker takes a command");
    return phy_worker_pause(s->worker, s->posted);
}

static phy_status post_one(shift *s) {
    player *p = s->p;
    phy_worker *worker = required(p, s->worker);
    switch (pick(p, 11)) {
    case 0:
        return phy_worker_apply_impulse(worker, s->posted, body(p), vector(p, 100));
    case 1:
        return phy_worker_apply_force(worker, s->posted, body(p), vector(p, 1000));
    case 2:
        return phy_worker_teleport(worker, s->posted, body(p), pose(p));
    case 3:
        return phy_worker_move_to(worker, s->posted, body(p), pose(p));
    case 4:
        return phy_worker_set_target(worker, s->posted, joint(p), dof(p), target(p));
    case 5:
        return phy_worker_destroy_body(worker, s->posted, body(p));
    case 6:
        return post_spawn(p, worker, s->posted);
    case 7:
        return phy_worker_call(worker, s->posted, spoiled(p, 6) ? NULL : play, p);
    case 8:
        return post_resume_and_pause(s);
    default:
        return phy_worker_step(worker, s->posted);
    }
}

static phy_status post_all(phy_world *w, void *context) {
    (void)w;
    shift *s = context;
    player_expect(s->p, phy_worker_flush(s->worker) == PHY_ERROR_BUSY && phy_worker_stop(s->worker) == PHY_ERROR_BUSY,
                  "a worker does not wait for itself");
    for (unsigned left = 1 + pick(s->p, MOST_COMMANDS); left > 0; left--) {
        const phy_status status = post_one(s);
        s->posted += status == PHY_OK;
        s->p->out_of_memory += status == PHY_ERROR_OUT_OF_MEMORY;
    }
    return PHY_OK;
}

/* A worker that lacks memory for a frame tries again. */
static void flush(phy_worker *worker) {
    while (phy_worker_flush(worker) == PHY_ERROR_OUT_OF_MEMORY) {
    }
}

static void read_frame(const shift *s, const phy_frame *frame) {
    player *p = s->p;
    player_expect(p, frame->result_count == s->posted, "every command has its result");
    for (size_t i = 0; i < frame->result_count; i++) {
        const phy_command_result result = phy_frame_result(frame, i);
        player_expect(p, result.tag == i, "results come in order");
        player_note(p, &result.error.status, sizeof result.error.status);
        p->out_of_memory += result.error.status == PHY_ERROR_OUT_OF_MEMORY;
        if (result.type == PHY_COMMAND_SPAWN && phy_body_is_valid(p->world, result.body)) {
            remember(p, BODY, result.body.id);
        }
    }
    for (size_t i = 0; i < frame->event_count; i++) {
        player_note_event(p, phy_frame_event(frame, i));
    }
    const float blend = phy_frame_blend_factor(frame);
    player_expect(p, frame->paused && blend >= 0 && blend <= 1 && frame->body_count == phy_world_stats(p->world).bodies,
                  "the last frame shows the world");
    for (size_t i = 0; i < frame->body_count; i++) {
        player_expect(p, isfinite(phy_frame_interpolated_pose(frame, i, blend).position.x), "a drawn pose is finite");
    }
    player_expect(p,
                  phy_frame_interpolated_pose(frame, frame->body_count, blend).rotation.w == 1 &&
                      phy_last_error().status == PHY_ERROR_INVALID && !phy_frame_event(frame, frame->event_count) &&
                      !phy_worker_take_frame(NULL) &&
                      phy_frame_result(frame, frame->result_count).error.status == PHY_ERROR_INVALID,
                  "what a frame lacks is refused");
}

static phy_status worker_shift(player *p) {
    if (p->origin != FROM_GAME) { /* the world is busy, and it is the game's part not to share it */
        return PHY_OK;
    }
    phy_worker_def def = phy_worker_def_default();
    def.paused = true;
    def.queue_capacity = spoiled(p, 10) ? 0 : 2 * MOST_COMMANDS + 1;
    def.allocator = p->allocator;
    shift s = {p, phy_worker_create(world(p), given(p, &def)), 1};
    if (!s.worker) {
        return recorded();
    }
    p->origin = FROM_WORKER;
    phy_worker_call(s.worker, 0, post_all, &s);
    flush(s.worker); /* waits for post_all, */
    flush(s.worker); /* and then for what that posted */
    phy_worker_stop(s.worker);
    p->origin = FROM_GAME;
    player_expect(p, phy_worker_step(s.worker, 0) == PHY_ERROR_INVALID, "a stopped worker takes no command");
    read_frame(&s, phy_worker_take_frame(s.worker));
    p->now.must_fail = false; /* a bad command fails by itself */
    phy_clear_error();
    return phy_worker_destroy(s.worker);
}

static const random_call calls[] = {CALL(1, worker_shift, 0)};

const call_topic worker_calls = {calls, COUNT(calls), 60};
