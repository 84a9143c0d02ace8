#include "missed_contacts.h"

#include "broad_phase.h"
#include "narrow_phase.h"

/* A body whose surface has moved less than this, in metres, cannot have sunk far. */
static const double least_travel = 0.008;

static bool has_moved_far(const pmj_body *body, pmj_frame end) {
    const double turn = 2 * vec_length(quat_multiply(end.rotation, quat_inverse(body->frame.rotation)).v);
    return vec_length(vec_sub(end.position, body->frame.position)) + turn * body->radius > least_travel;
}

static void check_collider(const pmj_task *task, uint32_t collider, pmj_frame end) {
    const pmj_world *world = task->world;
    const phy_scene_collider *records = task->scene->colliders;
    const pmj_frame frame = pmj_collider_frame(world, collider, end);
    const phy_aabb box = world->host->geometry->bounds(&records[collider].shape, frame_rounded(frame, PMJ_ZERO));
    pmj_find_neighbours(world, task->worker, box, PHY_NO_SLOT);
    pmj_choose_candidates(world, task->worker, collider, box, PHY_NO_SLOT);
    for (size_t i = 0; i < task->worker->candidates.count; i++) {
        const uint32_t other = task->worker->candidates.items[i];
        if (!world->bodies.items[records[other].body].dynamic) {
            pmj_add_pressed_contacts(world, task->worker, task->missed, collider, other, end);
        }
    }
}

bool pmj_find_missed_contacts(pmj_task *task) {
    const size_t known = task->missed->patches.count;
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        const pmj_body *body = &task->world->bodies.items[task->bodies[i]];
        const pmj_frame end = pmj_link_frame(task->model, body->link);
        if (has_moved_far(body, end)) {
            for (PMJ_EACH_COLLIDER(collider, task->scene, task->bodies[i])) {
                check_collider(task, collider, end);
            }
        }
    }
    return task->missed->patches.count > known;
}
