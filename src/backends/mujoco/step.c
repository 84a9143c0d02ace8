#include "backends/mujoco/step.h"

#include "backends/mujoco/bodies.h"
#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/contacts.h"
#include "backends/mujoco/collision/continuous.h"
#include "backends/mujoco/collision/narrow_results.h"
#include "backends/mujoco/collision/one_way.h"
#include "backends/mujoco/islands.h"
#include "backends/mujoco/sleep.h"
#include "backends/mujoco/solver/island_solver.h"
#include "backends/support/continuous.h"
#include "backends/support/stopwatch.h"

static void start_kinematic_moves(pmj_world *world, const phy_step_input *input) {
    for (uint32_t i = 0; i < input->move_count; i++) {
        const uint32_t slot = input->moves[i].body;
        const phy_body_state *state = &phy_scene_body_at(world->scene, slot)->state;
        pmj_body *body = &world->bodies.items[slot];
        pmj_read_state(world, slot);
        body->velocity = (pmj_spatial){vec_from(state->linear_velocity), vec_from(state->angular_velocity)};
        body->predicted = body->velocity;
        body->kinematic_moves = spatial_dot(body->velocity, body->velocity) > 0;
        pmj_place_colliders(world, slot);
        PHYI_EACH_ACTIVE_COLLIDER (collider, world->scene, slot) {
            if (body->kinematic_moves) {
                pmj_wake_touched(world, collider);
            }
        }
    }
}

static void finish_kinematic_moves(pmj_world *world, const phy_step_input *input) {
    for (uint32_t i = 0; i < input->move_count; i++) {
        pmj_body *body = &world->bodies.items[input->moves[i].body];
        body->frame = frame_multiply(frame_from(input->moves[i].end), body->principal);
        body->velocity = body->predicted = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        body->kinematic_moves = false;
        pmj_place_colliders(world, input->moves[i].body);
    }
}

static void gather_simulated_bodies(pmj_world *world, const phy_step_input *input) {
    for (uint32_t word = 0; word < world->awake.count; word++) {
        uint32_t body = 64 * word;
        for (uint64_t bits = world->awake.items[word]; bits != 0; bits >>= 1, body++) {
            if (bits & 1) {
                pmj_simulate_body(world, body);
            }
        }
    }
    for (uint32_t i = 0; i < input->move_count; i++) {
        if (world->bodies.items[input->moves[i].body].kinematic_moves) {
            pmj_simulate_jointed(world, input->moves[i].body);
        }
    }
    for (uint32_t i = 0; i < input->load_count; i++) {
        const phy_body_load *load = &input->loads[i];
        if (load->wakes) {
            pmj_simulate_body(world, load->body);
            world->bodies.items[load->body].rest = (phyi_rest){0};
        }
    }
}

/* A sleeper has its load too, in case a contact wakes it. */
static void set_loads(pmj_world *world, const phy_step_input *input, double share) {
    for (uint32_t i = 0; i < input->load_count; i++) {
        const phy_body_load *load = &input->loads[i];
        world->bodies.items[load->body].load =
            (pmj_spatial){vec_scale(vec_from(load->force), share), vec_scale(vec_from(load->torque), share)};
    }
}

/* Damps each body, and stretches its colliders' boxes over where it is heading. */
static void predict_motion(pmj_world *world) {
    const double dt = world->dt;
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t slot = world->simulated.items[i];
        const phy_scene_body *record = phy_scene_body_at(world->scene, slot);
        pmj_body *body = &world->bodies.items[slot];
        if (record->linear_damping > 0 || record->angular_damping > 0) {
            body->velocity.linear = vec_scale(body->velocity.linear, exp(-dt * record->linear_damping));
            body->velocity.angular = vec_scale(body->velocity.angular, exp(-dt * record->angular_damping));
        }
        const vec acceleration =
            vec_along(vec_from(world->scene->gravity), body->applied.linear, 1 / (double)record->mass.mass);
        body->predicted.linear =
            vec_limit(vec_along(body->velocity.linear, acceleration, dt), record->max_linear_speed);
        body->predicted.angular = vec_limit(body->velocity.angular, record->max_angular_speed);
        if (phyi_has_joints(&world->joint_graph, slot)) {
            const phy_vec3 bend = phyi_orbit_bend(phyi_orbit_velocity(&world->joint_graph, world->scene, slot),
                                                  vec_rounded(vec_scale(body->predicted.angular, dt)));
            body->predicted.linear = vec_add(body->predicted.linear, vec_from(bend));
        }
        pmj_place_colliders(world, slot);
    }
}

static void report_bodies(pmj_world *world) {
    for (size_t i = 0; i < world->moved_bodies.count; i++) {
        phy_moved_body *moved = &world->moved_bodies.items[i];
        pmj_body *body = &world->bodies.items[moved->body];
        body->order = PHY_NO_SLOT;
        body->predicted = body->kick = (pmj_spatial){PMJ_ZERO, PMJ_ZERO};
        pmj_set_awake(world, moved->body, moved->awake);
        if (!moved->awake) {
            body->velocity = body->predicted;
            pmj_place_colliders(world, moved->body);
        }
        moved->state = (phy_body_state){frame_rounded(pmj_body_origin(body, body->frame), PMJ_ZERO),
                                        vec_rounded(body->velocity.linear), vec_rounded(body->velocity.angular)};
    }
}

void pmj_step(pmj_world *world, const phy_step_input *input, phy_step_output *output) {
    phy_step_profile profile = {.rebuilds = world->compilations};
    phyi_stopwatch watch = phyi_stopwatch_start(world->host);
    world->simulated.count = 0;
    world->native_is_current = false;
    pmj_clear_results(&world->results);

    set_loads(world, input, 1);
    start_kinematic_moves(world, input);
    gather_simulated_bodies(world, input);
    predict_motion(world);
    profile.broad_phase_seconds = phyi_stopwatch_lap(&watch);

    pmj_find_contacts(world);
    profile.narrow_phase_seconds = phyi_stopwatch_lap(&watch);

    pmj_find_islands(world);
    pmj_solve_islands(world);
    pmj_solve_continuous(world);
    profile.solver_seconds = phyi_stopwatch_lap(&watch);

    pmj_keep_one_way_states(world);
    pmj_report_contacts(world);
    report_bodies(world);
    finish_kinematic_moves(world, input);
    set_loads(world, input, 0);
    profile.pairs = world->results.pair_count;
    profile.contacts = world->results.points.count;
    *output = (phy_step_output){.bodies = world->moved_bodies.items,
                                .contacts = world->contact_reports.items,
                                .joints = world->joint_reports.items,
                                .body_count = world->moved_bodies.count,
                                .contact_count = world->contact_reports.count,
                                .joint_count = world->joint_reports.count,
                                .profile = profile};
}
