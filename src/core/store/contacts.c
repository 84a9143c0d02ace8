#include "core/store/contacts.h"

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
