#include "backends/mujoco/collision/missed_contacts.h"

#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/control.h"
#include "backends/mujoco/collision/narrow_phase.h"

/* A body whose surface has moved less than this, in metres, cannot have sunk far. */
static const double least_travel = 0.008;

/* How far a body's surface has moved, at the most. */
static double travel_of(const pmj_island_context *context, const pmj_body *body) {
    const pmj_frame end = pmj_link_frame(context->model, body->link);
    const double chord = 2 * vec_length(quat_multiply(end.rotation, quat_inverse(body->frame.rotation)).v);
    return vec_length(vec_sub(end.position, body->frame.position)) + chord * body->reach;
}

/* Stores a box around the bodies that have moved far, and returns whether there are any. */
static bool bound_fast_bodies(const pmj_island_context *context, phy_aabb *box) {
    bool any = false;
    for (uint32_t i = 0; i < context->island->bodies.count; i++) {
        const pmj_body *body = &context->world->bodies.items[context->bodies[i]];
        const double travel = travel_of(context, body);
        if (travel > least_travel) {
            const phy_aabb own = phy_aabb_expand(body->box, (float)travel);
            *box = any ? phy_aabb_union(*box, own) : own;
            any = true;
        }
    }
    return any;
}

static void check_collider(const pmj_island_context *context, uint32_t collider, pmj_frame end) {
    const pmj_world *world = context->world;
    const pmj_frame frame = pmj_collider_frame(world, collider, end);
    const phy_aabb box = world->host->geometry->bounds(&phy_scene_collider_at(context->scene, collider)->shape,
                                                       frame_rounded(frame, PMJ_ZERO));
    pmj_choose_candidates(world, context->worker, collider, box, PHY_NO_SLOT);
    for (size_t i = 0; i < context->worker->candidates.count; i++) {
        const uint32_t other = context->worker->candidates.items[i];
        if (!world->bodies.items[phy_scene_collider_at(context->scene, other)->body].dynamic) {
            pmj_add_penetrating_contacts(world, context->worker, context->missed, collider, other, end);
        }
    }
}

bool pmj_find_missed_contacts(pmj_island_context *context) {
    const size_t known = context->missed->manifolds.count;
    phy_aabb box;
    if (!bound_fast_bodies(context, &box)) {
        return false;
    }
    pmj_find_neighbours(context->world, context->worker, box, PHY_NO_SLOT);
    for (uint32_t i = 0; context->worker->neighbours.count > 0 && i < context->island->bodies.count; i++) {
        const pmj_body *body = &context->world->bodies.items[context->bodies[i]];
        if (travel_of(context, body) > least_travel) {
            PHYI_EACH_ACTIVE_COLLIDER (collider, context->scene, context->bodies[i]) {
                check_collider(context, collider, pmj_link_frame(context->model, body->link));
            }
        }
    }
    pmj_recall_verdicts(context->world, context->missed, (uint32_t)known);
    return context->missed->manifolds.count > known;
}
