#include "core/engine.h"

#include "base/check.h"
#include "base/platform/clock.h"
#include "build_id.h"
#include "core/world.h"

#include <string.h>
#include <xxhash.h>

static void host_log(const phy_backend_host *host, phy_log_level level, const char *message) {
    const phy_world_def *def = &((const phyi_engine *)host)->world->def;
    if (def->on_log) {
        def->on_log(level, message, def->context);
    }
}

static phy_status host_fail(const phy_backend_host *host, phy_status status, uint32_t body, const char *message) {
    phyi_engine *engine = (phyi_engine *)host;
    engine->failure_recorded = true;
    phyi_fail(status, "backend \"%s\": %s", engine->offer.backend->name, message);
    return phyi_store_id(engine->store, PHYI_BODY, body) != 0 ? phyi_blame(engine->store, PHYI_BODY, body) : status;
}

static phyi_view begin_call(phyi_engine *engine, const phyi_store *store) {
    engine->store = store;
    engine->failure_recorded = false;
    return phyi_store_view(store);
}

static phy_status end_call(phyi_engine *engine, phy_status status) {
    if (status != PHY_OK && !engine->failure_recorded) {
        host_fail(&engine->host, status, PHY_NO_SLOT, "it failed, and gave no reason");
    }
    return status;
}

bool phyi_engine_reserve(phyi_engine *engine, phyi_kind kind, uint32_t slot_count) {
    const phy_allocator *allocator = &engine->host.allocator;
    phyi_ledger *ledger = &engine->ledgers[kind];
    return kind == PHYI_NODE || (PHYI_RESERVE(allocator, ledger->entries, slot_count) &&
                                 PHYI_RESERVE(allocator, ledger->changes, slot_count) &&
                                 phyi_set_reserve(&ledger->edited, allocator, slot_count));
}

static bool furnish(phyi_engine *engine, const phy_backend_options *options, const phyi_store *store) {
    if (options) {
        engine->options = phyi_allocate(&engine->host.allocator, 1, options->size);
        if (!engine->options) {
            return false;
        }
        memcpy(engine->options, options, options->size);
        engine->options->backend = engine->offer.backend->name;
    }
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        if (!phyi_engine_reserve(engine, kind, store->slots[kind].count)) {
            return false;
        }
    }
    return true;
}

phyi_engine *phyi_engine_create(const phy_world *world, const phy_backend *backend, const phy_backend_options *options,
                                const phyi_store *store) {
    phyi_offer offer;
    if (!phyi_offer_make(backend, options, &offer) || !phyi_offer_meets(&offer, world->def.required) ||
        !phyi_offer_allows_objects(&offer, store) ||
        !phyi_offer_allows_loops(&offer, store, &world->allocator, PHY_NO_SLOT, PHY_NO_SLOT)) {
        return NULL;
    }
    phyi_engine *engine = phyi_allocate(&world->allocator, 1, sizeof *engine);
    if (engine) {
        engine->host = (phy_backend_host){&phyi_geometry_services, world->allocator, world->tasks,
                                          phyi_clock_seconds,      host_log,         host_fail};
        engine->world = world;
        engine->offer = offer;
    }
    if (!engine || !furnish(engine, options, store)) {
        phyi_engine_destroy(engine);
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for backend \"%s\"", backend->name);
        return NULL;
    }
    return engine;
}

void phyi_engine_discard(phyi_engine *engine) {
    if (engine->instance) {
        engine->offer.backend->world->destroy(engine->instance);
        engine->instance = NULL;
    }
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_ledger *ledger = &engine->ledgers[kind];
        for (uint32_t slot = 0; slot < ledger->entries.capacity; slot++) {
            phy_mesh_release(ledger->entries.items[slot].mesh);
            ledger->entries.items[slot] = (phyi_ledger_entry){0};
        }
        phyi_set_clear(&ledger->edited);
    }
    phyi_exclusion_changes_clear(&engine->exclusions);
}

