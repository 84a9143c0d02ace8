/* A ragdoll gives a skeleton bodies and joints, which follow its animation, are driven toward it, or go limp.
 *
 * The skeleton is a tree of the game's nodes, as a rig's is, and a pose is each bone's relative to its parent. The
 * ragdoll never moves those nodes. Its state is saved and restored with the world. A call fails with
 * PHY_ERROR_STALE_HANDLE if its root bone or one of its bodies has been destroyed, and with PHY_ERROR_FORMAT if a
 * restored snapshot has damaged its state. One of its joints may be destroyed, which severs that limb. */
#ifndef PHYSICS_RAGDOLL_H
#define PHYSICS_RAGDOLL_H

#include <physics/joint.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_RAGDOLL_BONES = 4096,
    PHY_MAX_RAGDOLL_PARTS = 256
};

typedef struct phy_ragdoll {
    uint64_t id;
} phy_ragdoll;

typedef enum phy_ragdoll_mode {
    PHY_RAGDOLL_LIMP = 0, /* dynamic bodies, with only the limits and friction of their joints */
    PHY_RAGDOLL_POWERED,  /* dynamic bodies, driven toward the animation */
    PHY_RAGDOLL_ANIMATED  /* kinematic bodies that follow the animation exactly, such as for hit boxes */
} phy_ragdoll_mode;

/* A body on a bone, and its joint, at the bone's origin, to the nearest part above. Poses and axes are in the bone's
 * axes, and sizes in metres whatever its scale. Angles are measured from the skeleton's pose at creation. */
typedef struct phy_ragdoll_part {
    phy_node bone;
    phy_shape shape; /* not a plane or a concave mesh */
    phy_pose shape_pose;
    float mass;           /* 0: from the material's density */
    phy_joint_type joint; /* PHY_SPHERICAL; or PHY_REVOLUTE or PHY_FIXED */
    phy_vec3 axis;        /* of a hinge, or of a ball joint's twist. Zero: toward the shape's origin */
    phy_range limits;     /* -0.5 to 0.5 rad about that axis; from -pi to pi */
    phy_vec3 cone_axis;   /* the middle of the cone that a ball joint's axis stays in. Zero: that axis */
    float cone;           /* 1 rad: the cone's half-angle; from 0.01 to 3 */
    float max_torque;     /* N m, at a strength of 1. 0: enough to hold out its limb and to bear the body */
} phy_ragdoll_part;

/* A part with the values that the comments above give. */
PHY_API phy_ragdoll_part phy_ragdoll_part_default(phy_node bone, phy_shape shape, phy_pose shape_pose);

typedef struct phy_ragdoll_def {
    uint32_t size;
    /* The first is the root. Each other is a child of an earlier one, with an even scale. */
    const phy_node *bones;
    size_t bone_count;
    /* In any order, and at most one on a bone. One of them, the root part, is above all the others. */
    const phy_ragdoll_part *parts;
    size_t part_count;
    phy_ragdoll_mode mode;       /* PHY_RAGDOLL_LIMP */
    phy_material material;       /* the default one */
    phy_filter filter;           /* 1, all */
    phy_wide_filter wide_filter; /* 0; this and the next are as in a collider's def */
    int32_t group;               /* 0 */
    bool self_collision;         /* true: parts collide, unless they are joined or overlap at creation */
    const char *name;            /* copied; may be NULL */
} phy_ragdoll_def;

PHY_API void phy_ragdoll_def_init(phy_ragdoll_def *def, size_t size, const phy_node *bones, size_t bone_count,
                                  const phy_ragdoll_part *parts, size_t part_count);
static inline phy_ragdoll_def phy_ragdoll_def_default(const phy_node *bones, size_t bone_count,
                                                      const phy_ragdoll_part *parts, size_t part_count) {
    phy_ragdoll_def def;
    phy_ragdoll_def_init(&def, sizeof def, bones, bone_count, parts, part_count);
    return def;
}

/* Builds a ragdoll on the bones as they stand. Each body has its bone's pose, name and user data. They do not collide
 * with a body that the root is beneath, such as a character's. PHY_ERROR_UNSUPPORTED: a backend without the joints,
 * drives or joint friction, or a 2D world. */
PHY_API phy_ragdoll phy_ragdoll_create(phy_world *world, const phy_ragdoll_def *def);

/* Destroys its bodies and joints, and leaves the bones. It works on a ragdoll that has lost parts, too. */
PHY_API phy_status phy_ragdoll_destroy(phy_world *world, phy_ragdoll ragdoll);

/* Records no error for a stale handle. */
PHY_API bool phy_ragdoll_is_valid(const phy_world *world, phy_ragdoll ragdoll);

/* A bone's body, and its joint to the part above, by the bone's index in the def's list; none if it has none. */
PHY_API phy_body phy_ragdoll_body(const phy_world *world, phy_ragdoll ragdoll, size_t bone);
PHY_API phy_joint phy_ragdoll_joint(const phy_world *world, phy_ragdoll ragdoll, size_t bone);

/* The ragdoll that a body is a part of, or none, which is no error. `bone`, which may be NULL, gets its index. */
PHY_API phy_ragdoll phy_body_ragdoll(const phy_world *world, phy_body body, size_t *bone);

