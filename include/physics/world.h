/* Worlds and time.
 *
 * One thread uses a world at a time, except that queries and getters may run together between steps. Separate worlds
 * share nothing mutable.
 *
 * Every def starts from its _default() function, which records the size that the caller compiled with. A def that was
 * only zeroed is refused, and an older, shorter one gets defaults for the rest. The _init functions, and the _read ones
 * that fill a struct of a given size, are what the inline functions beside them call; bindings use them directly. */
#ifndef PHYSICS_WORLD_H
#define PHYSICS_WORLD_H

#include <physics/capabilities.h>
#include <physics/contact_control.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_OBJECTS = 1 << 24,         /* of each kind in a world: nodes, bodies, colliders, joints */
    PHY_MAX_BODIES_AT_ONE_POINT = 256, /* colliding bodies that one step may find newly placed at one point */
    PHY_MAX_THREADS = 64               /* more are not used */
};

typedef enum phy_dimension {
    PHY_3D = 0,
    PHY_2D /* bodies stay in their XY plane and turn about Z only; velocities and joints that leave it are refused */
} phy_dimension;

/* May create, edit and destroy objects. Step, update, reset, restore, set_backend, set_fixed_dt and destroying the
 * world are refused there with PHY_ERROR_BUSY. */
typedef void (*phy_step_fn)(phy_world *world, double dt, void *context);

/* A body may sleep once all its points have stayed under the speed and the mean acceleration for the time. */
typedef struct phy_sleep_thresholds {
    float speed;        /* 0.025 m/s; not negative */
    float acceleration; /* 0.004 m/s^2, as of a ball on a slope of 1 in 1750; not negative, and infinite for no limit */
    float time;         /* 0.5 s; from 0 to 60. A body that is slow but still accelerates waits up to 8 times as long */
} phy_sleep_thresholds;

typedef struct phy_world_def {
    uint32_t size;
    const phy_backend *backend;                 /* NULL is refused unless `detached`, so a failed load is noticed */
    bool detached;                              /* false; true: author and query now, and attach a backend later */
    const phy_backend_options *backend_options; /* NULL: its defaults */
    phy_capabilities required;                  /* none; a backend that offers less is refused */
    phy_dimension dimension;                    /* PHY_3D */
    phy_vec3 gravity;                           /* 0, -9.81, 0 m/s^2 */
    double fixed_dt;                            /* 1/60 s; from 1e-6 to 1 */
    int max_steps_per_update;                   /* 8 */
    int threads;                                /* 1; an upper bound, never refused */
    bool allow_sleep;                           /* true */
    phy_step_fn before_step, after_step;
    phy_error_fn on_error;
    void *context; /* passed to those callbacks and on_log */
    phy_log_fn on_log;
    phy_allocator allocator;     /* the C library's. For the engine's memory, see PHY_FEATURE_WORLD_ALLOCATOR */
    phy_task_runner task_runner; /* none; a game's job system, used in place of `threads` */
    phy_sleep_thresholds sleep_thresholds;
    /* 0.01 m/s; not negative. A slower impact does not bounce, nor does one that gravity could make in two steps. */
    float min_bounce_speed;
    phy_contact_callbacks contact_callbacks; /* none */
} phy_world_def;

PHY_API void phy_world_def_init(phy_world_def *def, size_t size, const phy_backend *backend);
static inline phy_world_def phy_world_def_default(const phy_backend *backend) {
    phy_world_def def;
    phy_world_def_init(&def, sizeof def, backend);
    return def;
}

/* Fails with PHY_ERROR_UNSUPPORTED if the backend lacks what is required, or 2D for a 2D world. */
PHY_API phy_world *phy_world_create(const phy_world_def *def);

/* Destroys the world and all that is in it. NULL is allowed. */
PHY_API phy_status phy_world_destroy(phy_world *world);

/* The world's settings as they are now. backend_options belongs to the world. */
PHY_API void phy_world_read_definition(const phy_world *world, phy_world_def *def, size_t size);
static inline phy_world_def phy_world_definition(const phy_world *world) {
    phy_world_def def;
    phy_world_read_definition(world, &def, sizeof def);
    return def;
}

/* Attaches a backend, or changes it mid-game: handles, motion, sleep, contacts and overlaps carry over, with no event.
 * If the backend cannot do the scene, the call says what it lacks and the old one keeps running. */
PHY_API phy_status phy_world_set_backend(phy_world *world, const phy_backend *backend,
                                         const phy_backend_options *options);

