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
 * phyi_clamp_motion and, if that changes the path, phyi_guard_level again. One that looks for contacts only once in a
 * step does the same with phyi_clamp_deflected, for each body without joints that phyi_is_deflected picks. */
#ifndef PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H
#define PHYSICS_BACKENDS_SUPPORT_CONTINUOUS_H

#include "backends/support/joint_graph.h"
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

/* Whether a blow has sent a body off the path along which its contacts were looked for, given how far it travelled. */
bool phyi_is_deflected(const phyi_surroundings *around, uint32_t body, phy_vec3 travel, float dt);

/* The widest gap across which two colliders get a contact that their travel does not close: `usual`, or less. A struck
 * ball would bounce off the plane that lay between it and its neighbour at rest, and not where they meet, so balls that
 * bounce are left to phyi_clamp_deflected. */
float phyi_contact_margin(const phy_scene *scene, const phyi_joint_graph *joints, uint32_t a, uint32_t b, float dt,
                          float usual);

/* As phyi_clamp_motion, for the part of the path after the blow. `velocity` is the one that the body ends with. It
 * waits at the first body that it meets, and strikes it in the next step. */
bool phyi_clamp_deflected(const phyi_surroundings *around, uint32_t body, phy_vec3 velocity, float dt,
                          phyi_path_fn path_of, const void *context, phyi_path *path);

/* The part of a dynamic body's velocity that turns with it, because it swings about one of its joints; or zero. */
phy_vec3 phyi_orbit_velocity(const phyi_joint_graph *joints, const phy_scene *scene, uint32_t body);

/* What turning adds to the mean of such a velocity, over a turn by a rotation vector: the chord of its arc. */
static inline phy_vec3 phyi_orbit_bend(phy_vec3 orbit, phy_vec3 turn) {
    const phy_vec3 midway = phy_quat_rotate(phy_quat_from_rotation_vector(phy_vec3_scale(turn, 0.5f)), orbit);
    return phy_vec3_sub(phy_vec3_scale(midway, fmaxf(1 - phy_vec3_dot(turn, turn) / 24, 0)), orbit);
}

/* The angular velocity for a body that was stopped at one rotation, short of the one for which `spin` was solved. A
 * long body's spin about its own axis must turn with it, or it would become a tumble with far more energy. */
phy_vec3 phyi_carry_spin(const phy_scene_body *body, phy_quat solved, phy_quat stopped, phy_vec3 spin);

#ifdef __cplusplus
}
#endif
#endif
