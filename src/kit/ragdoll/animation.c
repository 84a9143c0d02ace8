/* Between the game's animation and a ragdoll: poses in, goals for each step, and poses out. */
#include "base/check.h"
#include "kit/ragdoll/drives.h"

/* s. Poses that are closer in time imply no velocity. */
static const double SHORTEST_FRAME = 1e-6;

/* Where a node will be after the coming step. Beneath a kinematic body with a target, it reads as that already. */
static phy_pose coming_pose(const phy_world *world, phy_node node) {
    const phy_pose pose = phy_node_world_pose(world, node);
    const phy_body carrier = phyi_skeleton_carrier(world, node);
    if (carrier.id == 0 || phy_body_type_of(world, carrier) != PHY_DYNAMIC || !phy_body_is_awake(world, carrier)) {
        return pose;
    }
    const float dt = (float)phy_world_definition(world).fixed_dt;
    const phy_vec3 center = phy_body_center_of_mass(world, carrier);
    const phy_pose moved = {
        phy_vec3_add_scaled(center, phy_body_linear_velocity(world, carrier), dt),
        phy_quat_from_rotation_vector(phy_vec3_scale(phy_body_angular_velocity(world, carrier), dt))};
    return phyi_pose_chain(moved, phy_pose_make(phy_vec3_sub(pose.position, center), pose.rotation));
}

/* The world pose of a bone with this local pose, given its parent's. `pose_of` reads that of the root's parent. */
static phy_pose in_world(const phy_world *world, const phyi_ragdoll *ragdoll, uint32_t index, phy_pose parent,
                         phy_pose local, phyi_node_pose_fn pose_of) {
    return index > 0 ? phyi_pose_chain(parent, local)
                     : phyi_skeleton_root_pose(world, ragdoll->header->root, local, pose_of);
}

static bool check_poses(const phy_world *world, const phyi_ragdoll *ragdoll, const phy_pose *poses, size_t count) {
    bool good = phyi_skeleton_check_pose_list(poses, count, ragdoll->header->bone_count);
    for (uint32_t i = 0; good && i < count; i++) {
        phy_pose pose = poses[i];
        const phy_body body = ragdoll->bones[i].body;
        good = phyi_check_pose("its pose", &pose) ||
               phyi_skeleton_prefix(world, "bone", i, body.id != 0 ? phy_body_node(world, body) : (phy_node){0});
    }
    return good;
}

