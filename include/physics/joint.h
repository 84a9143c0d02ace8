/* Joints and drives.
 *
 * A joint has a frame on each body, and its axis is the frames' X. body_a is the base and may be none, the world. A
 * coordinate is frame b's relative to frame a, in metres or radians, and 0 where the frames coincide. X, Y and Z are
 * along frame a's axes. The relative rotation is a twist RX about X, followed by a swing whose rotation vector is
 * (0, RY, RZ). A revolute joint's angle counts whole turns; all other angles lie within half a turn of 0. Any graph of
 * joints is allowed. */
#ifndef PHYSICS_JOINT_H
#define PHYSICS_JOINT_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_joint_type {
    PHY_FIXED = 0,
    PHY_REVOLUTE,  /* MAIN: the angle about X */
    PHY_PRISMATIC, /* MAIN: the travel along X */
    PHY_SPHERICAL, /* RX, RY and RZ */
    PHY_DISTANCE,  /* MAIN: the distance between the frames */
    PHY_GENERIC,   /* X, Y, Z, RX, RY and RZ */
    PHY_PULLEY,    /* MAIN: length_a + ratio * length_b */
    PHY_GEAR,      /* MAIN, which is only read: a + ratio * b, held at its starting value */
    PHY_TENDON     /* MAIN: the sum of its terms */
} phy_joint_type;

/* "fixed", "revolute" ...; NULL for a value that is no type. */
PHY_API const char *phy_joint_type_name(phy_joint_type type);

/* A coordinate. Naming one that the joint's type does not have is refused. */
typedef enum phy_dof {
    PHY_DOF_MAIN = 0,
    PHY_DOF_X,
    PHY_DOF_Y,
    PHY_DOF_Z,
    PHY_DOF_RX,
    PHY_DOF_RY,
    PHY_DOF_RZ,
    PHY_DOF_COUNT
} phy_dof;

/* N/m and N s/m, or N m/rad and N m s/rad. */
typedef struct phy_spring {
    float stiffness, damping;
} phy_spring;

#define PHY_MAX_TENDON_TERMS 16

/* One term of a tendon's coordinate: coefficient * the coordinate of a revolute or prismatic joint. */
typedef struct phy_tendon_term {
    phy_joint joint;
    float coefficient; /* not zero */
} phy_tendon_term;

typedef struct phy_joint_def {
    uint32_t size;
    phy_joint_type type;
    phy_body body_a, body_b;
    phy_pose frame_a, frame_b;       /* each relative to its body; the world scale of its node is baked in */
    phy_range limits[PHY_DOF_COUNT]; /* equal: locked; infinite: free. A spherical joint's twist is RX */
    float swing_limit;               /* spherical and generic: the cone's half-angle; infinite */
    phy_vec3 wheel_a, wheel_b;       /* pulley: world points that the rope runs over */
    phy_joint joint_a, joint_b;      /* gear: two revolute or prismatic joints */
    float ratio;                     /* pulley (positive) and gear (not zero): the coordinate is a + ratio * b */
    float break_force, break_torque; /* infinite; past either, the joint is destroyed with a PHY_JOINT_BREAK event */
    bool collide_connected;          /* false */
    uint64_t user_data;
    /* Zero: a hard limit. Otherwise a coordinate past its limit is pulled back by this spring; with equal limits, that
     * makes it a spring about that value. */
    phy_spring limit_springs[PHY_DOF_COUNT];
    phy_spring swing_spring;       /* the same for the cone */
    float friction[PHY_DOF_COUNT]; /* 0; dry friction, in N or N m */
    bool enabled;                  /* true; a disabled joint does nothing, and lets its bodies collide */
    /* 0. Revolute, prismatic and tendon: inertia on the coordinate alone, in kg m^2 or kg, such as that of a motor's
     * rotor behind a gearbox. It adds armature * rate^2 / 2 to the kinetic energy, and has no weight. */
    float armature;
    uint32_t term_count;                         /* tendon: from 1 to PHY_MAX_TENDON_TERMS */
    phy_tendon_term terms[PHY_MAX_TENDON_TERMS]; /* tendon: each of a different joint */
} phy_joint_def;

/* A def with no bodies, identity frames and free coordinates, or locked ones for a generic joint. */
PHY_API void phy_joint_def_init(phy_joint_def *def, size_t size, phy_joint_type type);
static inline phy_joint_def phy_joint_def_default(phy_joint_type type) {
    phy_joint_def def;
    phy_joint_def_init(&def, sizeof def, type);
    return def;
}

/* The next three fill a def's bodies and frames from world-space points and axes and from where the bodies stand now.
 * Bad arguments are recorded as an error, and leave a def that phy_joint_create refuses. */
PHY_API void phy_joint_def_set_frame(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b,
                                     phy_pose frame);
PHY_API void phy_joint_def_set_axis(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor,
                                    phy_vec3 axis);
