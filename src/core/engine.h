/* A backend at work for one world: its instance, its host services, and the edits that it has not yet been told. */
#ifndef PHYSICS_CORE_ENGINE_H
#define PHYSICS_CORE_ENGINE_H

#include "core/contract.h"
#include "core/exclusion_changes.h"

/* An edit that the backend sees as a removal and an addition; also any creation, destruction or change of `active`. */
#define PHYI_REPLACED ((uint32_t)(PHY_CHANGE_REMOVED | PHY_CHANGE_ADDED))

typedef struct phyi_ledger_entry {
    uint32_t what;  /* since the last commit */
    bool known;     /* the instance has an object in this slot */
    phy_mesh *mesh; /* a reference to the one that the instance was given */
} phyi_ledger_entry;

/* The edits to one kind of object. */
typedef struct phyi_ledger {
    PHYI_ARRAY(phyi_ledger_entry) entries;
    phyi_set edited;
    PHYI_ARRAY(phy_change) changes;
} phyi_ledger;

typedef struct phyi_engine {
    phy_backend_host host; /* first, so that its functions can find the rest */
    const phy_world *world;
    phyi_offer offer;
    phy_backend_options *options;
    phy_backend_instance *instance; /* NULL when the next commit must make one */
    const phyi_store *store;        /* the one that the present call shows the backend */
    bool failure_recorded;
    phyi_ledger ledgers[PHYI_KIND_COUNT]; /* a node's stays empty */
    phyi_exclusion_changes exclusions;
    bool settings_changed;
} phyi_engine;

/* These record their failures with phyi_fail. */

/* An engine that is able to run `store`, with no instance yet. */
phyi_engine *phyi_engine_create(const phy_world *world, const phy_backend *backend, const phy_backend_options *options,
                                const phyi_store *store);
void phyi_engine_destroy(phyi_engine *engine);
bool phyi_engine_reserve(phyi_engine *engine, phyi_kind kind, uint32_t slot_count);

/* Destroys the instance, so that the next commit builds one from the store. */
void phyi_engine_discard(phyi_engine *engine);

/* Whether the instance has exactly the store's active objects, whatever else about them has been edited. */
bool phyi_engine_has_same_objects(const phyi_engine *engine, const phyi_store *store);

phy_status phyi_engine_commit(phyi_engine *engine, const phyi_store *store);

/* A commit that also takes the hidden state from a snapshot. */
phy_status phyi_engine_restore(phyi_engine *engine, const phyi_store *store, const void *bytes, size_t size);

/* On success, the output's slots are in range and its bodies' states finite. */
phy_status phyi_engine_step(phyi_engine *engine, const phyi_store *store, const phy_step_input *input,
                            phy_step_output *output);

/* Nothing must be left to commit. */
void *phyi_engine_native(phyi_engine *engine, const phyi_store *store, uint32_t kind, uint32_t slot);

/* Tells whose snapshots the engine can restore; 0 if it has none. */
uint64_t phyi_engine_snapshot_tag(const phyi_engine *engine);

static inline void phyi_engine_mark(phyi_engine *engine, phyi_kind kind, uint32_t slot, uint32_t what) {
    phyi_ledger *ledger = &engine->ledgers[kind];
    ledger->entries.items[slot].what |= what;
    phyi_set_add(&ledger->edited, slot);
}

/* What a world's backend offers; everything, while it is detached. */
static inline const phyi_offer *phyi_engine_offer(const phyi_engine *engine) {
    static const phyi_offer everything = {0};
    return engine ? &engine->offer : &everything;
}

#endif
