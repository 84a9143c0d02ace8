/* Advancing time. */
#include "core/step.h"

#include "base/check.h"
#include "base/platform/clock.h"
#include "core/bodies.h"
#include "core/contacts.h"
#include "core/crowds.h"
#include "core/hierarchy.h"
#include "core/joints.h"
#include "core/kinematics_step.h"
#include "core/triggers.h"

#include <string.h>

/* An elapsed time this near, as a share, to a whole number of steps is that number: a float's rounding, and no more. */
#define WHOLE_STEP_TOLERANCE 1e-6

/* Notes what phy_world_reset will return the new objects to. */
static void record_initial_states(phy_world *world) {
    phyi_store *store = &world->store;
    phyi_set *nodes = &world->lists[PHYI_NEW_NODES], *joints = &world->lists[PHYI_NEW_JOINTS];
    for (uint32_t i = 0; i < nodes->slots.count; i++) {
        phyi_node *node = &store->nodes.items[nodes->slots.items[i]];
        if (node->id != 0) {
            node->committed = true;
            node->initial =
                node->body == PHY_NO_SLOT ? node->local : phyi_node_frame(store, nodes->slots.items[i]).pose;
        }
        if (node->id != 0 && node->body != PHY_NO_SLOT) {
            store->bodies.items[node->body].initial = store->scene_bodies.items[node->body].state;
            store->bodies.items[node->body].initially_asleep =
                !store->scene_bodies.items[node->body].awake && store->scene_bodies.items[node->body].active &&
                store->scene_bodies.items[node->body].type == PHY_DYNAMIC;
        }
    }
    for (uint32_t i = 0; i < joints->slots.count; i++) {
        phyi_joint *own = &store->joints.items[joints->slots.items[i]];
        own->committed = true;
        own->initial_angle = store->scene_joints.items[joints->slots.items[i]].angle;
    }
    phyi_set_clear(nodes);
    phyi_set_clear(joints);
}

phy_status phyi_world_commit(phy_world *world) {
    const phy_status status = world->binding ? phyi_binding_commit(world->binding, &world->store) : PHY_OK;
    if (status == PHY_OK) {
        record_initial_states(world);
    }
    return status;
}

/* Trades the state of each body that the step moved with the store's, so that doing it again puts both back. */
static void swap_states(phy_world *world) {
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        phy_moved_body *entry = &world->new_states.items[i];
        phy_scene_body *body = &world->store.scene_bodies.items[entry->body];
        const phy_moved_body before = {entry->body, body->awake, body->state};
        body->awake = entry->awake;
        body->state = entry->state;
        *entry = before;
        phyi_world_mark_moved(world, entry->body);
    }
}

static bool list_new_states(phy_world *world, const phy_step_output *output) {
    if (!PHYI_RESERVE(&world->allocator, world->new_states, output->body_count)) {
        return false;
    }
    if (output->body_count > 0) {
        memcpy(world->new_states.items, output->bodies, output->body_count * sizeof *output->bodies);
    }
    world->new_states.count = output->body_count;
    return phyi_kinematics_add_new_states(world, output);
}

/* The last thing that can fail. Triggers must see the new poses before the room for their events is known. */
static phy_status try_new_states(phy_world *world, const phy_step_output *output) {
    size_t event_room = (size_t)world->events.count + output->joint_count;
    if (list_new_states(world, output)) {
        swap_states(world);
        if (phyi_contacts_prepare(world, output, &event_room) && phyi_triggers_find_overlaps(world, &event_room) &&
            PHYI_RESERVE(&world->allocator, world->events, event_room)) {
            return PHY_OK;
        }
        swap_states(world);
    }
    phyi_binding_discard_instance(world->binding); /* it is a step ahead of the store */
    return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the step's contacts and events");
}

/* `arrivals` now holds the states from before the step. */
static void record_motion(phy_world *world) {
    phyi_store *store = &world->store;
    phyi_set *stepped = &world->lists[PHYI_STEPPED_BODIES];
    phyi_set_clear(stepped);
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        const phy_moved_body *before = &world->new_states.items[i];
        phyi_body_history *history = &store->histories.items[before->body];
        history->previous = before->state.pose;
        history->moved_step = store->step_count;
        phyi_set_add(stepped, before->body);
        phyi_set_add(&world->lists[PHYI_MOVED_BODIES], before->body);
    }
}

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

/* Everything up to the point from which the step cannot fail. */
static phy_status simulate(phy_world *world, int steps_left, phy_step_output *output, step_times *times) {
    phy_status status = phyi_check_spawn_overlap(world);
    status = status == PHY_OK ? phyi_world_commit(world) : status;
    if (status != PHY_OK) {
        return status;
    }
    phyi_kinematics_plan(world, steps_left);
    times->committed = phyi_clock_seconds();
    const phy_step_input input = {world->loads.items, world->moves.items, world->loads.count, world->moves.count};
    status = phyi_binding_step(world->binding, &world->store, &input, output);
    times->simulated = phyi_clock_seconds();
    if (status == PHY_OK) {
        status = try_new_states(world, output);
    }
    if (status != PHY_OK) {
        phyi_kinematics_undo(world);
    }
    return status;
}