/* Sets the animated pose, in the def's order. `elapsed` is the time since the last pose, as given to phy_world_update,
 * and the motion is spread over the steps of that time; with 0 it arrives in the next step. */
PHY_API phy_status phy_ragdoll_set_poses(phy_world *world, phy_ragdoll ragdoll, const phy_pose *poses, size_t count,
                                         double elapsed);

/* Stores the pose to skin with, in the same form. Bones with a part are at its phy_body_interpolated_pose, and the
 * others keep their animated pose. */
PHY_API phy_status phy_ragdoll_read_poses(const phy_world *world, phy_ragdoll ragdoll, phy_pose *poses, size_t count);

/* Call it before every step, such as from the world's before_step. It moves the bodies or the drives' targets, and does
 * not allocate. A ragdoll that stays limp does not need it. */
PHY_API phy_status phy_ragdoll_before_step(phy_world *world, phy_ragdoll ragdoll);

/* Teleports the bodies to the animated pose, and ends any blend. They get the velocities that the bones had in the
 * world between the last two calls of phy_ragdoll_set_poses: none after the first, or if `elapsed` was 0. */
PHY_API phy_status phy_ragdoll_snap(phy_world *world, phy_ragdoll ragdoll);

/* The bodies keep their velocities. Over `blend_seconds`, from 0 to 1000, a powered ragdoll that goes limp loses its
 * strength, and in the other modes the pose that it follows goes from where it is now to the animation's. Setting the
 * mode that it has does nothing. */
PHY_API phy_status phy_ragdoll_set_mode(phy_world *world, phy_ragdoll ragdoll, phy_ragdoll_mode mode,
                                        float blend_seconds);
PHY_API phy_ragdoll_mode phy_ragdoll_mode_of(const phy_world *world, phy_ragdoll ragdoll);

/* Sets the strength of a limb while powered: that of the joints of a bone and of all the bones beneath it. It scales
 * their max_torque and stiffness, starts at 1, and is from 0, for limp, to 1000. */
PHY_API phy_status phy_ragdoll_set_strength(phy_world *world, phy_ragdoll ragdoll, size_t bone, float strength);
PHY_API float phy_ragdoll_strength(const phy_world *world, phy_ragdoll ragdoll, size_t bone);

/* How strongly the root part is held to its animated place while powered. It starts at 1, which is three times the
 * ragdoll's weight, and is from 0, where only the joints are driven and it can fall over, to 1000. */
PHY_API phy_status phy_ragdoll_set_support(phy_world *world, phy_ragdoll ragdoll, float support);
PHY_API float phy_ragdoll_support(const phy_world *world, phy_ragdoll ragdoll);

/* Adds a velocity, in m/s, to all its bodies. Refused while it is animated. */
PHY_API phy_status phy_ragdoll_add_velocity(phy_world *world, phy_ragdoll ragdoll, phy_vec3 velocity);

/* Enables or disables all its bodies. A disabled ragdoll still takes poses, for phy_ragdoll_snap. */
PHY_API phy_status phy_ragdoll_set_enabled(phy_world *world, phy_ragdoll ragdoll, bool enabled);

/* A ready humanoid. */

/* Each bone starts at a joint: a forearm at the elbow, a foot at the ankle, and the head at the top of the neck. */
typedef enum phy_humanoid_bone {
    PHY_HUMANOID_HIPS = 0,
    PHY_HUMANOID_SPINE,
    PHY_HUMANOID_CHEST,
    PHY_HUMANOID_HEAD,
    PHY_HUMANOID_LEFT_UPPER_ARM,
    PHY_HUMANOID_LEFT_FOREARM,
    PHY_HUMANOID_LEFT_HAND,
    PHY_HUMANOID_RIGHT_UPPER_ARM,
    PHY_HUMANOID_RIGHT_FOREARM,
    PHY_HUMANOID_RIGHT_HAND,
    PHY_HUMANOID_LEFT_THIGH,
    PHY_HUMANOID_LEFT_SHIN,
    PHY_HUMANOID_LEFT_FOOT,
    PHY_HUMANOID_RIGHT_THIGH,
    PHY_HUMANOID_RIGHT_SHIN,
    PHY_HUMANOID_RIGHT_FOOT,
    PHY_HUMANOID_BONES
} phy_humanoid_bone;

enum {
    PHY_HUMANOID_PARTS = PHY_HUMANOID_BONES - 2 /* a hand is part of its forearm */
};

/* Creates a skeleton for a game that has none, from 0.1 to 100 m tall. It stands on the origin of `parent`, which may
 * be none, with its arms out, and faces +Z. Its bones are not rotated. Destroying the hips destroys it. */
PHY_API phy_status phy_humanoid_create_skeleton(phy_world *world, phy_node parent, float height,
                                                phy_node bones[PHY_HUMANOID_BONES]);

/* Fits parts with human proportions, limits and strength to a standing skeleton, such as in a T or an A pose. Only the
 * bones' positions matter, and there may be other bones between them. `mass` is the total in kg, or 0 to suit its
 * size. The parts are in the bones' order, and may be changed before they are used. */
PHY_API phy_status phy_humanoid_fit_parts(const phy_world *world, const phy_node bones[PHY_HUMANOID_BONES], float mass,
                                          phy_ragdoll_part parts[PHY_HUMANOID_PARTS]);

#ifdef __cplusplus
}
#endif
#endif
