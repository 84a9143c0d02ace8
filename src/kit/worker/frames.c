#include "kit/worker/frames.h"

#include "base/check.h"
#include "base/platform/clock.h"

#include <physics/body.h>
#include <physics/world.h>

#include <math.h>
#include <string.h>

enum {
    IS_NEW = 4 /* beside the middle buffer's index */
};

/* A result, with the number of its message's first byte in place of a pointer. */
typedef struct stored_result {
    phy_command_type type;
    phy_status status;
    uint64_t tag;
    phy_body body;
    uint64_t message;
} stored_result;

void phyi_frames_init(phyi_frames *frames, phy_allocator allocator) {
    static const size_t item_sizes[PHYI_STREAM_COUNT] = {sizeof(phy_event), sizeof(stored_result), 1};
    frames->allocator = allocator;
    frames->reading = 0;
    frames->writing = 1;
    atomic_init(&frames->middle, 2);
    for (int stream = 0; stream < PHYI_STREAM_COUNT; stream++) {
        atomic_init(&frames->taken[stream], 0);
        frames->streams[stream].item_size = item_sizes[stream];
        for (int i = 0; i < 3; i++) {
            frames->buffers[i].streams[stream].item_size = item_sizes[stream];
        }
    }
}

static void free_streams(phyi_journal streams[PHYI_STREAM_COUNT], const phy_allocator *allocator) {
    for (int stream = 0; stream < PHYI_STREAM_COUNT; stream++) {
        phyi_journal_free(&streams[stream], allocator);
    }
}

void phyi_frames_free(phyi_frames *frames) {
    for (int i = 0; i < 3; i++) {
        phyi_free(&frames->allocator, frames->buffers[i].bodies.items);
        phyi_free(&frames->allocator, frames->buffers[i].previous_poses.items);
        phyi_free(&frames->allocator, frames->buffers[i].turnings.items);
        free_streams(frames->buffers[i].streams, &frames->allocator);
    }
    free_streams(frames->streams, &frames->allocator);
    phyi_free(&frames->allocator, frames->handles.items);
}

uint64_t phyi_frames_unread(phyi_frames *frames) {
    return frames->streams[PHYI_EVENT_STREAM].end - atomic_load(&frames->taken[PHYI_EVENT_STREAM]) +
           frames->streams[PHYI_RESULT_STREAM].end - atomic_load(&frames->taken[PHYI_RESULT_STREAM]);
}

