/* The poses and velocities of bodies: reading them, teleporting, setting velocities and kinematic targets. */
#include "base/check.h"
#include "core/scene/joint_graph.h"
#include "core/scene/kinematic.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/scene/transform.h"
#include "core/store/hierarchy.h"
#include "core/store/validate.h"

phy_pose phy_body_pose(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? record->state.pose : phy_pose_identity();
}

phy_pose phy_body_interpolated_pose(const phy_world *world, phy_body body) {
    return phyi_body_of(world, body) ? phyi_body_interpolated_pose(&world->store, phyi_id_slot(body.id))
                                     : phy_pose_identity();
}

static phy_pose stored_pose(const phyi_store *store, uint32_t body) {
    return store->scene_bodies.items[body].state.pose;
}

static phy_status read_poses(const phy_world *world, const phy_body *bodies, size_t count, phy_pose *out,
                             phy_pose (*pose_of)(const phyi_store *, uint32_t)) {
    if (!phyi_check_world_list(world, out, count)) {
        return phyi_last_status();
    }
    if (!bodies && count > 0) {
        return phy_report_error(world, PHY_ERROR_INVALID, "poses: the list of bodies is NULL, but its count is not 0");
    }
    const phy_body *stale = NULL;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = phyi_store_find(&world->store, PHYI_BODY, bodies[i].id);
        out[i] = slot == PHY_NO_SLOT ? phy_pose_identity() : pose_of(&world->store, slot);
        stale = slot == PHY_NO_SLOT && !stale ? &bodies[i] : stale;
    }
    return !stale || phyi_body_of(world, *stale) ? PHY_OK : phyi_last_status();
}

phy_status phy_body_poses(const phy_world *world, const phy_body *bodies, size_t count, phy_pose *out) {
    return read_poses(world, bodies, count, out, stored_pose);
}

phy_status phy_body_interpolated_poses(const phy_world *world, const phy_body *bodies, size_t count, phy_pose *out) {
    return read_poses(world, bodies, count, out, phyi_body_interpolated_pose);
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
    phyi_body_set_pose(world, body, pose);
    phyi_transform_follow_body(world, world->store.bodies.items[body].node, pose, PHYI_TELEPORT);
}

phy_status phy_body_teleport(phy_world *world, phy_body body, phy_pose pose) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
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

/* The body and the dynamic bodies connected to it by active joints, by breadth-first search. They come in
 * slot order. */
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
        phyi_world_mark(world, PHYI_BODY, body, PHY_CHANGE_VELOCITY | PHY_CHANGE_ASSIGNED);
    }
}

phy_status phy_body_teleport_assembly(phy_world *world, phy_body body, phy_pose pose) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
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

static phy_status set_velocity(phy_world *world, phy_body body, phy_vec3 velocity, bool angular) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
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
        phyi_world_mark(world, PHYI_BODY, slot, PHY_CHANGE_VELOCITY | PHY_CHANGE_ASSIGNED);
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

phy_status phy_body_move_to(phy_world *world, phy_body kinematic, phy_pose target) {
    const phy_scene_body *record = phyi_body_to_edit(world, kinematic);
    if (!record) {
        return phyi_last_status();
    }
    const uint32_t slot = phyi_id_slot(kinematic.id), node = world->store.bodies.items[slot].node;
    if (record->type != PHY_KINEMATIC) {
        phyi_fail(PHY_ERROR_INVALID,
                  "only a kinematic body takes a target; use phy_body_teleport or phy_body_set_type");
        return phyi_report_object(world, PHYI_BODY, slot);
    }
    const phy_status status = phy_node_set_world_pose(world, (phy_node){world->store.nodes.items[node].id}, target);
    if (status == PHY_OK && record->active) { /* even a target at its present pose ends its velocity */
        phyi_kinematic_follow_node(world, slot, true);
    }
    return status;
}
