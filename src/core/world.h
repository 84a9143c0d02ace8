/* A world: its store, its backend, and the lists that spare a step from visiting what has not changed. */
#ifndef PHYSICS_CORE_WORLD_H
#define PHYSICS_CORE_WORLD_H

#include "base/fail.h"
#include "core/bounds.h"
#include "core/engine.h"
#include "core/image/shelf.h"
#include "core/store.h"

#include <physics/physics.h>

/* Sets of slots, derived from the store and from the edits since the last step. A set may hold a slot that no longer
 * belongs in it. */
typedef enum phyi_list {
    PHYI_NEW_NODES = 0, /* not yet committed */
    PHYI_NEW_JOINTS,
    PHYI_LOADED_BODIES,      /* with a force or torque */
    PHYI_MOVING_KINEMATICS,  /* kinematic, and not at rest */
    PHYI_PLACED_BODIES,      /* awake, and not yet simulated where they were put */
    PHYI_STEPPED_BODIES,     /* moved by the last step */
    PHYI_MOVED_BODIES,       /* for the next list of moved bodies */
    PHYI_TRIGGER_CANDIDATES, /* moved or edited since triggers last looked */
    PHYI_USER_DATA_EDITS,    /* given new user data that their overlaps do not have yet */
    PHYI_PLANNED_NODES,      /* within a step: those that have a trial frame */
    PHYI_SCRATCH_BODIES,     /* scratch */
    PHYI_SCRATCH_JOINTS,     /* scratch */
    PHYI_LIST_COUNT
} phyi_list;

/* How a kinematic body stood before a step was planned, to put it back if the step fails. */
typedef struct phyi_kinematic_undo {
    phy_body_state state;
    phyi_kinematic_mode kinematic_mode;
} phyi_kinematic_undo;

/* A pair of bodies, to put their events in order by. */
typedef struct phyi_pair_key {
    uint64_t a, b;
    uint32_t pair;
} phyi_pair_key;

/* A body's user data, which may outlive it. */
typedef struct phyi_user_data_edit {
    uint64_t body, user_data;
} phyi_user_data_edit;

typedef PHYI_ARRAY(phy_body) phyi_body_list;

struct phy_world {
    phyi_store store;
    phyi_binding *binding; /* NULL while detached */
    phy_world_def def;     /* its callbacks, requirements and limits; the store and the engine have the rest */
    phy_allocator allocator;
    struct phyi_pool *pool;
    phy_task_runner tasks;

    bool stepping;
    phyi_set lists[PHYI_LIST_COUNT];
    phyi_collider_trees *trees;
    uint32_t trigger_count;
    PHYI_ARRAY(phyi_user_data_edit) user_data_edits; /* by slot, for PHYI_USER_DATA_EDITS */
    bool has_stay_or_hit_events;                     /* some body has, or had, stay or hit events */

    /* What a step is told, and what it leaves for the game. */
    PHYI_ARRAY(phy_body_load) loads;
    PHYI_ARRAY(phy_kinematic_move) moves;
    PHYI_ARRAY(phyi_kinematic_undo) kinematic_undo;
    PHYI_ARRAY(phy_moved_body) new_states;
    PHYI_ARRAY(phy_event) events;
    phyi_body_list moved;
    phyi_body_list next_moved; /* grows with the world, so that the list that the game holds stays where it is */
    phy_stats stats;

    /* Scratch. */
    PHYI_ARRAY(phyi_frame) trial_frames; /* by node */
    PHYI_ARRAY(phyi_pair_key) pair_order;
    PHYI_ARRAY(uint64_t) cell_keys;
    PHYI_ARRAY(uint32_t) reported; /* the touches of this step */
    phyi_overlaps found_overlaps, next_overlaps;

    /* Saving and restoring. */
    phyi_store spare; /* an image is read into this, which then trades places with the store */
    phyi_mesh_table saved_meshes, snapshot_meshes;
    bool restored_exactly;
};

/* world.c */

bool phyi_check_world_settings(phy_dimension dimension, phy_vec3 gravity, double dt);

/* Refuses a NULL world, or a call that a callback may not make. */
phy_status phyi_world_check_idle(const phy_world *world, const char *call);

/* lists.c */

/* Makes room outside the store for this many slots of a kind. */
bool phyi_world_reserve(phy_world *world, phyi_kind kind, uint32_t slot_count);

/* Makes room for one more object, or records why there is none. */
phy_status phyi_world_make_room(phy_world *world, phyi_kind kind);

/* Derives the lists again, after the store was changed wholesale. */
void phyi_world_rebuild_lists(phy_world *world);

/* Returns how many objects there are, and stores the first ids. */
size_t phyi_world_list(const phy_world *world, phyi_kind kind, void *out, size_t capacity);

/* report.c: failures that reach the game. Checks record a reason with phyi_fail; a public function then calls one of
 * these, which put the object's name before it and tell on_error. Each returns the recorded status. */

phy_status phyi_report(const phy_world *world);
phy_status phyi_report_about(const phy_world *world, const char *kind, const char *name);
phy_status phyi_report_object(const phy_world *world, phyi_kind kind, uint32_t slot);

/* Puts the object's name before the recorded reason, and no more. */
phy_status phyi_error_prefix_object(const phyi_store *store, phyi_kind kind, uint32_t slot);
phy_status phyi_error_prefix_collider_on(const phyi_store *store, uint32_t body);
phy_status phyi_error_prefix_joint_between(const phyi_store *store, uint32_t body_a, uint32_t body_b);

/* Whether this thread is inside the world's on_error. */
bool phyi_is_reporting(const phy_world *world);

/* The slot of a handle. For a NULL world or a stale handle, it reports the failure and returns PHY_NO_SLOT. */
uint32_t phyi_resolve(const phy_world *world, phyi_kind kind, uint64_t id);

/* Reports a NULL world. */
bool phyi_world_exists(const phy_world *world);

/* The same, and a NULL list with a capacity. */
bool phyi_check_world_list(const phy_world *world, const void *out, size_t capacity);

/* Notes that a body's colliders have moved or changed, for queries and triggers. */
static inline void phyi_world_mark_moved(phy_world *world, uint32_t body) {
    phyi_collider_trees_mark(world->trees, body);
    if (world->trigger_count > 0) {
        phyi_set_add(&world->lists[PHYI_TRIGGER_CANDIDATES], body);
    }
}

/* Notes an edit for the next commit. */
static inline void phyi_world_mark(phy_world *world, phyi_kind kind, uint32_t slot, uint32_t what) {
    if (world->binding) {
        phyi_engine_mark(world->binding, kind, slot, what);
    }
}

#endif
