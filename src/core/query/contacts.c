/* What a body touches and what a trigger holds, as of the last step. */
#include "base/containers/sort.h"
#include "core/scene/report.h"
#include "core/store/planar.h"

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
        const phy_contact_report told = phyi_contact_in_plane(store, *report);
        const phy_contact contact = {{own->id},
                                     {other->id},
                                     {store->scene_bodies.items[other->body].id},
                                     told.point,
                                     end % 2 == 0 ? report->normal : phy_vec3_negate(report->normal),
                                     report->separation,
                                     report->impulse,
                                     phyi_collider_material(own, report->triangle)->surface,
                                     phyi_collider_material(other, report->triangle)->surface,
                                     told.triangle};
        phyi_ranking_add(&ranking, &contact);
    }
    return phyi_ranking_finish(&ranking);
}

static uint32_t first_overlap_of(const phyi_overlaps *overlaps, phy_collider trigger) {
    uint32_t low = 0;
    for (uint32_t high = overlaps->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (overlaps->items[middle].trigger.id < trigger.id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

size_t phy_trigger_bodies(const phy_world *world, phy_collider trigger, phy_body *out, size_t capacity) {
    const uint32_t slot =
        phyi_check_world_list(world, out, capacity) ? phyi_resolve(world, PHYI_COLLIDER, trigger.id) : PHY_NO_SLOT;
    if (slot == PHY_NO_SLOT) {
        return 0;
    }
    const phyi_store *store = &world->store;
    if (!store->colliders.items[slot].is_trigger) {
        phyi_fail(PHY_ERROR_INVALID, "it is solid; only a trigger lists what is inside it");
        phyi_report_object(world, PHYI_COLLIDER, slot);
        return 0;
    }
    phyi_ranking ranking = {out, capacity, sizeof *out, phyi_id_precedes, 0};
    for (uint32_t i = first_overlap_of(&store->overlaps, trigger);
         i < store->overlaps.count && store->overlaps.items[i].trigger.id == trigger.id; i++) {
        if (phy_body_is_valid(world, store->overlaps.items[i].body)) {
            phyi_ranking_add(&ranking, &store->overlaps.items[i].body);
        }
    }
    return phyi_ranking_finish(&ranking);
}