/* Also sets the limits of a distance joint, or of a pulley whose wheels and ratio are set, from the present length. */
PHY_API void phy_joint_def_set_anchors(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b,
                                       phy_vec3 anchor_a, phy_vec3 anchor_b);

static inline phy_joint_def phy_joint_def_fixed(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor) {
    const phy_pose frame = {anchor, {0, 0, 0, 1}};
    phy_joint_def def = phy_joint_def_default(PHY_FIXED);
    phy_joint_def_set_frame(&def, world, a, b, frame);
    return def;
}

static inline phy_joint_def phy_joint_def_revolute(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor,
                                                   phy_vec3 axis) {
    phy_joint_def def = phy_joint_def_default(PHY_REVOLUTE);
    phy_joint_def_set_axis(&def, world, a, b, anchor, axis);
    return def;
}

static inline phy_joint_def phy_joint_def_prismatic(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor,
                                                    phy_vec3 axis) {
    phy_joint_def def = phy_joint_def_default(PHY_PRISMATIC);
    phy_joint_def_set_axis(&def, world, a, b, anchor, axis);
    return def;
}

/* The axis is that of the cone and the twist. */
static inline phy_joint_def phy_joint_def_spherical(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor,
                                                    phy_vec3 axis) {
    phy_joint_def def = phy_joint_def_default(PHY_SPHERICAL);
    phy_joint_def_set_axis(&def, world, a, b, anchor, axis);
    return def;
}

/* All six coordinates start locked. */
static inline phy_joint_def phy_joint_def_generic(const phy_world *world, phy_body a, phy_body b, phy_pose frame) {
    phy_joint_def def = phy_joint_def_default(PHY_GENERIC);
    phy_joint_def_set_frame(&def, world, a, b, frame);
    return def;
}

/* A rod. Limits of {0, length} make it a rope, and a limit spring makes it a spring. */
static inline phy_joint_def phy_joint_def_distance(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor_a,
                                                   phy_vec3 anchor_b) {
    phy_joint_def def = phy_joint_def_default(PHY_DISTANCE);
    phy_joint_def_set_anchors(&def, world, a, b, anchor_a, anchor_b);
    return def;
}

/* Its limits are {0, length}: a rope that can go slack. */
static inline phy_joint_def phy_joint_def_pulley(const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor_a,
                                                 phy_vec3 anchor_b, phy_vec3 wheel_a, phy_vec3 wheel_b, float ratio) {
    phy_joint_def def = phy_joint_def_default(PHY_PULLEY);
    def.wheel_a = wheel_a;
    def.wheel_b = wheel_b;
    def.ratio = ratio;
    phy_joint_def_set_anchors(&def, world, a, b, anchor_a, anchor_b);
    return def;
}

/* Two revolute joints make gears, and a revolute and a prismatic one a rack and pinion. The gear's bodies are the
 * body_b of each, and it is destroyed with either joint. */
static inline phy_joint_def phy_joint_def_gear(const phy_world *world, phy_joint a, phy_joint b, float ratio) {
    phy_joint_def def = phy_joint_def_default(PHY_GEAR);
    (void)world;
    def.joint_a = a;
    def.joint_b = b;
    def.ratio = ratio;
    return def;
}

/* A fixed tendon. Its coordinate starts free, and takes limits, a limit spring, friction and a drive as any other does.
 * A force f along it puts coefficient * f on each joint. It acts only while all its joints do, and is destroyed with
 * any of them. It has no bodies or frames of its own: both its bodies read as the body_b of its first joint. */
static inline phy_joint_def phy_joint_def_tendon(const phy_tendon_term *terms, uint32_t count) {
    phy_joint_def def = phy_joint_def_default(PHY_TENDON);
    def.term_count = terms ? count : 0;
    for (uint32_t i = 0; i < def.term_count && i < PHY_MAX_TENDON_TERMS; i++) {
        def.terms[i] = terms[i];
    }
    return def;
}

/* The bodies may be moving or out of line: the next steps bring them together. Refused: a joint from a body to itself,
 * a lower limit above the upper, a setting on a coordinate that the type lacks, and in a 2D world a joint that would
 * leave the plane. PHY_ERROR_UNSUPPORTED: a type, loop or threshold that the backend does not declare. */
PHY_API phy_joint phy_joint_create(phy_world *world, const phy_joint_def *def);
PHY_API phy_status phy_joint_destroy(phy_world *world, phy_joint joint);

/* Records no error for a stale handle. */
PHY_API bool phy_joint_is_valid(const phy_world *world, phy_joint joint);

/* The joint as it is now, with the baked scale in its frames. */
PHY_API void phy_joint_read_definition(const phy_world *world, phy_joint joint, phy_joint_def *def, size_t size);
static inline phy_joint_def phy_joint_definition(const phy_world *world, phy_joint joint) {
    phy_joint_def def;
    phy_joint_read_definition(world, joint, &def, sizeof def);
    return def;
}

