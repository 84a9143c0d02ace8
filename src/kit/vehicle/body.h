/* A dynamic body as the vehicle's solver sees it, in world axes about its centre of mass. */
#ifndef PHYSICS_KIT_VEHICLE_BODY_H
#define PHYSICS_KIT_VEHICLE_BODY_H

#include "base/values.h"
#include "kit/dynamics.h"

#include <physics/physics.h>

typedef struct phyi_rigid_body {
    phy_body handle;
    phy_mass_properties mass;
    phy_pose pose;
    rigid_frame frame, axes; /* its own, and its principal ones at its centre of mass */
    spatial velocity;
    vec inverse_mass; /* along each axis; 0 where that is locked */
    tensor inverse_inertia;
} phyi_rigid_body;

static inline spatial phyi_response_to(const phyi_rigid_body *body, spatial impulse) {
    return (spatial){vec_times(body->inverse_mass, impulse.linear),
                     tensor_apply(body->inverse_inertia, impulse.angular)};
}

/* Where a point goes that is fixed to a body, when the body goes from one pose to another. */
static inline vec phyi_carry(vec point, phy_pose from, phy_pose to) {
    if (phyi_same_pose(from, to)) {
        return point;
    }
    const rigid_frame before = frame_from(from), after = frame_from(to);
    return frame_point(&after, frame_local_point(&before, point));
}

/* A locked turn is taken out by its Schur complement, as if a bearing took the torque about it. */
static inline tensor phyi_lock_turns(tensor inverse, uint32_t locks) {
    const double negligible = 1e-9 * tensor_trace(inverse);
    for (uint32_t i = 0; i < 3; i++) {
        const vec axis = {i == 0, i == 1, i == 2}, row = tensor_apply(inverse, axis);
        if ((locks & (uint32_t)PHY_LOCK_RX << i) && vec_dot(row, axis) > negligible) {
            inverse = tensor_along(inverse, tensor_outer(row), -1 / vec_dot(row, axis));
        }
    }
    return inverse;
}

/* `def` is the body's own. */
static inline phyi_rigid_body phyi_rigid_body_of(const phy_world *world, phy_body handle, const phy_body_def *def,
                                                 bool is_planar) {
    const phy_pose pose = phy_body_pose(world, handle);
    const uint32_t locks = phyi_all_locks(def, is_planar);
    phyi_rigid_body body;
    body.handle = handle;
    body.mass = phy_body_mass_properties(world, handle);
    body.pose = pose;
    body.frame = frame_from(pose);
    body.axes = principal_frame(pose, &body.mass);
    body.velocity = (spatial){vec_from(def->linear_velocity), vec_from(def->angular_velocity)};
    body.inverse_mass = vec_scale(free_axes(locks), 1.0 / body.mass.mass);
    const phy_vec3 moments = body.mass.inertia;
    const tensor inverse =
        tensor_turn(&body.axes, (tensor){.diagonal = {1.0 / moments.x, 1.0 / moments.y, 1.0 / moments.z}});
    body.inverse_inertia = locks != 0 ? phyi_lock_turns(inverse, locks) : inverse;
    return body;
}

#endif
