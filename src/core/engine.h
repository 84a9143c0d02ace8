/* A backend at work for one world: its instance, its host services, and the edits that it has not yet been told. */
#ifndef PHYSICS_CORE_ENGINE_H
#define PHYSICS_CORE_ENGINE_H

#include "core/contract.h"
#include "core/exclusion_changes.h"

/* An edit that the backend sees as a removal and an addition; also any creation, destruction or change of `active`. */
#define PHYI_REPLACED ((uint32_t)(PHY_CHANGE_REMOVED | PHY_CHANGE_ADDED))

typedef struct phyi_change_entry {
    uint32_t what;  /* since the last commit */
    bool known;     /* the instance has an object in this slot */
    phy_mesh *mesh; /* a reference to the one that the instance was given */
} phyi_change_entry;

/* The edits to one kind of object. */
typedef struct phyi_change_list {
    PHYI_ARRAY(phyi_change_entry) entries;
    phyi_set edited;
    PHYI_ARRAY(phy_change) changes;
} phyi_change_list;

typedef struct phyi_binding {
    phy_backend_host host; /* first, so that its functions can find the rest */
    const phy_world *world;
    phyi_caps caps;
    phy_backend_options *options;
    phy_backend_instance *instance; /* NULL when the next commit must make one */
    const phyi_store *store;        /* the one that the present call shows the backend */
    bool failure_recorded;
    phyi_change_list lists[PHYI_KIND_COUNT]; /* a node's stays empty */
    phyi_exclusion_changes exclusions;
    bool settings_changed;
} phyi_binding;

/* These record their failures with phyi_fail. */

/* An engine that is able to run `store`, with no instance yet. */
phyi_binding *phyi_binding_create(const phy_world *world, const phy_backend *backend,
                                  const phy_backend_options *options, const phyi_store *store);
void phyi_binding_destroy(phyi_binding *binding);
bool phyi_engine_reserve(phyi_binding *binding, phyi_kind kind, uint32_t slot_count);

/* Destroys the instance, so that the next commit builds one from the store. */
void phyi_binding_discard_instance(phyi_binding *binding);

/* Whether the instance has exactly the store's active objects, whatever else about them has been edited. */
bool phyi_binding_has_same_objects(const phyi_binding *binding, const phyi_store *store);

phy_status phyi_binding_commit(phyi_binding *binding, const phyi_store *store);

/* A commit that also takes the hidden state from a snapshot. */
phy_status phyi_binding_restore(phyi_binding *binding, const phyi_store *store, const void *bytes, size_t size);

/* On success, the output's slots are in range and its bodies' states finite. */
phy_status phyi_binding_step(phyi_binding *binding, const phyi_store *store, const phy_step_input *input,
                             phy_step_output *output);

/* Nothing must be left to commit. */
void *phyi_binding_native(phyi_binding *binding, const phyi_store *store, uint32_t kind, uint32_t slot);

/* Tells whose snapshots the engine can restore; 0 if it has none. */
uint64_t phyi_binding_snapshot_tag(const phyi_binding *binding);

static inline void phyi_engine_mark(phyi_binding *binding, phyi_kind kind, uint32_t slot, uint32_t what) {
    phyi_change_list *list = &binding->lists[kind];
    list->entries.items[slot].what |= what;
    phyi_set_add(&list->edited, slot);
}

/* What a world's backend offers; everything, while it is detached. */
static inline const phyi_caps *phyi_binding_caps(const phyi_binding *binding) {
    static const phyi_caps everything = {0};
    return binding ? &binding->caps : &everything;
}

#endif
