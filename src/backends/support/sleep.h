/* The sleep rule. An island sleeps when each of its bodies is at rest, none of its drives is at work, and no moving
 * kinematic body or moving surface acts on it.
 *
 * A body is at rest when it has been slow for a time and is not accelerating. Speed alone would stop a pole that
 * has begun to tip, or a ball at the top of its roll. Acceleration is a weighted mean over a window of length T, taken
 * from each step's displacement dx at the share u of the window:
 *
 *     a = 60 / T^2 * sum of u (1 - u) (2u - 1) dx
 *
 * That is exact for a steady acceleration, and its smooth weights reject jitter. A body that is slow but fails it gets
 * a window twice as long, which averages out settling and sway. */
#ifndef PHYSICS_BACKENDS_SUPPORT_SLEEP_H
#define PHYSICS_BACKENDS_SUPPORT_SLEEP_H

#include "backends/support/broad_phase.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a body has moved lately. Zeros start it afresh, as after waking or a load. A snapshot must hold it. */
typedef struct phyi_rest {
    phy_vec3 travel, turn; /* the weighted sums, so far */
    uint32_t steps;        /* of the window, so far */
    uint16_t failures;     /* how many windows it has failed while it was slow */
    uint16_t at_rest;      /* 1 if it passed the last */
} phyi_rest;

/* What a body did in a step. */
typedef struct phyi_step_motion {
    phy_vec3 travel, turn;                      /* of its centre of mass, and as a rotation vector */
    phy_vec3 linear_velocity, angular_velocity; /* at the end */
    float reach;                                /* m: from its centre of mass to its farthest point */
} phyi_step_motion;

void phyi_rest_update(phyi_rest *rest, const phy_sleep_thresholds *thresholds, const phy_scene_body *body,
                      const phyi_step_motion *motion, float dt);

/* Whether saved bytes could have come from phyi_rest_update. */
bool phyi_rest_is_sound(const phyi_rest *rest);

/* Whether a joint's drives mean to keep it moving, however slowly, or are still turning it toward their target.
 * `relative_spin` is body b's angular velocity less a's. */
bool phyi_drive_is_at_work(const phy_scene_joint *joint, phy_vec3 relative_spin);

typedef void (*phyi_wake_fn)(uint32_t body, void *context);

/* The core wakes the sleepers that it has seen touch an edited collider. It has seen no contact of those that the game
 * put to sleep, which would be left in the air. So this calls `disturb` for every body within the bounds that such a
 * collider had, and the backend wakes those that sleep without having come to rest. Call it before the broad phase
 * takes the commit, but after it has made room. `moves` tells which dynamic bodies were awake. */
void phyi_disturb_around_edits(const phyi_broad_phase *broad_phase, const phy_scene *scene, const phy_changes *changes,
                               phyi_moves_fn moves, phyi_wake_fn disturb, void *context);

/* Calls `wake` for the sleepers that a commit has put something against, other than those that arrived with it. The
 * broad phase must have taken the commit. An awake body is left to find its own neighbours in the next step. */
void phyi_wake_touched_by_edits(const phyi_broad_phase *broad_phase, const phy_scene *scene, const phy_changes *changes,
                                phyi_wake_fn wake, void *context);

#ifdef __cplusplus
}
#endif
#endif
