/* Continuous collision detection: the last guard against tunnelling, which a backend calls after its solve.
 *
 * Speculative contacts look ahead along the velocity that a body starts the step with, but the solver can change that
 * path, and can press a body into what holds it. So the solved motion is swept, in two ways.
 *
 * - Motion clamping. A body that would plunge into something stops at the time of impact and keeps its velocity, for
 *   the next step's contact to meet.
 * - Cores. Each convex piece has a core, a ball about its centre that is a little smaller than the largest that fits.
 *   No core may enter static geometry: it slides along it instead. Contacts push a piece out on the side where its
 *   centre is, so whatever else happens, the body comes back on the side that it came from.
 *
 * A backend calls phyi_guard_level for each body that phyi_may_tunnel picks. Then, for each body with `ccd`, it calls
 * phyi_clamp_motion and, if that changes the path, phyi_guard_level again. */
#ifndef PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H
#define PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H

#include "backends/support/surroundings.h"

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

/* Shares of a collider's inner radius. One that is sunk into static geometry by less than the first, and moves by less
 * than the second, still has its centre well outside. */
#define PHYI_HARMLESS_DEPTH 0.1f
#define PHYI_HARMLESS_MOTION 0.5f

/* Whether a collider's body needs phyi_guard_level. `motion` bounds how far the collider's surface advances in the
 * step, and `depth` how far its contacts find it sunk into static geometry. */
static inline bool phyi_may_tunnel(float inner_radius, float motion, float depth) {
    return motion > PHYI_HARMLESS_MOTION * inner_radius || depth > PHYI_HARMLESS_DEPTH * inner_radius;
}

/* Keeps a dynamic body out of static geometry, and returns whether that changed its path. A body that was being
 * pressed in also loses that part of its linear velocity. A jointed one is only made to slide, since stopping it would
 * tear it from the others. The result depends on no other moving body, so calls may run together. */
bool phyi_guard_level(const phyi_surroundings *around, uint32_t body, bool is_jointed, phyi_path *path,
                      phy_vec3 *velocity);

/* Sweeps a dynamic body against the bodies that are not static, and returns whether that changed its path. */
bool phyi_clamp_motion(const phyi_surroundings *around, uint32_t body, phyi_path_fn path_of, const void *context,
                       phyi_path *path);

/* The angular velocity for a body that was stopped at one rotation, short of the one for which `spin` was solved. A
 * long body's spin about its own axis must turn with it, or it would become a tumble with far more energy. */
phy_vec3 phyi_carry_spin(const phy_scene_body *body, phy_quat solved, phy_quat stopped, phy_vec3 spin);

#ifdef __cplusplus
}
#endif
#endif
