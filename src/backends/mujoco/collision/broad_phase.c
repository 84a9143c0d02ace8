#include "backends/mujoco/collision/broad_phase.h"

#include <stdlib.h>

/* A leaf of the tree is this much larger than its collider's box, as a share of the collider's radius, so that it is
 * seldom moved. */
static const double leaf_padding = 0.1;

phy_aabb pmj_sweep_box(phy_aabb box, vec travel, double margin) {
    const phy_vec3 shift = vec_rounded(travel);
    const phy_aabb moved = {phy_vec3_add(box.lower, shift), phy_vec3_add(box.upper, shift)};
    return phy_aabb_expand(phy_aabb_union(box, moved), (float)margin);
}

static bool contains(phy_aabb outer, phy_aabb inner) {
    return outer.lower.x <= inner.lower.x && outer.lower.y <= inner.lower.y && outer.lower.z <= inner.lower.z &&
           outer.upper.x >= inner.upper.x && outer.upper.y >= inner.upper.y && outer.upper.z >= inner.upper.z;
}

static void place_collider(pmj_world *world, uint32_t slot, pmj_frame origin) {
    const phy_geometry_services *geometry = world->host->geometry;
    const phy_scene_collider *record = phy_scene_collider_at(world->scene, slot);
    const pmj_body *body = &world->bodies.items[record->body];
    pmj_collider *collider = &world->colliders.items[slot];
    collider->frame = frame_multiply(origin, frame_from(record->pose));
    collider->deep_overlaps = 0;

    const vec travel = vec_scale(body->predicted.linear, world->dt);
    const double turn = lesser(vec_length(body->predicted.angular) * world->dt, 2);
    const phy_aabb box = geometry->bounds(&record->shape, frame_rounded(collider->frame, PMJ_ZERO));
    collider->box = pmj_sweep_box(box, travel, PMJ_CONTACT_MARGIN / 2 + turn * collider->turn_radius);
    if (collider->active && contains(geometry->tree_box(world->tree, collider->leaf), collider->box)) {
        return;
    }
    const phy_aabb padded = pmj_sweep_box(collider->box, travel, body->dynamic ? leaf_padding * collider->radius : 0);
    if (collider->active) {
        geometry->tree_move(world->tree, collider->leaf, padded);
    } else {
        collider->leaf = geometry->tree_insert(world->tree, padded, slot);
        collider->active = true;
    }
}

void pmj_place_colliders(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    const pmj_frame origin = pmj_body_origin(own, own->frame);
    own->radius = 0;
    own->box = (phy_aabb){vec_rounded(own->frame.position), vec_rounded(own->frame.position)};
    for (PMJ_EACH_COLLIDER(slot, world->scene, body)) {
        const pmj_collider *collider = &world->colliders.items[slot];
        place_collider(world, slot, origin);
        own->box = phy_aabb_union(own->box, collider->box);
        own->radius = greater(own->radius, greater(collider->radius, collider->turn_radius));
    }
}

static double shape_radius(const phy_geometry_services *geometry, const phy_shape *shape) {
    if (shape->type == PHY_SPHERE) {
        return shape->radius;
    }
    const phy_aabb box = geometry->bounds(shape, phy_pose_identity());
    const vec corner = {greater(-box.lower.x, box.upper.x), greater(-box.lower.y, box.upper.y),
                        greater(-box.lower.z, box.upper.z)};
    return vec_length(corner);
}

void pmj_measure_collider(pmj_world *world, uint32_t collider) {
    const phy_scene_collider *record = phy_scene_collider_at(world->scene, collider);
    const pmj_body *body = &world->bodies.items[record->body];
    pmj_collider *own = &world->colliders.items[collider];
    own->radius = shape_radius(world->host->geometry, &record->shape);
    own->turn_radius = vec_length(vec_sub(vec_from(record->pose.position), body->principal.position)) +
                       (record->shape.type == PHY_SPHERE    ? 0
                        : record->shape.type == PHY_CAPSULE ? record->shape.half_height
                                                            : own->radius);
    place_collider(world, collider, pmj_body_origin(body, body->frame));
}

void pmj_remove_collider(pmj_world *world, uint32_t collider) {
    pmj_collider *own = &world->colliders.items[collider];
    if (own->active) {
        world->host->geometry->tree_remove(world->tree, own->leaf);
        own->active = false;
    }
}

/* Without branches, which would be mispredicted half the time. */
static bool is_near(const pmj_world *world, uint32_t collider, phy_aabb box, uint32_t first_order) {
    const phy_aabb own = world->colliders.items[collider].box;
    const int misses = (own.upper.x < box.lower.x) + (own.upper.y < box.lower.y) + (own.upper.z < box.lower.z) +
                       (box.upper.x < own.lower.x) + (box.upper.y < own.lower.y) + (box.upper.z < own.lower.z) +
                       (world->bodies.items[phy_scene_collider_at(world->scene, collider)->body].order < first_order);
    return misses == 0;
}

typedef struct search {
    const pmj_world *world;
    pmj_slots *neighbours;
    phy_aabb box;
    uint32_t first_order;
} search;

static bool consider(uint32_t collider, void *context) {
    const search *self = context;
    if (is_near(self->world, collider, self->box, self->first_order)) {
        self->neighbours->items[self->neighbours->count++] = collider;
    }
    return true;
}

void pmj_find_neighbours(const pmj_world *world, pmj_worker *worker, phy_aabb box, uint32_t first_order) {
    PMJ_RESERVE(world->allocator, worker->neighbours, world->colliders.count);
    worker->neighbours.count = 0;
    world->host->geometry->tree_query(world->tree, box, consider,
                                      &(search){world, &worker->neighbours, box, first_order});
}

static int compare_slots(const void *a, const void *b) {
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* The tree's padding and order depend on its history. Results do not: each box is tested, and the list sorted. */
void pmj_choose_candidates(const pmj_world *world, pmj_worker *worker, uint32_t collider, phy_aabb box,
                           uint32_t first_order) {
    pmj_slots *candidates = &worker->candidates;
    PMJ_RESERVE(world->allocator, *candidates, world->colliders.count);
    candidates->count = 0;
    for (size_t i = 0; i < worker->neighbours.count; i++) {
        const uint32_t other = worker->neighbours.items[i];
        if (is_near(world, other, box, first_order) && phy_scene_collides(world->scene, collider, other)) {
            candidates->items[candidates->count++] = other;
        }
    }
    if (candidates->count > 1) {
        qsort(candidates->items, candidates->count, sizeof *candidates->items, compare_slots);
    }
}

const pmj_slots *pmj_find_candidates(pmj_world *world, uint32_t collider, phy_aabb box) {
    pmj_worker *worker = world->workers[0];
    pmj_find_neighbours(world, worker, box, 0);
    pmj_choose_candidates(world, worker, collider, box, 0);
    return &worker->candidates;
}
