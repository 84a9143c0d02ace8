/* The poses and velocities of bodies. */
#include "base/check.h"
#include "core/bodies.h"
#include "core/hierarchy.h"
#include "core/joints.h"

phy_pose phy_body_pose(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? record->state.pose : phy_pose_identity();
}

phy_pose phyi_body_interpolated_pose(const phyi_store *store, uint32_t body) {
    const phyi_body_history *history = &store->histories.items[body];
    const phy_pose pose = store->scene_bodies.items[body].state.pose;
    const bool between =
        history->moved_step == store->step_count && store->blend < 1 && !phyi_same_pose(history->previous, pose);
    return between ? phy_pose_lerp(history->previous, pose, store->blend) : pose;
}

phy_pose phy_body_interpolated_pose(const phy_world *world, phy_body body) {
    return phyi_body_of(world, body) ? phyi_body_interpolated_pose(&world->store, phyi_id_slot(body.id))
                                     : phy_pose_identity();
}

phy_vec3 phy_body_linear_velocity(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? record->state.linear_velocity : phy_vec3_zero();
}

phy_vec3 phy_body_angular_velocity(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? record->state.angular_velocity : phy_vec3_zero();
}

phy_vec3 phy_body_velocity_at(const phy_world *world, phy_body body, phy_vec3 point) {
    const phy_scene_body *record = phyi_body_of(world, body);
    if (!record) {
        return phy_vec3_zero();
    }
    if (!phyi_check_vector("point", point)) {
        phyi_report_object(world, PHYI_BODY, phyi_id_slot(body.id));
        return phy_vec3_zero();
    }
    const phy_vec3 lever = phy_vec3_sub(point, phyi_body_center(record));
    return phy_vec3_add(record->state.linear_velocity, phy_vec3_cross(record->state.angular_velocity, lever));
}

static void set_pose(phy_world *world, uint32_t body, phy_pose pose) {
    world->store.histories.items[body].moved_step = 0;
    phyi_body_wake_with_neighbors(world, body);
    phyi_kinematic_drop_target(&world->store, body);
    phyi_kinematic_keep_velocity(world, body);
    world->store.scene_bodies.items[body].state.pose = pose;
    world->store.histories.items[body].previous = pose;
    phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_POSE);
    phyi_set_add(&world->lists[PHYI_MOVED_BODIES], body);
    phyi_world_mark_moved(world, body);
}

void phyi_body_place(phy_world *world, uint32_t body, phy_pose pose) {
    set_pose(world, body, pose);
    phyi_joints_unwrap_angles(&world->store, body);
}

static bool can_teleport(phy_world *world, uint32_t body, phy_pose *pose) {
    const uint32_t node = world->store.bodies.items[body].node;
    phyi_frame frame = phyi_node_frame(&world->store, node);
    if (!phyi_check_pose("pose", pose)) {
        return false;
    }
    frame.pose = *pose;
    return phyi_transform_check(world, node, &frame);
}

static void teleport(phy_world *world, uint32_t body, phy_pose pose) {
    set_pose(world, body, pose);
    phyi_transform_follow_body(world, world->store.bodies.items[body].node, pose, PHYI_TELEPORT);
}

phy_status phy_body_teleport(phy_world *world, phy_body body, phy_pose pose) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (!can_teleport(world, slot, &pose)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    teleport(world, slot, pose);
    phyi_joints_unwrap_angles(&world->store, slot);
    return PHY_OK;
}

/* The body, then the dynamic bodies that its working joints lead to. */
static const phyi_set *find_assembly(phy_world *world, uint32_t body) {
    const phyi_store *store = &world->store;
    phyi_set *assembly = &world->lists[PHYI_SCRATCH_BODIES];
    phyi_set_clear(assembly);
    phyi_set_add(assembly, body);
    for (uint32_t i = 0; i < assembly->slots.count; i++) {
        PHYI_EACH_END (end, &store->joint_graph, assembly->slots.items[i]) {
            const uint32_t other = phyi_graph_across(&store->joint_graph, end);
            if (other != PHY_NO_SLOT && store->scene_joints.items[end / 2].active &&
                store->scene_bodies.items[other].type == PHY_DYNAMIC) {
                phyi_set_add(assembly, other);
            }
        }
    }
    phyi_set_sort(assembly);
    return assembly;
}

static phy_pose transformed(phy_pose from, phy_pose to, phy_pose pose) {
    phy_pose moved = phy_pose_multiply(to, phy_pose_relative(from, pose));
    moved.rotation = phy_quat_normalize(moved.rotation);
    return moved;
}

