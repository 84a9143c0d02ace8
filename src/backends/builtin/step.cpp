#include "backends/builtin/step.hpp"
#include "backends/builtin/awake.hpp"
#include "backends/builtin/collision/continuous.hpp"
#include "backends/builtin/collision/shoves.hpp"
#include "backends/builtin/commit.hpp"
#include "backends/builtin/reports.hpp"
#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"
#include "backends/support/stopwatch.h"

namespace phy_builtin {
namespace {

// Room for more bodies than this is given back when it is this many times what is in use.
constexpr size_t least_trimmed = 16384, idle_factor = 16;

// A shove is followed through at least this many bodies in a step.
constexpr uint32_t most_shoves = 8;

// A large level needs room for all its bodies until they first fall asleep, and may never need it again.
void trim_idle_memory(World &world) {
    Solver &solver = world.solver;
    const size_t busy = world.awake.size() + world.contacts.pairs.size();
    if (solver.motions.size() < std::max(least_trimmed, idle_factor * busy)) {
        return;
    }
    solver.trim();
    discard(world.moved, world.contact_reports, world.crowding);
    world.islands.trim();
    phyi_free(&world.allocator, std::exchange(world.broad_phase.new_pairs, {}).items);
    world.contacts.trim();
    world.stacks.trim();
    world.islands_stale = true;
}

// A sleeper that is touched wakes, a body that is shoved looks further, and either may touch others in turn.
phy_status find_contacts(World &world, const phy_scene &scene, phyi_stopwatch &watch, phy_step_profile &profile) {
    world.continuous.clear();
    uint32_t started = 0, shoves = 0;
    do {
        start_bodies(world, scene, started);
        started = count_of(world.awake);
        const phy_status status = add_new_pairs(world, scene);
        if (status != PHY_OK) {
            return status;
        }
        profile.broad_phase_seconds += phyi_stopwatch_lap(&watch);
        update_contacts(world, scene);
        if (scene.control != nullptr) {
            control_contacts(world, scene);
        }
        profile.narrow_phase_seconds += phyi_stopwatch_lap(&watch);
    } while (wake_touched(world) || (shoves++ < most_shoves && anticipate_shoves(world, scene)));

    for (Array<uint32_t> *list : {&world.awake, &world.continuous}) {
        if (!std::is_sorted(list->begin(), list->end())) {
            std::sort(list->begin(), list->end());
        }
    }
    clear_edits(world);
    world.contacts.updated = false;
    return PHY_OK;
}

void group_bodies(World &world, const phy_scene &scene) {
    const bool islands_stale = world.islands_stale.exchange(false);
    if (islands_stale) {
        world.islands.find(world, scene);
    }
    if (choose_substeps(world, scene) || islands_stale) {
        world.islands.form_batches(world);
    }
}

} // namespace

phy_status step(World &world, const phy_scene &scene, const phy_step_input &input, phy_step_output &output) {
    phyi_stopwatch watch = phyi_stopwatch_start(&world.host);
    for (uint32_t i = 0; i < input.load_count; i++) {
        if (input.loads[i].wakes) {
            wake(world, input.loads[i].body);
        }
        world.bodies[input.loads[i].body].load = i;
    }
    prune_awake(world);
    trim_idle_memory(world);
    start_kinematic_moves(world, scene, input);
    const phy_status status = find_contacts(world, scene, watch, output.profile);
    if (status != PHY_OK) {
        return status;
    }
    thin_out_crowds(world);
    group_bodies(world, scene);
    solve(world, scene, input);
    for (uint32_t i = 0; i < input.load_count; i++) {
        world.bodies[input.loads[i].body].load = none;
    }
    sweep_fast_bodies(world, scene);
    report_contacts(world, output);
    const uint32_t diverged = store_bodies(world, scene);
    if (diverged != none) {
        return world.host.fail(&world.host, PHY_ERROR_DIVERGED, diverged, "its motion is no longer finite");
    }
    finish_kinematic_moves(world, scene, input);
    put_islands_to_sleep(world, scene);
    output.profile.solver_seconds += phyi_stopwatch_lap(&watch);

    output.bodies = world.moved.data();
    output.body_count = count_of(world.moved);
    output.joints = world.joint_reports.data();
    output.joint_count = count_of(world.islands.joints);
    output.profile.pairs = count_of(world.contacts.pairs);
    return PHY_OK;
}

} // namespace phy_builtin
