/* A robot as either format describes it, in the file's axes. urdf/ and mjcf/ fill it, and create/ turns it into a
 * world's objects. run_stages, in load.c, has the stages in order. */
#ifndef PHYSICS_IO_ROBOT_MODEL_H
#define PHYSICS_IO_ROBOT_MODEL_H

#include "io/common/meshes.h"

#include <physics/robot.h>

enum {
    ROBOT_WORLD = 0 /* the link that trees hang from, and the group of all that are fixed to it */
};

typedef struct robot_link {
    const char *name;
    size_t parent;
    phy_pose pose;            /* relative to the parent, with its axes at their reference positions */
    phy_mass_properties mass; /* a mass or an inertia of zero is not known */
    float gravity_scale;
    bool is_free, is_kinematic;
    bool never_sleeps, starts_asleep;
    size_t first_axis, axis_count;       /* how it moves on its parent, one after the other */
    phy_vec3 start_velocity, start_spin; /* of a free link's origin, in the file's axes */

    size_t group;    /* the topmost link that it is rigidly joined to */
    size_t host;     /* the link whose body carries it: itself, unless it moves and has no mass */
    phy_pose placed; /* relative to the root node, at the start */
    phy_body body;   /* the host's */
    bool has_shapes; /* of a host: its body has colliders */
} robot_link;

/* What an axis's actuators add up to. */
typedef struct robot_servo {
    size_t actuator_count;
    phy_spring gains; /* their feedback, toward 0 */
    float lift;       /* the part of their force that compensates gravity */
} robot_servo;

/* A coordinate: that of a joint of the tree, or the length of a tendon. The tree's come first. */
typedef struct robot_axis {
    const char *name;
    phy_joint_type type;        /* revolute, prismatic or spherical; for a tendon, tendon or distance */
    size_t link;                /* ROBOT_WORLD for a tendon */
    size_t loop_joint;          /* a tendon's, which has its sites or terms */
    phy_vec3 anchor, direction; /* in the link's frame; the direction has unit length */
    phy_range range;            /* a spherical joint's upper end bounds its whole angle */
    phy_spring limit_spring;
    float reference, start; /* the coordinate in the link's pose, and where the simulation starts */
    phy_quat start_turn;    /* where a spherical joint starts */
    phy_vec3 start_rate;    /* its relative velocity or spin at the start, in the frame that it moves */
    phy_range rest;         /* where its spring is slack */
    float stiffness, damping, friction, armature;
    float max_force, max_velocity;
    phy_range actuator_range; /* of the sum of its actuators' forces */
    bool actuators_lift;      /* that sum includes the compensation of gravity */

    robot_servo servo;
    phy_pose before, after; /* the link's frame at the start, relative to the root node, without and with its motion */
    phy_body intermediate;  /* the body that it moves, unless it is its link's last axis */
    phy_joint joint;
} robot_axis;

/* Its length is gear * q, and its force is gain * control + bias, less its feedback on that length. The axis gets gear
 * times that force. */
typedef struct robot_actuator {
    const char *name;
    size_t axis;    /* IMPORT_NONE for one that is among the model's `forces` */
    size_t control; /* its place among the file's controls */
    float gear, gain, bias;
    phy_spring feedback;
    phy_range control_range, force_range;
    float start_control;
} robot_actuator;

/* Forces that are worked out before each step. They last as long as the result. */
typedef struct robot_forces {
    phy_status (*apply)(phy_world *world, struct robot_forces *forces);
    phy_status (*set_controls)(phy_world *world, struct robot_forces *forces, const robot_actuator *actuators,
                               const float *controls, size_t count);
    void (*release)(struct robot_forces *forces);
} robot_forces;

typedef struct robot_shape {
    size_t link;
    phy_collider_def def; /* posed in the link's frame */
    phy_collider collider;
} robot_shape;

/* follower = offset + multiplier * leader */
typedef struct robot_coupling {
    size_t follower, leader;
    float multiplier, offset;
} robot_coupling;

