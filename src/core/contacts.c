#include "core/contacts.h"

#include "base/containers/sort.h"
#include "core/bodies.h"

bool phyi_contacts_reserve(phyi_contact_set *contacts, const phy_allocator *allocator, size_t extra) {
    const size_t count = contacts->table.used + extra, pairs = contacts->pair_table.used + extra;
    return phyi_table_reserve(&contacts->table, allocator, extra) && PHYI_RESERVE(allocator, contacts->list, count) &&
           PHYI_RESERVE(allocator, contacts->successors, count) &&
           phyi_graph_reserve(&contacts->graph, allocator, 0, count) &&
           phyi_table_reserve(&contacts->pair_table, allocator, extra) &&
           PHYI_RESERVE(allocator, contacts->pairs, pairs) &&
           phyi_set_reserve(&contacts->dirty_pairs, allocator, (uint32_t)pairs);
}

void phyi_contacts_clear(phyi_contact_set *contacts) {
    phyi_table_clear(&contacts->table);
    phyi_table_clear(&contacts->pair_table);
    phyi_graph_clear(&contacts->graph);
    phyi_set_clear(&contacts->dirty_pairs);
}

void phyi_contacts_free(phyi_contact_set *contacts, const phy_allocator *allocator) {
    phyi_table_free(&contacts->table, allocator);
    phyi_table_free(&contacts->pair_table, allocator);
    phyi_graph_free(&contacts->graph, allocator);
    phyi_set_free(&contacts->dirty_pairs, allocator);
    phyi_free(allocator, contacts->list.items);
    phyi_free(allocator, contacts->successors.items);
    phyi_free(allocator, contacts->pairs.items);
}

uint32_t phyi_body_pair_find_or_add(phyi_contact_set *contacts, uint64_t a, uint64_t b) {
    uint32_t index = phyi_table_find(&contacts->pair_table, a, b);
    if (index == PHY_NO_SLOT) {
        index = phyi_table_add(&contacts->pair_table, a, b);
        contacts->pairs.items[index] = (phyi_body_pair){.strongest_contact = PHY_NO_SLOT, .hit_contact = PHY_NO_SLOT};
    }
    return index;
}

bool phyi_colliders_may_touch(const phyi_store *store, uint32_t collider_a, uint32_t collider_b) {
    const phy_scene_collider *a = &store->scene_colliders.items[collider_a],
                             *b = &store->scene_colliders.items[collider_b];
    return a->active && b->active && a->body != b->body;
}

phyi_contact *phyi_contact_add(phyi_store *store, uint32_t collider_a, uint32_t collider_b) {
    phyi_contact_set *contacts = &store->contacts;
    const uint32_t body_a = store->scene_colliders.items[collider_a].body,
                   body_b = store->scene_colliders.items[collider_b].body;
    const uint64_t a = store->scene_bodies.items[body_a].id, b = store->scene_bodies.items[body_b].id;
    const uint32_t pair = phyi_body_pair_find_or_add(contacts, a < b ? a : b, a < b ? b : a);
    const uint32_t index = phyi_table_add(&contacts->table, collider_a, collider_b);
    contacts->pairs.items[pair].contact_count++;
    phyi_graph_link(&contacts->graph, index, body_a, body_b);
    contacts->list.items[index] =
        (phyi_contact){.report = {.collider_a = collider_a, .collider_b = collider_b}, .pair = pair};
    return &contacts->list.items[index];
}

void phyi_contact_remove(phyi_store *store, uint32_t index) {
    phyi_contact_set *contacts = &store->contacts;
    const uint32_t pair_index = contacts->list.items[index].pair;
    phyi_body_pair *pair = &contacts->pairs.items[pair_index];
    phyi_table_remove(&contacts->table, index);
    phyi_graph_unlink(&contacts->graph, index);
    if (--pair->contact_count == 0) {
        const phyi_table_entry *bodies = &contacts->pair_table.entries.items[pair_index];
        pair->user_data[0] = store->bodies.items[phyi_id_slot(bodies->a)].user_data;
        pair->user_data[1] = store->bodies.items[phyi_id_slot(bodies->b)].user_data;
        phyi_set_add(&contacts->dirty_pairs, pair_index);
    }
}

void phyi_contacts_remove(phyi_store *store, uint32_t body, uint32_t collider) {
    PHYI_EACH_END (end, &store->contacts.graph, body) {
        if (collider == PHY_NO_SLOT || phyi_contact_collider(&store->contacts, end) == collider) {
            phyi_contact_remove(store, end / 2);
        }
    }
}

void phyi_contacts_remove_impossible(phyi_store *store, uint32_t body) {
    const phy_scene_body *bodies = store->scene_bodies.items;
    PHYI_EACH_END (end, &store->contacts.graph, body) {
        const phy_scene_body *other = &bodies[phyi_graph_across(&store->contacts.graph, end)];
        if (!bodies[body].active || (bodies[body].type != PHY_DYNAMIC && other->type != PHY_DYNAMIC)) {
            phyi_contact_remove(store, end / 2);
        }
    }
}

void phyi_contacts_remove_separated(phyi_store *store, uint32_t body) {
    const phyi_view view = phyi_store_view(store);
    PHYI_EACH_END (end, &store->contacts.graph, body) {
        const phy_contact_report *report = &store->contacts.list.items[end / 2].report;
        const phy_scene_collider *a = phy_scene_collider_at(&view.scene, report->collider_a),
                                 *b = phy_scene_collider_at(&view.scene, report->collider_b);
        phyi_proximity nearest;
        if (!phy_scene_collides(&view.scene, report->collider_a, report->collider_b) ||
            !phyi_shape_distance(&a->shape, phyi_collider_pose(store, a), &b->shape, phyi_collider_pose(store, b),
                                 PHY_PART_DISTANCE, &nearest)) {
            phyi_contact_remove(store, end / 2);
        }
    }
}

static bool contact_precedes(const void *left, const void *right) {
    const phy_contact *a = left, *b = right;
    return a->collider.id != b->collider.id ? a->collider.id < b->collider.id
                                            : a->other_collider.id < b->other_collider.id;
}

size_t phy_body_contacts(const phy_world *world, phy_body body, phy_contact *out, size_t capacity) {
    if (!phyi_check_world_list(world, out, capacity) || !phyi_body_of(world, body)) {
        return 0;
    }
    const phyi_store *store = &world->store;
    phyi_ranking ranking = {out, capacity, sizeof *out, contact_precedes, 0};
    PHYI_EACH_END (end, &store->contacts.graph, phyi_id_slot(body.id)) {
        const phy_contact_report *report = &store->contacts.list.items[end / 2].report;
        const phy_scene_collider *own = &store->scene_colliders.items[phyi_contact_collider(&store->contacts, end)];
        const phy_scene_collider *other =
            &store->scene_colliders.items[phyi_contact_collider(&store->contacts, end ^ 1u)];
        const phy_contact contact = {{own->id},
                                     {other->id},
                                     {store->scene_bodies.items[other->body].id},
                                     report->point,
                                     end % 2 == 0 ? report->normal : phy_vec3_negate(report->normal),
                                     report->separation,
                                     report->impulse,
                                     phyi_collider_surface(own, report->triangle),
                                     phyi_collider_surface(other, report->triangle),
                                     report->triangle};
        phyi_ranking_offer(&ranking, &contact);
    }
    return phyi_ranking_finish(&ranking);
}