static phy_status step_once(phy_world *world, int steps_left) {
    if (world->def.before_step) {
        world->def.before_step(world, world->store.dt, world->def.context);
    }
    step_times times = {.start = phyi_clock_seconds()};
    phy_step_output output;
    phyi_loads_gather(world);
    const phy_status status = simulate(world, steps_left, &output, &times);
    phyi_loads_clear(world, PHYI_FOR_STEP);
    if (status != PHY_OK) {
        phyi_loads_undo_waking(world);
        return status;
    }
    world->store.step_count++;
    record_motion(world);
    phyi_joints_count_turns(world);
    phyi_contacts_update(world, &output);
    phyi_triggers_update(world);
    phyi_joints_break_overloaded(world, &output);
    phyi_kinematics_move_nodes(world, &output);
    record_stats(world, &output, times);
    if (steps_left == 1) {
        phyi_loads_clear(world, PHYI_FOR_CALL); /* now, so that a save in the callback does not hold them */
    }
    if (world->def.after_step) {
        world->def.after_step(world, world->store.dt, world->def.context);
    }
    return PHY_OK;
}

/* The bodies that moved in the last step are drawn elsewhere as the blend factor grows, even if no step follows. */
static void begin_call(phy_world *world) {
    const phyi_set *stepped = &world->lists[PHYI_STEPPED_BODIES];
    for (uint32_t i = 0; i < stepped->slots.count; i++) {
        phyi_set_add(&world->lists[PHYI_MOVED_BODIES], stepped->slots.items[i]);
    }
    world->events.count = 0;
    world->stepping = true;
}

static void publish_moved(phy_world *world) {
    phyi_set *moved = &world->lists[PHYI_MOVED_BODIES];
    if (world->next_moved.capacity > world->moved.capacity) {
        phyi_free(&world->allocator, world->moved.items);
        world->moved = world->next_moved;
        world->next_moved = (phyi_body_list){0};
    }
    world->moved.count = 0;
    for (uint32_t i = 0; i < moved->slots.count; i++) {
        const uint64_t id = phyi_store_id(&world->store, PHYI_BODY, moved->slots.items[i]);
        if (id != 0) {
            world->moved.items[world->moved.count++].id = id;
        }
    }
    phyi_set_clear(moved);
}

/* `remainder` and `blend` are what the store is left with if the call goes through. */
static phy_status advance(phy_world *world, int steps, double remainder, float blend) {
    if (steps > 0 && !world->binding) {
        return phy_report_error(world, PHY_ERROR_UNSUPPORTED,
                                "world: it has no backend to step with; attach one with phy_world_set_backend");
    }
    begin_call(world);
    const double old_remainder = world->store.remainder;
    const float old_blend = world->store.blend;
    world->store.remainder = remainder;
    world->store.blend = blend;
    phy_status status = steps == 0 ? phyi_world_commit(world) : PHY_OK;
    for (int left = steps; left > 0 && status == PHY_OK; left--) {
        status = step_once(world, left);
    }
    world->stepping = false;
    if (status != PHY_OK) {
        world->store.remainder = old_remainder;
        world->store.blend = old_blend;
    }
    if (status == PHY_OK || status == PHY_ERROR_DIVERGED) { /* a force that caused a divergence would cause it again */
        phyi_loads_clear(world, PHYI_FOR_CALL);
    }
    publish_moved(world);
    return status == PHY_OK ? PHY_OK : phyi_report(world);
}

phy_status phy_world_step(phy_world *world) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_step");
    return status == PHY_OK ? advance(world, 1, world->store.remainder, 1) : status;
}

phy_status phy_world_update(phy_world *world, double elapsed) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_update");
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_elapsed(elapsed)) {
        return phyi_report_about(world, "world", NULL);
    }
    const phyi_store *store = &world->store;
    double steps = round(elapsed / store->dt), remainder = store->remainder;
    if (fabs(elapsed / store->dt - steps) > WHOLE_STEP_TOLERANCE * steps) {
        steps = floor((remainder + elapsed) / store->dt + WHOLE_STEP_TOLERANCE);
        remainder = fmin(fmax(remainder + elapsed - steps * store->dt, 0), store->dt);
    }
    return advance(world, (int)fmin(steps, world->def.max_steps_per_update), remainder,
                   elapsed > 0 ? (float)(remainder / store->dt) : store->blend);
}

const phy_body *phy_world_moved_bodies(const phy_world *world, size_t *count) {
    const bool exists = phyi_world_exists(world);
    if (count) {
        *count = exists ? world->moved.count : 0;
    }
    return exists ? world->moved.items : NULL;
}