void phyi_engine_destroy(phyi_engine *engine) {
    if (!engine) {
        return;
    }
    const phy_allocator *allocator = &engine->world->allocator;
    phyi_engine_discard(engine);
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_free(allocator, engine->ledgers[kind].entries.items);
        phyi_free(allocator, engine->ledgers[kind].changes.items);
        phyi_set_free(&engine->ledgers[kind].edited, allocator);
    }
    phyi_exclusion_changes_free(&engine->exclusions, allocator);
    phyi_free(allocator, engine->options);
    phyi_free(allocator, engine);
}

static bool is_active(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    return kind == PHYI_BODY       ? store->scene_bodies.items[slot].active
           : kind == PHYI_COLLIDER ? store->scene_colliders.items[slot].active
                                   : store->scene_joints.items[slot].active;
}

static uint32_t net_change(const phyi_ledger_entry *entry, bool active) {
    if (!(entry->what & PHYI_REPLACED)) {
        return active ? entry->what : 0;
    }
    return (entry->known ? PHY_CHANGE_REMOVED : 0u) | (active ? PHY_CHANGE_ADDED : 0u);
}

bool phyi_engine_has_same_objects(const phyi_engine *engine, const phyi_store *store) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        const phyi_ledger *ledger = &engine->ledgers[kind];
        for (uint32_t i = 0; i < ledger->edited.slots.count; i++) {
            const uint32_t slot = ledger->edited.slots.items[i];
            if (net_change(&ledger->entries.items[slot], is_active(store, kind, slot)) & PHYI_REPLACED) {
                return false;
            }
        }
    }
    return engine->instance != NULL;
}

static phy_changes list_changes(phyi_engine *engine, const phyi_store *store) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_ledger *ledger = &engine->ledgers[kind];
        phyi_set_sort(&ledger->edited);
        ledger->changes.count = 0;
        for (uint32_t i = 0; i < ledger->edited.slots.count; i++) {
            const uint32_t slot = ledger->edited.slots.items[i];
            const uint32_t what = net_change(&ledger->entries.items[slot], is_active(store, kind, slot));
            if (what != 0) {
                ledger->changes.items[ledger->changes.count++] = (phy_change){slot, what};
            }
        }
    }
    const phyi_ledger *bodies = &engine->ledgers[PHYI_BODY], *colliders = &engine->ledgers[PHYI_COLLIDER],
                      *joints = &engine->ledgers[PHYI_JOINT];
    return (phy_changes){bodies->changes.items,
                         colliders->changes.items,
                         joints->changes.items,
                         bodies->changes.count,
                         colliders->changes.count,
                         joints->changes.count,
                         engine->settings_changed,
                         NULL,
                         0};
}

static void settle_ledgers(phyi_engine *engine, const phyi_store *store) {
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        phyi_ledger *ledger = &engine->ledgers[kind];
        for (uint32_t i = 0; i < ledger->edited.slots.count; i++) {
            const uint32_t slot = ledger->edited.slots.items[i];
            const bool active = is_active(store, kind, slot);
            phy_mesh *mesh = active && kind == PHYI_COLLIDER ? store->scene_colliders.items[slot].shape.mesh : NULL;
            phy_mesh_release(ledger->entries.items[slot].mesh);
            ledger->entries.items[slot] = (phyi_ledger_entry){.known = active, .mesh = phyi_mesh_share(mesh)};
        }
        phyi_set_clear(&ledger->edited);
    }
    engine->settings_changed = false;
}

static phy_status start_instance(phyi_engine *engine, const phyi_store *store) {
    const phy_backend_setup setup = {&engine->host, engine->options, store->dimension, store->dt};
    phy_backend_instance *instance = NULL;
    const phy_status status = engine->offer.backend->world->create(&setup, &instance);
    if (status != PHY_OK) {
        return status;
    }
    engine->instance = instance;
    engine->settings_changed = true;
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        for (uint32_t slot = 0; slot < store->slots[kind].count; slot++) {
            phyi_engine_mark(engine, kind, slot, PHYI_REPLACED);
        }
    }
    return PHY_OK;
}

