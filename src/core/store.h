/* The store: everything that a world is, and so everything that an image holds.
 *
 * Each body, collider and joint has two records in the same slot: the one that backends read, and the core's own. */
#ifndef PHYSICS_CORE_STORE_H
#define PHYSICS_CORE_STORE_H

#include "base/containers/graph.h"
#include "base/containers/slots.h"
#include "base/containers/table.h"
#include "geometry/geometry.h"

#include <physics/backend.h>
#include <physics/event.h>

/* An id is a serial number, a kind and a slot. So ids are ordered by creation, and none is issued twice. */
typedef enum phyi_kind {
    PHYI_NODE = 0,
    PHYI_BODY,
    PHYI_COLLIDER,
    PHYI_JOINT,
    PHYI_KIND_COUNT
} phyi_kind;
enum {
    PHYI_SLOT_BITS = 24,
    PHYI_SERIAL_SHIFT = PHYI_SLOT_BITS + 2
};
#define PHYI_LAST_SERIAL (UINT64_MAX >> PHYI_SERIAL_SHIFT)

static inline uint32_t phyi_id_slot(uint64_t id) {
    return (uint32_t)id & ((1u << PHYI_SLOT_BITS) - 1);
}

static inline phyi_kind phyi_id_kind(uint64_t id) {
    return (phyi_kind)((id >> PHYI_SLOT_BITS) & 3);
}

static inline const char *phyi_kind_name(phyi_kind kind) {
    static const char *const names[PHYI_KIND_COUNT] = {"node", "body", "collider", "joint"};
    return names[kind];
}

typedef PHYI_ARRAY(char) phyi_bytes;

/* Where a node is in the world. */
typedef struct phyi_frame {
    phy_pose pose;
    phy_vec3 scale;
    bool sheared; /* so that `scale` only gives the lengths of its axes */
} phyi_frame;

typedef struct phyi_children {
    uint32_t first, last;
} phyi_children;

typedef struct phyi_node {
    uint64_t id;
    uint32_t parent, previous, next;
    phyi_children children;
    uint32_t body;
    phy_pose local; /* this and world.pose are not kept for a dynamic body, whose own pose is the truth */
    phy_vec3 scale;
    phyi_frame world;
    bool committed;
    phy_pose initial; /* when first committed: the local pose of a plain node, and the world pose of a body's */
    uint64_t user_data;
    phyi_bytes name; /* terminated, beyond its count */
    phyi_bytes attachment;
    uint32_t attachment_tag;
} phyi_node;

/* What moves a kinematic body. */
typedef enum phyi_kinematic_mode {
    PHYI_AT_REST = 0,
    PHYI_BY_VELOCITY,   /* its given velocities move its node, which its parent may carry too */
    PHYI_TO_TARGET,     /* to its node, by the end of the next call that steps */
    PHYI_TO_TARGET_NOW, /* the same in the next step */
    PHYI_ARRIVED        /* its velocity is that of the last step */
} phyi_kinematic_mode;

typedef struct phyi_wrench {
    phy_vec3 force, torque;
} phyi_wrench;

/* The part of a body's record that every step touches. */
typedef struct phyi_body_history {
    phy_pose previous;   /* at the start of that step */
    bool has_children;   /* its node does */
    uint64_t moved_step; /* the step count after the last step that simulated or moved it; 0 after a teleport */
} phyi_body_history;

typedef struct phyi_body {
    uint32_t node;
    uint32_t last_collider;
    uint32_t locks; /* as asked for */
    phyi_kinematic_mode kinematic_mode;
    bool has_own_target; /* and not one that came from above its node */
    phy_vec3 given_linear_velocity, given_angular_velocity;
    bool stay_events;
    float hit_speed;
    float mass; /* as asked for */
    bool mass_overridden;
    bool mass_sum_known;
    phyi_mass mass_sum; /* of its solid colliders, so that adding one need not visit the rest */
    phyi_wrench call_load, step_load;
    phy_body_state initial;
    bool initially_asleep;
    uint64_t user_data;
} phyi_body;

typedef struct phyi_collider {
    bool is_trigger;
    phy_vec3 scale;        /* captured, along the body's axes */
    phy_shape given_shape; /* before that scale; like the scaled one, it holds a reference to its mesh */
    uint64_t user_data;
} phyi_collider;

typedef struct phyi_joint {
    bool enabled, collide_connected;
    bool committed;
    double initial_angle;
    phy_joint_report report; /* of the last step that moved it */
    uint64_t user_data;
} phyi_joint;

/* Why two bodies do not collide. */
typedef struct phyi_exclusion {
    uint32_t joints;
    bool requested;
} phyi_exclusion;

typedef struct phyi_exclusions {
    phyi_table table; /* by the bodies' slots, the lower first */
    phyi_graph graph;
    PHYI_ARRAY(phyi_exclusion) values;
} phyi_exclusions;

/* Two colliders that touch. End 0 of its edge is on the body of the one with the lower slot. */
typedef struct phyi_contact {
    phy_contact_report report; /* the strongest report of the step, with the impulse and speed of them all */
    float strongest_impulse;   /* that report's own impulse */
    float earlier_speed;       /* the approach speed of the step before, if they pushed then */
    uint32_t pair;
    uint64_t step; /* the step count after its last report */
} phyi_contact;

