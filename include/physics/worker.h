/* A worker runs a world on a thread of its own, at the world's fixed rate.
 *
 * The game posts commands from any thread, and one thread at a time takes frames. Until the worker has stopped, nothing
 * else may touch the world; its callbacks and hooks run on the worker's thread. */
#ifndef PHYSICS_WORKER_H
#define PHYSICS_WORKER_H

#include <physics/body.h>
#include <physics/collider.h>
#include <physics/event.h>
#include <physics/joint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_worker phy_worker;

typedef struct phy_worker_def {
    uint32_t size;
    uint32_t queue_capacity; /* 4096 commands that wait to run; from 1 to 2^24 */
    /* 2^20; at least 1. With this many events and results unread, the worker waits for the reader. */
    uint32_t max_unread;
    bool paused;             /* false */
    phy_allocator allocator; /* the C library's; called from the worker's thread and from those that spawn */
} phy_worker_def;

PHY_API void phy_worker_def_init(phy_worker_def *def, size_t size);
static inline phy_worker_def phy_worker_def_default(void) {
    phy_worker_def def;
    phy_worker_def_init(&def, sizeof def);
    return def;
}

/* Starts a worker on a world, which stays the caller's to destroy afterwards. When it falls behind, it catches up by at
 * most the world's max_steps_per_update and drops the rest. PHY_ERROR_LIMIT: the system has no thread to give. */
PHY_API phy_worker *phy_worker_create(phy_world *world, const phy_worker_def *def);

/* Refuses further commands, runs those that it has accepted, publishes a last frame and returns the world to the game.
 * Any thread may call it, at any moment and more than once, but the worker's own, which gets PHY_ERROR_BUSY. */
PHY_API phy_status phy_worker_stop(phy_worker *worker);

/* Stops the worker and frees it with its frames. No other thread may still be using it. NULL is allowed. */
PHY_API phy_status phy_worker_destroy(phy_worker *worker);

/* Commands. Each is copied, and run once between steps, in the order of posting. What it did comes back as a result,
 * which carries `tag`, a number of the game's own. Posting never waits for a step, and fails only with PHY_ERROR_LIMIT
 * if the queue is full, or PHY_ERROR_INVALID if a pointer is NULL or the worker has stopped. */

typedef enum phy_command_type {
    PHY_COMMAND_IMPULSE = 0,
    PHY_COMMAND_FORCE,
    PHY_COMMAND_TELEPORT,
    PHY_COMMAND_MOVE_TO,
    PHY_COMMAND_DRIVE_TARGET,
    PHY_COMMAND_SPAWN,
    PHY_COMMAND_DESTROY,
    PHY_COMMAND_CALL,
    PHY_COMMAND_PAUSE,
    PHY_COMMAND_RESUME,
    PHY_COMMAND_STEP /* also, with a tag of 0, a timed step that failed, which pauses the worker */
} phy_command_type;

/* These do what the body's or joint's function of the same name does. A force acts for one step. */
PHY_API phy_status phy_worker_apply_impulse(phy_worker *worker, uint64_t tag, phy_body body, phy_vec3 impulse);
PHY_API phy_status phy_worker_apply_force(phy_worker *worker, uint64_t tag, phy_body body, phy_vec3 force);
PHY_API phy_status phy_worker_teleport(phy_worker *worker, uint64_t tag, phy_body body, phy_pose pose);
PHY_API phy_status phy_worker_move_to(phy_worker *worker, uint64_t tag, phy_body kinematic, phy_pose target);
PHY_API phy_status phy_worker_set_target(phy_worker *worker, uint64_t tag, phy_joint joint, phy_dof dof,
                                         phy_drive_target target);
PHY_API phy_status phy_worker_destroy_body(phy_worker *worker, uint64_t tag, phy_body body);

/* Creates a body with its colliders, or nothing if any is refused; the result has the handle. The defs and the name are
 * copied and meshes retained, so posting may also fail for memory, or a def not from its default function. */
PHY_API phy_status phy_worker_spawn(phy_worker *worker, uint64_t tag, const phy_body_def *body,
                                    const phy_collider_def *colliders, size_t collider_count);

/* May do anything to the world but step, update or destroy it. Its status, and the message of its last error, make the
 * result. What it writes to `context` may be read once that result has arrived, or a later flush or stop returned. */
typedef phy_status (*phy_worker_fn)(phy_world *world, void *context);

PHY_API phy_status phy_worker_call(phy_worker *worker, uint64_t tag, phy_worker_fn function, void *context);

/* A paused worker still runs commands and publishes what they did. phy_worker_step pauses it and takes one step. */
PHY_API phy_status phy_worker_pause(phy_worker *worker, uint64_t tag);
PHY_API phy_status phy_worker_resume(phy_worker *worker, uint64_t tag);
PHY_API phy_status phy_worker_step(phy_worker *worker, uint64_t tag);

/* Waits until the commands posted so far have run and a frame shows them. It gives up with PHY_ERROR_LIMIT if the
 * worker is waiting for the reader, and PHY_ERROR_OUT_OF_MEMORY if for memory. On the worker's own thread it fails
 * with PHY_ERROR_BUSY. */
PHY_API phy_status phy_worker_flush(phy_worker *worker);

/* Frames. */

typedef struct phy_frame_body {
    phy_body body;
    phy_pose pose;
    uint32_t awake; /* 1 or 0 */
} phy_frame_body;

typedef struct phy_frame {
    uint64_t number; /* grows with each frame published, so an equal number is the same frame */
    uint64_t step_count;
    double time;                    /* seconds simulated */
    const phy_frame_body *bodies;   /* all of them, packed, in the order of phy_world_bodies */
    const phy_pose *previous_poses; /* of the same bodies: at the start of the last step, or after a later teleport */
    size_t body_count;
    size_t event_count, result_count; /* all that came since the frame taken before; none in a frame taken again */
    uint64_t dropped_steps;           /* given up so far because the worker could not keep its rate */
    bool paused;
} phy_frame;

typedef struct phy_command_result {
    phy_command_type type;
    uint64_t tag;
    phy_body body;   /* the one spawned, or the one that the command named */
    phy_error error; /* PHY_OK and "" for success; the message lasts as long as the frame */
} phy_command_result;

/* The newest finished frame, with no copy, lock or wait. It belongs to the worker, and lasts until the next call. NULL
 * only for a NULL worker. */
PHY_API const phy_frame *phy_worker_take_frame(phy_worker *worker);

/* How far to draw from previous_poses (0) to the poses (1) at this moment, by the clock. */
PHY_API float phy_frame_blend_factor(const phy_frame *frame);

/* The pose to draw for frame->bodies[index], as phy_body_interpolated_pose gives it. `blend` is from 0 to 1; take one
 * phy_frame_blend_factor for all the bodies. A bad index or blend fails, with the identity. */
PHY_API phy_pose phy_frame_interpolated_pose(const phy_frame *frame, size_t index, float blend);

/* In the order that they happened; they last as long as the frame. An index past the end fails, with NULL or with a
 * result that holds the error. */
PHY_API const phy_event *phy_frame_event(const phy_frame *frame, size_t index);
PHY_API phy_command_result phy_frame_result(const phy_frame *frame, size_t index);

#ifdef __cplusplus
}
#endif
#endif
