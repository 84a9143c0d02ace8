/* A world: its store, its backend, and the lists of what has changed. An edit writes the store and marks the slot here;
 * the next step visits only what is marked.
 *
 * The world also owns the buffers of the step and of snapshots, so that room is reserved when an object is created and
 * a warm step allocates nothing. To this folder they are only memory. */
#ifndef PHYSICS_CORE_SCENE_WORLD_H
#define PHYSICS_CORE_SCENE_WORLD_H

#include "core/backend/binding.h"
#include "core/store/collider_trees.h"
#include "core/store/mesh_table.h"

#include <physics/physics.h>

/* Sets of slots, derived from the store and from the edits since the last step. A set may hold a slot that no longer
 * belongs in it, so its readers check. */
typedef enum phyi_list {
    PHYI_NEW_NODES = 0, /* not yet committed */
    PHYI_NEW_JOINTS,
    PHYI_LOADED_BODIES,      /* with a force or torque */
    PHYI_MOVING_KINEMATICS,  /* with a velocity or a target */
    PHYI_PLACED_BODIES,      /* awake, and not simulated since they were created or teleported */
    PHYI_STEPPED_BODIES,     /* moved by the last step */
    PHYI_MOVED_BODIES,       /* for the next phy_world_moved_bodies */
    PHYI_TRIGGER_CANDIDATES, /* bodies moved or edited since the last test against the triggers */
    PHYI_USER_DATA_EDITS,    /* bodies whose trigger overlaps still hold their old user data */
    PHYI_PLANNED_NODES,      /* within a step: those that have an entry in trial_frames */
    PHYI_SCRATCH_BODIES,
    PHYI_SCRATCH_JOINTS,
    PHYI_LIST_COUNT
} phyi_list;

/* A kinematic body as it was before a step, to put it back if the step fails. */
typedef struct phyi_kinematic_undo {
    phy_body_state state;
    phyi_kinematic_mode kinematic_mode;
} phyi_kinematic_undo;

/* A pair of bodies with their ids, to sort its events by. */
typedef struct phyi_pair_key {
    uint64_t a, b;
    uint32_t pair;
} phyi_pair_key;

typedef struct phyi_user_data_edit {
    uint64_t body, user_data;
} phyi_user_data_edit;

typedef PHYI_ARRAY(phy_body) phyi_body_list;

struct phy_world {
    phyi_store store;
    phyi_binding *binding; /* NULL while detached */
    phy_world_def
        def; /* only its callbacks, requirements and limits are current; the store and the binding have the rest */
    phy_allocator allocator;
    struct phyi_pool *pool;
    phy_task_runner tasks;
    bool stepping;
    bool locked; /* a contact callback may be running, which may only read */

    /* Derived from the store and the edits. */
    phyi_set lists[PHYI_LIST_COUNT];
    phyi_collider_trees *trees;
    uint32_t trigger_count;
    PHYI_ARRAY(phyi_user_data_edit) user_data_edits; /* by body, for those in PHYI_USER_DATA_EDITS */
    bool has_stay_or_hit_events;                     /* some body asks for them, or once did */

    /* What the last phy_world_step or phy_world_update left for the game. */
    PHYI_ARRAY(phy_event) events;
    phyi_body_list moved;
    phyi_body_list next_moved; /* grows in place of `moved`, which the game may be reading while it creates bodies */
    phy_stats stats;

    /* Scratch: by node, where a move that is not yet certain would put it. */
    PHYI_ARRAY(phyi_frame) trial_frames;

    /* Scratch for core/step. */
    PHYI_ARRAY(phy_body_load) loads;
    PHYI_ARRAY(phy_kinematic_move) moves;
    PHYI_ARRAY(phyi_kinematic_undo) kinematic_undo;
    PHYI_ARRAY(phy_moved_body) new_states; /* swapped with the store's, after which it holds the old ones */
    PHYI_ARRAY(phyi_pair_key) pair_order;
    PHYI_ARRAY(uint64_t) cell_keys;
    PHYI_ARRAY(uint32_t) reported; /* the contacts of this step */
    phyi_overlaps found_overlaps, next_overlaps, crossings;
    PHYI_ARRAY(uint32_t) state_indices; /* by body: its place in new_states, if the entry there is its own */
    phyi_table decided_pairs;           /* from two colliders' slots, the lower first, to an index in `verdicts` */
    PHYI_ARRAY(phy_contact_verdict) verdicts;

    /* For core/snapshot. */
    phyi_store spare;                /* a snapshot is read into this, which is then swapped with the store */
    phyi_mesh_table saved_meshes;    /* kept alive for the light saves that refer to them */
    phyi_mesh_table snapshot_meshes; /* scratch */
    bool restored_exactly;
};

/* Marks an edit for the next commit. `what` is PHY_CHANGE_* bits. */
static inline void phyi_world_mark(phy_world *world, phyi_kind kind, uint32_t slot, uint32_t what) {
    if (world->binding) {
        phyi_changes_mark(&world->binding->changes, kind, slot, what);
    }
}

/* Marks a body whose colliders have moved or changed, for queries and triggers. */
static inline void phyi_world_mark_moved(phy_world *world, uint32_t body) {
    phyi_collider_trees_mark(world->trees, body);
    if (world->trigger_count > 0) {
        phyi_set_add(&world->lists[PHYI_TRIGGER_CANDIDATES], body);
    }
}

/* Adds a body to PHYI_PLACED_BODIES, unless it has been simulated where it is. */
static inline void phyi_world_mark_placed(phy_world *world, uint32_t body) {
    if (world->store.histories.items[body].moved_step == 0) {
        phyi_set_add(&world->lists[PHYI_PLACED_BODIES], body);
    }
}

/* A binding of a backend to this world, able to run `store`. The caller installs it. NULL with the reason recorded. */
static inline phyi_binding *phyi_world_new_binding(const phy_world *world, const phy_backend *backend,
                                                   const phy_backend_options *options, const phyi_store *store) {
    const phyi_binding_context context = {&world->def, world->allocator, world->tasks};
    return phyi_binding_create(&context, backend, options, store);
}

#endif
