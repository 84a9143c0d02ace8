#include "core/backend/contract.h"

#include "base/check.h"

#include <string.h>

static bool check_tables(const phy_backend *backend, phy_capabilities declared) {
    const phy_backend_world_table *world = backend->world;
    const phy_backend_snapshot_table *snapshots = backend->snapshots;
    if (!world || !world->create || !world->destroy || !world->commit || !world->step) {
        return PHYI_REFUSE("backend \"%s\": its world table lacks create, destroy, commit or step", backend->name);
    }
    if ((declared.features & PHY_FEATURE_SNAPSHOTS) &&
        (!snapshots || !snapshots->build_id || !snapshots->size || !snapshots->save || !snapshots->restore)) {
        return PHYI_REFUSE("backend \"%s\": it declares snapshots, but its snapshot table is missing or incomplete",
                           backend->name);
    }
    return true;
}

phy_status phyi_backend_check(const phy_backend *backend) {
    if (!backend) {
        return phyi_fail(PHY_ERROR_INVALID, "the backend is NULL; if phy_backend_load gave it, the load failed");
    }
    if (backend->contract_version != PHY_CONTRACT_VERSION) {
        return phyi_fail(PHY_ERROR_UNSUPPORTED,
                         "backend: it keeps version %u of the contract, and this library version %u",
                         backend->contract_version, PHY_CONTRACT_VERSION);
    }
    if (!backend->name || !backend->engine_version || !backend->capabilities) {
        return phyi_fail(PHY_ERROR_INVALID, "backend: it lacks a name, an engine version or capabilities");
    }
    return check_tables(backend, backend->capabilities(NULL)) ? PHY_OK : PHY_ERROR_INVALID;
}

static bool check_options(const phy_backend *backend, const phy_backend_options *options) {
    enum {
        LARGEST_OPTIONS = 4096
    };
    if (options->size < sizeof *options || options->size > LARGEST_OPTIONS || !options->backend) {
        return PHYI_REFUSE("backend \"%s\": its options must start from their default function", backend->name);
    }
    return strcmp(options->backend, backend->name) == 0 ||
           PHYI_REFUSE("backend \"%s\": the options are those of backend \"%.60s\"", backend->name, options->backend);
}

bool phyi_caps_read(const phy_backend *backend, const phy_backend_options *options, phyi_caps *caps) {
    if (phyi_backend_check(backend) != PHY_OK || (options && !check_options(backend, options))) {
        return false;
    }
    *caps = (phyi_caps){backend, backend->capabilities(options)};
    const uint32_t solids = caps->declared.features & PHY_FEATURE_2D ? caps->declared.shapes : 0;
    caps->declared.shapes &= (1u << PHY_CIRCLE) - 1; /* the core makes the 2D shapes of solids */
    caps->declared.shapes |= (solids >> PHY_SPHERE & 1) << PHY_CIRCLE | (solids >> PHY_BOX & 1) << PHY_RECTANGLE;
    return check_tables(backend, caps->declared);
}

const char *phy_backend_name(const phy_backend *backend) {
    return phyi_backend_check(backend) == PHY_OK ? backend->name : "";
}

const char *phy_backend_engine_version(const phy_backend *backend) {
    return phyi_backend_check(backend) == PHY_OK ? backend->engine_version : "";
}

phy_capabilities phy_backend_capabilities(const phy_backend *backend, const phy_backend_options *options) {
    phyi_caps caps;
    return phyi_caps_read(backend, options, &caps) ? caps.declared : (phy_capabilities){0};
}
