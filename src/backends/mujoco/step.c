#include "step.h"

#include "bodies.h"
#include "bounds.h"
#include "contacts.h"
#include "islands.h"
#include "passages.h"
#include "simulate.h"
#include "sweeps.h"

/* Islands go to threads in about this many batches each, and only when there is enough to be worth waking them. */
static const uint32_t batches_per_thread = 8, least_parallel_work = 256;

static void start_kinematic_moves(pmj_instance *instance, const phy_step_input *input) {
    for (uint32_t i = 0; i < input->move_count; i++) {
        const uint32_t slot = input->moves[i].body;
        const phy_body_state *state = &instance->scene->bodies[slot].state;
        pmj_body *body = &instance->bodies.items[slot];
        pmj_read_state(instance, slot);
        body->velocity = (pmj_spatial){vec_from(state->linear_velocity), vec_from(state->angular_velocity)};
        body->expected = body->velocity;
        body->kinematic_moves = spatial_dot(body->velocity, body->velocity) > 0;
        pmj_place_colliders(instance, slot);
        for (PMJ_EACH_COLLIDER(collider, instance->scene, slot)) {
            if (body->kinematic_moves) {
                pmj_wake_touched(instance, collider);
            }
        }
    }
}

static void finish_kinematic_moves(pmj_instance *instance, const phy_step_input *input) {
    for (uint32_t i = 0; i < input->move_count; i++) {
        pmj_body *body = &instance->bodies.items[input->moves[i].body];
        body->frame = frame_multiply(frame_from(input->moves[i].end), body->principal);
        body->velocity = body->expected = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        body->kinematic_moves = false;
        pmj_place_colliders(instance, input->moves[i].body);
    }
}

static void enlist_bodies(pmj_instance *instance, const phy_step_input *input) {
    for (uint32_t word = 0; word < instance->awake.count; word++) {
        uint32_t body = 64 * word;
        for (uint64_t bits = instance->awake.items[word]; bits != 0; bits >>= 1, body++) {
            if (bits & 1) {
                pmj_enlist(instance, body);
            }
        }
    }
    for (uint32_t i = 0; i < input->move_count; i++) {
        if (instance->bodies.items[input->moves[i].body].kinematic_moves) {
            pmj_enlist_jointed(instance, input->moves[i].body);
        }
    }
    for (uint32_t i = 0; i < input->load_count; i++) {
        const phy_body_load *load = &input->loads[i];
        pmj_body *body = &instance->bodies.items[load->body];
        pmj_enlist(instance, load->body);
        body->applied = spatial_along(body->applied, (pmj_spatial){vec_from(load->force), vec_from(load->torque)}, 1);
        body->rest_time = 0;
    }
}

/* Damps each body, and stretches its colliders' boxes over where it is heading. */
static void foresee_motion(pmj_instance *instance) {
    const double dt = instance->dt;
    for (size_t i = 0; i < instance->simulated.count; i++) {
        const uint32_t slot = instance->simulated.items[i];
        const phy_scene_body *record = &instance->scene->bodies[slot];
        pmj_body *body = &instance->bodies.items[slot];
        if (record->linear_damping > 0 || record->angular_damping > 0) {
            body->velocity.linear = vec_scale(body->velocity.linear, exp(-dt * record->linear_damping));
            body->velocity.angular = vec_scale(body->velocity.angular, exp(-dt * record->angular_damping));
        }
        const vec acceleration =
            vec_along(vec_from(instance->scene->gravity), body->applied.linear, 1 / (double)record->mass.mass);
        body->expected.linear = vec_limit(vec_along(body->velocity.linear, acceleration, dt), record->max_linear_speed);
        body->expected.angular = vec_limit(body->velocity.angular, record->max_angular_speed);
        pmj_place_colliders(instance, slot);
    }
}

typedef struct batches {
    pmj_instance *instance;
    uint32_t count;
} batches;

static void simulate_batch(uint32_t index, uint32_t worker_index, void *context) {
    const batches *all = context;
    pmj_instance *instance = all->instance;
    pmj_worker *worker = &instance->workers.items[worker_index];
    const size_t total = instance->islands.count;
    for (size_t i = total * index / all->count; i < total * (index + 1) / all->count; i++) {
        if (worker->failure.status != PHY_OK || !pmj_simulate_island(instance, &instance->islands.items[i], worker)) {
            return;
        }
    }
}

