/* A rig hangs hair and cloth on an animated skeleton, and keeps them whole whatever the animation does.
 *
 * The skeleton is a tree of the game's nodes. The rig makes bodies and joints for it, which the backend simulates. Its
 * state is saved and restored with the world. A call fails with PHY_ERROR_STALE_HANDLE if one of its bones or bodies
 * has been destroyed, with PHY_ERROR_INVALID while one of those bodies has been given another type, and with
 * PHY_ERROR_FORMAT if a restored snapshot has damaged its state. */
#ifndef PHYSICS_RIG_H
#define PHYSICS_RIG_H

#include <physics/error.h>
#include <physics/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_RIG_BONES = 4096,
    PHY_MAX_RIG_LINKS = 16384
};

typedef struct phy_rig {
    uint64_t id;
} phy_rig;

typedef enum phy_bone_mode {
    PHY_BONE_ANIMATED = 0, /* has no shape: a bone between others, or the end of a strand */
    PHY_BONE_FOLLOW,       /* a limb: a kinematic body that follows the bone and pushes cloth */
    PHY_BONE_SIMULATE,     /* cloth: a dynamic body, jointed to its parent's, that turns the bone */
    PHY_BONE_PINNED        /* cloth whose position is the animation's, such as the root of a strand */
} phy_bone_mode;

typedef struct phy_bone {
    phy_node node;
    phy_bone_mode mode;
    phy_shape shape; /* in metres, whatever the node's scale; not a plane or a concave mesh */
    /* In the bone's axes. Cloth runs from the bone's origin through the shape's, to twice as far. */
    phy_pose shape_pose;
    /* The rest is for cloth. The spring pulls toward the animated rotation; its frequency is that at which the bone
     * would swing with all that hangs from it held rigid. */
    float mass;          /* 0.05 kg; positive */
    float hertz;         /* 2; from 0 to 1000 */
    float damping_ratio; /* 0.7; from 0 to 1000 */
    float cone;          /* 1 rad: how far it swings from its pose at creation; from 0.01 to 3 */
} phy_bone;

/* A bone with the values that the comments above give, and its shape at its origin. */
PHY_API phy_bone phy_bone_default(phy_node node, phy_bone_mode mode, phy_shape shape);

/* A rope joint between the facing edges of two pieces of cloth, such as neighbours in a skirt. It only pulls. */
typedef struct phy_cross_link {
    uint32_t bone_a, bone_b; /* indices in the def's list */
    float slack; /* how far it lets their centres part, as a share of their distance at creation; not negative */
} phy_cross_link;

enum {
    PHY_RIG_LOCAL_GRAVITY = 1, /* cloth feels the settings' gravity in place of the world's */
    PHY_RIG_FLOOR = 2          /* cloth stays above the settings' floor */
};

/* Speeds are relative to the root bone, and are limited without a change of direction. Every limit is positive, and may
 * be infinite for none. */
typedef struct phy_rig_settings {
    uint32_t flags;     /* 0; PHY_RIG_* */
    float motion_share; /* 0.5: how much of the root's motion cloth feels, from 0 to 1 */
    float max_jolt;     /* 2 m/s: the most that it feels of one step's change in the velocity of the root or a limb */
    float drag;         /* 2 per second: the rate at which air slows it; not negative */
    float max_linear_speed;  /* 20 m/s. Limbs keep to 60% of this and the next, and trail a faster animation */
    float max_angular_speed; /* 60 rad/s */
    float teleport_distance; /* 1 m. A root that moves farther in one step, or ... */
    float teleport_angle;    /* 1.5 rad ... turns farther, carries the rig along undisturbed */
    phy_vec3 gravity;        /* 0, -9.81, 0 m/s^2, in the root's axes */
    phy_pose floor;          /* identity: the plane y = 0 of this pose in the root's frame. Nothing else meets it */
} phy_rig_settings;

typedef struct phy_rig_def {
    uint32_t size;
    /* The first is the root, which is not cloth. Each other's node is a child of an earlier one's, with an even scale.
     * A simulated bone's parent has a shape, and limbs and pinned bones are not beneath cloth. */
    const phy_bone *bones;
    size_t bone_count;
    const phy_cross_link *links;
    size_t link_count;
    phy_rig_settings settings;
    float limb_padding;      /* 0 m, added all round each limb's shape; not negative */
    float cloth_inset;       /* 0 m, taken from all round each piece of cloth, down to a quarter of its size */
    phy_filter limb_filter;  /* 1, all */
    phy_filter cloth_filter; /* 1 << 30, all but that bit: cloth meets everything but cloth */
    const char *name;        /* copied; may be NULL */
} phy_rig_def;

PHY_API void phy_rig_def_init(phy_rig_def *def, size_t size, const phy_bone *bones, size_t bone_count);
static inline phy_rig_def phy_rig_def_default(const phy_bone *bones, size_t bone_count) {
    phy_rig_def def;
    phy_rig_def_init(&def, sizeof def, bones, bone_count);
    return def;
}

/* Builds a rig on the bones as they stand, which is its rest pose. Cloth that overlaps a limb there is made thinner or,
 * if that is not enough, passes through that limb. The rig does not collide with a body that its root is beneath, such
 * as a character's. PHY_ERROR_UNSUPPORTED: a backend without spherical joints and drives, or a 2D world. */
PHY_API phy_rig phy_rig_create(phy_world *world, const phy_rig_def *def);

/* Destroys its bodies and joints, and leaves the bones. It works on a rig that has lost parts, too. */
PHY_API phy_status phy_rig_destroy(phy_world *world, phy_rig rig);

/* Records no error for a stale handle. */
PHY_API bool phy_rig_is_valid(const phy_world *world, phy_rig rig);

PHY_API phy_status phy_rig_set_settings(phy_world *world, phy_rig rig, phy_rig_settings settings);
PHY_API phy_rig_settings phy_rig_settings_of(const phy_world *world, phy_rig rig);

/* The body of a bone, by its index in the def's list, for impulses and events; none for one with no shape. */
PHY_API phy_body phy_rig_body(const phy_world *world, phy_rig rig, size_t bone);

/* Sets the animated pose: each bone's, relative to its parent, in the def's order. `elapsed` is the time since the last
 * pose, as given to phy_world_update, and the rig spreads the motion over the steps of that time; with 0 it arrives in
 * the next step. A simulated bone's position is not used. Bones that are not cloth may also be moved as nodes. If any
 * pose is refused, the rig keeps its last. */
PHY_API phy_status phy_rig_set_poses(phy_world *world, phy_rig rig, const phy_pose *poses, size_t count,
                                     double elapsed);

/* Stores the pose to draw, in the same form: the animated one, with cloth's rotations interpolated between the last two
 * steps by phy_world_blend_factor. */
PHY_API phy_status phy_rig_read_poses(const phy_world *world, phy_rig rig, phy_pose *poses, size_t count);

/* Call these two around every step, such as from the world's callbacks of the same names. The first moves the limbs and
 * applies forces to the cloth; the second enforces the limits and turns the cloth's bones. If the second is left out,
 * the next call of the first does its work, a step late. Neither allocates. */
PHY_API phy_status phy_rig_before_step(phy_world *world, phy_rig rig);
PHY_API phy_status phy_rig_after_step(phy_world *world, phy_rig rig);

/* Puts the rig at rest in the animated pose. Cloth then settles for `settling_steps`, from 0 to 10,000, in a world of
 * its own that has only this rig, so that the game's time stands still; that allocates, and needs a backend. */
PHY_API phy_status phy_rig_reset(phy_world *world, phy_rig rig, int settling_steps);

#ifdef __cplusplus
}
#endif
#endif
