#include "core/backend/binding.h"

#include "base/fail.h"
#include "base/platform/clock.h"
#include "build_id.h"
#include "core/backend/contract.h"
#include "core/store/error_prefix.h"

#include <string.h>
#include <xxhash.h>

static void host_log(const phy_backend_host *host, phy_log_level level, const char *message) {
    const phy_world_def *def = ((const phyi_binding *)host)->def;
    if (def->on_log) {
        def->on_log(level, message, def->context);
    }
}

static phy_status host_fail(const phy_backend_host *host, phy_status status, uint32_t body, const char *message) {
    phyi_binding *binding = (phyi_binding *)host;
    binding->failure_recorded = true;
    phyi_fail(status, "backend \"%s\": %s", binding->caps.backend->name, message);
    return phyi_store_id(binding->store, PHYI_BODY, body) != 0
               ? phyi_error_prefix_object(binding->store, PHYI_BODY, body)
               : status;
}

static phyi_view begin_call(phyi_binding *binding, const phyi_store *store) {
    binding->store = store;
    binding->failure_recorded = false;
    return phyi_store_view(store);
}

static phy_status end_call(phyi_binding *binding, phy_status status) {
    if (status != PHY_OK && !binding->failure_recorded) {
        host_fail(&binding->host, status, PHY_NO_SLOT, "it failed, and gave no reason");
    }
    return status;
}

static bool init_binding(phyi_binding *binding, const phy_backend_options *options, const phyi_store *store) {
    if (options) {
        binding->options = phyi_allocate(&binding->host.allocator, 1, options->size);
        if (!binding->options) {
            return false;
        }
        memcpy(binding->options, options, options->size);
        binding->options->backend = binding->caps.backend->name;
    }
    for (phyi_kind kind = PHYI_BODY; kind < PHYI_KIND_COUNT; kind++) {
        if (!phyi_changes_reserve(&binding->changes, &binding->host.allocator, kind, store->slots[kind].count)) {
            return false;
        }
    }
    return true;
}

phyi_binding *phyi_binding_create(const phyi_binding_context *context, const phy_backend *backend,
                                  const phy_backend_options *options, const phyi_store *store) {
    phyi_caps caps;
    if (!phyi_caps_read(backend, options, &caps) || !phyi_caps_meet(&caps, context->def->required) ||
        !phyi_caps_allow_objects(&caps, store) ||
        !phyi_caps_allow_loops(&caps, store, &context->allocator, PHY_NO_SLOT, PHY_NO_SLOT)) {
        return NULL;
    }
    phyi_binding *binding = phyi_allocate(&context->allocator, 1, sizeof *binding);
    if (binding) {
        binding->host = (phy_backend_host){&phyi_geometry_services, context->allocator, context->tasks,
                                           phyi_clock_seconds,      host_log,           host_fail};
        binding->def = context->def;
        binding->caps = caps;
    }
    if (!binding || !init_binding(binding, options, store)) {
        phyi_binding_destroy(binding);
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for backend \"%s\"", backend->name);
        return NULL;
    }
    return binding;
}

void phyi_binding_discard_instance(phyi_binding *binding) {
    if (binding->instance) {
        binding->caps.backend->world->destroy(binding->instance);
        binding->instance = NULL;
    }
    phyi_changes_clear(&binding->changes);
}

void phyi_binding_destroy(phyi_binding *binding) {
    if (!binding) {
        return;
    }
    const phy_allocator allocator = binding->host.allocator;
    phyi_binding_discard_instance(binding);
    phyi_changes_free(&binding->changes, &allocator);
    phyi_free(&allocator, binding->options);
    phyi_free(&allocator, binding);
}

static phy_status start_instance(phyi_binding *binding, const phyi_store *store) {
    const phy_backend_setup setup = {&binding->host, binding->options, store->dimension, store->dt};
    phy_backend_instance *instance = NULL;
    const phy_status status = binding->caps.backend->world->create(&setup, &instance);
    if (status != PHY_OK) {
        return status;
    }
    binding->instance = instance;
    phyi_changes_mark_all(&binding->changes, store);
    return PHY_OK;
}

/* A commit, or with `snapshot` a restore. A commit that the backend refuses leaves its instance as it was, and the
 * edits pending. After any other failure the instance is discarded. */
