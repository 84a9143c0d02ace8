#include "backends/mujoco/joints.h"

/* The gaps that an edit makes close in well under this, in seconds, unless they cannot. */
static const double max_correction_time = 0.5;

static void find_joint_frames(pmj_world *world, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(world->scene, slot);
    const pmj_body *bodies = world->bodies.items;
    pmj_frame *frames = world->joints.items[slot].frames;
    frames[0] = pmj_principal_local(record->body_a == PHY_NO_SLOT ? PMJ_IDENTITY : bodies[record->body_a].principal,
                                    record->frame_a);
    frames[1] = pmj_principal_local(bodies[record->body_b].principal, record->frame_b);
}

static void displace_joint(pmj_world *world, uint32_t slot) {
    for (uint32_t end = 0; end < phyi_joint_end_count(&world->joint_graph, slot); end++) {
        world->bodies.items[phyi_joint_body(&world->joint_graph, slot, end)].correction_time = max_correction_time;
    }
}

static void displace_joints_of(pmj_world *world, uint32_t body) {
    PHYI_EACH_JOINT_END (end, &world->joint_graph, body) {
        find_joint_frames(world, end / PHYI_JOINT_ENDS);
        displace_joint(world, end / PHYI_JOINT_ENDS);
    }
}

void pmj_change_joints(pmj_world *world, const phy_changes *changes) {
    pmj_check_memory(phyi_joint_graph_commit(&world->joint_graph, world->allocator, world->scene, changes));
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        const phy_change change = changes->joints[i];
        if (change.what & PHY_CHANGE_ADDED) {
            world->joints.items[change.slot] = (pmj_joint){0};
            find_joint_frames(world, change.slot);
        }
        if (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_LIMITS)) {
            displace_joint(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        if ((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_MASS)) && world->bodies.items[change.slot].active) {
            displace_joints_of(world, change.slot);
        }
    }
}