phy_status phy_ragdoll_set_poses(phy_world *world, phy_ragdoll handle, const phy_pose *poses, size_t count,
                                 double elapsed) {
    phyi_ragdoll ragdoll;
    const phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    if (!check_poses(world, &ragdoll, poses, count) || !phyi_check_elapsed(elapsed)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    const float rate =
        (ragdoll.header->flags & PHYI_RAGDOLL_POSED) && elapsed >= SHORTEST_FRAME ? (float)(1 / elapsed) : 0;
    for (uint32_t i = 0; i < count; i++) {
        phyi_ragdoll_bone *bone = &ragdoll.bones[i];
        phy_pose pose = poses[i];
        phyi_check_pose("its pose", &pose); /* to normalise it */
        bone->target = phyi_pose_scaled(pose, bone->scale);
        const phy_pose last = bone->sample;
        bone->sample =
            in_world(world, &ragdoll, i, ragdoll.bones[bone->parent].sample, bone->target, phy_node_world_pose);
        bone->linear_velocity = phy_vec3_scale(phy_vec3_sub(bone->sample.position, last.position), rate);
        bone->angular_velocity = phy_vec3_scale(phyi_turn_between(last.rotation, bone->sample.rotation), rate);
    }
    ragdoll.header->flags |= PHYI_RAGDOLL_POSED;
    phyi_lead_add(world, &ragdoll.header->lead, elapsed);
    return PHY_OK;
}

/* The list holds world poses at first. Each is made local after its children have used it. */
phy_status phy_ragdoll_read_poses(const phy_world *world, phy_ragdoll handle, phy_pose *poses, size_t count) {
    phyi_ragdoll ragdoll;
    const phy_status status = phyi_ragdoll_open(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_skeleton_check_pose_list(poses, count, ragdoll.header->bone_count)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    const phy_node root = ragdoll.header->root, above = phy_node_parent(world, root);
    for (size_t i = 0; i < count; i++) {
        const phyi_ragdoll_bone *bone = &ragdoll.bones[i];
        if (bone->body.id != 0) {
            poses[i] = phy_body_interpolated_pose(world, bone->body);
        } else {
            poses[i] = i > 0 ? phyi_pose_chain(poses[bone->parent], bone->target)
                             : phyi_skeleton_root_pose(world, root, bone->target, phy_node_interpolated_pose);
        }
    }
    for (size_t i = count; i-- > 0;) {
        const phyi_ragdoll_bone *bone = &ragdoll.bones[i];
        if (bone->body.id == 0 || i > 0) {
            const phy_pose local = bone->body.id != 0 ? phy_pose_relative(poses[bone->parent], poses[i]) : bone->target;
            poses[i] = phyi_pose_scaled(local, 1 / bone->scale);
        } else if (above.id != 0) {
            poses[0] = phy_pose_relative(phy_node_interpolated_pose(world, above), poses[0]);
            poses[0].position = phyi_unscale(poses[0].position, phy_node_world_scale(world, above));
        }
    }
    return PHY_OK;
}

static phy_pose frame_of_root(const phy_world *world, const phyi_ragdoll *ragdoll, phyi_node_pose_fn pose_of) {
    return phyi_skeleton_root_pose(world, ragdoll->header->root, phy_pose_identity(), pose_of);
}

static void capture(const phy_world *world, const phyi_ragdoll *ragdoll) {
    for (uint32_t i = 0; i < ragdoll->header->bone_count; i++) {
        phyi_ragdoll_bone *bone = &ragdoll->bones[i];
        if (bone->body.id != 0) {
            const phy_pose base = bone->holder != i ? phy_body_pose(world, ragdoll->bones[bone->holder].body)
                                                    : frame_of_root(world, ragdoll, phy_node_world_pose);
            bone->captured = phy_pose_relative(base, phy_body_pose(world, bone->body));
            bone->angles = phyi_ragdoll_angles_at(bone, bone->captured.rotation);
        }
    }
}

/* Takes a bone a share of the way to its target, and finds its goal. Blending each part relative to its holder keeps
 * the joints closed on the way. */
static void pose_bone(const phy_world *world, const phyi_ragdoll *ragdoll, uint32_t index, float share, float blend,
                      phyi_node_pose_fn pose_of) {
    phyi_ragdoll_bone *bone = &ragdoll->bones[index];
    const phyi_ragdoll_bone *holder = &ragdoll->bones[bone->holder];
    bone->animated = phyi_pose_toward(bone->animated, bone->target, share);
    bone->unblended = in_world(world, ragdoll, index, ragdoll->bones[bone->parent].unblended, bone->animated, pose_of);
    if (bone->body.id == 0) {
        return;
    }
    const phy_pose frame = holder != bone ? holder->unblended : frame_of_root(world, ragdoll, pose_of);
    const phy_pose relative = phyi_pose_toward(bone->captured, phy_pose_relative(frame, bone->unblended), blend);
    bone->goal = blend < 1 ? phyi_pose_chain(holder != bone ? holder->goal : frame, relative) : bone->unblended;
    bone->angles = phyi_ragdoll_angles_at(bone, relative.rotation);
}

/* An unchanged target would keep the bodies that touch it awake. */
static phy_status follow(phy_world *world, phy_body body, phy_pose goal, bool changed) {
    const bool follows = phy_body_type_of(world, body) == PHY_KINEMATIC && phy_body_is_enabled(world, body);
    return follows && (changed || phy_body_is_awake(world, body) ||
                       !phyi_same_vector(phy_body_pose(world, body).position, goal.position))
               ? phy_body_move_to(world, body, goal)
               : PHY_OK;
}

static phy_status advance_blend(phy_world *world, const phyi_ragdoll *ragdoll, float dt) {
    phyi_ragdoll_header *header = ragdoll->header;
    if (header->flags & PHYI_RAGDOLL_CAPTURING) {
        capture(world, ragdoll);
    }
    const bool fading = header->flags & PHYI_RAGDOLL_FADING;
    header->blend_left = fmaxf(header->blend_left - dt, 0);
    header->flags &= header->blend_left > 0 ? ~(uint32_t)PHYI_RAGDOLL_CAPTURING : PHYI_RAGDOLL_POSED;
    return fading ? phyi_ragdoll_set_gains(world, ragdoll) : PHY_OK;
}

phy_status phy_ragdoll_before_step(phy_world *world, phy_ragdoll handle) {
    phyi_ragdoll ragdoll;
    phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    phyi_ragdoll_header *header = ragdoll.header;
    const float dt = (float)phy_world_definition(world).fixed_dt;
    status = advance_blend(world, &ragdoll, dt);
    const float share = phyi_lead_spend(&header->lead, dt);
    const float blend = header->mode == PHY_RAGDOLL_LIMP ? 1 : phyi_ragdoll_blend(header);
    const bool driven = phyi_ragdoll_is_driven(header);
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        const phyi_ragdoll_bone *bone = &ragdoll.bones[i];
        const phy_pose last_goal = bone->goal;
        const phy_vec3 last_angles = bone->angles;
        pose_bone(world, &ragdoll, i, share, blend, coming_pose);
        const bool changed = !phyi_same_pose(last_goal, bone->goal);
        status = bone->body.id != 0 ? follow(world, bone->body, bone->goal, changed) : PHY_OK;
        if (status == PHY_OK && driven) {
            status = i == header->root_part ? follow(world, header->anchor, bone->goal, changed)
                                            : phyi_ragdoll_aim_joint(world, bone, last_angles, dt);
        }
    }
    return status == PHY_OK && driven ? phyi_ragdoll_aim_tether(world, &ragdoll) : status;
}

static phy_status snap_body(phy_world *world, phy_body body, const phyi_ragdoll_bone *bone) {
    if (phy_body_type_of(world, body) == PHY_STATIC) {
        return phy_body_teleport(world, body, bone->goal);
    }
    const phy_vec3 arm = phy_quat_rotate(bone->goal.rotation, phy_body_mass_properties(world, body).center);
    return phyi_body_place(world, body, bone->goal,
                           phy_vec3_add(bone->linear_velocity, phy_vec3_cross(bone->angular_velocity, arm)),
                           bone->angular_velocity);
}

phy_status phy_ragdoll_snap(phy_world *world, phy_ragdoll handle) {
    phyi_ragdoll ragdoll;
    phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    phyi_ragdoll_header *header = ragdoll.header;
    header->lead = header->blend_left = 0;
    header->flags &= PHYI_RAGDOLL_POSED;
    status = phyi_ragdoll_set_gains(world, &ragdoll);
    for (uint32_t i = 0; status == PHY_OK && i < header->bone_count; i++) {
        const phyi_ragdoll_bone *bone = &ragdoll.bones[i];
        pose_bone(world, &ragdoll, i, 1, 1, phy_node_world_pose);
        status = bone->body.id != 0 ? snap_body(world, bone->body, bone) : PHY_OK;
        status = status == PHY_OK ? phyi_ragdoll_aim_joint(world, bone, bone->angles, 1) : status;
    }
    return status == PHY_OK ? phy_body_teleport(world, header->anchor, ragdoll.bones[header->root_part].goal) : status;
}