/* Two bodies that have begun to touch and not ended. It outlives them until its end is reported. */
typedef struct phyi_body_pair {
    phy_collider colliders[2]; /* those that began it; the body with the lower id comes first */
    uint64_t user_data[2];     /* the bodies', as of the last touch that ended */
    uint32_t contact_count;
    bool begun; /* false only within the step that finds it */
    /* Only within a step, for the pairs that are unsettled: */
    uint32_t strongest_contact, hit_contact;
    float impulse, approach_speed;
} phyi_body_pair;

typedef struct phyi_contact_set {
    phyi_table table; /* by the colliders' slots */
    phyi_graph graph; /* of touches */
    PHYI_ARRAY(phyi_contact) list;
    PHYI_ARRAY(uint32_t) successors; /* by touch: a guess at the one that is reported after it */
    phyi_table pair_table;           /* by the bodies' ids, the lower first */
    PHYI_ARRAY(phyi_body_pair) pairs;
    phyi_set dirty_pairs; /* pairs that may have an event in this step, or the next if none is under way */
} phyi_contact_set;

/* A body in a trigger. */
typedef struct phyi_overlap {
    phy_collider trigger;
    phy_body body;
    phy_collider collider; /* the one that entered */
    phy_body owner;
    uint64_t owner_data, body_data;
} phyi_overlap;

typedef PHYI_ARRAY(phyi_overlap) phyi_overlaps;

typedef struct phyi_store {
    phy_dimension dimension;
    double dt;
    phy_vec3 gravity;
    bool allow_sleep;
    uint64_t step_count, last_serial;
    double remainder; /* seconds that an update has left over */
    float blend;

    phyi_slots slots[PHYI_KIND_COUNT];
    PHYI_ARRAY(phyi_node) nodes;
    phyi_children roots;
    PHYI_ARRAY(phy_scene_body) scene_bodies;
    PHYI_ARRAY(phyi_body_history) histories;
    PHYI_ARRAY(phyi_body) bodies;
    PHYI_ARRAY(phy_scene_collider) scene_colliders;
    PHYI_ARRAY(phyi_collider) colliders;
    PHYI_ARRAY(phy_scene_joint) scene_joints;
    PHYI_ARRAY(phyi_joint) joints;
    phyi_graph joint_graph;
    phyi_exclusions exclusions;
    phyi_contact_set contacts;
    phyi_overlaps overlaps; /* ordered by trigger, then body */
} phyi_store;

/* Makes room for this many slots of a kind. */
bool phyi_store_reserve(phyi_store *store, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count);

/* Removes every object and keeps the room. */
void phyi_store_clear(phyi_store *store);
void phyi_store_free(phyi_store *store, const phy_allocator *allocator);

/* Takes a reserved slot, and returns the id of the object that will be in it. */
uint64_t phyi_store_issue(phyi_store *store, phyi_kind kind);

/* The id of the object in a slot that has been used; 0 if it is free or PHY_NO_SLOT. */
static inline uint64_t phyi_store_id(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    if (slot >= store->slots[kind].count) {
        return 0;
    }
    return kind == PHYI_NODE       ? store->nodes.items[slot].id
           : kind == PHYI_BODY     ? store->scene_bodies.items[slot].id
           : kind == PHYI_COLLIDER ? store->scene_colliders.items[slot].id
                                   : store->scene_joints.items[slot].id;
}

/* The slot of a living object, or PHY_NO_SLOT. */
static inline uint32_t phyi_store_find(const phyi_store *store, phyi_kind kind, uint64_t id) {
    return id != 0 && phyi_store_id(store, kind, phyi_id_slot(id)) == id ? phyi_id_slot(id) : PHY_NO_SLOT;
}

static inline const char *phyi_node_name(const phyi_node *node) {
    return node->name.count > 0 ? node->name.items : "";
}

static inline const char *phyi_body_name(const phyi_store *store, uint32_t body) {
    return phyi_node_name(&store->nodes.items[store->bodies.items[body].node]);
}

#define PHYI_EACH_COLLIDER(collider, store, body)                                                                      \
    for (uint32_t collider = (store)->scene_bodies.items[body].first_collider; (collider) != PHY_NO_SLOT;              \
         (collider) = (store)->scene_colliders.items[collider].next)

/* A new reference to a mesh that may be NULL. */
static inline phy_mesh *phyi_mesh_share(phy_mesh *mesh) {
    return mesh ? phy_mesh_retain(mesh) : NULL;
}

/* What a backend is shown of a store. It lasts until the store's next change of size. */
typedef struct phyi_view {
    phy_scene scene; /* first, so that its functions can find the store */
    const phyi_store *store;
} phyi_view;

phyi_view phyi_store_view(const phyi_store *store);

/* Replaces the contents with `size` bytes, or with zeros if `data` is NULL, and a terminator. */
bool phyi_bytes_assign(phyi_bytes *bytes, const phy_allocator *allocator, const void *data, size_t size);

#endif
