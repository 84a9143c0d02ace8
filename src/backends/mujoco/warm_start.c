/* A force is known by a key made from slots and its place among its patch's or its joint's. A key that has come to mean
 * another force only makes for a poor guess. */
#include "backends/mujoco/warm_start.h"

typedef void visitor(pmj_past_forces *past, uint32_t key, vec *force);

static uint32_t key_of(uint32_t first_slot, uint32_t second_slot, uint32_t place) {
    const uint32_t odd_multiplier = 0x9e3779b1;
    return (first_slot * odd_multiplier + second_slot) * odd_multiplier + place;
}

static void visit_points(const pmj_task *task, visitor *visit) {
    pmj_point *point = task->solver->rows.points.items;
    for (uint32_t i = 0; i < pmj_task_patch_count(task); i++) {
        const pmj_patch *patch = pmj_task_patch(task, i);
        for (uint32_t k = 0; k < patch->point_count; k++, point++) {
            visit(&task->world->bodies.items[patch->bodies[0]].past,
                  key_of(patch->colliders[0], patch->colliders[1], k) + patch->triangle * PHY_MAX_MANIFOLDS,
                  &point->guess);
        }
    }
}

/* A joint's rows are together. Each is kept by the second of its bodies that moves. */
static void visit_rows(const pmj_task *task, visitor *visit) {
    const pmj_rows *rows = &task->solver->rows;
    uint32_t place = 0;
    for (size_t i = 0; i < rows->rows.count; i++) {
        pmj_row *row = &rows->rows.items[i];
        place = i > 0 && row[-1].joint == row->joint ? place + 1 : 0;
        const pmj_term *terms = rows->jacobians.items[row->jacobian].terms;
        if (row->distant || row->joint == PHY_NO_SLOT || (terms[0].link == 0 && terms[1].link == 0)) {
            continue;
        }
        const uint32_t body = task->model->links.items[terms[terms[1].link != 0].link].body;
        vec force = {row->guess, 0, 0};
        visit(&task->world->bodies.items[body].past, key_of(row->joint, PHY_NO_SLOT, place), &force);
        row->guess = force.x;
    }
}

static void recall(pmj_past_forces *past, uint32_t key, vec *force) {
    *force = PMJ_ZERO;
    for (uint32_t i = 0; i < past->count; i++) {
        if (past->forces[i].key == key) {
            *force = vec_from(past->forces[i].force);
        }
    }
}

static void remember(pmj_past_forces *past, uint32_t key, vec *force) {
    if (force->x != 0 && vec_square(*force) < PMJ_LARGEST_SQUARE && past->count < PMJ_REMEMBERED_FORCES) {
        past->forces[past->count++] = (pmj_past_force){key, vec_rounded(*force)};
    }
}

void pmj_recall_points(const pmj_task *task) {
    if (task->solver->may_relax) {
        visit_points(task, recall);
    }
}

void pmj_recall_rows(const pmj_task *task) {
    if (task->solver->may_relax) {
        visit_rows(task, recall);
    }
}

void pmj_remember_forces(const pmj_task *task) {
    for (uint32_t i = 0; i < task->island->bodies.count; i++) {
        task->world->bodies.items[task->bodies[i]].past.count = 0;
    }
    if (task->solver->may_relax) {
        visit_points(task, remember);
        visit_rows(task, remember);
    }
}