bool phyi_frames_add_events(phyi_frames *frames, const phy_world *world) {
    phyi_journal *events = &frames->streams[PHYI_EVENT_STREAM];
    const size_t count = phy_world_event_count(world);
    if (!phyi_journal_reserve(events, &frames->allocator, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        phyi_journal_append(events, phy_world_event(world, i), 1);
    }
    return true;
}

bool phyi_frames_reserve_result(phyi_frames *frames) {
    return phyi_journal_reserve(&frames->streams[PHYI_RESULT_STREAM], &frames->allocator, 1) &&
           phyi_journal_reserve(&frames->streams[PHYI_MESSAGE_STREAM], &frames->allocator, PHYI_MESSAGE_SIZE);
}

void phyi_frames_add_result(phyi_frames *frames, const phy_command_result *result) {
    phyi_journal *messages = &frames->streams[PHYI_MESSAGE_STREAM];
    const stored_result stored = {result->type, result->error.status, result->tag, result->body, messages->end};
    phyi_journal_append(&frames->streams[PHYI_RESULT_STREAM], &stored, 1);
    if (stored.status != PHY_OK) {
        phyi_journal_append(messages, result->error.message, strlen(result->error.message) + 1);
    }
}

static bool write_streams(phyi_frames *frames, phyi_frame_buffer *buffer) {
    for (int stream = 0; stream < PHYI_STREAM_COUNT; stream++) {
        phyi_journal_trim(&frames->streams[stream], atomic_load(&frames->taken[stream]));
        if (!phyi_journal_mirror(&buffer->streams[stream], &frames->streams[stream], &frames->allocator)) {
            return false;
        }
    }
    return true;
}

/* The worker steps by updates that leave no remainder, so an interpolated pose is that at the start of the step. */
static bool write_bodies(phyi_frames *frames, phyi_frame_buffer *buffer, const phy_world *world, size_t *count) {
    *count = phy_world_bodies(world, NULL, 0);
    if (!PHYI_RESERVE(&frames->allocator, frames->handles, *count) ||
        !PHYI_RESERVE(&frames->allocator, buffer->bodies, *count) ||
        !PHYI_RESERVE(&frames->allocator, buffer->previous_poses, *count) ||
        !PHYI_RESERVE(&frames->allocator, buffer->turnings, *count)) {
        return false;
    }
    phy_world_bodies(world, frames->handles.items, *count);
    const float dt = (float)phy_world_definition(world).fixed_dt;
    for (size_t i = 0; i < *count; i++) {
        const phy_body body = frames->handles.items[i];
        buffer->bodies.items[i] = (phy_frame_body){body, phy_body_pose(world, body), phy_body_is_awake(world, body)};
        buffer->previous_poses.items[i] = phy_body_interpolated_pose(world, body);
        const phy_vec3 spin = phy_vec3_scale(phy_body_angular_velocity(world, body), dt);
        const bool turns_freely = !phyi_is_zero(spin) && phy_body_type_of(world, body) == PHY_DYNAMIC;
        buffer->turnings.items[i] =
            (phyi_turning){turns_freely ? phy_body_mass_properties(world, body).center : phy_vec3_zero(), spin};
    }
    return true;
}

bool phyi_frames_publish(phyi_frames *frames, const phy_world *world, phyi_frame_timing timing) {
    phyi_frame_buffer *buffer = &frames->buffers[frames->writing];
    size_t body_count;
    if (!write_streams(frames, buffer) || !write_bodies(frames, buffer, world, &body_count)) {
        return false;
    }
    buffer->timing = timing;
    buffer->frame = (phy_frame){.number = ++frames->published,
                                .step_count = phy_world_step_count(world),
                                .time = phy_world_time(world),
                                .bodies = buffer->bodies.items,
                                .previous_poses = buffer->previous_poses.items,
                                .body_count = body_count,
                                .dropped_steps = timing.dropped_steps,
                                .paused = timing.paused};
    frames->writing = atomic_exchange(&frames->middle, frames->writing | IS_NEW) & ~(unsigned)IS_NEW;
    return true;
}

/* Returns how many of a stream's items the reader had not yet taken. */
static size_t take_stream(phyi_frames *frames, phyi_stream stream) {
    const uint64_t end = frames->buffers[frames->reading].streams[stream].end;
    return (size_t)(end - atomic_exchange(&frames->taken[stream], end));
}

const phy_frame *phyi_frames_take(phyi_frames *frames) {
    if (atomic_load(&frames->middle) & IS_NEW) {
        frames->reading = atomic_exchange(&frames->middle, frames->reading) & ~(unsigned)IS_NEW;
    }
    phy_frame *frame = &frames->buffers[frames->reading].frame;
    frame->event_count = take_stream(frames, PHYI_EVENT_STREAM);
    frame->result_count = take_stream(frames, PHYI_RESULT_STREAM);
    take_stream(frames, PHYI_MESSAGE_STREAM);
    return frame;
}

static const phyi_frame_buffer *buffer_of(const phy_frame *frame) {
    if (!frame) {
        phyi_fail(PHY_ERROR_INVALID, "the frame is NULL");
    }
    return (const phyi_frame_buffer *)frame;
}

/* One of the last `count` items of a stream. */
static const void *new_item(const phyi_journal *stream, size_t count, size_t index, const char *kind) {
    if (index >= count) {
        phyi_fail(PHY_ERROR_INVALID, "frame: there is no %s %zu; it has %zu", kind, index, count);
        return NULL;
    }
    return phyi_journal_item(stream, stream->end - count + index);
}

float phy_frame_blend_factor(const phy_frame *frame) {
    const phyi_frame_buffer *buffer = buffer_of(frame);
    return buffer ? (float)fmin((phyi_clock_seconds() - buffer->timing.stepped_at) / buffer->timing.step_seconds, 1)
                  : 0;
}

phy_pose phy_frame_interpolated_pose(const phy_frame *frame, size_t index, float blend) {
    const phyi_frame_buffer *buffer = buffer_of(frame);
    if (!buffer || !phyi_check_range("blend", blend, 0, 1) ||
        !(index < frame->body_count ||
          PHYI_REFUSE("frame: there is no body %zu; it has %zu", index, frame->body_count))) {
        return phy_pose_identity();
    }
    return phyi_interpolate_pose(frame->previous_poses[index], frame->bodies[index].pose, buffer->turnings.items[index],
                                 blend);
}

const phy_event *phy_frame_event(const phy_frame *frame, size_t index) {
    const phyi_frame_buffer *buffer = buffer_of(frame);
    return buffer ? new_item(&buffer->streams[PHYI_EVENT_STREAM], frame->event_count, index, "event") : NULL;
}

phy_command_result phy_frame_result(const phy_frame *frame, size_t index) {
    const phyi_frame_buffer *buffer = buffer_of(frame);
    const stored_result *stored =
        buffer ? new_item(&buffer->streams[PHYI_RESULT_STREAM], frame->result_count, index, "result") : NULL;
    if (!stored) {
        return (phy_command_result){.error = phy_last_error()};
    }
    const char *message =
        stored->status == PHY_OK ? "" : phyi_journal_item(&buffer->streams[PHYI_MESSAGE_STREAM], stored->message);
    return (phy_command_result){stored->type, stored->tag, stored->body, {stored->status, message}};
}
