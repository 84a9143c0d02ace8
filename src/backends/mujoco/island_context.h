/* What one thread needs while it solves one island. It writes only to its own worker and to the island's bodies,
 * joints and contact points, so islands can be solved in parallel. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ISLAND_CONTEXT_H
#define PHYSICS_BACKENDS_MUJOCO_ISLAND_CONTEXT_H

#include "backends/mujoco/world.h"

#include <physics/backend/coordinates.h>

typedef struct pmj_island_context {
    pmj_world *world;
    const phy_scene *scene;
    const pmj_island *island;
    const uint32_t *bodies, *joints; /* the island's slots */
    pmj_worker *worker;
    pmj_narrow_results *missed; /* manifolds that solving turned up; see missed_contacts.h */
    size_t first_missed;        /* the first of those that is this island's */
    pmj_solver *solver;
    pmj_model *model;
    mjtSolver method;
    int least_substeps;        /* in the whole step, however calm it is */
    double time;               /* since the start of the step */
    bool keep_awake;           /* something keeps the island awake however slow it is */
    bool edited;               /* an edit may have put its joints out of line */
    bool breaking;             /* some of its joints yield; see breaking.h */
    bool corrected;            /* in this step */
    bool needs_correction;     /* a joint is too far out of line to be closed by speed alone */
    double max_position_error; /* the largest such error of a length, in metres */
} pmj_island_context;

static inline uint32_t pmj_island_manifold_count(const pmj_island_context *context) {
    return context->island->manifolds.count + (uint32_t)(context->missed->manifolds.count - context->first_missed);
}

/* The island's manifolds come first, and then the missed ones. */
static inline const pmj_manifold *pmj_island_manifold(const pmj_island_context *context, uint32_t index) {
    const phyi_run listed = context->island->manifolds;
    return index < listed.count
               ? &context->world->results.manifolds.items[context->world->island_manifolds.items[listed.first + index]]
               : &context->missed->manifolds.items[context->first_missed + index - listed.count];
}

static inline pmj_contact_point *pmj_island_manifold_points(const pmj_island_context *context, uint32_t index) {
    const pmj_narrow_results *results =
        index < context->island->manifolds.count ? &context->world->results : context->missed;
    return results->points.items + pmj_island_manifold(context, index)->first_point;
}

/* A body, or the world, as it is at the context's time. */
typedef struct pmj_body_state {
    int link; /* 0 unless it is dynamic */
    pmj_frame frame;
    pmj_spatial velocity;
} pmj_body_state;

static inline pmj_body_state pmj_body_state_of(const pmj_island_context *context, uint32_t slot) {
    if (slot == PHY_NO_SLOT) {
        return (pmj_body_state){0, PMJ_IDENTITY, {PMJ_ZERO, PMJ_ZERO}};
    }
    const pmj_body *body = &context->world->bodies.items[slot];
    if (body->dynamic && body->link != 0) {
        return (pmj_body_state){body->link, pmj_link_frame(context->model, body->link),
                                context->model->links.items[body->link].velocity};
    }
    const pmj_frame frame =
        body->kinematic_moves ? frame_advance(body->frame, body->velocity, context->time) : body->frame;
    return (pmj_body_state){0, frame, body->velocity};
}

/* A joint's frames with its bodies at these poses, measured from body b's centre. */
static inline phy_joint_placement pmj_place_joint(const pmj_island_context *context, uint32_t slot, pmj_frame a,
                                                  pmj_frame b) {
    const pmj_frame *frames = context->world->joints.items[slot].frames;
    const bool pulley = phy_scene_joint_at(context->scene, slot)->type == PHY_PULLEY;
    const vec origin = pulley ? PMJ_ZERO : b.position; /* wheels are world points */
    return (phy_joint_placement){.frame_a = frame_rounded(frame_multiply(a, frames[0]), origin),
                                 .frame_b = frame_rounded(frame_multiply(b, frames[1]), origin),
                                 .center_a = vec_rounded(vec_sub(a.position, origin)),
                                 .center_b = vec_rounded(vec_sub(b.position, origin))};
}

#endif
