/* A ragdoll's state, as it is kept in its node's attachment: a header, then the bones. It has no padding and no bool,
 * so that equal states are equal bytes and any bytes can be checked. Poses are in metres. */
#ifndef PHYSICS_KIT_RAGDOLL_RECORD_H
#define PHYSICS_KIT_RAGDOLL_RECORD_H

#include "kit/skeleton.h"

/* The last byte is the version of the layout. */
#define PHYI_RAGDOLL_TAG 0x80524401u

enum {
    PHYI_RAGDOLL_POSED = 1,     /* it has been given a pose, so the next one implies a velocity */
    PHYI_RAGDOLL_CAPTURING = 2, /* the next step starts a blend, from where the bodies are then */
    PHYI_RAGDOLL_FADING = 4     /* it is limp, and the blend is that of its strength */
};

typedef struct phyi_ragdoll_header {
    phy_node root;
    phy_body anchor;  /* kinematic: where the root part should be */
    phy_joint tether; /* from that to the root part, with every axis free and driven */
    uint32_t bone_count, root_part, mode, flags;
    float lead;
    float support;
    float blend_seconds, blend_left;
    float mass, gravity;
    float size; /* m: the mean distance of its mass from the root part, along the limbs */
    uint32_t unused;
} phyi_ragdoll_header;

typedef struct phyi_ragdoll_bone {
    phy_body body; /* none if it has no part */
    phy_joint joint;
    uint32_t parent;
    uint32_t holder; /* the nearest bone above with a part; itself if there is none */
    uint32_t joint_type;
    float scale; /* metres in a unit of its local position */
    float strength, max_torque;
    phy_quat frame_a, frame_b;                  /* the joint's, on the holder and on this */
    phy_pose target;                            /* local: the newest animated pose */
    phy_pose animated;                          /* local: how far toward that the simulation has come */
    phy_pose sample;                            /* the target in the world, when it was set */
    phy_vec3 linear_velocity, angular_velocity; /* of that */
    phy_pose unblended;                         /* `animated` in the world */
    phy_pose captured; /* where a blend began: relative to the holder or, for the root part, to the root's parent */
    phy_pose goal;     /* in the world: where the body should be after the step */
    phy_vec3 angles;   /* the joint's RX, RY and RZ there */
    uint32_t unused;
} phyi_ragdoll_bone;

/* A ragdoll during one call. The pointers are into the attachment. */
typedef struct phyi_ragdoll {
    phy_node node;
    phyi_ragdoll_header *header;
    phyi_ragdoll_bone *bones;
} phyi_ragdoll;

/* Gives a node a zeroed record. */
phy_status phyi_ragdoll_attach(phy_world *world, phy_node node, uint32_t bone_count, phyi_ragdoll *ragdoll);

/* Finds and checks a ragdoll, or reports why it cannot. The second is for a call that changes it. */
phy_status phyi_ragdoll_open(const phy_world *world, phy_ragdoll handle, phyi_ragdoll *ragdoll);
phy_status phyi_ragdoll_open_to_edit(phy_world *world, phy_ragdoll handle, phyi_ragdoll *ragdoll);

bool phyi_ragdoll_check_bone(const phyi_ragdoll *ragdoll, size_t bone);

/* Reports the recorded failure under the ragdoll's name. */
phy_status phyi_ragdoll_report(const phy_world *world, const phyi_ragdoll *ragdoll);

#endif
