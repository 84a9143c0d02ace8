#include "core/step/contacts.h"

#include "base/containers/sort.h"
#include "core/step/events.h"
#include "core/store/contacts.h"
#include "core/store/planar.h"

/* Walking one body's list of contacts costs about as much as scanning this many entries of the table. */
enum {
    SCAN_ADVANTAGE = 16
};

static bool is_contact_of(const phyi_table *table, uint32_t index, uint32_t a, uint32_t b) {
    return index < table->entries.count && table->entries.items[index].used && table->entries.items[index].a == a &&
           table->entries.items[index].b == b;
}

static bool is_near(const phy_contact_report *report, float distance) {
    return report->impulse > 0 || report->separation <= distance;
}

/* Finds each report's contact, and returns how many have none yet. Reports mostly come in the same order as in the last
 * step, so the contact that followed the previous one then is tried before the hash table. */
static uint32_t match_reports(phy_world *world, const phy_step_output *output) {
    const phyi_table *table = &world->store.contacts.table;
    uint32_t *successors = world->store.contacts.successors.items;
    uint32_t previous = PHY_NO_SLOT, unmatched = 0;
    for (uint32_t i = 0; i < output->contact_count; i++) {
        const phy_contact_report *report = &output->contacts[i];
        const uint32_t a = report->collider_a < report->collider_b ? report->collider_a : report->collider_b;
        const uint32_t b = report->collider_a ^ report->collider_b ^ a;
        uint32_t index = previous == PHY_NO_SLOT ? PHY_NO_SLOT : successors[previous];
        if (!is_contact_of(table, index, a, b)) {
            index = phyi_table_find(table, a, b);
            if (previous != PHY_NO_SLOT && index != PHY_NO_SLOT) {
                successors[previous] = index;
            }
        }
        world->reported.items[i] = index;
        previous = index == PHY_NO_SLOT ? previous : index;
        unmatched += index == PHY_NO_SLOT;
    }
    return unmatched;
}

bool phyi_contacts_prepare(phy_world *world, const phy_step_output *output, size_t *event_room) {
    phyi_contact_set *contacts = &world->store.contacts;
    if (!PHYI_RESERVE(&world->allocator, world->reported, output->contact_count)) {
        return false;
    }
    const uint32_t unmatched = match_reports(world, output);
    const size_t pairs = (size_t)contacts->pair_table.used + unmatched;
    *event_room += pairs + (world->has_stay_or_hit_events ? output->contact_count : 0);
    return phyi_contacts_reserve(contacts, &world->allocator, unmatched) &&
           PHYI_RESERVE(&world->allocator, world->pair_order, pairs);
}

static void copy_lower_slot_first(phy_contact_report *ordered, const phy_contact_report *report) {
    *ordered = *report;
    if (report->collider_a > report->collider_b) {
        ordered->collider_a = report->collider_b;
        ordered->collider_b = report->collider_a;
        ordered->normal = phy_vec3_negate(report->normal);
    }
}

static void merge_report(phyi_contact *contact, const phy_contact_report *report) {
    const phy_contact_report sum = contact->report;
    if (report->impulse > contact->strongest_impulse ||
        (report->impulse == contact->strongest_impulse && report->separation < sum.separation)) {
        copy_lower_slot_first(&contact->report, report);
        contact->strongest_impulse = report->impulse;
    }
    contact->report.impulse = sum.impulse + report->impulse;
    contact->report.separation = fminf(sum.separation, report->separation);
    contact->report.approach_speed = fmaxf(sum.approach_speed, report->approach_speed);
}

/* Adds the contact of an unmatched report, unless an earlier report of this step has. PHY_NO_SLOT if it starts none. */
static uint32_t start_contact(phyi_store *store, const phy_contact_report *report) {
    phy_contact_report ordered;
    copy_lower_slot_first(&ordered, report);
    if (!is_near(report, PHY_TOUCH_DISTANCE) ||
        !phyi_colliders_may_touch(store, ordered.collider_a, ordered.collider_b)) {
        return PHY_NO_SLOT;
    }
    const uint32_t index = phyi_table_find(&store->contacts.table, ordered.collider_a, ordered.collider_b);
    if (index != PHY_NO_SLOT) {
        return index;
    }
    const phyi_contact *contact = phyi_contact_add(store, ordered.collider_a, ordered.collider_b);
    phyi_set_add(&store->contacts.dirty_pairs, contact->pair);
    return (uint32_t)(contact - store->contacts.list.items);
}

