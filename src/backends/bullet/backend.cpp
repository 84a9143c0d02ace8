// The backend's tables, its options, and the boundary that no exception crosses.
#include "backends/bullet/stock.hpp"
#include "backends/bullet/world.hpp"
#include "build_id.h"

#include <cstdio>
#include <cstring>
#include <string_view>

namespace phy_bullet {
namespace {

// An older, shorter struct gets the defaults for what it lacks.
phy_bullet_options read_options(const phy_backend_options *given) {
    phy_bullet_options options = phy_bullet_options_default();
    if (given != nullptr) {
        std::memcpy(&options, given, std::min<size_t>(given->size, sizeof options));
    }
    return options;
}

struct Option {
    const char *name;
    double value, least, most;
};

std::array<Option, 7> list_options(const phy_bullet_options &options) {
    return {{{"stock", options.stock ? 1.0 : 0.0, 0, 1},
             {"substeps", static_cast<double>(options.substeps), 0, PHY_BULLET_MAX_SUBSTEPS},
             {"iterations", static_cast<double>(options.iterations), 1, PHY_BULLET_MAX_ITERATIONS},
             {"residual", options.residual, 0, 1},
             {"warm_starting", options.warm_starting, 0, 1},
             {"joint_erp", options.joint_erp, 0, 1},
             {"contact_erp", options.contact_erp, 0, 1}}};
}

template <typename Call>
phy_status guarded(const phy_backend_host &host, Call call) {
    try {
        call();
        return PHY_OK;
    } catch (const Failure &failure) {
        return host.fail(&host, failure.status, failure.body, failure.message);
    } catch (const std::bad_alloc &) {
        return host.fail(&host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
    } catch (...) {
        return host.fail(&host, PHY_ERROR_DIVERGED, PHY_NO_SLOT,
                         "an action, a constraint or a callback of the game's threw an exception");
    }
}

Instance &instance_of(phy_backend_instance *instance) {
    return *reinterpret_cast<Instance *>(instance);
}

// Stock mode declares no snapshots.
World &world_of(phy_backend_instance *instance) {
    return static_cast<World &>(instance_of(instance));
}

phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    const phy_bullet_options options = read_options(setup->options);
    for (const Option &option : list_options(options)) {
        if (!(option.value >= option.least && option.value <= option.most)) {
            char message[128];
            std::snprintf(message, sizeof message, "phy_bullet_options.%s is %g; it must be from %g to %g", option.name,
                          option.value, option.least, option.most);
            return setup->host->fail(setup->host, PHY_ERROR_INVALID, PHY_NO_SLOT, message);
        }
    }
    return guarded(*setup->host, [&] {
        std::unique_ptr<Instance> made =
            options.stock ? make_stock_instance(*setup, options) : std::make_unique<World>(*setup, options);
        *instance = reinterpret_cast<phy_backend_instance *>(made.release());
    });
}

void destroy(phy_backend_instance *instance) {
    delete &instance_of(instance);
}

phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    return guarded(instance_of(instance).host, [&] { instance_of(instance).commit(*scene, *changes); });
}

phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                phy_step_output *output) {
    return guarded(instance_of(instance).host, [&] { instance_of(instance).step(*scene, *input, *output); });
}

void *native(phy_backend_instance *instance, const phy_scene * /*scene*/, uint32_t kind, uint32_t slot) {
    return instance_of(instance).native(kind, slot);
}

size_t measure_snapshot(phy_backend_instance *instance, const phy_scene * /*scene*/) {
    return world_of(instance).save(nullptr);
}

size_t save(phy_backend_instance *instance, const phy_scene * /*scene*/, void *bytes) {
    return world_of(instance).save(static_cast<unsigned char *>(bytes));
}

phy_status restore(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes,
                   const void *bytes, size_t size) {
    return guarded(instance_of(instance).host, [&] {
        world_of(instance).commit(*scene, *changes);
        world_of(instance).restore(*scene, static_cast<const unsigned char *>(bytes), size);
    });
}

phy_capabilities capabilities(const phy_backend_options *options) {
    constexpr uint32_t shapes = (2u << PHY_MESH) - 1;
    constexpr uint64_t stock = PHY_FEATURE_2D | PHY_FEATURE_SLEEP | PHY_FEATURE_JOINT_LOOPS | PHY_FEATURE_AXIS_LOCKS |
                               PHY_FEATURE_CONCAVE_MESHES;
    constexpr uint64_t added = PHY_FEATURE_CCD | PHY_FEATURE_JOINT_REACTIONS | PHY_FEATURE_SNAPSHOTS |
                               PHY_FEATURE_SURFACES | PHY_FEATURE_DRIVES | PHY_FEATURE_ROLLING_RESISTANCE |
                               PHY_FEATURE_ONE_WAY | PHY_FEATURE_ACCELERATION_DRIVES | PHY_FEATURE_JOINT_FRICTION |
                               PHY_FEATURE_SOFT_LIMITS | PHY_FEATURE_ARMATURE | PHY_FEATURE_CONTACT_CONTROL;
    const phy_bullet_options chosen = read_options(options);
    if (chosen.stock) {
        return {stock, shapes, (2u << PHY_SPHERICAL) - 1, PHY_DETERMINISM_SAME_BUILD, PHY_ACCURACY_NONE};
    }
    const bool is_tuned = chosen.substeps != 0 || chosen.iterations < phy_bullet_options_default().iterations ||
                          chosen.residual + chosen.warm_starting + chosen.joint_erp + chosen.contact_erp != 0;
    return {stock | added, shapes, (2u << PHY_GEAR) - 1, PHY_DETERMINISM_SAME_BUILD,
            is_tuned ? PHY_ACCURACY_NONE : PHY_ACCURACY_STANDARD};
}

uint64_t hash_options(const phy_backend_options *given) {
    const std::array<Option, 7> options = list_options(read_options(given));
    std::array<double, 7> values;
    std::transform(options.begin(), options.end(), values.begin(), [](const Option &option) { return option.value; });
    return std::hash<std::string_view>()({reinterpret_cast<const char *>(values.data()), sizeof values});
}

const phy_backend_world_table world_table = {create, destroy, commit, step, native};

const phy_backend_snapshot_table snapshot_table = {PHY_BUILD_ID, measure_snapshot, save, restore};

// Bullet gives 3.25 as 325.
const char engine_version[] = {'0' + BT_BULLET_VERSION / 100, '.', '0' + BT_BULLET_VERSION / 10 % 10,
                               '0' + BT_BULLET_VERSION % 10, '\0'};

const phy_backend backend = {PHY_CONTRACT_VERSION, "bullet",     engine_version, capabilities,
                             hash_options,         &world_table, &snapshot_table};

} // namespace
} // namespace phy_bullet

const phy_backend *phy_backend_bullet(void) {
    return &phy_bullet::backend;
}
