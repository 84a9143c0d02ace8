#include "backends/mujoco/collision/one_way.h"

#include "backends/mujoco/collision/broad_phase.h"

#include <stdlib.h>

static int compare_states(const void *a, const void *b) {
    const uint64_t *first = ((const pmj_one_way_state *)a)->colliders,
                   *second = ((const pmj_one_way_state *)b)->colliders;
    const int side = first[0] == second[0];
    return (first[side] > second[side]) - (first[side] < second[side]);
}

static bool has_side(const phy_scene_collider *collider) {
    return phy_vec3_dot(collider->one_way, collider->one_way) > 0;
}

bool pmj_is_one_way(const phy_scene *scene, const uint32_t colliders[2]) {
    return has_side(phy_scene_collider_at(scene, colliders[0])) || has_side(phy_scene_collider_at(scene, colliders[1]));
}

static bool stops_newcomer(const pmj_world *world, uint32_t collider, vec normal, double gap) {
    const phy_scene_collider *record = phy_scene_collider_at(world->scene, collider);
    const vec side = quat_rotate(world->colliders.items[collider].frame.rotation, vec_from(record->one_way));
    return !has_side(record) || phy_one_way_stops(vec_rounded(side), vec_rounded(normal), (float)gap);
}

bool pmj_one_way_passes(const pmj_world *world, pmj_narrow_results *results, const uint32_t colliders[2], vec normal,
                        double gap) {
    const uint64_t a = phy_scene_collider_at(world->scene, colliders[0])->id,
                   b = phy_scene_collider_at(world->scene, colliders[1])->id;
    pmj_one_way_state state = {{a < b ? a : b, a < b ? b : a}, 0};
    const pmj_one_way_states *known = &world->one_way_states;
    const pmj_one_way_state *earlier =
        known->count ? bsearch(&state, known->items, known->count, sizeof state, compare_states) : NULL;
    if (earlier) {
        state.passes = earlier->passes;
    } else {
        state.passes = !stops_newcomer(world, colliders[0], normal, gap) ||
                       !stops_newcomer(world, colliders[1], vec_scale(normal, -1), gap);
    }
    if (gap < (state.passes && !earlier ? 0 : PMJ_CONTACT_MARGIN)) {
        *PMJ_APPEND(world->allocator, results->one_way_states) = state;
    }
    return state.passes != 0;
}

void pmj_keep_one_way_states(pmj_world *world) {
    const pmj_one_way_states kept = world->results.one_way_states;
    if (kept.count > 1) {
        qsort(kept.items, kept.count, sizeof *kept.items, compare_states);
    }
    world->results.one_way_states = world->one_way_states;
    world->one_way_states = kept;
}
