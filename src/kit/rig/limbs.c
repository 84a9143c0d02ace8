#include "kit/rig/limbs.h"

#include "kit/pairs.h"
#include "kit/rig/fit.h"

enum {
    MAX_SWINGS = 3 /* iterations for one piece and one limb, since a turn only approximates a straight push */
};

/* Of a piece's thickness. Shallower overlaps are left to the solver. */
static const float TOLERANCE = 0.25f;

/* rad: the limit of one swing. An overlap near the joint would need more, and is left for the parent to resolve. */
static const float MAX_SWING = 0.5f;

static float travel(phy_pose from, phy_pose to, float reach) {
    return phy_vec3_distance(from.position, to.position) +
           reach * phy_vec3_length(phyi_turn_between(from.rotation, to.rotation));
}

void phyi_rig_list_limbs(const phy_world *world, const phyi_rig *rig, float dt, phyi_limbs *limbs) {
    limbs->count = 0;
    for (uint32_t i = 0; i < rig->header->bone_count && limbs->count < PHYI_MAX_CHECKED_LIMBS; i++) {
        const phyi_rig_bone *bone = &rig->bones[i];
        const phy_collider collider =
            bone->mode == PHY_BONE_FOLLOW ? phyi_bone_collider(world, bone) : (phy_collider){0};
        if (collider.id != 0) {
            const phyi_rig_frame *frame = &rig->header->frame;
            const phy_vec3 center = phy_body_center_of_mass(world, bone->body);
            const phy_vec3 linear =
                phy_vec3_sub(phy_body_linear_velocity(world, bone->body), phyi_frame_velocity_at(frame, center));
            const phy_vec3 angular =
                phy_vec3_sub(phy_body_angular_velocity(world, bone->body), frame->angular_velocity);
            limbs->items[limbs->count++] =
                (phyi_limb){i, collider, phy_collider_bounds(world, collider),
                            dt * (phy_vec3_length(linear) + bone->reach * phy_vec3_length(angular))};
        }
    }
}

static bool collides(const phy_world *world, const phyi_rig *rig, const phyi_rig_bone *cloth, phy_collider collider,
                     const phy_collider_def *own, const phyi_limb *limb) {
    const phy_body body = rig->bones[limb->bone].body;
    const phy_collider_def other = phy_collider_definition(world, limb->collider);
    const phy_contact_callbacks game = phy_world_definition(world).contact_callbacks;
    return !(cloth->mode == PHY_BONE_SIMULATE && cloth->parent == limb->bone) && phyi_pair_meets(own, &other) &&
           phy_body_is_enabled(world, body) && !phy_body_is_pair_excluded(world, cloth->body, body) &&
           !phyi_pair_is_vetoed(world, &game, collider, limb->collider);
}

/* Turns a piece about its joint, by the least angle that moves its deepest point out. `pose` is in the world. */
static bool swing_out(const phy_world *world, const phyi_rig_bone *cloth, const phy_collider_def *own,
                      phy_collider limb, phy_pose *pose) {
    phy_hit hit;
    if (!phy_collider_distance(world, limb, own->shape, phyi_pose_chain(*pose, own->pose), 0, &hit) ||
        hit.distance > -TOLERANCE * cloth->thickness) {
        return false;
    }
    const phy_vec3 moment = phy_vec3_cross(phy_vec3_sub(hit.point, pose->position), hit.normal);
    const float lever = phy_vec3_length(moment);
    const float angle = -hit.distance < MAX_SWING * lever ? -hit.distance / lever : MAX_SWING;
    pose->rotation = phy_quat_normalize(phy_quat_multiply(phy_quat_from_axis_angle(moment, angle), pose->rotation));
    return lever > 0;
}

bool phyi_bone_leave_limbs(const phy_world *world, const phyi_rig *rig, const phyi_limbs *limbs,
                           const phyi_rig_bone *cloth, phy_pose *model) {
    const float own_travel = travel(cloth->model, *model, cloth->reach);
    phy_pose pose = phyi_pose_chain(rig->header->frame.pose, *model);
    const phy_vec3 center = phy_pose_transform(pose, cloth->center);
    const phy_aabb bounds = phy_aabb_expand((phy_aabb){center, center}, cloth->reach);
    bool moved = false;
    for (uint32_t i = 0; i < limbs->count; i++) {
        const phyi_limb *limb = &limbs->items[i];
        if (own_travel + limb->travel < cloth->thickness || !phy_aabb_overlaps(bounds, limb->bounds)) {
            continue;
        }
        const phy_collider collider = phyi_bone_collider(world, cloth);
        if (collider.id == 0) {
            break;
        }
        const phy_collider_def own = phy_collider_definition(world, collider);
        const bool solid = collides(world, rig, cloth, collider, &own, limb);
        for (int swing = 0; solid && swing < MAX_SWINGS && swing_out(world, cloth, &own, limb->collider, &pose);
             swing++) {
            moved = true;
        }
    }
    if (moved) {
        model->rotation = phy_quat_normalize(phy_pose_relative(rig->header->frame.pose, pose).rotation);
    }
    return moved;
}
