#include "core/step/joints.h"

#include "core/scene/joint_graph.h"
#include "core/step/events.h"

#include <physics/backend/coordinates.h>

/* One body's part of dt * (rate before - rate after) / 2, which turns dt * (rate after) into the trapezoid rule. */
static double turn_from_spin_change(const phyi_store *store, const phy_scene_joint *joint, uint32_t end,
                                    phy_vec3 spin_before) {
    const phy_body_state *now = &store->scene_bodies.items[end % 2 == 0 ? joint->body_a : joint->body_b].state;
    const phy_quat frame =
        phy_quat_multiply(now->pose.rotation, (end % 2 == 0 ? joint->frame_a : joint->frame_b).rotation);
    const float change =
        phy_vec3_dot(phy_vec3_sub(spin_before, now->angular_velocity), phy_quat_rotate(frame, (phy_vec3){1, 0, 0}));
    return (end % 2 == 0 ? -0.5 : 0.5) * store->dt * (double)change;
}

/* A fast wheel turns more than half a turn in a step, so poses alone cannot count its turns. The new angle is estimated
 * by the trapezoid rule, angle + dt * (rate before + rate after) / 2, and the measured twist is unwrapped to the turn
 * nearest to that. */
void phyi_joints_count_turns(phy_world *world) {
    phyi_store *store = &world->store;
    const phyi_view view = phyi_store_view(store);
    phyi_set *turned = &world->lists[PHYI_SCRATCH_JOINTS];
    phyi_set_clear(turned);
    for (uint32_t i = 0; i < world->new_states.count && view.scene.joint_slots > 0; i++) {
        const phy_moved_body *before = &world->new_states.items[i];
        PHYI_EACH_END (end, &store->joint_graph, before->body) {
            phy_scene_joint *joint = &store->scene_joints.items[end / 2];
            if (joint->type == PHY_REVOLUTE) {
                phyi_set_add(turned, end / 2);
                joint->angle += turn_from_spin_change(store, joint, end, before->state.angular_velocity);
            }
        }
    }
    for (uint32_t i = 0; i < turned->slots.count; i++) {
        phy_scene_joint *joint = &store->scene_joints.items[turned->slots.items[i]];
        const double turn = store->dt * (double)phy_joint_coordinate_rate(&view.scene, joint, PHY_DOF_RX);
        joint->angle = phy_joint_unwrapped_twist(&view.scene, joint, joint->angle + turn);
    }
}

static void emit_break(phy_world *world, uint32_t slot) {
    const phyi_store *store = &world->store;
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    const phyi_joint *own = &store->joints.items[slot];
    phyi_event_emit(world, (phy_event){.type = PHY_JOINT_BREAK,
                                       .body_a = {phyi_store_id(store, PHYI_BODY, joint->body_a)},
                                       .body_b = {phyi_store_id(store, PHYI_BODY, joint->body_b)},
                                       .joint = {joint->id},
                                       .point = phy_pose_transform(store->scene_bodies.items[joint->body_b].state.pose,
                                                                   joint->frame_b.position),
                                       .normal = phy_vec3_normalize(own->report.force),
                                       .impulse = phy_vec3_length(own->report.force) * (float)store->dt,
                                       .joint_user_data = own->user_data});
}

void phyi_joints_break_overloaded(phy_world *world, const phy_step_output *output) {
    phyi_set *broken = &world->lists[PHYI_SCRATCH_JOINTS];
    phyi_set_clear(broken);
    for (uint32_t i = 0; i < output->joint_count; i++) {
        const phy_joint_report *report = &output->joints[i];
        const phy_scene_joint *joint = &world->store.scene_joints.items[report->joint];
        world->store.joints.items[report->joint].report = *report;
        if (phy_vec3_length(report->force) > joint->break_force ||
            phy_vec3_length(report->torque) > joint->break_torque) {
            phyi_set_add(broken, report->joint);
        }
    }
    phyi_set_sort(broken);
    for (uint32_t i = 0; i < broken->slots.count; i++) {
        emit_break(world, broken->slots.items[i]);
    }
    for (uint32_t i = 0; i < broken->slots.count; i++) {
        if (world->store.scene_joints.items[broken->slots.items[i]].id !=
            0) { /* a gear or tendon may have been removed with one of its joints */
            phyi_joint_remove(world, broken->slots.items[i]);
        }
    }
}
