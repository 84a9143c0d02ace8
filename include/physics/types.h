/* Values, handles and hooks that every other header uses.
 *
 * Units are metres, kilograms, seconds and radians, in right-handed axes. */
#ifndef PHYSICS_TYPES_H
#define PHYSICS_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(PHY_STATIC_LIBRARY)
#define PHY_API
#elif defined(_WIN32) && defined(PHY_BUILDING)
#define PHY_API __declspec(dllexport)
#elif defined(_WIN32)
#define PHY_API
#else
#define PHY_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_vec2 {
    float x, y;
} phy_vec2;

typedef struct phy_vec3 {
    float x, y, z;
} phy_vec3;

/* A rotation. One that is off unit length is normalised on the way in; a zero one is refused. */
typedef struct phy_quat {
    float x, y, z, w;
} phy_quat;

typedef struct phy_pose {
    phy_vec3 position;
    phy_quat rotation;
} phy_pose;

typedef struct phy_range {
    float lower, upper;
} phy_range;

/* A box along the axes. */
typedef struct phy_aabb {
    phy_vec3 lower, upper;
} phy_aabb;

/* Handles are passed by value, and an id of 0 is "none". A world never issues an id twice, unless phy_world_restore
 * rewinds it. A handle means nothing to another world. */

typedef struct phy_node {
    uint64_t id;
} phy_node;

typedef struct phy_body {
    uint64_t id;
} phy_body;

typedef struct phy_collider {
    uint64_t id;
} phy_collider;

typedef struct phy_joint {
    uint64_t id;
} phy_joint;

typedef struct phy_world phy_world;
typedef struct phy_backend phy_backend; /* defined in <physics/backend.h>, for backend authors */
typedef struct phy_mesh phy_mesh;       /* immutable, reference-counted, shared between worlds */

/* Bytes that the library writes and the caller owns. Start it zeroed and reuse it: it grows only when it must. */
typedef struct phy_buffer {
    void *data;
    size_t size, capacity;
} phy_buffer;

/* Frees the bytes and zeroes the buffer. NULL is allowed. */
PHY_API void phy_buffer_free(phy_buffer *buffer);

/* Where memory comes from. With both functions NULL, the C library's is used. `allocate` returns memory aligned as
 * malloc's is, or NULL; it is never asked for 0 bytes, and `free` never gets NULL. A world with several threads may
 * call them from any of those. */
typedef struct phy_allocator {
    void *(*allocate)(size_t size, void *context);
    void (*free)(void *memory, void *context);
    void *context;
} phy_allocator;

typedef enum phy_log_level {
    PHY_LOG_INFO = 0, /* something slow happened, such as an engine rebuilding its model */
    PHY_LOG_WARNING   /* something that the game's author should look at */
} phy_log_level;

/* The message lasts for the call, which comes from the middle of a step or commit and must not use the world. */
typedef void (*phy_log_fn)(phy_log_level level, const char *message, void *context);

/* One of the tasks of a parallel loop. `worker` is below the runner's thread_count, and differs between tasks that
 * run at the same time. A task never waits for another. */
typedef void (*phy_task_fn)(uint32_t index, uint32_t worker, void *data);

/* A job system. `run` calls task(i, worker, data) once for each i below count, in any order and on any threads, and
 * returns when all have finished. It is not called from inside a task. */
typedef struct phy_task_runner {
    void (*run)(phy_task_fn task, uint32_t count, void *data, void *context);
    uint32_t thread_count; /* counting the caller's */
    void *context;
} phy_task_runner;

/* The library's version, as "major.minor.patch". */
PHY_API const char *phy_version(void);

#ifdef __cplusplus
}
#endif
#endif
