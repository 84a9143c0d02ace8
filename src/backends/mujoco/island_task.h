/* One island on one thread. A task writes only to its worker and to its island's bodies, joints and points. */
#ifndef PMJ_ISLAND_TASK_H
#define PMJ_ISLAND_TASK_H

#include "backends/mujoco/world.h"

typedef struct pmj_task {
    pmj_world *world;
    const phy_scene *scene;
    const pmj_island *island;
    const uint32_t *bodies, *joints; /* the island's slots */
    pmj_worker *worker;
    pmj_finds *missed;   /* patches that solving turned up; see missed_contacts.h */
    size_t first_missed; /* the first of those that is this island's */
    pmj_solver *solver;
    pmj_model *model;
    mjtSolver method;
    double time;       /* since the start of the step */
    bool restless;     /* something keeps the island awake however slow it is */
    bool closing;      /* an edit may have put its joints out of line */
    bool closed_gaps;  /* in this step */
    bool has_gaps;     /* a joint is too far out of line to be closed by speed alone */
    double widest_gap; /* the largest such error of a length, in metres */
} pmj_task;

static inline uint32_t pmj_task_patch_count(const pmj_task *task) {
    return task->island->patches.count + (uint32_t)(task->missed->patches.count - task->first_missed);
}

/* The island's patches come first, and then the missed ones. */
static inline const pmj_patch *pmj_task_patch(const pmj_task *task, uint32_t index) {
    const pmj_run listed = task->island->patches;
    return index < listed.count
               ? &task->world->found.patches.items[task->world->island_patches.items[listed.first + index]]
               : &task->missed->patches.items[task->first_missed + index - listed.count];
}

static inline pmj_point *pmj_task_patch_points(const pmj_task *task, uint32_t index) {
    const pmj_finds *finds = index < task->island->patches.count ? &task->world->found : task->missed;
    return finds->points.items + pmj_task_patch(task, index)->first_point;
}

/* A body, or the world, as it is at the task's time. */
typedef struct pmj_stance {
    int link; /* 0 unless it is dynamic */
    pmj_frame frame;
    pmj_spatial velocity;
} pmj_stance;

static inline pmj_stance pmj_stance_of(const pmj_task *task, uint32_t slot) {
    if (slot == PHY_NO_SLOT) {
        return (pmj_stance){0, PMJ_IDENTITY, {PMJ_ZERO, PMJ_ZERO}};
    }
    const pmj_body *body = &task->world->bodies.items[slot];
    if (body->dynamic && body->link != 0) {
        return (pmj_stance){body->link, pmj_link_frame(task->model, body->link),
                            task->model->links.items[body->link].velocity};
    }
    const pmj_frame frame =
        body->kinematic_moves ? frame_advance(body->frame, body->velocity, task->time) : body->frame;
    return (pmj_stance){0, frame, body->velocity};
}

#endif
