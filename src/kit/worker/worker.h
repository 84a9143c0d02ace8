/* A worker, and the commands that wait in its queue. */
#ifndef PHYSICS_KIT_WORKER_WORKER_H
#define PHYSICS_KIT_WORKER_WORKER_H

#include "kit/worker/frames.h"

#include "base/platform/thread.h"

/* A body and its colliders in one block, followed by the name. It holds a reference to each mesh. */
typedef struct phyi_spawn {
    phy_body_def body;
    size_t collider_count;
    phy_collider_def colliders[];
} phyi_spawn;

typedef struct phyi_command {
    phy_command_type type;
    uint64_t tag;
    phy_body body;
    union {
        phy_vec3 vector;
        phy_pose pose;
        struct {
            phy_joint joint;
            phy_dof dof;
            phy_drive_target target;
        } drive;
        struct {
            phy_worker_fn function;
            void *context;
        } call;
        phyi_spawn *spawn;
    };
} phyi_command;

struct phy_worker {
    /* Fixed at creation. */
    phy_world *world;
    phy_worker_def def;
    phyi_thread thread;
    phyi_command *queue; /* a ring; command n is at n % queue_capacity */

    /* Under the lock, which is never held while the world is used. */
    phyi_mutex lock;
    phyi_condition work, progress; /* the worker waits for the first, and flush and stop for the second */
    uint64_t posted, done;         /* counts of commands */
    uint64_t shown, awaited;       /* how many the newest frame shows, and how many a flush waits for */
    phy_status hold;               /* why the worker cannot go on, if it cannot */
    uint64_t rounds;               /* how often it has tried to */
    bool stopping, stopped;

    phyi_frames frames;

    /* The worker's thread alone uses these. */
    phyi_pace pace;
    double due;       /* on the clock, when the next step is to start */
    bool events_owed; /* the last step's events are not yet in the frames */
    bool frame_owed;  /* there has been a step since the last frame */
};

/* Queues a command, or records why it cannot. */
phy_status phyi_worker_post(phy_worker *worker, const phyi_command *command);

/* Records the failure for a NULL worker. */
bool phyi_worker_exists(const phy_worker *worker);

/* loop.c: the thread of the worker that is the context. */
void phyi_worker_run(void *context);

/* commands.c */

/* Does a command to the world, and stores the body that it made, if any. */
phy_status phyi_command_apply(phyi_command *command, phy_world *world);
void phyi_command_release(const phyi_command *command, const phy_allocator *allocator);

#endif