/* Replaces the step callbacks, and the def's `context`. */
PHY_API phy_status phy_world_set_callbacks(phy_world *world, phy_step_fn before_step, phy_step_fn after_step,
                                           void *context);

/* In m/s^2. A change wakes every body. */
PHY_API phy_status phy_world_set_gravity(phy_world *world, phy_vec3 gravity);
PHY_API phy_vec3 phy_world_gravity(const phy_world *world);

/* Turning sleep off wakes every body. */
PHY_API phy_status phy_world_set_allow_sleep(phy_world *world, bool allow);

/* A change wakes every body. */
PHY_API phy_status phy_world_set_sleep_thresholds(phy_world *world, phy_sleep_thresholds thresholds);

PHY_API phy_status phy_world_set_min_bounce_speed(phy_world *world, float speed);

/* The time, motion, sleep and contacts carry over. A change starts the backend afresh, as phy_world_set_backend does,
 * so it is for a setting and not for every frame: for slow motion, scale what phy_world_update is given. */
PHY_API phy_status phy_world_set_fixed_dt(phy_world *world, double fixed_dt);

/* Takes one fixed step, whole or not at all. If the backend cannot take an edit, the error names the object, and the
 * step can be tried again once that is changed or destroyed. After PHY_ERROR_DIVERGED the world is as it was before the
 * step. Refused: a world with no backend and, with PHY_ERROR_LIMIT, more than PHY_MAX_BODIES_AT_ONE_POINT overlapping
 * bodies newly placed at one point. */
PHY_API phy_status phy_world_step(phy_world *world);

/* Takes as many steps as fit in `elapsed` seconds, up to max_steps_per_update, keeps the remainder and drops the
 * surplus. fixed_dt, as a float or a double, is always one step. 0 only hands pending edits to the backend. */
PHY_API phy_status phy_world_update(phy_world *world, double elapsed);

/* Returns every node and body to the pose and velocity that it had when first committed by a step, update or save,
 * sets the time to 0, and forgets contacts and overlaps without events. */
PHY_API phy_status phy_world_reset(phy_world *world);

PHY_API double phy_world_time(const phy_world *world); /* seconds simulated */
PHY_API uint64_t phy_world_step_count(const phy_world *world);

/* A hash of the step count and each body's id, pose, velocities and sleep flag. */
PHY_API uint64_t phy_world_checksum(const phy_world *world);

/* How far drawn poses are from the last step's start (0) to its end (1): the remainder of the last update, in steps.
 * It is 1 after phy_world_step. */
PHY_API float phy_world_blend_factor(const phy_world *world);

/* The bodies to draw again: those whose interpolated pose may have changed in the last step or update, or in the edits
 * before it. Each is listed once. The list belongs to the world and lasts until the next step, update, reset or
 * restore; a body destroyed meanwhile stays in it. */
PHY_API const phy_body *phy_world_moved_bodies(const phy_world *world, size_t *count);

typedef struct phy_stats {
    uint32_t size;
    uint32_t nodes, bodies, colliders, joints;
    /* The rest is of the last fixed step. */
    uint32_t awake_bodies;   /* dynamic ones that were simulated */
    uint32_t pairs;          /* of colliders, that the narrow phase looked at */
    uint32_t contacts;       /* points that the solver was given */
    uint32_t touching_pairs; /* of bodies, sleeping ones included */
    uint32_t rebuilds;       /* how often the backend has had to rebuild its whole model since it was attached */
    double step_seconds;     /* without the callbacks; the sum of the following */
    double commit_seconds;   /* handing edits to the backend */
    double broad_phase_seconds, narrow_phase_seconds, solver_seconds;
    double backend_other_seconds;
    double core_seconds; /* scene graph, triggers and events */
} phy_stats;

PHY_API void phy_world_read_stats(const phy_world *world, phy_stats *stats, size_t size);
static inline phy_stats phy_world_stats(const phy_world *world) {
    phy_stats stats;
    phy_world_read_stats(world, &stats, sizeof stats);
    return stats;
}

/* The engine's own object behind a world (id 0) or a handle, for the typed functions in a backend's header to return.
 * `kind` is that backend's to define. Pending edits are committed first. Fails, with NULL, if the world runs on another
 * backend or the object has no such counterpart. */
PHY_API void *phy_world_native(phy_world *world, const char *backend, uint32_t kind, uint64_t id);

#ifdef __cplusplus
}
#endif
#endif
