// The backend's tables, its options, and the boundary that no exception crosses.
#include "build_id.h"
#include "snapshot.hpp"
#include "step.hpp"
#include "world.hpp"

#include <cstdio>

namespace phy_bullet {
namespace {

// By default a step has at least this many substeps, and at least this many to a second.
constexpr uint32_t least_substeps = 4;
constexpr double least_substep_rate = 240;

StepClock make_clock(double dt, uint32_t substeps) {
    if (substeps == 0) {
        const double needed = std::ceil(dt * least_substep_rate - 0.01); // a step given as a float may be a hair long
        substeps = static_cast<uint32_t>(std::clamp<double>(needed, least_substeps, PHY_BULLET_MAX_SUBSTEPS));
    }
    return {static_cast<float>(dt), static_cast<float>(dt / substeps), substeps};
}

// An older, shorter struct gets the defaults for what it lacks.
phy_bullet_options read_options(const phy_backend_options *given) {
    phy_bullet_options options = phy_bullet_options_default();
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

phy_status check_options(const phy_backend_host &host, const phy_bullet_options &options) {
    const struct {
        const char *name;
        uint32_t value, least, most;
    } fields[] = {{"solver", value_of(options.solver), 0, PHY_BULLET_SOLVER_SEQUENTIAL_IMPULSE},
                  {"simd", value_of(options.simd), 0, PHY_BULLET_SIMD_PORTABLE},
                  {"substeps", options.substeps, 0, PHY_BULLET_MAX_SUBSTEPS},
                  {"iterations", options.iterations, 1, PHY_BULLET_MAX_ITERATIONS}};
    for (const auto &field : fields) {
        if (field.value < field.least || field.value > field.most) {
            char message[128];
            std::snprintf(message, sizeof message, "phy_bullet_options.%s is %u; it must be from %u to %u", field.name,
                          field.value, field.least, field.most);
            return host.fail(&host, PHY_ERROR_INVALID, PHY_NO_SLOT, message);
        }
    }
    return PHY_OK;
}

template <typename Call>
phy_status guarded(const phy_backend_host &host, Call call) {
    try {
        return call();
    } catch (const TooManyPairs &failure) {
        return host.fail(&host, PHY_ERROR_LIMIT, failure.body,
                         "too many colliders overlap; the limit is 2,097,152 pairs, and 32 more for each collider");
    } catch (const std::exception &) { // containers throw only when they cannot grow
        return host.fail(&host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
    }
}

World &world_of(phy_backend_instance *instance) {
    return *reinterpret_cast<World *>(instance);
}

phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    const phy_bullet_options options = read_options(setup->options);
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

void *find_native(phy_backend_instance *instance, const phy_scene *scene, uint32_t kind, uint32_t slot) {
    World &world = world_of(instance);
    void *object = nullptr;
    guarded(world.host, [&] {
        if (!world.mirror) {
            world.mirror = make_mirror(world.host);
        }
        object = world.mirror->find(*scene, kind, slot);
        return PHY_OK;
    });
    return object;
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
    const bool wide = value_of(read_options(options).solver) == PHY_BULLET_SOLVER_WIDE;
    constexpr uint64_t features = PHY_FEATURE_2D | PHY_FEATURE_SLEEP | PHY_FEATURE_CCD | PHY_FEATURE_SNAPSHOTS |
                                  PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_JOINT_REACTIONS | PHY_FEATURE_AXIS_LOCKS |
                                  PHY_FEATURE_CONCAVE_MESHES | PHY_FEATURE_SURFACES | PHY_FEATURE_DRIVES;
    return {features | (wide ? uint64_t{PHY_FEATURE_THREADS} : 0), (2u << PHY_MESH) - 1, (2u << PHY_GEAR) - 1,
            PHY_DETERMINISM_SAME_BUILD};
}

uint64_t hash_options(const phy_backend_options *given) {
    const phy_bullet_options options = read_options(given);
    const uint64_t iterations = value_of(options.solver) == PHY_BULLET_SOLVER_WIDE ? 0 : options.iterations;
    return iterations << 32 | options.substeps;
}

const phy_backend_world_table world_table = {create, destroy, commit_changes, take_step, find_native};

const phy_backend_snapshot_table snapshot_table = {PHY_BUILD_ID, measure_snapshot, save, restore};

// Bullet gives 3.25 as 325.
const char engine_version[] = {'0' + BT_BULLET_VERSION / 100, '.', '0' + BT_BULLET_VERSION / 10 % 10,
                               '0' + BT_BULLET_VERSION % 10, '\0'};

const phy_backend backend = {PHY_CONTRACT_VERSION, "bullet",     engine_version, capabilities,
                             hash_options,         &world_table, &snapshot_table};

} // namespace

World::World(const phy_backend_setup &setup, const phy_bullet_options &options)
    : host(*setup.host), clock(make_clock(setup.dt, options.substeps)),
      refines(options.substeps == 0 && options.solver == PHY_BULLET_SOLVER_WIDE),
      joints(make_joint_solver(allocator, options.simd)), solver(allocator, options) {}

} // namespace phy_bullet

const phy_backend *phy_backend_bullet(void) {
    return &phy_bullet::backend;
}
