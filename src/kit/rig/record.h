/* A rig's state, as it is kept in its node's attachment: a header, then the bones, then the cross-links. It has no
 * padding and no bool, so that equal states are equal bytes and any bytes can be checked.
 *
 * "Local" poses are relative to the parent bone and "model" poses to the root, both in metres. */
#ifndef PHYSICS_KIT_RIG_RECORD_H
#define PHYSICS_KIT_RIG_RECORD_H

#include "kit/skeleton.h"

/* The last byte is the version of the layout. */
#define PHYI_RIG_TAG 0x80524701u

/* How the root moves. */
typedef struct phyi_rig_frame {
    phy_pose pose;                              /* at the end of the step */
    phy_vec3 linear_velocity, angular_velocity; /* during it */
} phyi_rig_frame;

typedef struct phyi_rig_header {
    uint64_t step_count; /* the world's, when the rig last knew where its bodies were */
    uint32_t bone_count, link_count;
    phy_rig_settings settings;
    phyi_rig_frame frame;
    float lead; /* s: how far the animated pose is ahead of the simulation */
} phyi_rig_header;

typedef struct phyi_rig_bone {
    phy_node node;
    phy_body body;   /* none if it has no shape */
    phy_body anchor; /* the kinematic body that a pinned bone hangs from */
    phy_joint joint; /* cloth's */
    uint32_t parent, mode;
    float scale; /* metres in a unit of its node's local position */
    float mass, hertz, damping_ratio, cone;
    float thickness; /* from the line of the cloth to its surface */
    float reach;     /* from the centre of its shape to a corner of the box around that */
    uint32_t unused;
    phy_vec3 center;          /* of its shape */
    phy_pose rest;            /* local, at creation */
    phy_pose target;          /* local: the newest animated pose */
    phy_pose animated;        /* local: how far toward that the simulation has come */
    phy_pose model;           /* the body's; cloth's lags until after the step */
    phy_pose anchor_model;    /* the animation's, for a limb and for the first piece of a strand */
    phy_vec3 anchor_velocity; /* of that, in the last step */
    phy_vec3 jerk;            /* the part of the last change in its strand's anchor_velocity above max_jolt */
    phy_quat turn, old_turn;  /* cloth's local rotation after the last two steps */
} phyi_rig_bone;

/* A rig during one call. The pointers are into the attachment. */
typedef struct phyi_rig {
    phy_node node;
    phyi_rig_header *header;
    phyi_rig_bone *bones;
    phy_cross_link *links;
} phyi_rig;

static inline bool phyi_bone_is_cloth(const phyi_rig_bone *bone) {
    return bone->mode == PHY_BONE_SIMULATE || bone->mode == PHY_BONE_PINNED;
}

/* The kinematic body that the animation moves for a bone, or none. */
static inline phy_body phyi_bone_kinematic(const phyi_rig_bone *bone) {
    return bone->mode == PHY_BONE_FOLLOW ? bone->body : bone->anchor;
}

/* The velocity of the point of the root's frame that is at a world position. */
static inline phy_vec3 phyi_frame_velocity_at(const phyi_rig_frame *frame, phy_vec3 point) {
    return phy_vec3_add(frame->linear_velocity,
                        phy_vec3_cross(frame->angular_velocity, phy_vec3_sub(point, frame->pose.position)));
}

/* Records the field, the value and the rule, and normalises the floor. */
bool phyi_rig_check_settings(phy_rig_settings *settings);

/* Gives a node a zeroed record. */
phy_status phyi_rig_attach(phy_world *world, phy_node node, uint32_t bone_count, uint32_t link_count, phyi_rig *rig);

/* Finds and checks a rig, or reports why it cannot. */
phy_status phyi_rig_open(const phy_world *world, phy_rig handle, phyi_rig *rig);

/* The same for a call that changes it, which a contact callback may not make. */
static inline phy_status phyi_rig_open_to_edit(const phy_world *world, phy_rig handle, phyi_rig *rig) {
    const phy_status status = phyi_rig_open(world, handle, rig);
    return status == PHY_OK ? phy_world_check_editable(world) : status;
}

/* Reports the recorded failure under the rig's name. */
phy_status phyi_rig_report(const phy_world *world, const phyi_rig *rig);

/* The rotation from a joint's frame to its bone's: X runs along the cloth. */
phy_quat phyi_bone_joint_axes(const phyi_rig_bone *bone);

#endif
