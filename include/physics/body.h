/* Rigid bodies.
 *
 * A body's pose is that of its origin, and its linear velocity that of its centre of mass. Vectors and points are in
 * world axes unless a comment says otherwise. A read after a write sees the write, with no step between. */
#ifndef PHYSICS_BODY_H
#define PHYSICS_BODY_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum phy_body_type {
    PHY_DYNAMIC = 0, /* moved by forces */
    PHY_STATIC,      /* does not move */
    PHY_KINEMATIC    /* moved by the game; nothing pushes it */
} phy_body_type;

enum {
    PHY_LOCK_X = 1,
    PHY_LOCK_Y = 2,
    PHY_LOCK_Z = 4,
    PHY_LOCK_RX = 8,
    PHY_LOCK_RY = 16,
    PHY_LOCK_RZ = 32
};

typedef struct phy_body_def {
    uint32_t size;
    phy_body_type type;
    phy_node parent;
    phy_pose pose;                              /* relative to the parent */
    phy_vec3 linear_velocity, angular_velocity; /* m/s and rad/s; a static body's must be zero */
    float mass;                                 /* 0: from the colliders' densities */
    float linear_damping, angular_damping;      /* 0; rates in 1/s: v(t) = v0 exp(-rate t) */
    float gravity_scale;                        /* 1 */
    float max_linear_speed, max_angular_speed;  /* 500 m/s, 200 rad/s; infinite for no limit */
    uint32_t locks;                             /* PHY_LOCK_*, world axes */
    bool ccd;         /* false; continuous collision detection against bodies that move. Static ones need none */
    bool allow_sleep; /* true */
    const char *name; /* its node's; copied */
    uint64_t user_data;
    bool enabled;     /* true; see phy_body_set_enabled */
    bool awake;       /* true; false starts it asleep, if it may sleep and has no velocity */
    bool stay_events; /* false; if set, PHY_CONTACT_STAY in each step of a contact while either body is awake */
    float hit_speed;  /* infinite; PHY_CONTACT_HIT for each impact at this speed or more, in m/s */
} phy_body_def;

PHY_API void phy_body_def_init(phy_body_def *def, size_t size, phy_body_type type);
static inline phy_body_def phy_body_def_default(phy_body_type type) {
    phy_body_def def;
    phy_body_def_init(&def, sizeof def, type);
    return def;
}

/* Creates a body and its node. Fails with PHY_ERROR_UNSUPPORTED if the backend lacks ccd or locks that it asks for. */
PHY_API phy_body phy_body_create(phy_world *world, const phy_body_def *def);

/* Destroys a body with its colliders and joints, its node and everything beneath that. */
PHY_API phy_status phy_body_destroy(phy_world *world, phy_body body);

/* Records no error for a stale handle. */
PHY_API bool phy_body_is_valid(const phy_world *world, phy_body body);

/* The def that would create the body as it is now. The name belongs to its node. */
PHY_API void phy_body_read_definition(const phy_world *world, phy_body body, phy_body_def *def, size_t size);
static inline phy_body_def phy_body_definition(const phy_world *world, phy_body body) {
    phy_body_def def;
    phy_body_read_definition(world, body, &def, sizeof def);
    return def;
}

PHY_API phy_node phy_body_node(const phy_world *world, phy_body body);
PHY_API const char *phy_body_name(const phy_world *world, phy_body body); /* its node's */
PHY_API uint64_t phy_body_user_data(const phy_world *world, phy_body body);
PHY_API phy_body_type phy_body_type_of(const phy_world *world, phy_body body);

/* These return how many there are, and store the first `capacity`. */
PHY_API size_t phy_world_bodies(const phy_world *world, phy_body *out, size_t capacity);
PHY_API size_t phy_body_colliders(const phy_world *world, phy_body body, phy_collider *out, size_t capacity);
PHY_API size_t phy_body_joints(const phy_world *world, phy_body body, phy_joint *out, size_t capacity);

