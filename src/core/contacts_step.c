/* What a step does to contacts: taking the backend's reports, and the events of what has changed. */
#include "base/containers/sort.h"
#include "core/bodies.h"
#include "core/contacts.h"
#include "core/events.h"

/* Scanning the table of touches costs about this much less for each than walking one body's list does. */
enum {
    SCAN_ADVANTAGE = 16
};

static bool is_touch_of(const phyi_table *table, uint32_t index, uint32_t a, uint32_t b) {
    return index < table->entries.count && table->entries.items[index].used && table->entries.items[index].a == a &&
           table->entries.items[index].b == b;
}

static bool is_near(const phy_contact_report *report, float distance) {
    return report->impulse > 0 || report->separation <= distance;
}

/* Finds each report's touch, and returns how many will need a new one. Reports mostly come in the order of the last
 * step, so the touch that followed the previous one then is tried before the hash table. */
static uint32_t match_reports(phy_world *world, const phy_step_output *output) {
    const phyi_table *table = &world->store.contacts.touch_table;
    uint32_t *successors = world->store.contacts.successors.items;
    uint32_t previous = PHY_NO_SLOT, unmatched = 0;
    for (uint32_t i = 0; i < output->contact_count; i++) {
        const phy_contact_report *report = &output->contacts[i];
        const uint32_t a = report->collider_a < report->collider_b ? report->collider_a : report->collider_b;
        const uint32_t b = report->collider_a ^ report->collider_b ^ a;
        uint32_t index = previous == PHY_NO_SLOT ? PHY_NO_SLOT : successors[previous];
        if (!is_touch_of(table, index, a, b)) {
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
    phyi_contacts *contacts = &world->store.contacts;
    if (!PHYI_RESERVE(&world->allocator, world->reported, output->contact_count)) {
        return false;
    }
    const uint32_t unmatched = match_reports(world, output);
    const size_t pairs = (size_t)contacts->pair_table.used + unmatched;
    *event_room += pairs + (world->has_listeners ? output->contact_count : 0);
    return phyi_contacts_reserve(contacts, &world->allocator, unmatched) &&
           PHYI_RESERVE(&world->allocator, world->pair_order, pairs);
}

static void copy_lower_slot_first(phy_contact_report *contact, const phy_contact_report *report) {
    *contact = *report;
    if (report->collider_a > report->collider_b) {
        contact->collider_a = report->collider_b;
        contact->collider_b = report->collider_a;
        contact->normal = phy_vec3_negate(report->normal);
    }
}

static void merge_report(phyi_touch *touch, const phy_contact_report *contact) {
    const phy_contact_report sum = touch->contact;
    if (contact->impulse > touch->strongest ||
        (contact->impulse == touch->strongest && contact->separation < sum.separation)) {
        copy_lower_slot_first(&touch->contact, contact);
        touch->strongest = contact->impulse;
    }
    touch->contact.impulse = sum.impulse + contact->impulse;
    touch->contact.separation = fminf(sum.separation, contact->separation);
    touch->contact.approach_speed = fmaxf(sum.approach_speed, contact->approach_speed);
}

/* The touch that an unmatched report starts, or that an earlier one of this step has; PHY_NO_SLOT for none. */
static uint32_t start_touch(phyi_store *store, const phy_contact_report *report) {
    phy_contact_report contact;
    copy_lower_slot_first(&contact, report);
    if (!is_near(report, PHY_TOUCH_DISTANCE) ||
        !phyi_colliders_may_touch(store, contact.collider_a, contact.collider_b)) {
        return PHY_NO_SLOT;
    }
    const uint32_t index = phyi_table_find(&store->contacts.touch_table, contact.collider_a, contact.collider_b);
    if (index != PHY_NO_SLOT) {
        return index;
    }
    const phyi_touch *touch = phyi_touch_add(store, contact.collider_a, contact.collider_b);
    phyi_set_add(&store->contacts.unsettled, touch->pair);
    return (uint32_t)(touch - store->contacts.touches.items);
}

/* Turns `reported` from each report's match into the list of touches that go on, each once. */
static void take_reports(phy_world *world, const phy_step_output *output) {
    phyi_store *store = &world->store;
    uint32_t *reported = world->reported.items, count = 0;
    for (uint32_t i = 0; i < output->contact_count; i++) {
        const phy_contact_report *report = &output->contacts[i];
        const uint32_t index = reported[i] != PHY_NO_SLOT ? reported[i] : start_touch(store, report);
        if (index == PHY_NO_SLOT || !is_near(report, PHY_PART_DISTANCE)) {
            continue;
        }
        phyi_touch *touch = &store->contacts.touches.items[index];
        if (touch->step == store->step_count) {
            merge_report(touch, report);
            continue;
        }
        touch->earlier_speed = touch->contact.impulse > 0 ? touch->contact.approach_speed : 0;
        copy_lower_slot_first(&touch->contact, report);
        touch->strongest = report->impulse;
        touch->step = store->step_count;
        reported[count++] = index;
    }
    world->reported.count = count;
}

static const phyi_body *body_at_end(const phyi_store *store, uint32_t end) {
    return &store->bodies.items[store->contacts.graph.ends.items[end].body];
}

static bool wants_stay(const phyi_store *store, uint32_t touch) {
    return body_at_end(store, 2 * touch)->stay_events || body_at_end(store, 2 * touch + 1)->stay_events;
}

/* A solver may slow an impact in one step and finish it in the next. The second part is slower, and no new hit. */
static bool is_hit(const phyi_store *store, uint32_t index) {
    const phyi_touch *touch = &store->contacts.touches.items[index];
    const float speed = touch->contact.approach_speed;
    return touch->contact.impulse > 0 && speed > touch->earlier_speed &&
           speed >= fminf(body_at_end(store, 2 * index)->hit_speed, body_at_end(store, 2 * index + 1)->hit_speed);
}

static bool was_simulated(const phyi_store *store, uint32_t end) {
    const uint32_t body = store->contacts.graph.ends.items[end].body;
    return store->trails.items[body].moved_step == store->step_count &&
           store->scene_bodies.items[body].type == PHY_DYNAMIC;
}

static inline void end_if_unreported(phyi_store *store, uint32_t index) {
    if (store->contacts.touches.items[index].step != store->step_count &&
        (was_simulated(store, 2 * index) || was_simulated(store, 2 * index + 1))) {
        phyi_touch_remove(store, index);
    }
}

static void end_unreported(phyi_store *store, const phy_step_output *output) {
    const phyi_table *table = &store->contacts.touch_table;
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

/* Adds a touch that has all its reports to its pair's totals for the step. */
static void total_up(phyi_store *store, uint32_t index) {
    phyi_contacts *contacts = &store->contacts;
    const phyi_touch *touches = contacts->touches.items;
    const phy_contact_report *contact = &touches[index].contact;
    phyi_pair *pair = &contacts->pairs.items[touches[index].pair];
    pair->impulse += contact->impulse;
    pair->approach_speed = fmaxf(pair->approach_speed, contact->approach_speed);
    if (pair->strongest_touch == PHY_NO_SLOT || contact->impulse > touches[pair->strongest_touch].contact.impulse) {
        pair->strongest_touch = index;
    }
    if (is_hit(store, index) &&
        (pair->hit_touch == PHY_NO_SLOT || contact->approach_speed > touches[pair->hit_touch].contact.approach_speed)) {
        pair->hit_touch = index;
    }
}

static phy_event contact_event(const phyi_store *store, phy_event_type type, const phyi_pair_key *key, uint32_t touch) {
    const phyi_pair *pair = &store->contacts.pairs.items[key->pair];
    const phy_contact_report *contact = &store->contacts.touches.items[touch].contact;
    const phy_scene_collider *colliders = store->scene_colliders.items;
    const bool flipped = colliders[contact->collider_a].body != phyi_id_slot(key->a);
    const phy_scene_collider *a = &colliders[flipped ? contact->collider_b : contact->collider_a];
    const phy_scene_collider *b = &colliders[flipped ? contact->collider_a : contact->collider_b];
    return (phy_event){.type = type,
                       .body_a = {key->a},
                       .body_b = {key->b},
                       .collider_a = {a->id},
                       .collider_b = {b->id},
                       .point = contact->point,
                       .normal = flipped ? phy_vec3_negate(contact->normal) : contact->normal,
                       .impulse = pair->impulse,
                       .approach_speed = type == PHY_CONTACT_HIT ? contact->approach_speed : pair->approach_speed,
                       .surface_a = phyi_collider_surface(a, contact->triangle),
                       .surface_b = phyi_collider_surface(b, contact->triangle),
                       .triangle = contact->triangle};
}

static void settle_pair(phy_world *world, const phyi_pair_key *key) {
    phyi_store *store = &world->store;
    phyi_pair *pair = &store->contacts.pairs.items[key->pair];
    if (pair->touches == 0) {
        phyi_emit(world, (phy_event){.type = PHY_CONTACT_END,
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
        const phy_event begin = contact_event(store, PHY_CONTACT_BEGIN, key, pair->strongest_touch);
        pair->colliders[0] = begin.collider_a;
        pair->colliders[1] = begin.collider_b;
        pair->begun = true;
        phyi_emit(world, begin);
    } else if (pair->strongest_touch != PHY_NO_SLOT && wants_stay(store, pair->strongest_touch)) {
        phyi_emit(world, contact_event(store, PHY_CONTACT_STAY, key, pair->strongest_touch));
    }
    if (pair->hit_touch != PHY_NO_SLOT) {
        phyi_emit(world, contact_event(store, PHY_CONTACT_HIT, key, pair->hit_touch));
    }
    pair->strongest_touch = pair->hit_touch = PHY_NO_SLOT;
    pair->impulse = pair->approach_speed = 0;
}

static bool key_precedes(const void *left, const void *right) {
    const phyi_pair_key *a = left, *b = right;
    return a->a != b->a ? a->a < b->a : a->b < b->b;
}

static void settle_pairs(phy_world *world) {
    phyi_contacts *contacts = &world->store.contacts;
    const uint32_t count = contacts->unsettled.slots.count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t pair = contacts->unsettled.slots.items[i];
        const phyi_table_entry *bodies = &contacts->pair_table.entries.items[pair];
        world->pair_order.items[i] = (phyi_pair_key){bodies->a, bodies->b, pair};
    }
    phyi_set_clear(&contacts->unsettled);
    phyi_sort(world->pair_order.items, count, sizeof(phyi_pair_key), key_precedes);
    for (uint32_t i = 0; i < count; i++) {
        settle_pair(world, &world->pair_order.items[i]);
    }
}

void phyi_contacts_update(phy_world *world, const phy_step_output *output) {
    phyi_store *store = &world->store;
    phyi_contacts *contacts = &store->contacts;
    take_reports(world, output);
    for (uint32_t i = 0; i < world->reported.count && world->has_listeners; i++) {
        const uint32_t touch = world->reported.items[i];
        if (wants_stay(store, touch) || is_hit(store, touch)) {
            phyi_set_add(&contacts->unsettled, contacts->touches.items[touch].pair);
        }
    }
    for (uint32_t i = 0; i < world->reported.count && contacts->unsettled.slots.count > 0; i++) {
        if (phyi_set_has(&contacts->unsettled, contacts->touches.items[world->reported.items[i]].pair)) {
            total_up(store, world->reported.items[i]);
        }
    }
    if (world->reported.count < contacts->touch_table.used) {
        end_unreported(store, output);
    }
    settle_pairs(world);
}
