#include "bounds.h"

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

static void place_collider(pmj_instance *instance, uint32_t slot, pmj_frame origin) {
    const phy_geometry_services *geometry = instance->host->geometry;
    const phy_scene_collider *record = &instance->scene->colliders[slot];
    const pmj_body *body = &instance->bodies.items[record->body];
    pmj_collider *collider = &instance->colliders.items[slot];
    collider->frame = frame_multiply(origin, frame_from(record->pose));
    collider->burials = 0;

    const vec travel = vec_scale(body->expected.linear, instance->dt);
    const double turn = lesser(vec_length(body->expected.angular) * instance->dt, 2);
    const phy_aabb box = geometry->bounds(&record->shape, frame_rounded(collider->frame, PMJ_ZERO));
    collider->box = pmj_sweep_box(box, travel, PMJ_CONTACT_MARGIN / 2 + turn * collider->turn_radius);
    if (collider->active && contains(geometry->tree_box(instance->tree, collider->leaf), collider->box)) {
        return;
    }
    const phy_aabb padded = pmj_sweep_box(collider->box, travel, body->dynamic ? leaf_padding * collider->radius : 0);
    if (collider->active) {
        geometry->tree_move(instance->tree, collider->leaf, padded);
    } else {
        collider->leaf = geometry->tree_insert(instance->tree, padded, slot);
        collider->active = true;
    }
}

void pmj_place_colliders(pmj_instance *instance, uint32_t body) {
    pmj_body *own = &instance->bodies.items[body];
    const pmj_frame origin = pmj_body_origin(own, own->frame);
    own->radius = 0;
    for (PMJ_EACH_COLLIDER(slot, instance->scene, body)) {
        const pmj_collider *collider = &instance->colliders.items[slot];
        place_collider(instance, slot, origin);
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

void pmj_measure_collider(pmj_instance *instance, uint32_t collider) {
    const phy_scene_collider *record = &instance->scene->colliders[collider];
    const pmj_body *body = &instance->bodies.items[record->body];
    pmj_collider *own = &instance->colliders.items[collider];
    own->radius = shape_radius(instance->host->geometry, &record->shape);
    own->turn_radius = vec_length(vec_sub(vec_from(record->pose.position), body->principal.position)) +
                       (record->shape.type == PHY_SPHERE    ? 0
                        : record->shape.type == PHY_CAPSULE ? record->shape.half_height
                                                            : own->radius);
    place_collider(instance, collider, pmj_body_origin(body, body->frame));
}

void pmj_remove_collider(pmj_instance *instance, uint32_t collider) {
    pmj_collider *own = &instance->colliders.items[collider];
    if (own->active) {
        instance->host->geometry->tree_remove(instance->tree, own->leaf);
        own->active = false;
    }
}

typedef struct search {
    pmj_instance *instance;
    uint32_t collider, first_order;
    phy_aabb box;
} search;

static bool consider(uint32_t other, void *context) {
    const search *self = context;
    pmj_instance *instance = self->instance;
    if (phy_aabb_overlaps(self->box, instance->colliders.items[other].box) &&
        instance->bodies.items[instance->scene->colliders[other].body].order >= self->first_order &&
        phy_scene_collides(instance->scene, self->collider, other)) {
        instance->candidates.items[instance->candidates.count++] = other;
    }
    return true;
}

static int compare_slots(const void *a, const void *b) {
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* The tree's padding and order depend on its history. Results do not, because each box is tested and the list sorted.
 */
void pmj_find_candidates(pmj_instance *instance, uint32_t collider, phy_aabb box, uint32_t first_order) {
    search context = {instance, collider, first_order, box};
    PMJ_RESERVE(instance->allocator, instance->candidates, instance->colliders.count);
    instance->candidates.count = 0;
    instance->host->geometry->tree_query(instance->tree, box, consider, &context);
    if (instance->candidates.count > 1) {
        qsort(instance->candidates.items, instance->candidates.count, sizeof(uint32_t), compare_slots);
    }
}