/* Returns how many there are, and stores the first `capacity`. */
PHY_API size_t phy_world_joints(const phy_world *world, phy_joint *out, size_t capacity);

/* Each means what its field of the def does, is refused as it would be there, and wakes the joint's bodies. */
PHY_API phy_status phy_joint_set_limits(phy_world *world, phy_joint joint, phy_dof dof, phy_range limits);
PHY_API phy_status phy_joint_set_limit_spring(phy_world *world, phy_joint joint, phy_dof dof, phy_spring spring);
PHY_API phy_status phy_joint_set_swing_limit(phy_world *world, phy_joint joint, float half_angle, phy_spring spring);
PHY_API phy_status phy_joint_set_friction(phy_world *world, phy_joint joint, phy_dof dof, float friction);
PHY_API phy_status phy_joint_set_armature(phy_world *world, phy_joint joint, float armature);
PHY_API phy_status phy_joint_set_break_thresholds(phy_world *world, phy_joint joint, float force, float torque);
PHY_API phy_status phy_joint_set_collide_connected(phy_world *world, phy_joint joint, bool collide);
PHY_API phy_status phy_joint_set_enabled(phy_world *world, phy_joint joint, bool enabled);
PHY_API phy_status phy_joint_set_user_data(phy_world *world, phy_joint joint, uint64_t user_data);

/* Moves the joint on its bodies, which the next steps bring into line. Its limits and targets then count from the new
 * frames, and a gear on it engages afresh. A gear or tendon has no frames, and is refused. */
PHY_API phy_status phy_joint_set_frames(phy_world *world, phy_joint joint, phy_pose frame_a, phy_pose frame_b);

PHY_API float phy_joint_armature(const phy_world *world, phy_joint joint);

/* Readings. A coordinate and its rate follow from where the bodies are now. */
PHY_API float phy_joint_position(const phy_world *world, phy_joint joint, phy_dof dof);
PHY_API float phy_joint_velocity(const phy_world *world, phy_joint joint, phy_dof dof);

/* The joint's reaction on body_b, limits, drives and armature included, averaged over the last step that solved it: in
 * world axes, in N, and in N m about frame b's origin. They need PHY_FEATURE_JOINT_REACTIONS. A tendon's force is (f,
 * 0, 0), where f is all that it applied along its coordinate, and its torque is zero. */
PHY_API phy_vec3 phy_joint_force(const phy_world *world, phy_joint joint);
PHY_API phy_vec3 phy_joint_torque(const phy_world *world, phy_joint joint);

/* Drives (motors). A drive applies clamp(stiffness * (position - q) + damping * (velocity - dq/dt) + effort,
 * +-max_force) along a coordinate q. It is solved implicitly, so it is stable at any gain. */

typedef enum phy_drive_model {
    PHY_DRIVE_FORCE = 0,
    PHY_DRIVE_ACCELERATION /* stiffness (1/s^2) and damping (1/s) are scaled by the coordinate's effective inertia */
} phy_drive_model;

typedef struct phy_drive_def {
    uint32_t size;
    phy_drive_model model;
    float stiffness, damping; /* 0; not negative */
    /* Infinite. max_velocity is a motor's rated speed: the coordinate is also damped by max_force / max_velocity, so a
     * saturated drive settles there. It needs a finite max_force. */
    float max_force, max_velocity;
} phy_drive_def;

typedef struct phy_drive_target {
    float position, velocity, effort;
} phy_drive_target;

PHY_API void phy_drive_def_init(phy_drive_def *def, size_t size);
static inline phy_drive_def phy_drive_def_default(void) {
    phy_drive_def def;
    phy_drive_def_init(&def, sizeof def);
    return def;
}

/* A NULL def removes the drive. The target starts at zero, and outlasts changes of the drive. */
PHY_API phy_status phy_joint_set_drive(phy_world *world, phy_joint joint, phy_dof dof, const phy_drive_def *def);
PHY_API phy_status phy_joint_set_target(phy_world *world, phy_joint joint, phy_dof dof, phy_drive_target target);

/* Sets the target positions of RX, RY and RZ, on a spherical or generic joint, to those of a rotation of frame b
 * relative to frame a. With a drive on each of the three, that powers a ragdoll's joint. */
PHY_API phy_status phy_joint_set_target_rotation(phy_world *world, phy_joint joint, phy_quat rotation);

/* Whether the coordinate has a drive. If so, it is stored in `def`, which is NULL or from its default function. */
PHY_API bool phy_joint_drive(const phy_world *world, phy_joint joint, phy_dof dof, phy_drive_def *def);
PHY_API phy_drive_target phy_joint_target(const phy_world *world, phy_joint joint, phy_dof dof);

/* What the drive applied along its coordinate, in N or N m, net of the rated speed's damping, averaged as
 * phy_joint_force is. */
PHY_API float phy_joint_drive_force(const phy_world *world, phy_joint joint, phy_dof dof);

#ifdef __cplusplus
}
#endif
#endif