/* A joint outside the tree, which closes a loop: an MJCF equality or tendon. */
typedef struct robot_loop_joint {
    const char *name;
    size_t link_a, link_b;
    phy_joint_def def; /* with frames in the links' frames, and no bodies or joints */
    size_t term_axes[PHY_MAX_TENDON_TERMS];
    size_t axis; /* the one that has its limits and drive, or IMPORT_NONE if the def has them */
} robot_loop_joint;

typedef struct robot_link_pair {
    size_t a, b;
} robot_link_pair;

/* Which of a robot's own links collide. Those that are rigidly joined never do. */
typedef struct robot_contact_rules {
    bool with_parent;       /* a link and the one that it moves on */
    bool with_fixed_parent; /* the same, where that one is fixed to the world */
    bool with_grandparent;  /* links two joints apart: at a wrist, their hulls meet where the real parts do not */
    bool when_close;        /* links that start out touching or nearly so */
} robot_contact_rules;

typedef struct robot_model {
    import_job *job;
    phy_robot_base base;
    const char *keyframe; /* the one to start from, or NULL */
    bool use_before_step;
    robot_forces *forces; /* or NULL */
    const char *name;
    import_list links, axes, actuators, shapes, couplings, loop_joints;
    import_list exclusions, inclusions; /* robot_link_pair; an included pair collides whatever else is said */
    size_t *order;                      /* every link but the world, parents first; links.count - 1 of them */
    robot_contact_rules contact;
    bool has_gravity;
    phy_vec3 gravity;
    import_soup soup;
    import_list mesh_files; /* those made so far */
} robot_model;

static inline robot_link *robot_link_at(const robot_model *model, size_t index) {
    return (robot_link *)model->links.items + index;
}

static inline robot_axis *robot_axis_at(const robot_model *model, size_t index) {
    return (robot_axis *)model->axes.items + index;
}

static inline robot_loop_joint *robot_loop_joint_at(const robot_model *model, size_t index) {
    return (robot_loop_joint *)model->loop_joints.items + index;
}

/* A free axis that belongs to no link. */
robot_axis robot_default_axis(const char *name, phy_joint_type type);

/* These add a part with its defaults; the pointer holds until the next of its kind is added. */
robot_link *robot_add_link(robot_model *model, const char *name);
robot_axis *robot_add_axis(robot_model *model, const char *name, phy_joint_type type, size_t link);
robot_shape *robot_add_shape(robot_model *model, size_t link, phy_pose pose);

/* Once the tree is whole: fills the order, refuses a cycle, and finds each link's group. */
void robot_sort_tree(robot_model *model);

/* Whether forces move a link. */
bool robot_is_dynamic(const robot_model *model, size_t link);

bool robot_can_move_apart(const robot_model *model, size_t link_a, size_t link_b);

/* Whether its coordinates can change, and so whether it has any effect. */
bool robot_loop_joint_acts(const robot_model *model, const robot_loop_joint *loop);

/* The features and joints of the world's backend; all of them if it has none yet. */
phy_capabilities robot_capabilities(const robot_model *model);

static inline bool robot_can_have_tendons(const robot_model *model) {
    return robot_capabilities(model).joints >> PHY_TENDON & 1;
}

/* Turns a shape of the library, which runs along Y, to run along Z as those of both formats do. */
void robot_stand_along_z(phy_collider_def *def);

void robot_at_link(const robot_model *model, size_t link);
void robot_at_axis(const robot_model *model, const robot_axis *axis);

/* The turn from the file's axes to the root node's. */
phy_quat robot_upright(void);

/* Where a frame goes when an axis in it moves by `travel`. */
phy_pose robot_move_along(phy_pose frame, const robot_axis *axis, float travel);

/* Where it goes when the axis moves from its reference position to its start. */
phy_pose robot_move_to_start(phy_pose frame, const robot_axis *axis);

#endif
