/* The core's own record of each node, body, collider and joint. A body, collider or joint also has a record that
 * backends read in place (phy_scene_body and so on, in physics/backend/scene.h), in the same slot. */
#ifndef PHYSICS_CORE_STORE_RECORDS_H
#define PHYSICS_CORE_STORE_RECORDS_H

#include "base/memory.h"
#include "base/values.h"
#include "geometry/geometry.h"

#include <physics/backend.h>

typedef PHYI_ARRAY(char) phyi_bytes;

/* A node's world transform. */
typedef struct phyi_frame {
    phy_pose pose;
    phy_vec3 scale;
    bool sheared; /* if so, `scale` only gives the lengths of its axes */
} phyi_frame;

typedef struct phyi_children {
    uint32_t first, last;
} phyi_children;

typedef struct phyi_node {
    uint64_t id;
    uint32_t parent, previous, next; /* slots; the last two are its siblings */
    phyi_children children;
    uint32_t body;
    phy_pose local; /* this and world.pose are stale on a dynamic body's node: read the body's pose */
    phy_vec3 scale;
    phyi_frame world;
    bool committed;   /* it has been through a commit, so `initial` is final */
    phy_pose initial; /* for a reset: the local pose of a plain node, or the world pose of a body's */
    uint64_t user_data;
    phyi_bytes name; /* followed by a NUL that its count leaves out */
    phyi_bytes attachment;
    uint32_t attachment_tag;
} phyi_node;

/* What moves a kinematic body. Its target is its node's world pose. The values are saved in snapshots. */
typedef enum phyi_kinematic_mode {
    PHYI_AT_REST = 0,
    PHYI_BY_VELOCITY,   /* the velocities that the game gave it, on top of any motion of its parent */
    PHYI_TO_TARGET,     /* it reaches the target over all the steps of the next phy_world_step or phy_world_update */
    PHYI_TO_TARGET_NOW, /* it reaches the target in one step, since a step callback set it */
    PHYI_ARRIVED        /* it is at the target, and still shows the velocity that took it there */
} phyi_kinematic_mode;

/* In world axes, with the torque about the centre of mass. */
typedef struct phyi_wrench {
    phy_vec3 force, torque;
} phyi_wrench;

/* The fields of a body that every step reads or writes, kept apart from phyi_body to spare the cache. */
typedef struct phyi_body_history {
    phy_pose previous;   /* before the step that last moved it, for interpolation */
    bool has_children;   /* its node has */
    uint64_t moved_step; /* the step count after the step that last moved it; 0 if it is new or was teleported */
} phyi_body_history;

typedef enum phyi_load_span {
    PHYI_FOR_STEP = 1, /* applied in a step callback */
    PHYI_FOR_CALL = 2  /* applied before phy_world_step or phy_world_update, for all of its steps */
} phyi_load_span;

typedef struct phyi_body {
    uint32_t node;
    uint32_t last_collider;
    uint32_t locks; /* as the game gave them, without those of a 2D world */
    phyi_kinematic_mode kinematic_mode;
    bool has_own_target; /* its target was set on it directly, not by moving an ancestor */
    phy_vec3 given_linear_velocity, given_angular_velocity; /* of a kinematic body */
    bool stay_events;
    float hit_speed;
    float mass; /* as the game gave it; 0 derives it from the colliders */
    bool mass_overridden;
    bool mass_sum_known;
    phyi_mass mass_sum;     /* of its solid colliders, so that adding one need not visit the rest */
    phyi_wrench call_load;  /* applied outside a step: lasts for all the steps of the next call */
    phyi_wrench step_load;  /* applied in a step callback: lasts for one step */
    uint32_t supports;      /* a bit for each phyi_load_span whose load is support alone, and wakes nothing */
    phy_body_state initial; /* for a reset */
    bool initially_asleep;
    uint64_t user_data;
} phyi_body;

typedef struct phyi_collider {
    bool is_trigger;
    phy_vec3 scale;        /* the world scale of its body's node when it was created, along the body's axes */
    phy_shape given_shape; /* unscaled; like the scaled shape, it holds a reference to its mesh */
    uint64_t user_data;
} phyi_collider;

typedef struct phyi_joint {
    bool enabled, collide_connected;
    bool committed; /* it has been through a commit, so `initial_angle` is final */
    double initial_angle;
    phy_joint_report report; /* its reactions, from the last step that solved it */
    uint64_t user_data;
    /* The gears and tendons on a joint are a linked list of their terms. A link is 0, or 1 plus the slot of the gear or
     * tendon times PHY_MAX_TENDON_TERMS, plus the index of the term. */
    uint32_t first_coupling, next_coupling[PHY_MAX_TENDON_TERMS];
} phyi_joint;

/* A body inside a trigger. It keeps the user data for the exit event that destroying either one causes. */
typedef struct phyi_overlap {
    phy_collider trigger;
    phy_body body;
    phy_collider collider; /* the one that entered */
    phy_body owner;        /* the trigger's body */
    uint64_t owner_data, body_data;
} phyi_overlap;

typedef PHYI_ARRAY(phyi_overlap) phyi_overlaps;

/* Orders overlaps by trigger, then body, then collider. */
static inline bool phyi_overlap_precedes(const void *left, const void *right) {
    const phyi_overlap *a = left, *b = right;
    if (a->trigger.id != b->trigger.id) {
        return a->trigger.id < b->trigger.id;
    }
    return a->body.id != b->body.id ? a->body.id < b->body.id : a->collider.id < b->collider.id;
}

static inline const char *phyi_node_name(const phyi_node *node) {
    return node->name.count > 0 ? node->name.items : "";
}

/* A new reference to a mesh that may be NULL. */
static inline phy_mesh *phyi_mesh_share(phy_mesh *mesh) {
    return mesh ? phy_mesh_retain(mesh) : NULL;
}

static inline phy_vec3 phyi_body_center(const phy_scene_body *body) {
    return phy_pose_transform(body->state.pose, body->mass.center);
}

static inline void phyi_body_stop(phy_scene_body *body) {
    body->state.linear_velocity = body->state.angular_velocity = phy_vec3_zero();
}

static inline bool phyi_body_is_moving(const phy_scene_body *body) {
    return !phyi_is_zero(body->state.linear_velocity) || !phyi_is_zero(body->state.angular_velocity);
}

static inline phyi_wrench phyi_wrench_add(phyi_wrench a, phyi_wrench b) {
    return (phyi_wrench){phy_vec3_add(a.force, b.force), phy_vec3_add(a.torque, b.torque)};
}

static inline bool phyi_wrench_is_zero(phyi_wrench wrench) {
    return phyi_is_zero(wrench.force) && phyi_is_zero(wrench.torque);
}

/* Layers 0 to 31. */
static inline phy_filter phyi_filter_narrow(phy_wide_filter filter) {
    return (phy_filter){(uint32_t)filter.membership, (uint32_t)filter.mask};
}

/* Zeroes the velocities along a dynamic body's locked axes. */
void phyi_body_apply_locks(phy_scene_body *body);

/* A collider's material, or its mesh's at `triangle`. */
static inline const phy_material *phyi_collider_material(const phy_scene_collider *collider, uint32_t triangle) {
    const phy_material *own =
        collider->shape.type == PHY_MESH ? phyi_mesh_material(collider->shape.mesh, triangle) : NULL;
    return own ? own : &collider->material;
}

/* Replaces the contents with `size` bytes, or with zeros if `data` is NULL, and appends a NUL. */
bool phyi_bytes_assign(phyi_bytes *bytes, const phy_allocator *allocator, const void *data, size_t size);

#endif
