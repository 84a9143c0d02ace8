#include "passages.h"

#include "bounds.h"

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
    return has_side(&scene->colliders[colliders[0]]) || has_side(&scene->colliders[colliders[1]]);
}

static bool stops_newcomer(const pmj_instance *instance, uint32_t collider, vec normal, double gap) {
    const phy_scene_collider *record = &instance->scene->colliders[collider];
    const vec side = quat_rotate(instance->colliders.items[collider].frame.rotation, vec_from(record->one_way));
    return !has_side(record) || phy_one_way_stops(vec_rounded(side), vec_rounded(normal), (float)gap);
}

bool pmj_passes(pmj_instance *instance, const uint32_t colliders[2], vec normal, double gap) {
    const uint64_t a = instance->scene->colliders[colliders[0]].id, b = instance->scene->colliders[colliders[1]].id;
    pmj_passage passage = {{a < b ? a : b, a < b ? b : a}, 0};
    const pmj_passages *known = &instance->passages;
    const pmj_passage *earlier =
        known->count ? bsearch(&passage, known->items, known->count, sizeof passage, compare_passages) : NULL;
    if (earlier) {
        passage.passes = earlier->passes;
    } else {
        passage.passes = !stops_newcomer(instance, colliders[0], normal, gap) ||
                         !stops_newcomer(instance, colliders[1], vec_scale(normal, -1), gap);
    }
    if (gap < (passage.passes && !earlier ? 0 : PMJ_CONTACT_MARGIN)) {
        *PMJ_APPEND(instance->allocator, instance->next_passages) = passage;
    }
    return passage.passes != 0;
}

void pmj_keep_passages(pmj_instance *instance) {
    const pmj_passages kept = instance->next_passages;
    if (kept.count > 1) {
        qsort(kept.items, kept.count, sizeof *kept.items, compare_passages);
    }
    instance->next_passages = instance->passages;
    instance->next_passages.count = 0;
    instance->passages = kept;
}