static void turn_velocities(phy_world *world, uint32_t body, phy_quat turn) {
    phy_scene_body *record = &world->store.scene_bodies.items[body];
    if (record->type == PHY_DYNAMIC) {
        record->state.linear_velocity = phy_quat_rotate(turn, record->state.linear_velocity);
        record->state.angular_velocity = phy_quat_rotate(turn, record->state.angular_velocity);
        phyi_body_apply_locks(record);
        phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_VELOCITY);
    }
}

phy_status phy_body_teleport_assembly(phy_world *world, phy_body body, phy_pose pose) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (!phyi_check_pose("pose", &pose)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    const phy_scene_body *bodies = world->store.scene_bodies.items;
    const phy_pose from = bodies[slot].state.pose;
    const phyi_set *assembly = find_assembly(world, slot);
    for (uint32_t i = 0; i < assembly->slots.count; i++) {
        phy_pose moved = transformed(from, pose, bodies[assembly->slots.items[i]].state.pose);
        if (!can_teleport(world, assembly->slots.items[i], &moved)) {
            return phyi_report_object(world, PHYI_BODY, assembly->slots.items[i]);
        }
    }
    for (uint32_t i = 0; i < assembly->slots.count; i++) {
        const uint32_t member = assembly->slots.items[i];
        teleport(world, member, member == slot ? pose : transformed(from, pose, bodies[member].state.pose));
        turn_velocities(world, member, phy_quat_multiply(pose.rotation, phy_quat_inverse(from.rotation)));
    }
    for (uint32_t i = 0; i < assembly->slots.count; i++) {
        phyi_joints_unwrap_angles(&world->store, assembly->slots.items[i]);
    }
    return PHY_OK;
}

static phy_vec3 without_axes(phy_vec3 v, uint32_t axes) {
    return (phy_vec3){axes & PHY_LOCK_X ? 0 : v.x, axes & PHY_LOCK_Y ? 0 : v.y, axes & PHY_LOCK_Z ? 0 : v.z};
}

void phyi_body_apply_locks(phy_scene_body *body) {
    if (body->type == PHY_DYNAMIC) {
        body->state.linear_velocity = without_axes(body->state.linear_velocity, body->locks);
        body->state.angular_velocity = without_axes(body->state.angular_velocity, body->locks / PHY_LOCK_RX);
    }
}

bool phyi_check_velocities(const phyi_store *store, phy_body_type type, phy_vec3 linear, phy_vec3 angular) {
    if (!phyi_check_vector("the linear velocity", linear) || !phyi_check_vector("the angular velocity", angular)) {
        return false;
    }
    if (type == PHY_STATIC && !(phyi_is_zero(linear) && phyi_is_zero(angular))) {
        return PHYI_REFUSE("a static body cannot have a velocity; make it kinematic or dynamic");
    }
    if (store->dimension == PHY_2D && (linear.z != 0 || angular.x != 0 || angular.y != 0)) {
        return PHYI_REFUSE("a linear velocity of %g along Z, or an angular one of (%g, %g) about X and Y, leaves the "
                           "plane of a 2D world",
                           (double)linear.z, (double)angular.x, (double)angular.y);
    }
    return true;
}

static phy_status set_velocity(phy_world *world, phy_body body, phy_vec3 velocity, bool angular) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phy_scene_body *record = &world->store.scene_bodies.items[slot];
    const phy_vec3 none = phy_vec3_zero();
    if (!phyi_check_velocities(&world->store, record->type, angular ? none : velocity, angular ? velocity : none)) {
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    phyi_kinematic_drop_target(&world->store, slot);
    *(angular ? &record->state.angular_velocity : &record->state.linear_velocity) = velocity;
    if (record->type == PHY_KINEMATIC) {
        const phyi_body *own = &world->store.bodies.items[slot];
        if (own->has_own_target) {
            phyi_transform_follow_body(world, own->node, record->state.pose, PHYI_TRAVEL);
        }
        phyi_kinematic_resume(world, slot);
    } else if (record->type == PHY_DYNAMIC) {
        phyi_body_apply_locks(record);
        phyi_world_mark(world, PHYI_BODY, slot, PHY_CHANGE_VELOCITY);
        phyi_body_wake(world, slot);
    }
    return PHY_OK;
}

phy_status phy_body_set_linear_velocity(phy_world *world, phy_body body, phy_vec3 velocity) {
    return set_velocity(world, body, velocity, false);
}

phy_status phy_body_set_angular_velocity(phy_world *world, phy_body body, phy_vec3 velocity) {
    return set_velocity(world, body, velocity, true);
}
