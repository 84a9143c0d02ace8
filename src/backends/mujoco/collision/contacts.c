#include "backends/mujoco/collision/contacts.h"

#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/control.h"
#include "backends/mujoco/collision/narrow_phase.h"
#include "backends/mujoco/collision/narrow_results.h"
#include "backends/mujoco/islands.h"
#include "backends/mujoco/workers.h"

/* Bodies that follow each other are often parts of one thing. Up to this many share a search of the tree, if together
 * they are at most this many times as wide as the widest. */
static const uint32_t largest_group = 16;
static const float widest_group = 6;

/* Fewer bodies than this are not worth handing to another thread. */
static const uint32_t bodies_per_task = 32;

typedef struct search {
    pmj_world *world;
    pmj_worker *worker;
    pmj_narrow_results *results;
    bool thins; /* it applies the shared cap on crowds, and so must be the only one that runs */
} search;

static bool is_crowd(const pmj_world *world, const pmj_narrow_results *results) {
    return phyi_is_crowd(results->dynamic_pair_count, world->simulated.count);
}

static void meet(const search *self, uint32_t collider, uint32_t other) {
    pmj_world *world = self->world;
    pmj_narrow_results *results = self->results;
    const uint32_t a = pmj_proxy(world, collider)->body, b = pmj_proxy(world, other)->body;
    phyi_crowding *around_a = &world->bodies.items[a].crowding, *around_b = &world->bodies.items[b].crowding;
    const bool both_dynamic = world->bodies.items[b].dynamic, capped = both_dynamic && self->thins;
    const uint32_t manifold_count = results->manifolds.count, point_count = results->points.count;
    if (capped && phyi_crowd_is_full(around_a, around_b)) {
        return;
    }
    results->pair_count++;
    if (!pmj_add_contacts(world, self->worker, results, collider, other)) {
        return;
    }
    results->dynamic_pair_count += both_dynamic;
    if (capped && !phyi_crowd_admits(around_a, a, around_b, b, (float)results->manifolds.items[manifold_count].gap)) {
        results->manifolds.count = manifold_count;
        results->points.count = point_count;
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

/* Each pair is met once, by the body that comes first among the simulated. A search that does not thin gives up
 * once it has found a crowd. */
static void search_bodies(const search *self, uint32_t first, uint32_t end) {
    const pmj_world *world = self->world;
    const phyi_slot_list *candidates = &self->worker->candidates;
    for (uint32_t order = first, group_end = first; order < end && (self->thins || !is_crowd(world, self->results));
         order++) {
        if (order == group_end) {
            phy_aabb box;
            group_end = find_group(world, order, end, &box);
            pmj_find_neighbours(world, self->worker, box, order + 1);
        }
        PHYI_EACH_ACTIVE_COLLIDER (collider, world->scene, world->simulated.items[order]) {
            pmj_choose_candidates(world, self->worker, collider, pmj_proxy(world, collider)->bounds, order + 1);
            for (size_t i = 0; i < candidates->count; i++) {
                meet(self, collider, candidates->items[i]);
            }
        }
    }
}

static void search_batch(pmj_world *world, pmj_worker *worker, const phyi_loop_part *batch) {
    pmj_narrow_results *results = &world->batch_results.items[batch->index];
    search_bodies(&(search){world, worker, results, false}, batch->first, batch->end);
}

static void find_contacts_of(pmj_world *world, uint32_t first, uint32_t end) {
    pmj_narrow_results *results = &world->results;
    const pmj_narrow_results before = *results;
    const uint32_t batch_count = phyi_part_count(&world->host->tasks, end - first, bodies_per_task);
    if (batch_count == 1) {
        search_bodies(&(search){world, world->workers[0], results, false}, first, end);
    } else {
        pmj_begin_batch_results(world, batch_count);
        pmj_run_batches(world, search_batch, first, end, batch_count);
        pmj_gather_batch_results(world);
    }
    if (is_crowd(world,
                 results)) { /* what the cap keeps depends on the order of the pairs, so one thread starts again */
        results->manifolds.count = before.manifolds.count;
        results->points.count = before.points.count;
        results->one_way_states.count = before.one_way_states.count;
        results->pair_count = before.pair_count;
        results->dynamic_pair_count = before.dynamic_pair_count;
        for (uint32_t body = 0; body < world->bodies.count; body++) {
            world->bodies.items[body].crowding = (phyi_crowding){0};
        }
        search_bodies(&(search){world, world->workers[0], results, true}, first, end);
    }
}

/* The sleepers that one round wakes are searched in the next. */
void pmj_find_contacts(pmj_world *world) {
    for (uint32_t first = 0, end = 0; first < world->simulated.count; first = end) {
        for (; end < world->simulated.count; end++) {
            pmj_simulate_jointed(world, world->simulated.items[end]);
        }
        const uint32_t first_manifold = world->results.manifolds.count;
        find_contacts_of(world, first, end);
        pmj_control_contacts(world, first_manifold);
        for (uint32_t i = first_manifold; i < world->results.manifolds.count; i++) {
            pmj_simulate_body(world, world->results.manifolds.items[i].bodies[1]);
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
