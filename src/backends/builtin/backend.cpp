// The backend's tables, its options, and the boundary that no exception crosses.
#include "backends/builtin/commit.hpp"
#include "backends/builtin/snapshot.hpp"
#include "backends/builtin/step.hpp"
#include "backends/builtin/world.hpp"
#include "build_id.h"

#include <cstdio>

namespace phy_builtin {
namespace {

// By default a step has at least this many substeps, and at least this many to a second.
constexpr uint32_t least_substeps = 4;
constexpr double least_substep_rate = 240;

StepClock make_clock(double dt, uint32_t substeps) {
    if (substeps == 0) {
        const double needed = std::ceil(dt * least_substep_rate - 0.01); // a step given as a float may be a hair long
        substeps = static_cast<uint32_t>(std::clamp<double>(needed, least_substeps, PHY_BUILTIN_MAX_SUBSTEPS));
    }
    return {static_cast<float>(dt), static_cast<float>(dt / substeps), substeps};
}

// An older, shorter struct gets the defaults for what it lacks.
phy_builtin_options read_options(const phy_backend_options *given) {
    phy_builtin_options options = phy_builtin_options_default();
    if (given != nullptr) {
        std::memcpy(&options, given, std::min<size_t>(given->size, sizeof options));
    }
    return options;
}

// C lets an enum hold any integer, which C++ may not load as that enum.
template <typename Enum>
uint32_t value_of(const Enum &field) {
    static_assert(sizeof field == sizeof(uint32_t));
    uint32_t value = 0;
    std::memcpy(&value, &field, sizeof value);
    return value;
}

phy_status check_options(const phy_backend_host &host, const phy_builtin_options &options) {
    const struct {
        const char *name;
        uint32_t value, most;
    } fields[] = {{"simd", value_of(options.simd), PHY_BUILTIN_SIMD_PORTABLE},
                  {"substeps", options.substeps, PHY_BUILTIN_MAX_SUBSTEPS}};
    for (const auto &field : fields) {
        if (field.value > field.most) {
            char message[128];
            std::snprintf(message, sizeof message, "phy_builtin_options.%s is %u; it must be from 0 to %u", field.name,
                          field.value, field.most);
            return host.fail(&host, PHY_ERROR_INVALID, PHY_NO_SLOT, message);
        }
    }
    return PHY_OK;
}

template <typename Call>
phy_status guarded(const phy_backend_host &host, Call call) {
    try {
        return call();
    } catch (const std::exception &) { // containers throw only when they cannot grow
        return host.fail(&host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
    }
}

World &world_of(phy_backend_instance *instance) {
    return *reinterpret_cast<World *>(instance);
}

phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    const phy_builtin_options options = read_options(setup->options);
    const phy_status status = check_options(*setup->host, options);
    if (status != PHY_OK) {
        return status;
    }
    return guarded(*setup->host, [&] {
        *instance =
            reinterpret_cast<phy_backend_instance *>(make<World>(setup->host->allocator, *setup, options).release());
        return PHY_OK;
    });
}

void destroy(phy_backend_instance *instance) {
    World *world = &world_of(instance);
    HostAllocator<World> allocator(world->allocator);
    world->~World();
    allocator.deallocate(world, 1);
}

phy_status commit_changes(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    World &world = world_of(instance);
    return guarded(world.host, [&] {
        commit(world, *scene, *changes);
        return PHY_OK;
    });
}

phy_status take_step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                     phy_step_output *output) {
    World &world = world_of(instance);
    return guarded(world.host, [&] { return step(world, *scene, *input, *output); });
}

size_t measure_snapshot(phy_backend_instance *instance, const phy_scene *scene) {
    return snapshot_size(world_of(instance), *scene);
}

size_t save(phy_backend_instance *instance, const phy_scene *scene, void *bytes) {
    return save_snapshot(world_of(instance), *scene, bytes);
}

phy_status restore(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes,
                   const void *bytes, size_t size) {
    World &world = world_of(instance);
    return guarded(world.host, [&] {
        return restore_snapshot(world, *scene, *changes, bytes, size)
                   ? PHY_OK
                   : world.host.fail(&world.host, PHY_ERROR_FORMAT, PHY_NO_SLOT,
                                     "the solver's saved state does not fit the saved scene");
    });
}

phy_capabilities capabilities(const phy_backend_options *options) {
    constexpr uint64_t features =
        PHY_FEATURE_2D | PHY_FEATURE_SLEEP | PHY_FEATURE_CCD | PHY_FEATURE_THREADS | PHY_FEATURE_SNAPSHOTS |
        PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS | PHY_FEATURE_AXIS_LOCKS | PHY_FEATURE_CONCAVE_MESHES |
        PHY_FEATURE_SURFACES | PHY_FEATURE_DRIVES | PHY_FEATURE_ROLLING_RESISTANCE | PHY_FEATURE_ONE_WAY |
        PHY_FEATURE_ACCELERATION_DRIVES | PHY_FEATURE_JOINT_FRICTION | PHY_FEATURE_SOFT_LIMITS | PHY_FEATURE_ARMATURE |
        PHY_FEATURE_WORLD_ALLOCATOR | PHY_FEATURE_CONTACT_CONTROL;
    return {features, (2u << PHY_MESH) - 1, (2u << PHY_TENDON) - 1, PHY_DETERMINISM_SAME_BUILD,
            read_options(options).substeps == 0 ? PHY_ACCURACY_PRECISE : PHY_ACCURACY_NONE};
}

uint64_t hash_options(const phy_backend_options *options) {
    return read_options(options).substeps;
}

const phy_backend_world_table world_table = {create, destroy, commit_changes, take_step, nullptr};

const phy_backend_snapshot_table snapshot_table = {PHY_BUILD_ID, measure_snapshot, save, restore};

const phy_backend backend = {PHY_CONTRACT_VERSION, "builtin",    PHY_VERSION_STRING, capabilities,
                             hash_options,         &world_table, &snapshot_table};

} // namespace

World::World(const phy_backend_setup &setup, const phy_builtin_options &options)
    : host(*setup.host), clock(make_clock(setup.dt, options.substeps)), refines(options.substeps == 0),
      joints(make_joint_solver(allocator, options.simd)), solver(allocator, options) {}

} // namespace phy_builtin

const phy_backend *phy_backend_builtin(void) {
    return &phy_builtin::backend;
}
