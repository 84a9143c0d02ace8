#include "core/scene/overlap_user_data.h"

/* A slot may be reused before the flush. Only its first body can be in an overlap, so that one's edit is kept. */
void phyi_overlaps_defer_user_data(phy_world *world, phy_body body, uint64_t user_data) {
    phyi_set *edited = &world->lists[PHYI_USER_DATA_EDITS];
    const uint32_t slot = phyi_id_slot(body.id);
    if (!phyi_set_has(edited, slot) || world->user_data_edits.items[slot].body == body.id) {
        world->user_data_edits.items[slot] = (phyi_user_data_edit){body.id, user_data};
        phyi_set_add(edited, slot);
    }
}

static void apply_user_data(const phy_world *world, phy_body body, uint64_t *user_data) {
    const uint32_t slot = phyi_id_slot(body.id);
    if (slot < world->store.slots[PHYI_BODY].count && phyi_set_has(&world->lists[PHYI_USER_DATA_EDITS], slot) &&
        world->user_data_edits.items[slot].body == body.id) {
        *user_data = world->user_data_edits.items[slot].user_data;
    }
}

void phyi_overlaps_flush_user_data(phy_world *world) {
    phyi_set *edited = &world->lists[PHYI_USER_DATA_EDITS];
    for (uint32_t i = 0; i < world->store.overlaps.count && edited->slots.count > 0; i++) {
        phyi_overlap *overlap = &world->store.overlaps.items[i];
        apply_user_data(world, overlap->owner, &overlap->owner_data);
        apply_user_data(world, overlap->body, &overlap->body_data);
    }
    phyi_set_clear(edited);
}
