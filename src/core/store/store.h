/* The store: all the state of a world, and so all that a snapshot holds. Each kind of object is an array indexed by
 * slot. This folder knows nothing of worlds, backends or the step. */
#ifndef PHYSICS_CORE_STORE_STORE_H
#define PHYSICS_CORE_STORE_STORE_H

#include "core/store/contact_set.h"
#include "core/store/exclusion_set.h"
#include "core/store/id.h"
#include "core/store/records.h"

#include <physics/event.h>

typedef struct phyi_store {
    phy_dimension dimension;
    double dt;
    phy_vec3 gravity;
    bool allow_sleep;
    phy_sleep_thresholds sleep_thresholds;
    float min_bounce_speed;
    uint64_t step_count, last_serial;
    uint64_t dt_step; /* the step count when dt was last set */
    double dt_time;   /* and the time */
    double remainder; /* seconds of elapsed time that no step has used yet */
    float blend;      /* of interpolated poses, from the start of the last step (0) to its end (1) */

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
    phyi_graph joint_graph; /* bodies, with the joints as edges */
    phyi_exclusion_set exclusions;
    phyi_contact_set contacts;
    phyi_overlaps overlaps; /* ordered by trigger, then body */
} phyi_store;

/* A world's defaults, which are also what it had before it could be told otherwise. */
#define PHYI_DEFAULT_SLEEP_THRESHOLDS ((phy_sleep_thresholds){PHY_SLEEP_SPEED / 2, 0.004f, 0.5f})
#define PHYI_DEFAULT_BOUNCE_SPEED 0.01f

/* Makes room for this many slots of a kind. */
bool phyi_store_reserve(phyi_store *store, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count);

/* Removes every object and keeps the room. */
void phyi_store_clear(phyi_store *store);
void phyi_store_free(phyi_store *store, const phy_allocator *allocator);

/* Takes the lowest free slot, in reserved room, and returns the id of the object that will be in it. */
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

static inline const char *phyi_body_name(const phyi_store *store, uint32_t body) {
    return phyi_node_name(&store->nodes.items[store->bodies.items[body].node]);
}

#define PHYI_EACH_COLLIDER(collider, store, body)                                                                      \
    for (uint32_t collider = (store)->scene_bodies.items[body].first_collider; (collider) != PHY_NO_SLOT;              \
         (collider) = (store)->scene_colliders.items[collider].next)

/* A store as a backend sees it. It points into the store's arrays, so it is stale once one of them grows. */
typedef struct phyi_view {
    phy_scene scene; /* first, so that its functions can find the store */
    const phyi_store *store;
} phyi_view;

phyi_view phyi_store_view(const phyi_store *store);

static inline phy_pose phyi_collider_pose(const phyi_store *store, const phy_scene_collider *collider) {
    return phy_pose_multiply(store->scene_bodies.items[collider->body].state.pose, collider->pose);
}

/* Puts a collider at the end of its body's list. */
void phyi_collider_append(phyi_store *store, uint32_t collider);

/* A body's own axis locks, with those that a 2D world adds. */
uint32_t phyi_effective_locks(const phyi_store *store, uint32_t locks);

/* Between its poses before and after the last step, by the store's blend factor. */
phy_pose phyi_body_interpolated_pose(const phyi_store *store, uint32_t body);

#endif
