#include "proxy_backend.h"

static proxy_backend proxy;
static phy_backend_world_table table;
static const phy_backend_host *host; /* of the newest instance */
static phy_moved_body poisoned;

static phy_capabilities capabilities(const phy_backend_options *options) {
    (void)options;
    return proxy.capabilities;
}

static phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    host = setup->host;
    return proxy.real->world->create(setup, instance);
}

static phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    for (uint32_t i = 0; i < changes->body_count && proxy.commit_result != PHY_OK; i++) {
        if (changes->bodies[i].what & PHY_CHANGE_ADDED) {
            return host->fail(host, proxy.commit_result, changes->bodies[i].slot, "the proxy takes no more bodies");
        }
    }
    return proxy.real->world->commit(instance, scene, changes);
}

static phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    const phy_status status = proxy.real->world->step(instance, scene, input, output);
    if (status != PHY_OK || output->body_count == 0) {
        return status;
    }
    if (proxy.step_result != PHY_OK) {
        return host->fail(host, proxy.step_result, output->bodies[0].body, "the proxy's solver failed");
    }
    if (proxy.returns_nan) {
        poisoned = output->bodies[0];
        poisoned.state.pose.position.y = NAN;
        output->bodies = &poisoned;
        output->body_count = 1;
    }
    return PHY_OK;
}

proxy_backend *make_proxy_backend(const phy_backend *real, const phy_backend_options *options) {
    table = *real->world;
    table.create = create;
    table.commit = commit;
    table.step = step;
    proxy = (proxy_backend){.backend = *real, .real = real, .capabilities = real->capabilities(options)};
    proxy.backend.capabilities = capabilities;
    proxy.backend.world = &table;
    return &proxy;
}