static void simulate_islands(pmj_instance *instance) {
    const phy_task_runner *tasks = &instance->host->tasks;
    const size_t work = instance->simulated.count + instance->points.count + instance->island_joints.count;
    const uint32_t threads = work < least_parallel_work || instance->islands.count < 2 ? 1 : tasks->thread_count;
    while (instance->workers.count < threads) {
        pmj_solver_init(&PMJ_APPEND(instance->allocator, instance->workers)->solver, instance->allocator,
                        &instance->options);
    }
    PMJ_RESIZE(instance->allocator, instance->moved_bodies, instance->simulated.count);
    PMJ_RESIZE(instance->allocator, instance->joint_reports, instance->island_joints.count);
    batches all = {instance, threads > 1 ? threads * batches_per_thread : 1};
    if (threads > 1) {
        tasks->run(simulate_batch, all.count, &all, tasks->context);
    } else {
        simulate_batch(0, 0, &all);
    }
    for (size_t i = 0; i < instance->workers.count; i++) {
        const pmj_worker *worker = &instance->workers.items[i];
        if (worker->failure.status != PHY_OK) {
            instance->failed_body = worker->failed_body;
            pmj_fail(worker->failure.status, worker->failure.message);
        }
    }
}

/* Putting one body of an assembly back would only tear it from the rest. */
static void confirm_fast_motions(pmj_instance *instance) {
    for (size_t i = 0; i < instance->simulated.count; i++) {
        const uint32_t body = instance->simulated.items[i];
        if (instance->scene->bodies[body].ccd && instance->bodies.items[body].first_end == PHY_NO_SLOT) {
            pmj_confirm_motion(instance, body);
        }
    }
}

static void report_bodies(pmj_instance *instance) {
    for (size_t i = 0; i < instance->moved_bodies.count; i++) {
        phy_moved_body *moved = &instance->moved_bodies.items[i];
        pmj_body *body = &instance->bodies.items[moved->body];
        body->order = PHY_NO_SLOT;
        body->expected = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        pmj_set_awake(instance, moved->body, moved->awake);
        if (!moved->awake) {
            body->velocity = body->expected;
            pmj_place_colliders(instance, moved->body);
        }
        moved->state = (phy_body_state){frame_rounded(pmj_body_origin(body, body->frame), PMJ_ZERO),
                                        vec_rounded(body->velocity.linear), vec_rounded(body->velocity.angular)};
    }
}

/* The time since the last lap. */
static double lap(const pmj_instance *instance, double *start) {
    const double earlier = *start;
    *start = instance->host->seconds();
    return *start - earlier;
}

void pmj_step(pmj_instance *instance, const phy_step_input *input, phy_step_output *output) {
    double clock = instance->host->seconds();
    instance->simulated.count = instance->patches.count = instance->points.count = 0;
    instance->profile = (phy_step_profile){.rebuilds = instance->compilations};

    instance->mirror_is_current = false;

    start_kinematic_moves(instance, input);
    enlist_bodies(instance, input);
    foresee_motion(instance);
    instance->profile.broad_phase_seconds = lap(instance, &clock);

    pmj_find_contacts(instance);
    instance->profile.narrow_phase_seconds = lap(instance, &clock);

    pmj_find_islands(instance);
    simulate_islands(instance);
    confirm_fast_motions(instance);
    instance->profile.solver_seconds = lap(instance, &clock);

    pmj_keep_passages(instance);
    pmj_report_contacts(instance);
    report_bodies(instance);
    finish_kinematic_moves(instance, input);
    instance->profile.contacts = (uint32_t)instance->points.count;
    *output = (phy_step_output){.bodies = instance->moved_bodies.items,
                                .contacts = instance->contact_reports.items,
                                .joints = instance->joint_reports.items,
                                .body_count = (uint32_t)instance->moved_bodies.count,
                                .contact_count = (uint32_t)instance->contact_reports.count,
                                .joint_count = (uint32_t)instance->joint_reports.count,
                                .profile = instance->profile};
}
