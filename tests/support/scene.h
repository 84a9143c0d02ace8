/* Building and running scenes on the subject. Every call must succeed, and worlds are destroyed when the trial ends. */
#ifndef SUPPORT_SCENE_H
#define SUPPORT_SCENE_H

#include "expect.h"
#include "require.h"
#include "shapes.h"

#define GRAVITY 9.81f    /* m/s^2, a world's default */
#define STEP (1.0f / 60) /* s, a world's default */
#define DEGREE (PHY_PI / 180)
#define X_AXIS ((phy_vec3){1, 0, 0})
#define Y_AXIS ((phy_vec3){0, 1, 0})
#define Z_AXIS ((phy_vec3){0, 0, 1})
#define ORIGIN ((phy_vec3){0, 0, 0})
#define NO_BODY ((phy_body){0})
#define NO_NODE ((phy_node){0})
#define FRICTIONLESS (-1.0f) /* for an object, whose 0 is the default friction */

static inline phy_vec3 vec(float x, float y, float z) {
    return phy_vec3_make(x, y, z);
}

static inline phy_quat yaw(float angle) {
    return phy_quat_from_axis_angle(Y_AXIS, angle);
}

static inline phy_pose pose_at(phy_vec3 position) {
    return phy_pose_make(position, phy_quat_identity());
}

/* Worlds. */

phy_world_def world_def(void);
phy_world *make_world_from(const phy_world_def *def);
phy_world *make_world(void);
phy_world *make_weightless_world(void);
phy_world *make_flat_world(void); /* 2D */
phy_buffer *make_buffer(void);

void step(phy_world *world, int count);
void run(phy_world *world, float seconds);

/* Steps until the body sleeps, which it must within 5 s. */
void run_until_asleep(phy_world *world, phy_body body);

/* Bodies. */

/* A body with one collider. What is left zero is the library's default, and the shape a ball of radius 0.5 m. */
typedef struct object {
    phy_body_type type;
    phy_shape shape;
    phy_vec3 at;
    phy_quat turn;
    phy_vec3 offset; /* of the collider */
    phy_vec3 velocity, spin;
    float mass, friction, restitution;
    uint32_t locks;
    bool ccd, restless; /* a restless body may not sleep */
    bool is_trigger;
    phy_node parent;
    const char *name;
} object;

phy_body add_object(phy_world *world, const object *description);
#define ADD(world, ...) add_object(world, &(object){__VA_ARGS__})

phy_body add_body(phy_world *world, const phy_body_def *def);
phy_body add_bare_body(phy_world *world, phy_body_type type, phy_vec3 at); /* with no collider */
phy_collider add_collider(phy_world *world, phy_body body, const phy_collider_def *def);
phy_collider add_shape(phy_world *world, phy_body body, phy_shape shape, phy_vec3 offset);
phy_body add_ground(phy_world *world); /* the plane y = 0 */
phy_node add_node(phy_world *world, phy_node parent, phy_pose pose);

phy_collider collider_of(const phy_world *world, phy_body body); /* its first */
phy_material material_of(const phy_world *world, phy_body body);
void set_material(phy_world *world, phy_body body, phy_material material);

phy_vec3 position_of(const phy_world *world, phy_body body);
float height_of(const phy_world *world, phy_body body);
float speed_of(const phy_world *world, phy_body body);
phy_vec3 momentum_of(const phy_world *world, phy_body body);
phy_vec3 angular_momentum_of(const phy_world *world, phy_body body, phy_vec3 about);
float energy_of(const phy_world *world, phy_body body); /* kinetic, and potential from the origin */

/* Joints. */

phy_joint add_joint(phy_world *world, phy_joint_def def);
phy_joint add_hinge(phy_world *world, phy_body a, phy_body b, phy_vec3 anchor, phy_vec3 axis);
phy_joint add_slider(phy_world *world, phy_body a, phy_body b, phy_vec3 axis); /* anchored at b */

/* A joint of any type but a gear or tendon. It is anchored midway between the bodies with its axis along Z; a rod or
 * rope runs between their origins, and a pulley's wheels are 2 m above them. Body a may be none, which stands at the
 * origin. */
phy_joint_def joint_between(const phy_world *world, phy_joint_type type, phy_body a, phy_body b);

/* A drive and its target. A limit that is left zero is infinite. */
typedef struct drive_setting {
    phy_dof dof;
    phy_drive_model model;
    float stiffness, damping, max_force, max_velocity;
    float position, velocity, effort;
} drive_setting;

void set_drive(phy_world *world, phy_joint joint, const drive_setting *description);
#define DRIVE(world, joint, ...) set_drive(world, joint, &(drive_setting){__VA_ARGS__})

float coordinate_of(const phy_world *world, phy_joint joint); /* MAIN */
float rate_of(const phy_world *world, phy_joint joint);
float gap_of(const phy_world *world, phy_joint joint); /* between its two frames' origins */

/* Events of the last step or update. */

size_t count_events(const phy_world *world, phy_event_type type);

/* Steps until there is an event of the type, which there must be within 5 s, and returns the first. */
phy_event run_until_event(phy_world *world, phy_event_type type);

/* How many events of each type there are in the next steps. */
typedef struct event_counts {
    size_t of[PHY_CONTACT_HIT + 1], total;
} event_counts;

event_counts run_counting_events(phy_world *world, float seconds);

#endif
