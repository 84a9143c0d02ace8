#include "backends/mujoco/collision/one_way.h"

#include <stdlib.h>

static int compare_states(const void *a, const void *b) {
    const uint64_t *first = ((const pmj_one_way_state *)a)->colliders,
                   *second = ((const pmj_one_way_state *)b)->colliders;
    const int side = first[0] == second[0];
    return (first[side] > second[side]) - (first[side] < second[side]);
}

static pmj_one_way_state state_of(const phy_scene *scene, const uint32_t colliders[2], phyi_one_way_state state) {
    const uint64_t a = phy_scene_collider_at(scene, colliders[0])->id,
                   b = phy_scene_collider_at(scene, colliders[1])->id;
    return (pmj_one_way_state){{a < b ? a : b, a < b ? b : a}, state};
}

phyi_one_way pmj_one_way_begin(const pmj_world *world, const uint32_t colliders[2]) {
    const pmj_one_way_states *known = &world->one_way_states;
    const pmj_one_way_state key = state_of(world->scene, colliders, PHYI_ONE_WAY_APART);
    const pmj_one_way_state *earlier =
        known->count > 0 ? bsearch(&key, known->items, known->count, sizeof key, compare_states) : NULL;
    const pmj_frame *frames = world->collider_frames.items;
    return phyi_one_way_begin(
        phy_scene_collider_at(world->scene, colliders[0]), frame_rounded(frames[colliders[0]], PMJ_ZERO).rotation,
        phy_scene_collider_at(world->scene, colliders[1]), frame_rounded(frames[colliders[1]], PMJ_ZERO).rotation,
        earlier ? (phyi_one_way_state)earlier->state : PHYI_ONE_WAY_APART);
}

void pmj_one_way_end(const pmj_world *world, pmj_narrow_results *results, const uint32_t colliders[2],
                     const phyi_one_way *rule) {
    if (phyi_one_way_end(rule) != PHYI_ONE_WAY_APART) {
        *PMJ_APPEND(world->allocator, results->one_way_states) =
            state_of(world->scene, colliders, phyi_one_way_end(rule));
    }
}

void pmj_keep_one_way_states(pmj_world *world) {
    const pmj_one_way_states kept = world->results.one_way_states;
    if (kept.count > 1) {
        qsort(kept.items, kept.count, sizeof *kept.items, compare_states);
    }
    world->results.one_way_states = world->one_way_states;
    world->one_way_states = kept;
}
