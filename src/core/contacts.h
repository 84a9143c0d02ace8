/* The set of touching colliders and bodies, kept from the backend's reports, and the events of its changes. */
#ifndef PHYSICS_CORE_CONTACTS_H
#define PHYSICS_CORE_CONTACTS_H

#include "core/world.h"

/* Makes room for this many more touches and pairs. */
bool phyi_contacts_reserve(phyi_contact_set *contacts, const phy_allocator *allocator, size_t extra);
void phyi_contacts_clear(phyi_contact_set *contacts);
void phyi_contacts_free(phyi_contact_set *contacts, const phy_allocator *allocator);

/* The pair of two bodies, by ids of which `a` is the lower. If there is none, it is added in reserved room. */
uint32_t phyi_body_pair_find_or_add(phyi_contact_set *contacts, uint64_t a, uint64_t b);

/* Whether two colliders are solid, enabled and on different bodies. */
bool phyi_colliders_may_touch(const phyi_store *store, uint32_t collider_a, uint32_t collider_b);

/* Adds a touch of two colliders, of which `a` has the lower slot, in reserved room. */
phyi_contact *phyi_contact_add(phyi_store *store, uint32_t collider_a, uint32_t collider_b);

/* If it was its pair's last, the pair's end comes with the next events. */
void phyi_contact_remove(phyi_store *store, uint32_t index);

/* Ends the touches of one collider of a body, or of all for PHY_NO_SLOT. Their events come with the next step. */
void phyi_contacts_remove(phyi_store *store, uint32_t body, uint32_t collider);

/* The same for those that a body can no longer have, being disabled or not dynamic. */
void phyi_contacts_remove_impossible(phyi_store *store, uint32_t body);

/* The same for those that edits have parted, of a body that will not be simulated to find that out. */
void phyi_contacts_remove_separated(phyi_store *store, uint32_t body);

/* The collider on the body at one end of a touch. */
static inline uint32_t phyi_contact_collider(const phyi_contact_set *contacts, uint32_t end) {
    const phy_contact_report *report = &contacts->list.items[end / 2].report;
    return end % 2 == 0 ? report->collider_a : report->collider_b;
}

/* contacts_step.c */

/* Makes room for taking a step's reports, and adds the most events that they could cause to `event_room`. */
bool phyi_contacts_prepare(phy_world *world, const phy_step_output *output, size_t *event_room);

/* Takes the reports of a step whose bodies are in the store, and emits the events. */
void phyi_contacts_update(phy_world *world, const phy_step_output *output);

#endif
