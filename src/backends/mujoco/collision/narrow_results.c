#include "backends/mujoco/collision/narrow_results.h"

void pmj_clear_results(pmj_narrow_results *results) {
    results->manifolds.count = results->points.count = results->one_way_states.count = 0;
    results->pair_count = results->dynamic_pair_count = 0;
}

void pmj_begin_batch_results(pmj_world *world, uint32_t count) {
    PMJ_RESIZE(world->allocator, world->batch_results, count);
    for (uint32_t i = 0; i < count; i++) {
        pmj_narrow_results *results = &world->batch_results.items[i];
        pmj_clear_results(results);
        PMJ_RESERVE(world->allocator, results->manifolds, 1); /* or a game's first missed contact would allocate */
        PMJ_RESERVE(world->allocator, results->points, 1);
    }
}

static void append_results(pmj_world *world, const pmj_narrow_results *results) {
    pmj_narrow_results *all = &world->results;
    for (size_t i = 0; i < results->manifolds.count; i++) {
        pmj_manifold *manifold = PMJ_APPEND(world->allocator, all->manifolds);
        *manifold = results->manifolds.items[i];
        manifold->first_point += all->points.count;
    }
    for (size_t i = 0; i < results->points.count; i++) {
        *PMJ_APPEND(world->allocator, all->points) = results->points.items[i];
    }
    for (size_t i = 0; i < results->one_way_states.count; i++) {
        *PMJ_APPEND(world->allocator, all->one_way_states) = results->one_way_states.items[i];
    }
    all->pair_count += results->pair_count;
    all->dynamic_pair_count += results->dynamic_pair_count;
}

void pmj_gather_batch_results(pmj_world *world) {
    for (size_t i = 0; i < world->batch_results.count; i++) {
        append_results(world, &world->batch_results.items[i]);
    }
}

static void release(pmj_narrow_results *results, const phy_allocator *allocator) {
    PMJ_RELEASE(allocator, results->manifolds);
    PMJ_RELEASE(allocator, results->points);
    PMJ_RELEASE(allocator, results->one_way_states);
}

void pmj_release_results(pmj_world *world) {
    release(&world->results, world->allocator);
    for (size_t i = 0; i < world->batch_results.capacity; i++) {
        release(&world->batch_results.items[i], world->allocator);
    }
    PMJ_RELEASE(world->allocator, world->batch_results);
}