static phy_status send_changes(phyi_binding *binding, const phyi_store *store, const void *snapshot, size_t size) {
    const phy_backend *backend = binding->caps.backend;
    const phyi_view view = begin_call(binding, store);
    phy_status status = binding->instance ? PHY_OK : start_instance(binding, store);
    if (status != PHY_OK) {
        return end_call(binding, status);
    }
    phy_changes changes;
    if (!phyi_changes_list(&binding->changes, store, &binding->host.allocator, &changes)) {
        status = host_fail(&binding->host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "no memory for the excluded pairs");
    } else if (snapshot) {
        status = backend->snapshots->restore(binding->instance, &view.scene, &changes, snapshot, size);
    } else if (changes.settings || changes.body_count > 0 || changes.collider_count > 0 || changes.joint_count > 0) {
        status = backend->world->commit(binding->instance, &view.scene, &changes);
    }
    const bool refused = status == PHY_ERROR_UNSUPPORTED || status == PHY_ERROR_LIMIT || status == PHY_ERROR_INVALID;
    if (status == PHY_OK) {
        phyi_changes_accept(&binding->changes, store, &changes);
    } else if (snapshot || !refused) {
        phyi_binding_discard_instance(binding);
    }
    return end_call(binding, status);
}

phy_status phyi_binding_commit(phyi_binding *binding, const phyi_store *store) {
    return send_changes(binding, store, NULL, 0);
}

phy_status phyi_binding_restore(phyi_binding *binding, const phyi_store *store, const void *bytes, size_t size) {
    return send_changes(binding, store, bytes, size);
}

static phy_status check_output(phyi_binding *binding, const phy_scene *scene, const phy_step_output *output) {
    bool in_range = true;
    for (uint32_t i = 0; i < output->body_count && in_range; i++) {
        const phy_moved_body *moved = &output->bodies[i];
        in_range = moved->body < scene->body_slots && phy_scene_body_at(scene, moved->body)->active;
        if (!phyi_is_state(&moved->state)) {
            return host_fail(&binding->host, PHY_ERROR_DIVERGED, moved->body,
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
    return in_range ? PHY_OK
                    : host_fail(&binding->host, PHY_ERROR_DIVERGED, PHY_NO_SLOT,
                                "it reported an object that does not exist");
}

phy_status phyi_binding_step(phyi_binding *binding, const phyi_store *store, const phy_contact_control *control,
                             const phy_step_input *input, phy_step_output *output) {
    phyi_view view = begin_call(binding, store);
    view.scene.control = control;
    *output = (phy_step_output){0};
    phy_status status = binding->caps.backend->world->step(binding->instance, &view.scene, input, output);
    if (status == PHY_OK) {
        status = check_output(binding, &view.scene, output);
    }
    if (status != PHY_OK) {
        phyi_binding_discard_instance(binding);
    }
    return end_call(binding, status);
}

void *phyi_binding_native(phyi_binding *binding, const phyi_store *store, uint32_t kind, uint32_t slot) {
    const phy_backend *backend = binding->caps.backend;
    const phyi_view view = begin_call(binding, store);
    void *native = backend->world->native ? backend->world->native(binding->instance, &view.scene, kind, slot) : NULL;
    if (!native && !binding->failure_recorded) {
        phyi_fail(PHY_ERROR_UNSUPPORTED, "backend \"%s\" has no object of its own for that one", backend->name);
    }
    return native;
}

static uint64_t hash_string(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

uint64_t phyi_binding_snapshot_tag(const phyi_binding *binding) {
    if (!binding || !(binding->caps.declared.features & PHY_FEATURE_SNAPSHOTS)) {
        return 0;
    }
    const phy_backend *backend = binding->caps.backend;
    const char *const makers[] = {PHY_BUILD_ID, backend->name, backend->engine_version, backend->snapshots->build_id};
    uint64_t tag = backend->hash_options ? backend->hash_options(binding->options) : 0;
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        tag = hash_string(makers[i], tag);
    }
    return tag | 1;
}

size_t phyi_binding_save_size(phyi_binding *binding, const phyi_store *store) {
    const phyi_view view = begin_call(binding, store);
    return binding->caps.backend->snapshots->size(binding->instance, &view.scene);
}

size_t phyi_binding_save(phyi_binding *binding, const phyi_store *store, void *bytes) {
    const phyi_view view = begin_call(binding, store);
    return binding->caps.backend->snapshots->save(binding->instance, &view.scene, bytes);
}
