/* A lock-free triple buffer of frames, from the worker to the reader.
 *
 * One frame is being written, one is the newest finished, and one is being read. Either side swaps its own for the
 * middle one in one atomic exchange. So that a skipped frame loses nothing, each frame carries every event and result
 * that the reader is not known to have taken, and the reader skips those that it has. */
#ifndef PHYSICS_KIT_WORKER_FRAMES_H
#define PHYSICS_KIT_WORKER_FRAMES_H

#include "base/interpolation.h"
#include "kit/worker/journal.h"

#include <physics/worker.h>

#include <stdatomic.h>

typedef enum phyi_stream {
    PHYI_EVENT_STREAM = 0,
    PHYI_RESULT_STREAM,
    PHYI_MESSAGE_STREAM, /* the bytes of the results' messages */
    PHYI_STREAM_COUNT
} phyi_stream;

/* The worker's timing, as of a frame. */
typedef struct phyi_frame_timing {
    double stepped_at;   /* on the clock, when the last step ended */
    double step_seconds; /* how long until the next is expected to */
    uint64_t dropped_steps;
    bool paused;
} phyi_frame_timing;

typedef struct phyi_frame_buffer {
    phy_frame frame; /* first, so that a frame leads back to its buffer */
    phyi_frame_timing timing;
    PHYI_ARRAY(phy_frame_body) bodies;
    PHYI_ARRAY(phy_pose) previous_poses;
    PHYI_ARRAY(phyi_turning) turnings;
    phyi_journal streams[PHYI_STREAM_COUNT];
} phyi_frame_buffer;

typedef struct phyi_frames {
    phyi_frame_buffer buffers[3];
    atomic_uint middle; /* a buffer's index, and whether it is new */
    atomic_uint_least64_t taken[PHYI_STREAM_COUNT];
    unsigned reading; /* the reader's */

    /* The writer's. */
    unsigned writing;
    uint64_t published;
    phyi_journal streams[PHYI_STREAM_COUNT];
    PHYI_ARRAY(phy_body) handles;
    phy_allocator allocator;
} phyi_frames;

void phyi_frames_init(phyi_frames *frames, phy_allocator allocator);
void phyi_frames_free(phyi_frames *frames);

/* For the writer. Those that return a bool are false when out of memory, and may be tried again. */

/* How many events and results the reader has yet to take. */
uint64_t phyi_frames_unread(phyi_frames *frames);

bool phyi_frames_add_events(phyi_frames *frames, const phy_world *world);

/* Makes room for one result with any message. */
bool phyi_frames_reserve_result(phyi_frames *frames);
void phyi_frames_add_result(phyi_frames *frames, const phy_command_result *result);

bool phyi_frames_publish(phyi_frames *frames, const phy_world *world, phyi_frame_timing timing);

/* For the reader. */
const phy_frame *phyi_frames_take(phyi_frames *frames);

#endif
