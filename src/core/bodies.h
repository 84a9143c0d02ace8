/* What the rest of the core does to bodies and colliders, by slot. Nothing here allocates. */
#ifndef PHYSICS_CORE_BODIES_H
#define PHYSICS_CORE_BODIES_H

#include "base/check.h"
#include "core/world.h"

/* NULL, with the failure reported, if there is no such body. */
static inline const phy_scene_body *phyi_body_of(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    return slot == PHY_NO_SLOT ? NULL : &world->store.scene_bodies.items[slot];
}

/* NULL, with the failure reported, if there is no such collider. */
static inline const phy_scene_collider *phyi_collider_of(const phy_world *world, phy_collider collider) {
    const uint32_t slot = phyi_resolve(world, PHYI_COLLIDER, collider.id);
    return slot == PHY_NO_SLOT ? NULL : &world->store.scene_colliders.items[slot];
}

/* body.c */

/* Removes a body with its colliders and joints, and leaves its node. */
void phyi_body_remove(phy_world *world, uint32_t body);

/* Checks a body's settings, and records what is wrong. */
bool phyi_body_check(const phy_scene_body *body, const phyi_body *own);

/* The locks that hold in a world: those asked for, and those of its dimension. */
uint32_t phyi_effective_locks(const phyi_store *store, uint32_t locks);

/* motion.c */

/* Teleports a body, and leaves its node. */
void phyi_body_place(phy_world *world, uint32_t body, phy_pose pose);
phy_pose phyi_body_interpolated_pose(const phyi_store *store, uint32_t body);

/* Checks velocities for a body of this type, and records what is wrong. */
bool phyi_check_velocities(const phyi_store *store, phy_body_type type, phy_vec3 linear, phy_vec3 angular);

/* Zeroes the velocities along a dynamic body's locked axes. */
void phyi_body_apply_locks(phy_scene_body *body);

static inline phy_vec3 phyi_body_center(const phy_scene_body *body) {
    return phy_pose_transform(body->state.pose, body->mass.center);
}

static inline void phyi_body_stop(phy_scene_body *body) {
    body->state.linear_velocity = body->state.angular_velocity = phy_vec3_zero();
}

static inline bool phyi_body_is_moving(const phy_scene_body *body) {
    return !phyi_is_zero(body->state.linear_velocity) || !phyi_is_zero(body->state.angular_velocity);
}

/* sleep.c */

/* Does nothing unless the body is dynamic and enabled. PHY_NO_SLOT is allowed. */
void phyi_body_wake(phy_world *world, uint32_t body);

/* The same, with the bodies that it touches or is joined to. */
void phyi_body_wake_with_neighbors(phy_world *world, uint32_t body);
void phyi_world_wake_all(phy_world *world);

/* Wakes all the bodies if the backend has no sleep. */
void phyi_world_wake_if_sleepless(phy_world *world);
bool phyi_body_may_sleep(const phy_world *world, const phy_scene_body *body);

/* mass.c */

/* Derives a body's mass again. `added` is a collider that has just been appended, or PHY_NO_SLOT after other edits. */
void phyi_body_update_mass(phy_world *world, uint32_t body, uint32_t added);

/* kinematics.c */

/* Leaves a body to go on at its present velocities, which a kinematic one keeps from now on. */
void phyi_kinematic_keep_velocity(phy_world *world, uint32_t body);

/* Sends a kinematic body to its node. If the node was moved from above, given velocities go on as well. */
void phyi_kinematic_follow_node(phy_world *world, uint32_t body, bool is_own_target);

/* phyi_kinematic_keep_velocity, and then phyi_kinematic_follow_node if its node has been moved from above. */
void phyi_kinematic_resume(phy_world *world, uint32_t body);

/* Takes out of a kinematic body's velocities whatever came of a target.  */
void phyi_kinematic_drop_target(phyi_store *store, uint32_t body);

/* Whether a body may be given a pose as its node's: in a 2D world, a kinematic one may not leave its plane. */
bool phyi_kinematic_can_reach(const phyi_store *store, uint32_t body, phy_pose target);

/* forces.c */

/* Fills world->loads for a step, and wakes those bodies. If the step fails, abandoning it lets them sleep on. */
void phyi_loads_gather(phy_world *world);
void phyi_loads_undo_waking(phy_world *world);

/* Loads given in a callback last for one step, and the others for a whole step or update call. */
typedef enum phyi_load_span {
    PHYI_FOR_STEP,
    PHYI_FOR_CALL
} phyi_load_span;
void phyi_loads_clear(phy_world *world, phyi_load_span span);

/* collider.c and collider_read.c */

/* Puts a collider at the end of its body's list. */
void phyi_collider_append(phyi_store *store, uint32_t collider);

/* Removes all of a body's colliders, without weighing it again. */
void phyi_colliders_remove_all(phy_world *world, uint32_t body);

/* Whether a shape may be on a body of this type. Records why not. */
bool phyi_check_shape_on(const phy_shape *shape, phy_body_type type, bool is_trigger);

/* Checks all of a collider's values, and records what is wrong. */
bool phyi_collider_check(const phy_scene_collider *collider, const phyi_collider *own, phy_body_type type);

/* The surface id of a collider's material at a triangle. */
uint32_t phyi_collider_surface(const phy_scene_collider *collider, uint32_t triangle);

static inline phy_pose phyi_collider_pose(const phyi_store *store, const phy_scene_collider *collider) {
    return phy_pose_multiply(store->scene_bodies.items[collider->body].state.pose, collider->pose);
}

#endif
