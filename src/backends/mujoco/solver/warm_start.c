/* A cached force's key is a hash of its colliders or its joint, and of its index in the manifold or among the
 * joint's rows. A key that has come to mean another force only makes a worse starting guess. */
#include "backends/mujoco/solver/warm_start.h"

typedef void visitor(pmj_force_cache *cache, uint32_t key, vec *force);

static uint32_t key_of(uint32_t first_slot, uint32_t second_slot, uint32_t index) {
    const uint32_t odd_multiplier = 0x9e3779b1;
    return (first_slot * odd_multiplier + second_slot) * odd_multiplier + index;
}

static void visit_points(const pmj_island_context *context, visitor *visit) {
    pmj_contact_point *point = context->solver->rows.points.items;
    for (uint32_t i = 0; i < pmj_island_manifold_count(context); i++) {
        const pmj_manifold *manifold = pmj_island_manifold(context, i);
        for (uint32_t k = 0; k < manifold->point_count; k++, point++) {
            visit(&context->world->bodies.items[manifold->bodies[0]].cache,
                  key_of(manifold->colliders[0], manifold->colliders[1], k) + manifold->triangle * PHY_MAX_MANIFOLDS,
                  &point->warm_force);
        }
    }
}

/* A joint's rows are adjacent. Their forces are cached on body b, or on body a if b is not dynamic. */
static void visit_rows(const pmj_island_context *context, visitor *visit) {
    const pmj_rows *rows = &context->solver->rows;
    uint32_t index = 0;
    for (size_t i = 0; i < rows->rows.count; i++) {
        pmj_row *row = &rows->rows.items[i];
        index = i > 0 && row[-1].joint == row->joint ? index + 1 : 0;
        const pmj_term *terms = pmj_row_terms(rows, row);
        if (row->inactive || row->joint == PHY_NO_SLOT || (terms[0].link == 0 && terms[1].link == 0)) {
            continue;
        }
        const uint32_t body = context->model->links.items[terms[terms[1].link != 0].link].body;
        vec force = {row->warm_force, 0, 0};
        visit(&context->world->bodies.items[body].cache, key_of(row->joint, PHY_NO_SLOT, index), &force);
        row->warm_force = force.x;
    }
}

static void load_force(pmj_force_cache *cache, uint32_t key, vec *force) {
    *force = PMJ_ZERO;
    for (uint32_t i = 0; i < cache->count; i++) {
        if (cache->forces[i].key == key) {
            *force = vec_from(cache->forces[i].force);
        }
    }
}

static void store_force(pmj_force_cache *cache, uint32_t key, vec *force) {
    if (force->x != 0 && vec_square(*force) < PMJ_LARGEST_SQUARE && cache->count < PMJ_CACHED_FORCES) {
        cache->forces[cache->count++] = (pmj_cached_force){key, vec_rounded(*force)};
    }
}

void pmj_warm_start_points(const pmj_island_context *context) {
    if (context->solver->may_use_pgs) {
        visit_points(context, load_force);
    }
}

void pmj_warm_start_rows(const pmj_island_context *context) {
    if (context->solver->may_use_pgs) {
        visit_rows(context, load_force);
    }
}

void pmj_cache_forces(const pmj_island_context *context) {
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        context->world->bodies.items[context->bodies[i]].cache.count = 0;
    }
    if (context->solver->may_use_pgs) {
        visit_points(context, store_force);
        visit_rows(context, store_force);
    }
}