/* On entry `reported` holds each report's match. On return it lists the contacts that were reported, each once. A
 * contact starts at PHY_TOUCH_DISTANCE and lasts until PHY_PART_DISTANCE: that hysteresis keeps it from flickering. */
static void store_reports(phy_world *world, const phy_step_output *output) {
    phyi_store *store = &world->store;
    uint32_t *reported = world->reported.items, count = 0;
    for (uint32_t i = 0; i < output->contact_count; i++) {
        const phy_contact_report *report = &output->contacts[i];
        const uint32_t index = reported[i] != PHY_NO_SLOT ? reported[i] : start_contact(store, report);
        if (index == PHY_NO_SLOT || !is_near(report, PHY_PART_DISTANCE)) {
            continue;
        }
        phyi_contact *contact = &store->contacts.list.items[index];
        if (contact->step == store->step_count) {
            merge_report(contact, report);
            continue;
        }
        contact->earlier_speed = contact->report.impulse > 0 ? contact->report.approach_speed : 0;
        copy_lower_slot_first(&contact->report, report);
        contact->strongest_impulse = report->impulse;
        contact->step = store->step_count;
        reported[count++] = index;
    }
    world->reported.count = count;
}

static const phyi_body *body_at_end(const phyi_store *store, uint32_t end) {
    return &store->bodies.items[store->contacts.graph.ends.items[end].body];
}

static bool wants_stay(const phyi_store *store, uint32_t contact) {
    return body_at_end(store, 2 * contact)->stay_events || body_at_end(store, 2 * contact + 1)->stay_events;
}

/* A solver may slow an impact in one step and finish it in the next. The second part is slower, and no new hit. */
static bool is_hit(const phyi_store *store, uint32_t index) {
    const phyi_contact *contact = &store->contacts.list.items[index];
    const float speed = contact->report.approach_speed;
    return contact->report.impulse > 0 && speed > contact->earlier_speed &&
           speed >= fminf(body_at_end(store, 2 * index)->hit_speed, body_at_end(store, 2 * index + 1)->hit_speed);
}

static bool was_simulated(const phyi_store *store, uint32_t end) {
    const uint32_t body = store->contacts.graph.ends.items[end].body;
    return store->histories.items[body].moved_step == store->step_count &&
           store->scene_bodies.items[body].type == PHY_DYNAMIC;
}

static inline void end_if_unreported(phyi_store *store, uint32_t index) {
    if (store->contacts.list.items[index].step != store->step_count &&
        (was_simulated(store, 2 * index) || was_simulated(store, 2 * index + 1))) {
        phyi_contact_remove(store, index);
    }
}

static void end_unreported(phyi_store *store, const phy_step_output *output) {
    const phyi_table *table = &store->contacts.table;
    if (table->entries.count / SCAN_ADVANTAGE < output->body_count) {
        for (uint32_t index = 0; index < table->entries.count; index++) {
            if (table->entries.items[index].used) {
                end_if_unreported(store, index);
            }
        }
        return;
    }
    for (uint32_t i = 0; i < output->body_count; i++) {
        PHYI_EACH_END (end, &store->contacts.graph, output->bodies[i].body) {
            end_if_unreported(store, end / 2);
        }
    }
}

/* Adds a contact, with all its reports merged, to its pair's totals for the step. */
static void add_to_pair(phyi_store *store, uint32_t index) {
    phyi_contact_set *contacts = &store->contacts;
    const phyi_contact *list = contacts->list.items;
    const phy_contact_report *report = &list[index].report;
    phyi_body_pair *pair = &contacts->pairs.items[list[index].pair];
    pair->impulse += report->impulse;
    pair->approach_speed = fmaxf(pair->approach_speed, report->approach_speed);
    if (pair->strongest_contact == PHY_NO_SLOT || report->impulse > list[pair->strongest_contact].report.impulse) {
        pair->strongest_contact = index;
    }
    if (is_hit(store, index) &&
        (pair->hit_contact == PHY_NO_SLOT || report->approach_speed > list[pair->hit_contact].report.approach_speed)) {
        pair->hit_contact = index;
    }
}

