/* A worker's state, shared by the game's threads (worker.c, post.c) and its own (loop.c). */
#ifndef PHYSICS_KIT_WORKER_STATE_H
#define PHYSICS_KIT_WORKER_STATE_H

#include "base/platform/thread.h"
#include "kit/worker/command.h"
#include "kit/worker/frames.h"

struct phy_worker {
    /* Fixed at creation. */
    phy_world *world;
    phy_worker_def def;
    phyi_thread thread;
    phyi_command *queue; /* a ring; command n is at n % queue_capacity */

    /* Under the lock, which is never held while the world is used. */
    phyi_mutex lock;
    phyi_condition work, progress;        /* the worker waits for the first, and flush and stop for the second */
    uint64_t posted, done;                /* counts of commands */
    uint64_t published_commands, awaited; /* how many the newest frame includes, and how many a flush waits for */
    phy_status blocked;                   /* why the worker cannot go on, or PHY_OK */
    uint64_t rounds;                      /* of its loop so far */
    bool stopping, stopped;

    phyi_frames frames;

    /* The worker's thread alone uses these. */
    phyi_frame_timing timing;
    double due;          /* on the clock, when the next step is to start */
    bool events_pending; /* the last step's events are not yet in the frames */
    bool frame_pending;  /* there has been a step since the last frame */
};

#endif
