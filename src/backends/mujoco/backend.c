/* The backend's table of functions. Each runs its work under a guard, and hands a failure to the core. */
#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/narrow_results.h"
#include "backends/mujoco/commit.h"
#include "backends/mujoco/engine/version.h"
#include "backends/mujoco/native/native.h"
#include "backends/mujoco/options.h"
#include "backends/mujoco/snapshot.h"
#include "backends/mujoco/step.h"
#include "backends/mujoco/workers.h"
#include "build_id.h"

#include <stdio.h>

typedef struct call {
    pmj_world *world;
    const phy_changes *changes;
    const phy_step_input *input;
    phy_step_output *output;
    const void *bytes;
    size_t size;
    uint32_t kind, slot;
    void **native;
} call;

static phy_status run(void (*work)(void *context), call arguments, const phy_scene *scene) {
    pmj_world *world = arguments.world;
    pmj_failure failure;
    world->scene = scene;
    world->failed_body = PHY_NO_SLOT;
    if ((arguments.native ? pmj_guard_engine : pmj_guard)(work, &arguments, &failure)) {
        return PHY_OK;
    }
    return world->host->fail(world->host, failure.status, world->failed_body, failure.message);
}

static void destroy(phy_backend_instance *handle) {
    pmj_world *world = (pmj_world *)handle;
    const phy_allocator *allocator = world->allocator;
    pmj_release_workers(world);
    pmj_release_native(world);
    pmj_release_results(world);
    phyi_broad_phase_free(&world->broad_phase);
    phyi_joint_graph_free(&world->joint_graph, allocator);
    phyi_islands_free(&world->groups, allocator);
    void *const blocks[] = {world->bodies.items,          world->collider_frames.items,  world->joints.items,
                            world->awake.items,           world->one_way_states.items,   world->simulated.items,
                            world->islands.items,         world->island_manifolds.items, world->moved_bodies.items,
                            world->contact_reports.items, world->joint_reports.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        phyi_free(allocator, blocks[i]);
    }
    phyi_free(allocator, world);
}

static phy_status create(const phy_backend_setup *setup, phy_backend_instance **handle) {
    const phy_backend_host *host = setup->host;
    const phy_mujoco_options options = pmj_read_options(setup->options);
    char reason[PMJ_MESSAGE_SIZE];
    if (PMJ_MINOR_VERSION(mj_version()) != PMJ_MINOR_VERSION(mjVERSION_HEADER)) {
        snprintf(reason, sizeof reason, "MuJoCo %s is loaded, but the backend was built for " PMJ_ENGINE_VERSION,
                 mj_versionString());
        return host->fail(host, PHY_ERROR_UNSUPPORTED, PHY_NO_SLOT, reason);
    }
    if (!pmj_check_options(&options, reason)) {
        return host->fail(host, PHY_ERROR_INVALID, PHY_NO_SLOT, reason);
    }
    pmj_world *world = host->allocator.allocate(sizeof *world, host->allocator.context);
    if (!world) {
        return host->fail(host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
    }
    *world = (pmj_world){.host = host,
                         .allocator = &host->allocator,
                         .options = options,
                         .dt = setup->dt,
                         .planar = setup->dimension == PHY_2D};
    if (!phyi_broad_phase_init(&world->broad_phase, host, PMJ_CONTACT_MARGIN)) {
        destroy((phy_backend_instance *)world);
        return host->fail(host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
    }
    *handle = (phy_backend_instance *)world;
    return PHY_OK;
}

static void commit_work(void *context) {
    const call *arguments = context;
    pmj_commit(arguments->world, arguments->changes);
}

static phy_status commit(phy_backend_instance *handle, const phy_scene *scene, const phy_changes *changes) {
    return run(commit_work, (call){.world = (pmj_world *)handle, .changes = changes}, scene);
}

static void step_work(void *context) {
    const call *arguments = context;
    pmj_step(arguments->world, arguments->input, arguments->output);
}

static phy_status step(phy_backend_instance *handle, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    return run(step_work, (call){.world = (pmj_world *)handle, .input = input, .output = output}, scene);
}

static void native_work(void *context) {
    const call *arguments = context;
    *arguments->native = pmj_native(arguments->world, arguments->kind, arguments->slot);
}

static void *native(phy_backend_instance *handle, const phy_scene *scene, uint32_t kind, uint32_t slot) {
    void *object = NULL;
    run(native_work, (call){.world = (pmj_world *)handle, .kind = kind, .slot = slot, .native = &object}, scene);
    return object;
}

static size_t snapshot_size(phy_backend_instance *handle, const phy_scene *scene) {
    (void)scene;
    return pmj_snapshot_size((pmj_world *)handle);
}

static size_t save(phy_backend_instance *handle, const phy_scene *scene, void *bytes) {
    (void)scene;
    return pmj_save((pmj_world *)handle, bytes);
}

static void restore_work(void *context) {
    const call *arguments = context;
    pmj_restore(arguments->world, arguments->changes, arguments->bytes, arguments->size);
}

static phy_status restore(phy_backend_instance *handle, const phy_scene *scene, const phy_changes *changes,
                          const void *bytes, size_t size) {
    const call arguments = {.world = (pmj_world *)handle, .changes = changes, .bytes = bytes, .size = size};
    return run(restore_work, arguments, scene);
}

static phy_capabilities capabilities(const phy_backend_options *options) {
    return (phy_capabilities){
        .features = PHY_FEATURE_2D | PHY_FEATURE_SLEEP | PHY_FEATURE_CCD | PHY_FEATURE_THREADS | PHY_FEATURE_SNAPSHOTS |
                    PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS | PHY_FEATURE_AXIS_LOCKS |
                    PHY_FEATURE_CONCAVE_MESHES | PHY_FEATURE_SURFACES | PHY_FEATURE_DRIVES |
                    PHY_FEATURE_ROLLING_RESISTANCE | PHY_FEATURE_ONE_WAY | PHY_FEATURE_ACCELERATION_DRIVES |
                    PHY_FEATURE_JOINT_FRICTION | PHY_FEATURE_SOFT_LIMITS | PHY_FEATURE_WORLD_ALLOCATOR |
                    PHY_FEATURE_ARMATURE | PHY_FEATURE_CONTACT_CONTROL,
        .shapes = (2u << PHY_MESH) - 1,
        .joints = (2u << PHY_TENDON) - 1,
        .determinism = PHY_DETERMINISM_SAME_BUILD,
        .accuracy = pmj_hash_options(options) == pmj_hash_options(NULL) ? PHY_ACCURACY_PRECISE : PHY_ACCURACY_NONE};
}

const phy_backend *phy_backend_mujoco(void) {
    static const phy_backend_world_table stepping = {
        .create = create, .destroy = destroy, .commit = commit, .step = step, .native = native};
    static const phy_backend_snapshot_table snapshots = {
        .build_id = PHY_BUILD_ID, .size = snapshot_size, .save = save, .restore = restore};
    static const phy_backend backend = {.contract_version = PHY_CONTRACT_VERSION,
                                        .name = "mujoco",
                                        .engine_version = PMJ_ENGINE_VERSION,
                                        .capabilities = capabilities,
                                        .hash_options = pmj_hash_options,
                                        .world = &stepping,
                                        .snapshots = &snapshots};
    return &backend;
}
