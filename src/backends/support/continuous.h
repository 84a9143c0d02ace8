/* Continuous collision detection by motion clamping: the last guard against tunnelling.
 *
 * Speculative contacts look ahead along the velocity that a body starts the step with, but the solver can change that
 * path. So the solved motion is swept. A body that would pass into something stops at the time of impact and keeps its
 * velocity, for the next step's contact to meet. */
#ifndef PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H
#define PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H

#include "backends/support/broad_phase.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A body's motion in the step that has just been solved. */
typedef struct phyi_path {
    double center[3];      /* of mass, at the start */
    phy_quat rotation;     /* of the body's frame, at the start */
    phy_vec3 local_center; /* in that frame */
    phy_vec3 travel, turn; /* of the centre of mass, and as a rotation vector */
} phyi_path;

typedef phyi_path (*phyi_path_fn)(uint32_t body, const void *context);

/* Sweeps a dynamic body. If it must stop short, this returns true and stores the path that it may take. The broad
 * phase's bounds must be those of this step. */
bool phyi_clamp_motion(const phyi_broad_phase *broad_phase, const phy_scene *scene, uint32_t body, phyi_path_fn path_of,
                       const void *context, phyi_path *clamped);

#ifdef __cplusplus
}
#endif
#endif