/* The first body with this name, as phy_node_find orders them. Finding nothing is no error. */
PHY_API phy_body phy_body_find(const phy_world *world, const char *name);

/* Settings: each means what its field of the def does, and is refused as it would be there. */

/* Keeps the velocity, except to static. A body with a plane or a concave mesh cannot become dynamic. */
PHY_API phy_status phy_body_set_type(phy_world *world, phy_body body, phy_body_type type);
PHY_API phy_status phy_body_set_damping(phy_world *world, phy_body body, float linear, float angular);
PHY_API phy_status phy_body_set_gravity_scale(phy_world *world, phy_body body, float scale);
PHY_API phy_status phy_body_set_speed_limits(phy_world *world, phy_body body, float linear, float angular);
PHY_API phy_status phy_body_set_locks(phy_world *world, phy_body body, uint32_t locks);
PHY_API phy_status phy_body_set_ccd(phy_world *world, phy_body body, bool ccd);
PHY_API phy_status phy_body_set_allow_sleep(phy_world *world, phy_body body, bool allow);
PHY_API phy_status phy_body_set_stay_events(phy_world *world, phy_body body, bool report);
PHY_API phy_status phy_body_set_hit_speed(phy_world *world, phy_body body, float speed);
PHY_API phy_status phy_body_set_user_data(phy_world *world, phy_body body, uint64_t user_data);

/* A disabled body keeps its state, but does not move, collide, hold its joints or show in queries. */
PHY_API phy_status phy_body_set_enabled(phy_world *world, phy_body body, bool enabled);
PHY_API bool phy_body_is_enabled(const phy_world *world, phy_body body);

/* Stops two bodies from colliding with each other, or lets them again. Queries and triggers are not affected. */
PHY_API phy_status phy_body_set_pair_excluded(phy_world *world, phy_body a, phy_body b, bool excluded);
PHY_API bool phy_body_is_pair_excluded(const phy_world *world, phy_body a, phy_body b);

/* Mass. It is derived from the solid colliders, again whenever one changes. A body with none has a mass of 1 kg, or
 * the one that it was given, and an inertia of 1 kg m^2 for each kg. */

typedef struct phy_mass_properties {
    float mass;                /* kg */
    phy_vec3 center;           /* in the body's frame */
    phy_vec3 inertia;          /* principal moments in kg m^2, positive; infinite for an axis that cannot turn */
    phy_quat inertia_rotation; /* from the principal axes to the body's */
} phy_mass_properties;

/* A body of any type has a mass, which matters while it is dynamic. */
PHY_API float phy_body_mass(const phy_world *world, phy_body body);
PHY_API phy_mass_properties phy_body_mass_properties(const phy_world *world, phy_body body);
PHY_API phy_vec3 phy_body_center_of_mass(const phy_world *world, phy_body body); /* a world point */

/* Scales the derived mass and inertia to this mass, or with 0 derives them from the densities. It ends an override. */
PHY_API phy_status phy_body_set_mass(phy_world *world, phy_body body, float mass);

/* Overrides all the properties, whatever the colliders are. NULL derives them again. */
PHY_API phy_status phy_body_set_mass_properties(phy_world *world, phy_body body, const phy_mass_properties *properties);

/* Motion. */

PHY_API phy_pose phy_body_pose(const phy_world *world, phy_body body);

/* The pose to draw: between the last step's start and its end, by phy_world_blend_factor. A dynamic body turns
 * about its centre of mass, and follows its spin however fast that is. A teleport is not interpolated. */
PHY_API phy_pose phy_body_interpolated_pose(const phy_world *world, phy_body body);

/* The same for `count` bodies at once, such as those of phy_world_moved_bodies. A stale handle gets the identity and
 * makes the call fail, but the other poses are still stored. */
