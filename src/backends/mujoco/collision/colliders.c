#include "backends/mujoco/collision/colliders.h"

#include "base/containers/sort.h"

/* Returns the pose in single precision. */
static phy_pose update_frame(pmj_world *world, uint32_t collider, pmj_frame origin) {
    const pmj_frame frame = frame_multiply(origin, frame_from(phy_scene_collider_at(world->scene, collider)->pose));
    world->collider_frames.items[collider] = frame;
    return frame_rounded(frame, PMJ_ZERO);
}

void pmj_set_proxy(pmj_world *world, uint32_t collider) {
    const pmj_body *body = &world->bodies.items[phy_scene_collider_at(world->scene, collider)->body];
    const phy_pose pose = update_frame(world, collider, pmj_body_origin(body, body->frame));
    pmj_check_memory(
        phyi_broad_phase_set(&world->broad_phase, world->scene, collider, vec_rounded(body->principal.position), pose));
}

void pmj_place_colliders(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    const pmj_frame origin = pmj_body_origin(own, own->frame);
    const phy_vec3 travel = vec_rounded(vec_scale(own->predicted.linear, world->dt));
    const phy_vec3 turn = vec_rounded(vec_scale(own->predicted.angular, world->dt));
    own->reach = 0;
    own->box = (phy_aabb){vec_rounded(own->frame.position), vec_rounded(own->frame.position)};
    PHYI_EACH_ACTIVE_COLLIDER (slot, world->scene, body) {
        phyi_broad_phase_place(&world->broad_phase, world->scene, slot, update_frame(world, slot, origin), travel,
                               turn);
        phyi_broad_phase_refit(&world->broad_phase, slot, travel);
        own->box = phy_aabb_union(own->box, pmj_proxy(world, slot)->bounds);
        own->reach = (float)greater(own->reach, pmj_proxy(world, slot)->extent.reach);
    }
}

static bool comes_late_enough(const pmj_world *world, uint32_t collider, uint32_t first_order) {
    return world->bodies.items[pmj_proxy(world, collider)->body].order >= first_order;
}

typedef struct search {
    const pmj_world *world;
    phyi_slot_list *neighbours;
    uint32_t first_order;
} search;

static bool consider(uint32_t collider, void *context) {
    const search *self = context;
    self->neighbours->items[self->neighbours->count] = collider;
    self->neighbours->count += comes_late_enough(self->world, collider, self->first_order);
    return true;
}

void pmj_find_neighbours(const pmj_world *world, pmj_worker *worker, phy_aabb box, uint32_t first_order) {
    PMJ_RESERVE(world->allocator, worker->neighbours, world->collider_frames.count);
    worker->neighbours.count = 0;
    phyi_broad_phase_query(&world->broad_phase, box, true, consider,
                           &(search){world, &worker->neighbours, first_order});
}

void pmj_choose_candidates(const pmj_world *world, pmj_worker *worker, uint32_t collider, phy_aabb box,
                           uint32_t first_order) {
    phyi_slot_list *candidates = &worker->candidates;
    PMJ_RESERVE(world->allocator, *candidates, world->collider_frames.count);
    candidates->count = 0;
    for (uint32_t i = 0; i < worker->neighbours.count; i++) {
        const uint32_t other = worker->neighbours.items[i];
        if (phyi_boxes_overlap(&pmj_proxy(world, other)->bounds, &box) &&
            comes_late_enough(world, other, first_order) && phy_scene_collides(world->scene, collider, other)) {
            candidates->items[candidates->count++] = other;
        }
    }
    phyi_sort(candidates->items, candidates->count, sizeof *candidates->items, phyi_slot_precedes);
}
