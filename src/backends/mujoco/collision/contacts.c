#include "backends/mujoco/collision/contacts.h"

#include "backends/mujoco/collision/broad_phase.h"
#include "backends/mujoco/collision/narrow_phase.h"
#include "backends/mujoco/collision/narrow_results.h"
#include "backends/mujoco/islands.h"
#include "backends/mujoco/tasks.h"

/* A thousand bodies born at one point are half a million pairs. So a collider that has this many dynamic ones inside
 * it, by more than this share of its radius, meets no more of them until it has got clear of some. */
static const uint32_t max_deep_overlaps = 8;
static const double deep_overlap_fraction = 0.2;

/* Bodies that follow each other are often parts of one thing. Up to this many share a search of the tree, if together
 * they are at most this many times as wide as the widest. */
static const uint32_t largest_group = 16;
static const float widest_group = 6;

/* Fewer bodies than this are not worth waking threads for. */
static const uint32_t least_parallel_bodies = 64;

typedef struct search {
    pmj_world *world;
    pmj_worker *worker;
    pmj_narrow_results *results;
    bool alone; /* no other runs at the same time, so it may count burials */
} search;

static void meet(const search *self, uint32_t collider, uint32_t other) {
    pmj_world *world = self->world;
    pmj_narrow_results *results = self->results;
    pmj_collider *const pair[2] = {&world->colliders.items[collider], &world->colliders.items[other]};
    const bool both_dynamic = world->bodies.items[phy_scene_collider_at(world->scene, other)->body].dynamic;
    if (both_dynamic && (pair[0]->deep_overlaps >= max_deep_overlaps || pair[1]->deep_overlaps >= max_deep_overlaps)) {
        return;
    }
    results->pair_count++;
    if (!pmj_add_contacts(world, self->worker, results, collider, other) || !both_dynamic) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        if (results->manifolds.items[results->manifolds.count - 1].gap >= -deep_overlap_fraction * pair[side]->radius) {
            continue;
        }
        if (self->alone) {
            pair[side]->deep_overlaps++;
        } else {
            results->abandoned = true;
        }
    }
}

static float width_of(phy_aabb box) {
    const phy_vec3 size = phy_vec3_sub(box.upper, box.lower);
    return (float)greater(size.x, greater(size.y, size.z));
}

/* Returns the end of the group that starts at `first`, and stores the box around it. */
static uint32_t find_group(const pmj_world *world, uint32_t first, uint32_t end, phy_aabb *box) {
    *box = world->bodies.items[world->simulated.items[first]].box;
    float widest = width_of(*box);
    uint32_t next = first + 1;
    for (; next < end && next < first + largest_group; next++) {
        const phy_aabb own = world->bodies.items[world->simulated.items[next]].box, both = phy_aabb_union(*box, own);
        widest = (float)greater(widest, width_of(own));
        if (width_of(both) > widest_group * widest) {
            break;
        }
        *box = both;
    }
    return next;
}

/* Each pair is met once, by the body that comes first among the simulated. */
static void search_bodies(const search *self, uint32_t first, uint32_t end) {
    const pmj_world *world = self->world;
    const pmj_slots *candidates = &self->worker->candidates;
    for (uint32_t order = first, group_end = first; order < end && !self->results->abandoned; order++) {
        if (order == group_end) {
            phy_aabb box;
            group_end = find_group(world, order, end, &box);
            pmj_find_neighbours(world, self->worker, box, order + 1);
        }
        for (PMJ_EACH_COLLIDER(collider, world->scene, world->simulated.items[order])) {
            pmj_choose_candidates(world, self->worker, collider, world->colliders.items[collider].box, order + 1);
            for (size_t i = 0; i < candidates->count; i++) {
                meet(self, collider, candidates->items[i]);
            }
        }
    }
}

static void search_batch(pmj_world *world, pmj_worker *worker, const pmj_batch *batch) {
    pmj_narrow_results *results = &world->batch_results.items[batch->index];
    search_bodies(&(search){world, worker, results, false}, batch->first, batch->end);
}

/* Burials depend on the order of the pairs, so this gives up and returns false if it comes upon one. */
static bool search_in_parallel(pmj_world *world, uint32_t first, uint32_t end) {
    const uint32_t count = pmj_batch_count(world);
    pmj_begin_batch_results(world, count);
    pmj_run_batches(world, search_batch, first, end, count);
    for (uint32_t i = 0; i < count; i++) {
        if (world->batch_results.items[i].abandoned) {
            return false;
        }
    }
    pmj_gather_batch_results(world);
    return true;
}

/* The sleepers that one round wakes are searched in the next. */
void pmj_find_contacts(pmj_world *world) {
    for (uint32_t first = 0, end = 0; first < world->simulated.count; first = end) {
        for (; end < world->simulated.count; end++) {
            pmj_simulate_jointed(world, world->simulated.items[end]);
        }
        const size_t first_manifold = world->results.manifolds.count;
        if (pmj_batch_count(world) == 1 || end - first < least_parallel_bodies ||
            !search_in_parallel(world, first, end)) {
            search_bodies(&(search){world, world->workers[0], &world->results, true}, first, end);
        }
        for (size_t i = first_manifold; i < world->results.manifolds.count; i++) {
            pmj_merge_islands(world, world->results.manifolds.items[i].bodies[0],
                              world->results.manifolds.items[i].bodies[1]);
        }
    }
}

/* The report's point is the centre of pressure, or the nearest point of a manifold that did not push. */
static void report_manifold(pmj_world *world, const pmj_manifold *manifold) {
    const pmj_contact_point *points = world->results.points.items + manifold->first_point, *nearest = points;
    const int side = world->bodies.items[manifold->bodies[0]].dynamic ? 0 : 1;
    double impulse = 0, approach_speed = 0;
    vec moment = PMJ_ZERO;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        nearest = points[i].gap < nearest->gap ? &points[i] : nearest;
        impulse += points[i].impulse;
        moment = vec_along(moment, points[i].offsets[side], points[i].impulse);
        if (points[i].impulse > 0 || points[i].gap < PHY_PART_DISTANCE) {
            approach_speed = greater(approach_speed, points[i].approach_speed);
        }
    }
    const double separation = lesser(manifold->gap, nearest->gap);
    if (impulse <= 0 && separation >= PHY_PART_DISTANCE) {
        return;
    }
    const vec offset = impulse > 0 ? vec_scale(moment, 1 / impulse) : nearest->offsets[side];
    *PMJ_APPEND(world->allocator, world->contact_reports) = (phy_contact_report){
        .collider_a = manifold->colliders[0],
        .collider_b = manifold->colliders[1],
        .point = vec_rounded(vec_add(world->bodies.items[manifold->bodies[side]].frame.position, offset)),
        .normal = vec_rounded(nearest->normal),
        .separation = (float)separation,
        .impulse = (float)impulse,
        .approach_speed = (float)approach_speed,
        .triangle = manifold->triangle};
}

void pmj_report_contacts(pmj_world *world) {
    world->contact_reports.count = 0;
    for (size_t i = 0; i < world->results.manifolds.count; i++) {
        report_manifold(world, &world->results.manifolds.items[i]);
    }
}
