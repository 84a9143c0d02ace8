#include "core/scene/lists.h"

#include "base/containers/sort.h"
#include "core/scene/report.h"

static phyi_kind kind_listed(phyi_list list) {
    return list == PHYI_NEW_NODES || list == PHYI_PLANNED_NODES     ? PHYI_NODE
           : list == PHYI_NEW_JOINTS || list == PHYI_SCRATCH_JOINTS ? PHYI_JOINT
                                                                    : PHYI_BODY;
}

bool phyi_world_reserve(phy_world *world, phyi_kind kind, uint32_t slot_count) {
    const phy_allocator *allocator = &world->allocator;
    for (phyi_list list = PHYI_NEW_NODES; list < PHYI_LIST_COUNT; list++) {
        if (kind_listed(list) == kind && !phyi_set_reserve(&world->lists[list], allocator, slot_count)) {
            return false;
        }
    }
    if (kind == PHYI_NODE) {
        return PHYI_RESERVE(allocator, world->trial_frames, slot_count);
    }
    return phyi_collider_trees_reserve(world->trees, allocator, kind, slot_count) &&
           (!world->binding || phyi_changes_reserve(&world->binding->changes, allocator, kind, slot_count)) &&
           (kind != PHYI_BODY ||
            (PHYI_RESERVE(allocator, world->loads, slot_count) && PHYI_RESERVE(allocator, world->moves, slot_count) &&
             PHYI_RESERVE(allocator, world->kinematic_undo, slot_count) &&
             PHYI_RESERVE(allocator, world->user_data_edits, slot_count) &&
             (slot_count <= world->moved.capacity || PHYI_RESERVE(allocator, world->next_moved, slot_count))));
}

phy_status phyi_world_make_room(phy_world *world, phyi_kind kind) {
    const phyi_slots *slots = &world->store.slots[kind];
    if (phyi_slots_in_use(slots) >= PHY_MAX_OBJECTS) {
        return phyi_fail(PHY_ERROR_LIMIT, "a world holds at most %d objects of a kind", PHY_MAX_OBJECTS);
    }
    if (world->store.last_serial + 2 > PHYI_LAST_SERIAL) { /* a body takes two: its own and its node's */
        return phyi_fail(PHY_ERROR_LIMIT, "this world has issued all of its 2^38 ids");
    }
    const uint32_t wanted = slots->count + (slots->free.count == 0);
    if (!phyi_store_reserve(&world->store, &world->allocator, kind, wanted) ||
        !phyi_world_reserve(world, kind, wanted)) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for it");
    }
    return PHY_OK;
}

static void add_to_lists(phy_world *world, uint32_t slot) {
    const phyi_store *store = &world->store;
    const phyi_body *own = &store->bodies.items[slot];
    if (own->kinematic_mode != PHYI_AT_REST) {
        phyi_set_add(&world->lists[PHYI_MOVING_KINEMATICS], slot);
    }
    if (store->histories.items[slot].moved_step == store->step_count) {
        phyi_set_add(&world->lists[PHYI_STEPPED_BODIES], slot);
    }
    phyi_set_add(&world->lists[PHYI_LOADED_BODIES], slot);
    phyi_set_add(&world->lists[PHYI_MOVED_BODIES], slot);
    phyi_world_mark_placed(world, slot);
    phyi_world_mark_moved(world, slot);
    world->has_stay_or_hit_events = world->has_stay_or_hit_events || own->stay_events || own->hit_speed < INFINITY;
}

void phyi_world_rebuild_lists(phy_world *world) {
    const phyi_store *store = &world->store;
    for (phyi_list list = PHYI_NEW_NODES; list < PHYI_LIST_COUNT; list++) {
        phyi_set_clear(&world->lists[list]);
    }
    phyi_collider_trees_clear(world->trees);
    world->events.count = world->moved.count = world->trigger_count = 0;
    for (uint32_t slot = 0; slot < store->slots[PHYI_COLLIDER].count; slot++) {
        world->trigger_count += store->colliders.items[slot].is_trigger;
    }
    for (uint32_t slot = 0; slot < store->slots[PHYI_NODE].count; slot++) {
        if (store->nodes.items[slot].id != 0 && !store->nodes.items[slot].committed) {
            phyi_set_add(&world->lists[PHYI_NEW_NODES], slot);
        }
    }
    for (uint32_t slot = 0; slot < store->slots[PHYI_JOINT].count; slot++) {
        if (store->scene_joints.items[slot].id != 0 && !store->joints.items[slot].committed) {
            phyi_set_add(&world->lists[PHYI_NEW_JOINTS], slot);
        }
    }
    for (uint32_t slot = 0; slot < store->slots[PHYI_BODY].count; slot++) {
        if (store->scene_bodies.items[slot].id != 0) {
            add_to_lists(world, slot);
        }
    }
}

size_t phyi_world_list(const phy_world *world, phyi_kind kind, void *out, size_t capacity) {
    if (!phyi_check_world_list(world, out, capacity)) {
        return 0;
    }
    phyi_ranking ranking = {out, capacity, sizeof(uint64_t), phyi_id_precedes, 0};
    for (uint32_t slot = 0; slot < world->store.slots[kind].count; slot++) {
        const uint64_t id = phyi_store_id(&world->store, kind, slot);
        if (id != 0) {
            phyi_ranking_add(&ranking, &id);
        }
    }
    return phyi_ranking_finish(&ranking);
}
