#include "backends/mujoco/passages.h"

#include "backends/mujoco/broad_phase.h"

#include <stdlib.h>

static int compare_passages(const void *a, const void *b) {
    const uint64_t *first = ((const pmj_passage *)a)->colliders, *second = ((const pmj_passage *)b)->colliders;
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

bool pmj_passes(const pmj_world *world, pmj_finds *finds, const uint32_t colliders[2], vec normal, double gap) {
    const uint64_t a = phy_scene_collider_at(world->scene, colliders[0])->id,
                   b = phy_scene_collider_at(world->scene, colliders[1])->id;
    pmj_passage passage = {{a < b ? a : b, a < b ? b : a}, 0};
    const pmj_passages *known = &world->passages;
    const pmj_passage *earlier =
        known->count ? bsearch(&passage, known->items, known->count, sizeof passage, compare_passages) : NULL;
    if (earlier) {
        passage.passes = earlier->passes;
    } else {
        passage.passes = !stops_newcomer(world, colliders[0], normal, gap) ||
                         !stops_newcomer(world, colliders[1], vec_scale(normal, -1), gap);
    }
    if (gap < (passage.passes && !earlier ? 0 : PMJ_CONTACT_MARGIN)) {
        *PMJ_APPEND(world->allocator, finds->passages) = passage;
    }
    return passage.passes != 0;
}

void pmj_keep_passages(pmj_world *world) {
    const pmj_passages kept = world->found.passages;
    if (kept.count > 1) {
        qsort(kept.items, kept.count, sizeof *kept.items, compare_passages);
    }
    world->found.passages = world->passages;
    world->passages = kept;
}
