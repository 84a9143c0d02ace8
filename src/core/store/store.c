#include "core/store/store.h"

#include "base/interpolation.h"

#include <string.h>

static bool reserve_bodies(phyi_store *store, const phy_allocator *allocator, uint32_t count) {
    return PHYI_RESERVE(allocator, store->scene_bodies, count) && PHYI_RESERVE(allocator, store->histories, count) &&
           PHYI_RESERVE(allocator, store->bodies, count) &&
           phyi_graph_reserve(&store->joint_graph, allocator, count, 0) &&
           phyi_graph_reserve(&store->exclusions.graph, allocator, count, 0) &&
           phyi_graph_reserve(&store->contacts.graph, allocator, count, 0);
}

bool phyi_store_reserve(phyi_store *store, const phy_allocator *allocator, phyi_kind kind, uint32_t slot_count) {
    if (!PHYI_RESERVE(allocator, store->slots[kind].free, slot_count)) {
        return false;
    }
    switch (kind) {
    case PHYI_NODE:
        return PHYI_RESERVE(allocator, store->nodes, slot_count);
    case PHYI_BODY:
        return reserve_bodies(store, allocator, slot_count);
    case PHYI_COLLIDER:
        return PHYI_RESERVE(allocator, store->scene_colliders, slot_count) &&
               PHYI_RESERVE(allocator, store->colliders, slot_count);
    default:
        /* Room for one exclusion is kept for each joint, so that enabling a joint cannot fail. */
        return PHYI_RESERVE(allocator, store->scene_joints, slot_count) &&
               PHYI_RESERVE(allocator, store->joints, slot_count) &&
               phyi_graph_reserve(&store->joint_graph, allocator, 0, slot_count) &&
               phyi_exclusions_reserve(&store->exclusions, allocator, slot_count);
    }
}

void phyi_store_clear(phyi_store *store) {
    for (uint32_t i = 0; i < store->slots[PHYI_NODE].count; i++) {
        store->nodes.items[i].id = 0;
    }
    for (uint32_t i = 0; i < store->slots[PHYI_BODY].count; i++) {
        store->scene_bodies.items[i] = (phy_scene_body){0};
    }
    for (uint32_t i = 0; i < store->slots[PHYI_COLLIDER].count; i++) {
        phy_mesh_release(store->scene_colliders.items[i].shape.mesh);
        phy_mesh_release(store->colliders.items[i].given_shape.mesh);
        store->scene_colliders.items[i] = (phy_scene_collider){0};
        store->colliders.items[i] = (phyi_collider){0};
    }
    for (uint32_t i = 0; i < store->slots[PHYI_JOINT].count; i++) {
        store->scene_joints.items[i] = (phy_scene_joint){0};
    }
    for (int kind = 0; kind < PHYI_KIND_COUNT; kind++) {
        store->slots[kind].count = store->slots[kind].free.count = 0;
    }
    store->roots = (phyi_children){PHY_NO_SLOT, PHY_NO_SLOT};
    phyi_graph_clear(&store->joint_graph);
    phyi_table_clear(&store->exclusions.table);
    phyi_graph_clear(&store->exclusions.graph);
    phyi_contacts_clear(&store->contacts);
    store->overlaps.count = 0;
}

void phyi_store_free(phyi_store *store, const phy_allocator *allocator) {
    phyi_store_clear(store);
    for (uint32_t i = 0; i < store->nodes.capacity; i++) {
        phyi_free(allocator, store->nodes.items[i].name.items);
        phyi_free(allocator, store->nodes.items[i].attachment.items);
    }
    for (int kind = 0; kind < PHYI_KIND_COUNT; kind++) {
        phyi_free(allocator, store->slots[kind].free.items);
    }
    void *const arrays[] = {store->nodes.items,        store->scene_bodies.items,    store->histories.items,
                            store->bodies.items,       store->scene_colliders.items, store->colliders.items,
                            store->scene_joints.items, store->joints.items,          store->exclusions.values.items,
                            store->overlaps.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        phyi_free(allocator, arrays[i]);
    }
    phyi_graph_free(&store->joint_graph, allocator);
    phyi_table_free(&store->exclusions.table, allocator);
    phyi_graph_free(&store->exclusions.graph, allocator);
    phyi_contacts_free(&store->contacts, allocator);
}

uint64_t phyi_store_issue(phyi_store *store, phyi_kind kind) {
    const uint32_t slot = phyi_slots_take(&store->slots[kind]);
    return ++store->last_serial << PHYI_SERIAL_SHIFT | (uint64_t)kind << PHYI_SLOT_BITS | slot;
}

static bool view_excluded(const phy_scene *scene, uint32_t body_a, uint32_t body_b) {
    return phyi_exclusion_index(&((const phyi_view *)scene)->store->exclusions, body_a, body_b) != PHY_NO_SLOT;
}

static const char *view_body_name(const phy_scene *scene, uint32_t body) {
    const phyi_store *store = ((const phyi_view *)scene)->store;
    return phyi_store_id(store, PHYI_BODY, body) != 0 ? phyi_body_name(store, body) : "";
}

phyi_view phyi_store_view(const phyi_store *store) {
    return (phyi_view){{.bodies = {store->scene_bodies.items, sizeof(phy_scene_body)},
                        .colliders = {store->scene_colliders.items, sizeof(phy_scene_collider)},
                        .joints = {store->scene_joints.items, sizeof(phy_scene_joint)},
                        .body_slots = store->slots[PHYI_BODY].count,
                        .collider_slots = store->slots[PHYI_COLLIDER].count,
                        .joint_slots = store->slots[PHYI_JOINT].count,
                        .gravity = store->gravity,
                        .allow_sleep = store->allow_sleep,
                        .excluded = view_excluded,
                        .body_name = view_body_name,
                        .sleep_thresholds = store->sleep_thresholds,
                        .min_bounce_speed = store->min_bounce_speed},
                       store};
}

void phyi_collider_append(phyi_store *store, uint32_t collider) {
    phy_scene_collider *colliders = store->scene_colliders.items;
    const uint32_t body = colliders[collider].body, last = store->bodies.items[body].last_collider;
    *(last == PHY_NO_SLOT ? &store->scene_bodies.items[body].first_collider : &colliders[last].next) = collider;
    store->bodies.items[body].last_collider = collider;
    colliders[collider].next = PHY_NO_SLOT;
}

uint32_t phyi_effective_locks(const phyi_store *store, uint32_t locks) {
    return locks | (store->dimension == PHY_2D ? PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY : 0u);
}

phy_pose phyi_body_interpolated_pose(const phyi_store *store, uint32_t body) {
    const phyi_body_history *history = &store->histories.items[body];
    const phy_scene_body *record = &store->scene_bodies.items[body];
    if (history->moved_step != store->step_count || store->blend >= 1) {
        return record->state.pose;
    }
    /* A target is a pose of the origin, while velocities are those of the centre of mass. */
    const bool by_velocity =
        record->type == PHY_DYNAMIC || store->bodies.items[body].kinematic_mode == PHYI_BY_VELOCITY;
    const phyi_turning turning = {by_velocity ? record->mass.center : phy_vec3_zero(),
                                  phy_vec3_scale(record->state.angular_velocity, (float)store->dt)};
    return phyi_interpolate_pose(history->previous, record->state.pose, turning, store->blend);
}