PHY_API phy_status phy_body_poses(const phy_world *world, const phy_body *bodies, size_t count, phy_pose *out);
PHY_API phy_status phy_body_interpolated_poses(const phy_world *world, const phy_body *bodies, size_t count,
                                               phy_pose *out);

/* A kinematic body's velocities are those that it was given, or those of its last step toward a target. */
PHY_API phy_vec3 phy_body_linear_velocity(const phy_world *world, phy_body body);
PHY_API phy_vec3 phy_body_angular_velocity(const phy_world *world, phy_body body);
PHY_API phy_vec3 phy_body_velocity_at(const phy_world *world, phy_body body, phy_vec3 point);

/* The box around all its colliders; its position, if it has none. */
PHY_API phy_aabb phy_body_bounds(const phy_world *world, phy_body body);

/* Puts a body at a world pose at once. It keeps its velocity and drops any target. Joints close the gap afterwards. */
PHY_API phy_status phy_body_teleport(phy_world *world, phy_body body, phy_pose pose);

/* The same, carrying along every dynamic body that is joined to it, directly or through other dynamic bodies, and
 * turning their velocities with them. */
PHY_API phy_status phy_body_teleport_assembly(phy_world *world, phy_body body, phy_pose pose);

/* Gives a kinematic body a world pose to reach. It moves there at a steady rate, over the steps of the next
 * phy_world_step or phy_world_update that takes a step. */
PHY_API phy_status phy_body_move_to(phy_world *world, phy_body kinematic, phy_pose target);

/* For dynamic and kinematic bodies; a kinematic one keeps the velocity and drops any target. Components along locked
 * axes become 0. */
PHY_API phy_status phy_body_set_linear_velocity(phy_world *world, phy_body body, phy_vec3 velocity);
PHY_API phy_status phy_body_set_angular_velocity(phy_world *world, phy_body body, phy_vec3 velocity);

/* Forces (N) and torques (N m) act in every step of the next step or update call, and are cleared at its end even if
 * it took no step. One applied in before_step lasts for that step. Impulses (N s, N m s) change the velocity at once.
 * All of them wake the body. A body that is not dynamic is refused. */
PHY_API phy_status phy_body_apply_force(phy_world *world, phy_body body, phy_vec3 force);
PHY_API phy_status phy_body_apply_force_at(phy_world *world, phy_body body, phy_vec3 force, phy_vec3 point);
PHY_API phy_status phy_body_apply_torque(phy_world *world, phy_body body, phy_vec3 torque);
PHY_API phy_status phy_body_apply_impulse(phy_world *world, phy_body body, phy_vec3 impulse);
PHY_API phy_status phy_body_apply_impulse_at(phy_world *world, phy_body body, phy_vec3 impulse, phy_vec3 point);
PHY_API phy_status phy_body_apply_angular_impulse(phy_world *world, phy_body body, phy_vec3 impulse);

/* A force and a torque about the centre of mass that hold a body up, as wheels or water do. They last as other forces
 * do, but neither wake the body nor keep it awake, and act in any step that simulates it. */
PHY_API phy_status phy_body_apply_support(phy_world *world, phy_body body, phy_vec3 force, phy_vec3 torque);

/* The sum of all that has been applied for the next step so far. The torque is about the centre of mass. */
PHY_API phy_vec3 phy_body_applied_force(const phy_world *world, phy_body body);
PHY_API phy_vec3 phy_body_applied_torque(const phy_world *world, phy_body body);

/* Sleep. A static or disabled body is never awake, and a kinematic one is while it has a velocity or a target. */
PHY_API bool phy_body_is_awake(const phy_world *world, phy_body body);
PHY_API phy_status phy_body_wake(phy_world *world, phy_body body);

/* Stops a dynamic body and puts it to sleep. It wakes again if it touches or is joined to one that is awake. Refused
 * where sleep is not allowed. */
PHY_API phy_status phy_body_sleep(phy_world *world, phy_body body);

#ifdef __cplusplus
}
#endif
#endif