static phy_event contact_event(const phyi_store *store, phy_event_type type, const phyi_pair_key *key,
                               uint32_t contact) {
    const phyi_body_pair *pair = &store->contacts.pairs.items[key->pair];
    const phy_contact_report *report = &store->contacts.list.items[contact].report;
    const phy_scene_collider *colliders = store->scene_colliders.items;
    const bool flipped = colliders[report->collider_a].body != phyi_id_slot(key->a);
    const phy_scene_collider *a = &colliders[flipped ? report->collider_b : report->collider_a];
    const phy_scene_collider *b = &colliders[flipped ? report->collider_a : report->collider_b];
    const phy_contact_report told = phyi_contact_in_plane(store, *report);
    return (phy_event){.type = type,
                       .body_a = {key->a},
                       .body_b = {key->b},
                       .collider_a = {a->id},
                       .collider_b = {b->id},
                       .point = told.point,
                       .normal = flipped ? phy_vec3_negate(report->normal) : report->normal,
                       .impulse = pair->impulse,
                       .approach_speed = type == PHY_CONTACT_HIT ? report->approach_speed : pair->approach_speed,
                       .surface_a = phyi_collider_material(a, report->triangle)->surface,
                       .surface_b = phyi_collider_material(b, report->triangle)->surface,
                       .triangle = told.triangle};
}

static void emit_pair_events(phy_world *world, const phyi_pair_key *key) {
    phyi_store *store = &world->store;
    phyi_body_pair *pair = &store->contacts.pairs.items[key->pair];
    if (pair->contact_count == 0) {
        phyi_event_emit(world, (phy_event){.type = PHY_CONTACT_END,
                                           .body_a = {key->a},
                                           .body_b = {key->b},
                                           .collider_a = pair->colliders[0],
                                           .collider_b = pair->colliders[1],
                                           .user_data_a = pair->user_data[0],
                                           .user_data_b = pair->user_data[1]});
        phyi_table_remove(&store->contacts.pair_table, key->pair);
        return;
    }
    if (!pair->begun) {
        const phy_event begin = contact_event(store, PHY_CONTACT_BEGIN, key, pair->strongest_contact);
        pair->colliders[0] = begin.collider_a;
        pair->colliders[1] = begin.collider_b;
        pair->begun = true;
        phyi_event_emit(world, begin);
    } else if (pair->strongest_contact != PHY_NO_SLOT && wants_stay(store, pair->strongest_contact)) {
        phyi_event_emit(world, contact_event(store, PHY_CONTACT_STAY, key, pair->strongest_contact));
    }
    if (pair->hit_contact != PHY_NO_SLOT) {
        phyi_event_emit(world, contact_event(store, PHY_CONTACT_HIT, key, pair->hit_contact));
    }
    pair->strongest_contact = pair->hit_contact = PHY_NO_SLOT;
    pair->impulse = pair->approach_speed = 0;
}

static bool key_precedes(const void *left, const void *right) {
    const phyi_pair_key *a = left, *b = right;
    return a->a != b->a ? a->a < b->a : a->b < b->b;
}

static void emit_events(phy_world *world) {
    phyi_contact_set *contacts = &world->store.contacts;
    const uint32_t count = contacts->dirty_pairs.slots.count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t pair = contacts->dirty_pairs.slots.items[i];
        const phyi_table_entry *bodies = &contacts->pair_table.entries.items[pair];
        world->pair_order.items[i] = (phyi_pair_key){bodies->a, bodies->b, pair};
    }
    phyi_set_clear(&contacts->dirty_pairs);
    phyi_sort(world->pair_order.items, count, sizeof(phyi_pair_key), key_precedes);
    for (uint32_t i = 0; i < count; i++) {
        emit_pair_events(world, &world->pair_order.items[i]);
    }
}

void phyi_contacts_update(phy_world *world, const phy_step_output *output) {
    phyi_store *store = &world->store;
    phyi_contact_set *contacts = &store->contacts;
    store_reports(world, output);
    for (uint32_t i = 0; i < world->reported.count && world->has_stay_or_hit_events; i++) {
        const uint32_t contact = world->reported.items[i];
        if (wants_stay(store, contact) || is_hit(store, contact)) {
            phyi_set_add(&contacts->dirty_pairs, contacts->list.items[contact].pair);
        }
    }
    for (uint32_t i = 0; i < world->reported.count && contacts->dirty_pairs.slots.count > 0; i++) {
        if (phyi_set_has(&contacts->dirty_pairs, contacts->list.items[world->reported.items[i]].pair)) {
            add_to_pair(store, world->reported.items[i]);
        }
    }
    if (world->reported.count < contacts->table.used) {
        end_unreported(store, output);
    }
    emit_events(world);
}
