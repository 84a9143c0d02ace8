/* A backend bound to one world: its instance, the host services that it calls, and the edits that it has not seen.
 * Every call from the core into a backend's instance goes through here. Each function records why it fails. */
#ifndef PHYSICS_CORE_BACKEND_BINDING_H
#define PHYSICS_CORE_BACKEND_BINDING_H

#include "core/backend/capabilities.h"
#include "core/backend/changes.h"

#include <physics/world.h>

/* What a world lends to its backend. */
typedef struct phyi_binding_context {
    const phy_world_def *def; /* for `required` and on_log; it must outlive the binding */
    phy_allocator allocator;
    phy_task_runner tasks;
} phyi_binding_context;

typedef struct phyi_binding {
    phy_backend_host host; /* first, so that its functions can cast it to the binding */
    const phy_world_def *def;
    phyi_caps caps;
    phy_backend_options *options;   /* a copy, or NULL */
    phy_backend_instance *instance; /* NULL when the next commit must create one */
    const phyi_store *store;        /* the one that the call under way shows the backend */
    bool failure_recorded;          /* the backend has called host.fail in that call */
    phyi_changes changes;
} phyi_binding;

/* NULL unless the backend can run all that is in `store`. The first commit creates the instance. */
phyi_binding *phyi_binding_create(const phyi_binding_context *context, const phy_backend *backend,
                                  const phy_backend_options *options, const phyi_store *store);
void phyi_binding_destroy(phyi_binding *binding);

/* Destroys the instance, so that the next commit builds a new one from the store. */
void phyi_binding_discard_instance(phyi_binding *binding);

/* Sends the pending edits to the backend, all or nothing. */
phy_status phyi_binding_commit(phyi_binding *binding, const phyi_store *store);

/* `control` may be NULL. On success, the output's slots are in range and its bodies' states are finite. */
phy_status phyi_binding_step(phyi_binding *binding, const phyi_store *store, const phy_contact_control *control,
                             const phy_step_input *input, phy_step_output *output);

/* The backend's own object in a slot. No edit may be pending. */
void *phyi_binding_native(phyi_binding *binding, const phyi_store *store, uint32_t kind, uint32_t slot);

/* A hash of the backend, its options and the build. Solver state is restored only under the tag that it was saved with.
 * It is 0 for a NULL binding, or a backend that saves no state. */
uint64_t phyi_binding_snapshot_tag(const phyi_binding *binding);

/* The most bytes of solver state that phyi_binding_save will write, and the bytes that it wrote. The tag must not
 * be 0. */
size_t phyi_binding_save_size(phyi_binding *binding, const phyi_store *store);
size_t phyi_binding_save(phyi_binding *binding, const phyi_store *store, void *bytes);

/* A commit that also restores saved solver state. */
phy_status phyi_binding_restore(phyi_binding *binding, const phyi_store *store, const void *bytes, size_t size);

/* `binding` is NULL for a detached world, which allows everything. */
static inline const phyi_caps *phyi_binding_caps(const phyi_binding *binding) {
    static const phyi_caps everything = {0};
    return binding ? &binding->caps : &everything;
}

#endif