/* A commit, or with `snapshot` a restore. */
static phy_status hand_over(phyi_engine *engine, const phyi_store *store, const void *snapshot, size_t size) {
    const phy_backend *backend = engine->offer.backend;
    const phyi_view view = begin_call(engine, store);
    phy_status status = engine->instance ? PHY_OK : start_instance(engine, store);
    if (status != PHY_OK) {
        return end_call(engine, status);
    }
    phy_changes changes = list_changes(engine, store);
    if (!phyi_exclusion_changes_list(&engine->exclusions, store, &engine->world->allocator, &changes)) {
        status = host_fail(&engine->host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "no memory for the excluded pairs");
    } else if (snapshot) {
        status = backend->snapshots->restore(engine->instance, &view.scene, &changes, snapshot, size);
    } else if (changes.settings || changes.body_count > 0 || changes.collider_count > 0 || changes.joint_count > 0) {
        status = backend->world->commit(engine->instance, &view.scene, &changes);
    }
    const bool refused = status == PHY_ERROR_UNSUPPORTED || status == PHY_ERROR_LIMIT || status == PHY_ERROR_INVALID;
    if (status == PHY_OK) {
        phyi_exclusion_changes_settle(&engine->exclusions, &changes);
        settle_ledgers(engine, store);
    } else if (snapshot || !refused) {
        phyi_engine_discard(engine);
    }
    return end_call(engine, status);
}

phy_status phyi_engine_commit(phyi_engine *engine, const phyi_store *store) {
    return hand_over(engine, store, NULL, 0);
}

phy_status phyi_engine_restore(phyi_engine *engine, const phyi_store *store, const void *bytes, size_t size) {
    return hand_over(engine, store, bytes, size);
}

static phy_status check_output(phyi_engine *engine, const phy_scene *scene, const phy_step_output *output) {
    bool in_range = true;
    for (uint32_t i = 0; i < output->body_count && in_range; i++) {
        const phy_moved_body *moved = &output->bodies[i];
        in_range = moved->body < scene->body_slots && phy_scene_body_at(scene, moved->body)->active;
        if (!phyi_is_state(&moved->state)) {
            return host_fail(&engine->host, PHY_ERROR_DIVERGED, moved->body,
                             "the solver diverged; the world keeps its state from before the step");
        }
    }
    for (uint32_t i = 0; i < output->contact_count && in_range; i++) {
        in_range = output->contacts[i].collider_a < scene->collider_slots &&
                   output->contacts[i].collider_b < scene->collider_slots;
    }
    for (uint32_t i = 0; i < output->joint_count && in_range; i++) {
        in_range =
            output->joints[i].joint < scene->joint_slots && phy_scene_joint_at(scene, output->joints[i].joint)->active;
    }
    return in_range
               ? PHY_OK
               : host_fail(&engine->host, PHY_ERROR_DIVERGED, PHY_NO_SLOT, "it reported an object that does not exist");
}

phy_status phyi_engine_step(phyi_engine *engine, const phyi_store *store, const phy_step_input *input,
                            phy_step_output *output) {
    const phyi_view view = begin_call(engine, store);
    *output = (phy_step_output){0};
    phy_status status = engine->offer.backend->world->step(engine->instance, &view.scene, input, output);
    if (status == PHY_OK) {
        status = check_output(engine, &view.scene, output);
    }
    if (status != PHY_OK) {
        phyi_engine_discard(engine);
    }
    return end_call(engine, status);
}

void *phyi_engine_native(phyi_engine *engine, const phyi_store *store, uint32_t kind, uint32_t slot) {
    const phy_backend *backend = engine->offer.backend;
    const phyi_view view = begin_call(engine, store);
    void *native = backend->world->native ? backend->world->native(engine->instance, &view.scene, kind, slot) : NULL;
    if (!native && !engine->failure_recorded) {
        phyi_fail(PHY_ERROR_UNSUPPORTED, "backend \"%s\" has no object of its own for that one", backend->name);
    }
    return native;
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

uint64_t phyi_engine_snapshot_tag(const phyi_engine *engine) {
    if (!engine || !(engine->offer.capabilities.features & PHY_FEATURE_SNAPSHOTS)) {
        return 0;
    }
    const phy_backend *backend = engine->offer.backend;
    const char *const makers[] = {PHY_BUILD_ID, backend->name, backend->engine_version, backend->snapshots->build_id};
    uint64_t tag = backend->hash_options ? backend->hash_options(engine->options) : 0;
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        tag = hash_text(makers[i], tag);
    }
    return tag | 1;
}
