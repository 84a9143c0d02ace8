#include "backends/mujoco/missed_contacts.h"

#include "backends/mujoco/broad_phase.h"
#include "backends/mujoco/narrow_phase.h"

/* A body whose surface has moved less than this, in metres, cannot have sunk far. */
static const double least_travel = 0.008;

/* How far a body's surface has moved, at the most. */
static double travel_of(const pmj_task *task, const pmj_body *body) {
    const pmj_frame end = pmj_link_frame(task->model, body->link);
    const double chord = 2 * vec_length(quat_multiply(end.rotation, quat_inverse(body->frame.rotation)).v);
    return vec_length(vec_sub(end.position, body->frame.position)) + chord * body->radius;
}

/* Stores a box around the bodies that have moved far, and returns whether there are any. */
static bool bound_travellers(const pmj_task *task, phy_aabb *box) {
    bool any = false;
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        const pmj_body *body = &task->world->bodies.items[task->bodies[i]];
        const double travel = travel_of(task, body);
        if (travel > least_travel) {
            const phy_aabb own = phy_aabb_expand(body->box, (float)travel);
            *box = any ? phy_aabb_union(*box, own) : own;
            any = true;
        }
    }
    return any;
}

static void check_collider(const pmj_task *task, uint32_t collider, pmj_frame end) {
    const pmj_world *world = task->world;
    const pmj_frame frame = pmj_collider_frame(world, collider, end);
    const phy_aabb box = world->host->geometry->bounds(&phy_scene_collider_at(task->scene, collider)->shape,
                                                       frame_rounded(frame, PMJ_ZERO));
    pmj_choose_candidates(world, task->worker, collider, box, PHY_NO_SLOT);
    for (size_t i = 0; i < task->worker->candidates.count; i++) {
        const uint32_t other = task->worker->candidates.items[i];
        if (!world->bodies.items[phy_scene_collider_at(task->scene, other)->body].dynamic) {
            pmj_add_pressed_contacts(world, task->worker, task->missed, collider, other, end);
        }
    }
}

bool pmj_find_missed_contacts(pmj_task *task) {
    const size_t known = task->missed->patches.count;
    phy_aabb box;
    if (!bound_travellers(task, &box)) {
        return false;
    }
    pmj_find_neighbours(task->world, task->worker, box, PHY_NO_SLOT);
    for (uint32_t i = 0; task->worker->neighbours.count > 0 && i < task->island->bodies.count; i++) {
        const pmj_body *body = &task->world->bodies.items[task->bodies[i]];
        if (travel_of(task, body) > least_travel) {
            for (PMJ_EACH_COLLIDER(collider, task->scene, task->bodies[i])) {
                check_collider(task, collider, pmj_link_frame(task->model, body->link));
            }
        }
    }
    return task->missed->patches.count > known;
}
