/* Adding and removing the store's contacts. Removing a pair's last contact marks the pair dirty, and the next step
 * emits its end event. Nothing here allocates. */
#ifndef PHYSICS_CORE_STORE_CONTACTS_H
#define PHYSICS_CORE_STORE_CONTACTS_H

#include "core/store/store.h"

/* Whether two colliders are solid, enabled and on different bodies. */
bool phyi_colliders_may_touch(const phyi_store *store, uint32_t collider_a, uint32_t collider_b);

/* `collider_a` has the lower slot. Room must have been reserved. */
phyi_contact *phyi_contact_add(phyi_store *store, uint32_t collider_a, uint32_t collider_b);
void phyi_contact_remove(phyi_store *store, uint32_t index);

/* Removes the contacts of one collider of a body, or of all its colliders for PHY_NO_SLOT. */
void phyi_contacts_remove(phyi_store *store, uint32_t body, uint32_t collider);

/* Removes the contacts that a body can no longer have: it is disabled, or neither body is dynamic. */
void phyi_contacts_remove_impossible(phyi_store *store, uint32_t body);

/* Removes a body's contacts that edits have moved apart or filtered out. It is for a body that is put to sleep, which
 * no step will look at. */
void phyi_contacts_remove_separated(phyi_store *store, uint32_t body);

#endif
