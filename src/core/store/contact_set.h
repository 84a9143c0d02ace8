/* The contacts that persist from step to step: one for each pair of touching colliders, grouped by pair of bodies.
 * Events are about the pairs of bodies. */
#ifndef PHYSICS_CORE_STORE_CONTACT_SET_H
#define PHYSICS_CORE_STORE_CONTACT_SET_H

#include "base/containers/graph.h"
#include "base/containers/slots.h"
#include "base/containers/table.h"

#include <physics/backend.h>

/* Two colliders that touch. It is also an edge of the graph, whose end 0 is on the body of the lower collider slot. */
typedef struct phyi_contact {
    phy_contact_report report; /* the step's strongest, with the summed impulse and the top speed of all its reports */
    float strongest_impulse;   /* that report's own impulse */
    float earlier_speed;       /* the approach speed of the step before, if there was an impulse then */
    uint32_t pair;
    uint64_t step; /* the step count after its last report */
} phyi_contact;

/* Two bodies in contact. It stays until its end event is emitted, even if they are destroyed. */
typedef struct phyi_body_pair {
    phy_collider colliders[2]; /* those of its begin event; the body with the lower id comes first */
    uint64_t user_data[2];     /* the bodies', copied when their last contact ended */
    uint32_t contact_count;
    bool begun; /* its begin event has been emitted */

    /* Totals over its contacts, only within a step and only while it is dirty. */
    uint32_t strongest_contact, hit_contact;
    float impulse, approach_speed;
} phyi_body_pair;

typedef struct phyi_contact_set {
    phyi_table table; /* from the colliders' slots, the lower first, to an index in `list` */
    phyi_graph graph; /* bodies, with the contacts as edges */
    PHYI_ARRAY(phyi_contact) list;
    PHYI_ARRAY(uint32_t) successors; /* by contact: the one that was last reported after it, as a lookup hint */
    phyi_table pair_table;           /* from the bodies' ids, the lower first, to an index in `pairs` */
    PHYI_ARRAY(phyi_body_pair) pairs;
    phyi_set dirty_pairs; /* those that may have an event to emit */
} phyi_contact_set;

/* Makes room for `extra` more contacts and pairs. */
bool phyi_contacts_reserve(phyi_contact_set *contacts, const phy_allocator *allocator, size_t extra);
void phyi_contacts_clear(phyi_contact_set *contacts);
void phyi_contacts_free(phyi_contact_set *contacts, const phy_allocator *allocator);

/* The pair of two bodies, by ids of which `a` is the lower. If there is none, it is added in reserved room. */
uint32_t phyi_body_pair_find_or_add(phyi_contact_set *contacts, uint64_t a, uint64_t b);

/* The collider at one end of a contact's edge. */
static inline uint32_t phyi_contact_collider(const phyi_contact_set *contacts, uint32_t end) {
    const phy_contact_report *report = &contacts->list.items[end / 2].report;
    return end % 2 == 0 ? report->collider_a : report->collider_b;
}

#endif
