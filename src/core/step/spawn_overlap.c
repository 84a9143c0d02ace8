#include "core/step/spawn_overlap.h"

#include "base/containers/sort.h"
#include "base/fail.h"
#include "core/store/error_prefix.h"

#include <xxhash.h>

/* m. Only bodies whose centres share a cell of this size are compared. */
#define CELL_SIZE 0.5f

/* The grid's offset, in cells. It keeps round coordinates, where games spawn things, away from the borders. */
#define CELL_OFFSET 0.37f

enum {
    PROBES = 4 /* bodies of a full cell to test against the rest; one alone might lie outside the crowd */
};

static uint32_t first_solid(const phyi_store *store, uint32_t body) {
    PHYI_EACH_COLLIDER (collider, store, body) {
        if (store->scene_colliders.items[collider].active) {
            return collider;
        }
    }
    return PHY_NO_SLOT;
}

static bool is_newly_placed(const void *context, uint32_t body) {
    const phyi_store *store = context;
    return store->scene_bodies.items[body].awake && store->histories.items[body].moved_step == 0 &&
           first_solid(store, body) != PHY_NO_SLOT;
}

/* The hash of a body's cell in the high bits and its slot in the low ones, so that sorting groups each
 * cell's bodies. */
static uint64_t key_of(const phyi_store *store, uint32_t body) {
    const phy_vec3 center = phyi_body_center(&store->scene_bodies.items[body]);
    const float cell[] = {floorf(center.x / CELL_SIZE + CELL_OFFSET), floorf(center.y / CELL_SIZE + CELL_OFFSET),
                          floorf(center.z / CELL_SIZE + CELL_OFFSET)};
    return XXH3_64bits(cell, sizeof cell) << PHYI_SLOT_BITS | body;
}

static bool collide_in_overlap(const phyi_view *view, uint32_t body_a, uint32_t body_b) {
    const uint32_t slot_a = first_solid(view->store, body_a), slot_b = first_solid(view->store, body_b);
    const phy_scene_collider *a = phy_scene_collider_at(&view->scene, slot_a),
                             *b = phy_scene_collider_at(&view->scene, slot_b);
    return phy_scene_collides(&view->scene, slot_a, slot_b) &&
           phyi_shape_overlap(&a->shape, phyi_collider_pose(view->store, a), &b->shape,
                              phyi_collider_pose(view->store, b));
}

static phy_status check_cell(const phyi_store *store, const uint64_t *keys, size_t count) {
    const phyi_view view = phyi_store_view(store);
    for (size_t probe = 0; probe < PROBES; probe++) {
        const uint32_t body = phyi_id_slot(keys[(count - 1) * probe / (PROBES - 1)]);
        uint32_t overlapping = 1;
        for (size_t i = 0; i < count; i++) {
            overlapping += collide_in_overlap(&view, body, phyi_id_slot(keys[i]));
        }
        if (overlapping > PHY_MAX_BODIES_AT_ONE_POINT) {
            const phy_vec3 at = phyi_body_center(&store->scene_bodies.items[body]);
            phyi_fail(PHY_ERROR_LIMIT,
                      "it is one of %u colliding bodies that were put at one point, (%g, %g, %g); the limit is %d. "
                      "Spread them out, or give them filters that do not meet",
                      overlapping, (double)at.x, (double)at.y, (double)at.z, PHY_MAX_BODIES_AT_ONE_POINT);
            return phyi_error_prefix_object(store, PHYI_BODY, body);
        }
    }
    return PHY_OK;
}

phy_status phyi_check_spawn_overlap(phy_world *world) {
    const phyi_store *store = &world->store;
    phyi_set *placed = &world->lists[PHYI_PLACED_BODIES];
    phyi_set_filter(placed, is_newly_placed, store);
    const uint32_t count = placed->slots.count;
    if (count <= PHY_MAX_BODIES_AT_ONE_POINT) {
        return PHY_OK;
    }
    if (!PHYI_RESERVE(&world->allocator, world->cell_keys, store->slots[PHYI_BODY].count)) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to check where the new bodies are");
    }
    uint64_t *keys = world->cell_keys.items;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = key_of(store, placed->slots.items[i]);
    }
    phyi_sort(keys, count, sizeof *keys, phyi_id_precedes);
    phy_status status = PHY_OK;
    for (uint32_t first = 0, end = 0; first < count && status == PHY_OK; first = end) {
        while (end < count && keys[end] >> PHYI_SLOT_BITS == keys[first] >> PHYI_SLOT_BITS) {
            end++;
        }
        status = end - first > PHY_MAX_BODIES_AT_ONE_POINT ? check_cell(store, keys + first, end - first) : PHY_OK;
    }
    return status;
}
