#include "backends/mujoco/joints.h"

/* The gaps that an edit makes close in well under this, in seconds, unless they cannot. */
static const double max_correction_time = 0.5;

static uint32_t *end_before(pmj_world *world, uint32_t body, uint32_t end) {
    uint32_t *link = &world->bodies.items[body].first_end;
    while (*link < end) {
        link = &world->joints.items[*link / PMJ_JOINT_ENDS].next_end[*link % PMJ_JOINT_ENDS];
    }
    return link;
}

void pmj_remove_joint(pmj_world *world, uint32_t slot) {
    pmj_joint *joint = &world->joints.items[slot];
    for (uint32_t end = 0; joint->active && end < PMJ_JOINT_ENDS; end++) {
        if (joint->bodies[end] != PHY_NO_SLOT) {
            *end_before(world, joint->bodies[end], slot * PMJ_JOINT_ENDS + end) = joint->next_end[end];
        }
    }
    joint->active = false;
}

static void find_joint_frames(pmj_world *world, uint32_t slot) {
    const phy_scene_joint *record = phy_scene_joint_at(world->scene, slot);
    const pmj_body *bodies = world->bodies.items;
    pmj_frame *frames = world->joints.items[slot].frames;
    frames[0] = pmj_principal_local(record->body_a == PHY_NO_SLOT ? PMJ_IDENTITY : bodies[record->body_a].principal,
                                    record->frame_a);
    frames[1] = pmj_principal_local(bodies[record->body_b].principal, record->frame_b);
}

static void add_joint(pmj_world *world, uint32_t slot) {
    const phy_scene *scene = world->scene;
    const phy_scene_joint *record = phy_scene_joint_at(scene, slot);
    const bool gear = record->type == PHY_GEAR;
    const uint32_t bodies[PMJ_JOINT_ENDS] = {record->body_a, record->body_b,
                                             gear ? phy_scene_joint_at(scene, record->joint_a)->body_a : PHY_NO_SLOT,
                                             gear ? phy_scene_joint_at(scene, record->joint_b)->body_a : PHY_NO_SLOT};
    pmj_joint *joint = &world->joints.items[slot];
    *joint = (pmj_joint){.active = true};
    find_joint_frames(world, slot);
    for (uint32_t end = 0; end < PMJ_JOINT_ENDS; end++) {
        bool listed = bodies[end] != PHY_NO_SLOT && phy_scene_body_at(scene, bodies[end])->type != PHY_STATIC;
        for (uint32_t earlier = 0; earlier < end; earlier++) {
            listed = listed && bodies[earlier] != bodies[end];
        }
        joint->bodies[end] = listed ? bodies[end] : PHY_NO_SLOT;
        if (listed) {
            uint32_t *link = end_before(world, bodies[end], slot * PMJ_JOINT_ENDS + end);
            joint->next_end[end] = *link;
            *link = slot * PMJ_JOINT_ENDS + end;
        }
    }
}

static void displace_joint(pmj_world *world, uint32_t slot) {
    for (int end = 0; end < PMJ_JOINT_ENDS; end++) {
        if (world->joints.items[slot].bodies[end] != PHY_NO_SLOT) {
            world->bodies.items[world->joints.items[slot].bodies[end]].correction_time = max_correction_time;
        }
    }
}

static void displace_joints_of(pmj_world *world, uint32_t body) {
    const phy_scene *scene = world->scene;
    for (uint32_t end = world->bodies.items[body].first_end; end != PHY_NO_SLOT; end = pmj_next_end(world, end)) {
        find_joint_frames(world, end / PMJ_JOINT_ENDS);
        displace_joint(world, end / PMJ_JOINT_ENDS);
    }
    for (uint32_t slot = 0; phy_scene_body_at(scene, body)->type == PHY_STATIC && slot < scene->joint_slots; slot++) {
        if (world->joints.items[slot].active &&
            (phy_scene_joint_at(scene, slot)->body_a == body || phy_scene_joint_at(scene, slot)->body_b == body)) {
            displace_joint(world, slot);
        }
    }
}

void pmj_change_joints(pmj_world *world, const phy_changes *changes) {
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        const phy_change change = changes->joints[i];
        if (change.what & PHY_CHANGE_ADDED) {
            add_joint(world, change.slot);
        }
        if ((change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_LIMITS)) && world->joints.items[change.slot].active) {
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
