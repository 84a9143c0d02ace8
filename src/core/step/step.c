/* The pipeline of one step: read phyi_step and simulate, at the end. Collision detection, solving and integration are
 * the backend's, in step_backend. Each other stage has a file of its own in this folder. */
#include "core/step/step.h"

#include "base/fail.h"
#include "base/platform/clock.h"
#include "core/step/body_states.h"
#include "core/step/commit.h"
#include "core/step/contact_control.h"
#include "core/step/contacts.h"
#include "core/step/joints.h"
#include "core/step/kinematics.h"
#include "core/step/loads.h"
#include "core/step/spawn_overlap.h"
#include "core/step/triggers.h"

/* Readings of the clock, for phy_stats. */
typedef struct step_times {
    double start, committed, simulated;
} step_times;

static void record_stats(phy_world *world, const phy_step_output *output, step_times times) {
    const phy_step_profile *profile = &output->profile;
    const double end = phyi_clock_seconds();
    world->stats =
        (phy_stats){.awake_bodies = output->body_count,
                    .pairs = profile->pairs,
                    .contacts = profile->contacts,
                    .rebuilds = profile->rebuilds,
                    .step_seconds = end - times.start,
                    .commit_seconds = times.committed - times.start,
                    .broad_phase_seconds = profile->broad_phase_seconds,
                    .narrow_phase_seconds = profile->narrow_phase_seconds,
                    .solver_seconds = profile->solver_seconds,
                    .backend_other_seconds = times.simulated - times.committed - profile->broad_phase_seconds -
                                             profile->narrow_phase_seconds - profile->solver_seconds,
                    .core_seconds = end - times.simulated};
}

static void call_game(phy_world *world, phy_step_fn callback) {
    if (callback) {
        callback(world, world->store.dt, world->def.context);
    }
}

static phy_status step_backend(phy_world *world, phy_step_output *output, step_times *times) {
    const phy_step_input input = {world->loads.items, world->moves.items, world->loads.count, world->moves.count};
    times->committed = phyi_clock_seconds();
    const phy_status status = phyi_step_with_control(world, &input, output);
    times->simulated = phyi_clock_seconds();
    return status;
}

/* Writes the new states to the store, and reserves all the memory that the rest of the step needs. The states go in
 * first because the number of trigger events depends on the new poses. */
static phy_status store_results(phy_world *world, const phy_step_output *output) {
    size_t event_room = (size_t)world->events.count + output->joint_count;
    if (phyi_states_gather(world, output)) {
        phyi_states_swap(world);
        if (phyi_contacts_prepare(world, output, &event_room) && phyi_triggers_find_overlaps(world, &event_room) &&
            PHYI_RESERVE(&world->allocator, world->events, event_room)) {
            return PHY_OK;
        }
        phyi_states_swap(world);
    }
    phyi_binding_discard_instance(world->binding); /* it is a step ahead of the store */
    return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the step's contacts and events");
}

/* The stages that can fail. If one does, the bodies are left as they were. */
static phy_status simulate(phy_world *world, int steps_left, phy_step_output *output, step_times *times) {
    phyi_loads_gather(world);
    phy_status status = phyi_check_spawn_overlap(world);
    status = status == PHY_OK ? phyi_world_commit(world) : status;
    if (status == PHY_OK) {
        phyi_kinematics_plan(world, steps_left);
        status = step_backend(world, output, times);
        status = status == PHY_OK ? store_results(world, output) : status;
        if (status != PHY_OK) {
            phyi_kinematics_undo(world);
        }
    }
    phyi_loads_clear(world, PHYI_FOR_STEP);
    if (status != PHY_OK) {
        phyi_loads_undo_waking(world);
    }
    return status;
}

phy_status phyi_step(phy_world *world, int steps_left) {
    call_game(world, world->def.before_step);
    step_times times = {.start = phyi_clock_seconds()};
    phy_step_output output;
    const phy_status status = simulate(world, steps_left, &output, &times);
    if (status != PHY_OK) {
        return status;
    }

    /* Nothing below can fail or allocate. */
    world->store.step_count++;
    phyi_states_record_history(world);
    phyi_joints_count_turns(world);
    phyi_contacts_update(world, &output);
    phyi_triggers_update(world);
    phyi_joints_break_overloaded(world, &output);
    phyi_kinematics_move_nodes(world, &output);
    record_stats(world, &output, times);
    if (steps_left == 1) {
        phyi_loads_clear(world, PHYI_FOR_CALL); /* before the callback, so that a save made there does not hold them */
    }
    call_game(world, world->def.after_step);
    return PHY_OK;
}
