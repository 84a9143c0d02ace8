/* Creating and destroying a world, and attaching its backend. This is the top of the core: it owns what all the folders
 * below use. The struct is in scene/world.h. */
#include "base/check.h"
#include "base/platform/pool.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/step/commit.h"
#include "core/store/validate.h"

#include <string.h>

void phy_world_def_init(phy_world_def *def, size_t size, const phy_backend *backend) {
    const phy_world_def full = {.backend = backend,
                                .gravity = {0, -9.81f, 0},
                                .fixed_dt = 1.0 / 60,
                                .max_steps_per_update = 8,
                                .threads = 1,
                                .allow_sleep = true,
                                .sleep_thresholds = PHYI_DEFAULT_SLEEP_THRESHOLDS,
                                .min_bounce_speed = PHYI_DEFAULT_BOUNCE_SPEED};
    phyi_write_def(def, size, &full, sizeof full);
}

/* A failed load is the usual cause, and its reason would otherwise be lost. */
static bool refuse_null_backend(void) {
    const phy_error earlier = phy_last_error();
    return PHYI_REFUSE("the backend is NULL; give one, or set `detached` to attach one later%s%.600s",
                       earlier.status == PHY_OK ? "" : ". The error before this one was: ", earlier.message);
}

static phyi_store empty_store(const phy_world_def *def) {
    return (phyi_store){.dimension = def->dimension,
                        .dt = def->fixed_dt,
                        .gravity = def->gravity,
                        .allow_sleep = def->allow_sleep,
                        .sleep_thresholds = def->sleep_thresholds,
                        .min_bounce_speed = def->min_bounce_speed,
                        .blend = 1,
                        .roots = {PHY_NO_SLOT, PHY_NO_SLOT}};
}

static bool check_def(const phy_world_def *def) {
    const phyi_store settings = empty_store(def);
    return (def->backend || def->detached || refuse_null_backend()) &&
           (def->backend || !def->backend_options ||
            PHYI_REFUSE("there are backend_options, but no backend to take them")) &&
           phyi_check_world_settings(&settings) &&
           (def->max_steps_per_update >= 1 ||
            PHYI_REFUSE("max_steps_per_update is %d; it must be at least 1", def->max_steps_per_update)) &&
           (!def->allocator.allocate == !def->allocator.free ||
            PHYI_REFUSE("the allocator needs both of its functions, or neither")) &&
           (!def->task_runner.run ||
            (def->task_runner.thread_count >= 1 && def->task_runner.thread_count <= PHY_MAX_THREADS) ||
            PHYI_REFUSE("the task runner's thread_count is %u; it must be from 1 to %d", def->task_runner.thread_count,
                        PHY_MAX_THREADS));
}

static void free_world(phy_world *world) {
    const phy_allocator allocator = world->allocator;
    phyi_binding_destroy(world->binding);
    phyi_pool_destroy(world->pool);
    phyi_store_free(&world->store, &allocator);
    phyi_store_free(&world->spare, &allocator);
    phyi_mesh_table_free(&world->saved_meshes, &allocator);
    phyi_mesh_table_free(&world->snapshot_meshes, &allocator);
    phyi_table_free(&world->decided_pairs, &allocator);
    phyi_collider_trees_destroy(world->trees, &allocator);
    for (int i = 0; i < PHYI_LIST_COUNT; i++) {
        phyi_set_free(&world->lists[i], &allocator);
    }
    void *const blocks[] = {world->loads.items,           world->moves.items,         world->kinematic_undo.items,
                            world->user_data_edits.items, world->new_states.items,    world->events.items,
                            world->moved.items,           world->next_moved.items,    world->trial_frames.items,
                            world->pair_order.items,      world->cell_keys.items,     world->reported.items,
                            world->found_overlaps.items,  world->next_overlaps.items, world->crossings.items,
                            world->state_indices.items,   world->verdicts.items,      world};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        phyi_free(&allocator, blocks[i]);
    }
}

/* Changes nothing unless the new backend has taken the whole scene. */
static phy_status attach(phy_world *world, const phy_backend *backend, const phy_backend_options *options) {
    phyi_binding *binding = phyi_world_new_binding(world, backend, options, &world->store);
    if (!binding || phyi_binding_commit(binding, &world->store) != PHY_OK) {
        phyi_binding_destroy(binding);
        return phyi_last_status();
    }
    phyi_binding_destroy(world->binding);
    world->binding = binding;
    phyi_world_wake_if_sleepless(world);
    return PHY_OK;
}

static phy_status init_world(phy_world *world) {
    const phy_world_def *def = &world->def;
    world->store = empty_store(def);
    phyi_store_clear(&world->spare);
    world->trees = phyi_collider_trees_create(&world->allocator);
    const bool wants_pool = !def->task_runner.run && def->threads > 1;
    if (wants_pool) {
        world->pool =
            phyi_pool_create(&world->allocator, def->threads < PHY_MAX_THREADS ? def->threads : PHY_MAX_THREADS);
    }
    if (!world->trees || (wants_pool && !world->pool)) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for it");
    }
    world->tasks = def->task_runner.run ? def->task_runner : phyi_pool_runner(world->pool);
    return def->backend ? attach(world, def->backend, def->backend_options) : PHY_OK;
}

phy_world *phy_world_create(const phy_world_def *def) {
    phy_world made = {.def = phy_world_def_default(NULL)}; /* until there is a world, this one reports the errors */
    if (phyi_read_def(&made.def, sizeof made.def, def, "phy_world_def_default") && check_def(&made.def)) {
        made.allocator = phyi_allocator_or_default(&made.def.allocator);
        phy_world *world = phyi_allocate(&made.allocator, 1, sizeof *world);
        if (!world) {
            phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for it");
        } else {
            *world = made;
            if (init_world(world) == PHY_OK) {
                return world;
            }
            free_world(world);
        }
    }
    phyi_report_about(&made, "world", NULL);
    return NULL;
}

phy_status phy_world_destroy(phy_world *world) {
    const phy_status status = world ? phyi_world_check_idle(world, "phy_world_destroy") : PHY_OK;
    if (world && status == PHY_OK) {
        free_world(world);
    }
    return status;
}

phy_status phy_world_set_backend(phy_world *world, const phy_backend *backend, const phy_backend_options *options) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_set_backend");
    if (status != PHY_OK) {
        return status;
    }
    return attach(world, backend, options) == PHY_OK ? PHY_OK : phyi_report(world);
}

void *phy_world_native(phy_world *world, const char *backend, uint32_t kind, uint64_t id) {
    const uint32_t slot = id != 0 ? phyi_resolve(world, phyi_id_kind(id), id) : PHY_NO_SLOT;
    if (phy_world_check_editable(world) != PHY_OK || (id != 0 && slot == PHY_NO_SLOT)) {
        return NULL;
    }
    const phy_backend *running = phyi_binding_caps(world->binding)->backend;
    void *native = NULL;
    if (!running || !backend || strcmp(running->name, backend) != 0) {
        phyi_fail(PHY_ERROR_INVALID, "world: it does not run on backend \"%.60s\"", backend ? backend : "");
    } else if (phyi_world_commit(world) == PHY_OK) {
        native = phyi_binding_native(world->binding, &world->store, kind, slot);
    }
    if (!native) {
        phyi_report(world);
    }
    return native;
}
