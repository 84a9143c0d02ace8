/* The tables that the core calls, and the copying of bodies in and out. */
#include "marbles.h"

#include <string.h>

static void release(const phy_backend_host *host, void *memory) {
    if (memory) {
        host->allocator.free(memory, host->allocator.context);
    }
}

bool marbles_reserve(const marbles *self, marbles_list *list, size_t size) {
    if (size <= list->capacity) {
        return true;
    }
    void *larger = self->host->allocator.allocate(2 * size, self->host->allocator.context);
    if (!larger) {
        return false;
    }
    if (list->items) {
        memcpy(larger, list->items, list->capacity);
    }
    release(self->host, list->items);
    *list = (marbles_list){larger, 2 * size};
    return true;
}

phy_status marbles_out_of_memory(const phy_backend_host *host) {
    return host->fail(host, PHY_ERROR_OUT_OF_MEMORY, PHY_NO_SLOT, "out of memory");
}

static phy_status create(const phy_backend_setup *setup, phy_backend_instance **instance) {
    const phy_backend_host *host = setup->host;
    marbles *self = host->allocator.allocate(sizeof *self, host->allocator.context);
    if (!self) {
        return marbles_out_of_memory(host);
    }
    *self = (marbles){.host = host, .dt = (float)setup->dt};
    *instance = (phy_backend_instance *)self;
    return PHY_OK;
}

static void destroy(phy_backend_instance *instance) {
    marbles *self = (marbles *)instance;
    release(self->host, self->bodies.items);
    release(self->host, self->contacts.items);
    release(self->host, self->moved.items);
    release(self->host, self->reports.items);
    release(self->host, self);
}

/* An engine with objects of its own would apply the changes to them here. This one only makes room. */
static phy_status commit(phy_backend_instance *instance, const phy_scene *scene, const phy_changes *changes) {
    (void)changes;
    marbles *self = (marbles *)instance;
    const bool has_room = marbles_reserve(self, &self->bodies, scene->body_slots * sizeof(marbles_body)) &&
                          marbles_reserve(self, &self->moved, scene->body_slots * sizeof(phy_moved_body));
    return has_room ? PHY_OK : marbles_out_of_memory(self->host);
}

static void read_bodies(marbles *self, const phy_scene *scene, const phy_step_input *input) {
    marbles_body *bodies = self->bodies.items;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        const phy_scene_body *record = phy_scene_body_at(scene, slot);
        if (!record->active) {
            continue;
        }
        bodies[slot] = (marbles_body){.frame = phy_pose_multiply(record->state.pose, marbles_mass_frame(record)),
                                      .velocity = record->state.linear_velocity,
                                      .spin = record->state.angular_velocity};
        if (marbles_is_dynamic(record)) {
            const phy_vec3 inertia = record->mass.inertia;
            bodies[slot].inverse_mass = 1 / record->mass.mass;
            bodies[slot].inverse_inertia = phy_vec3_make(1 / inertia.x, 1 / inertia.y, 1 / inertia.z);
        }
    }
    for (uint32_t i = 0; i < input->load_count; i++) {
        bodies[input->loads[i].body].force = input->loads[i].force;
        bodies[input->loads[i].body].torque = input->loads[i].torque;
    }
}

static void report_bodies(marbles *self, const phy_scene *scene, phy_step_output *output) {
    const marbles_body *bodies = self->bodies.items;
    phy_moved_body *moved = self->moved.items;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        if (marbles_is_dynamic(phy_scene_body_at(scene, slot))) {
            const marbles_body *body = &bodies[slot];
            const phy_pose origin =
                phy_pose_multiply(body->frame, phy_pose_inverse(marbles_mass_frame(phy_scene_body_at(scene, slot))));
            moved[output->body_count++] = (phy_moved_body){slot, true, {origin, body->velocity, body->spin}};
        }
    }
    output->bodies = moved;
}

static void report_contacts(marbles *self, const phy_scene *scene, phy_step_output *output) {
    marbles_contact *contacts = self->contacts.items;
    phy_contact_report *reports = self->reports.items;
    for (uint32_t i = 0; i < self->contact_count; i++) {
        marbles_locate_contact(&contacts[i], scene);
        if (contacts[i].report.impulse > 0 || contacts[i].report.separation < PHY_PART_DISTANCE) {
            reports[output->contact_count++] = contacts[i].report;
        }
    }
    output->contacts = reports;
    output->profile.pairs = output->profile.contacts = self->contact_count;
}

static phy_status step(phy_backend_instance *instance, const phy_scene *scene, const phy_step_input *input,
                       phy_step_output *output) {
    marbles *self = (marbles *)instance;
    read_bodies(self, scene, input);
    const phy_status status = marbles_find_contacts(self, scene);
    if (status != PHY_OK) {
        return status;
    }
    if (!marbles_reserve(self, &self->reports, self->contact_count * sizeof(phy_contact_report))) {
        return marbles_out_of_memory(self->host);
    }
    marbles_simulate(self, scene);
    report_bodies(self, scene, output);
    report_contacts(self, scene, output);
    return PHY_OK;
}

static phy_capabilities capabilities(const phy_backend_options *options) {
    (void)options;
    return (phy_capabilities){.features = PHY_FEATURE_WORLD_ALLOCATOR,
                              .shapes = 1u << PHY_SPHERE | 1u << PHY_PLANE,
                              .determinism = PHY_DETERMINISM_SAME_BUILD,
                              .accuracy = PHY_ACCURACY_PRECISE};
}

PHY_API const phy_backend *phy_backend_marbles(void);
PHY_API const phy_backend *phy_backend_entry(void);

const phy_backend *phy_backend_marbles(void) {
    static const phy_backend_world_table world = {.create = create, .destroy = destroy, .commit = commit, .step = step};
    static const phy_backend backend = {.contract_version = PHY_CONTRACT_VERSION,
                                        .name = "marbles",
                                        .engine_version = "1",
                                        .capabilities = capabilities,
                                        .world = &world};
    return &backend;
}

const phy_backend *phy_backend_entry(void) {
    return phy_backend_marbles();
}
