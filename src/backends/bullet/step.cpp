#include "step.hpp"
#include "continuous.hpp"
#include "reports.hpp"
#include "sleep.hpp"
#include "world.hpp"

namespace phy_bullet {
namespace {

constexpr uint32_t bodies_per_task = 128;

// A round face stands on four points of its rim, and so on a square of this share of its width.
constexpr float inscribed_square = 0.707f;

// Room for more bodies than this is given back when it is this many times what is in use.
constexpr size_t least_trimmed = 16384, idle_factor = 16;

// Adds the time since the last lap to a total.
class Stopwatch {
public:
    explicit Stopwatch(const phy_backend_host &host) : seconds_(host.seconds), last_(seconds_()) {}

    void lap(double &total) {
        const double now = seconds_();
        total += now - std::exchange(last_, now);
    }

private:
    double (*seconds_)();
    double last_;
};

void read_velocities(Body &body, const phy_body_state &state, float dt) {
    body.travel = state.linear_velocity * dt;
    body.spin = state.angular_velocity * dt;
}

void search_from(World &world, const phy_scene &scene, uint32_t slot) {
    for_each_collider(
        scene, slot, [&](uint32_t collider) { world.broad_phase.request_search(world.colliders[collider], collider); });
}

// Leaves in the list of awake bodies only those that are.
void prune_awake(World &world) {
    if (!world.rearranged) {
        return;
    }
    const auto has_stopped = [&world](uint32_t slot) {
        Body &body = world.bodies[slot];
        body.listed = body.type == PHY_DYNAMIC && body.moving;
        return !body.listed;
    };
    world.awake.erase(std::remove_if(world.awake.begin(), world.awake.end(), has_stopped), world.awake.end());
}

// A large level needs room for all its bodies until they first fall asleep, and may never need it again.
void trim_idle_memory(World &world) {
    Solver &solver = world.solver;
    const size_t busy = world.awake.size() + world.contacts.pairs.size();
    if (solver.motions.size() < std::max(least_trimmed, idle_factor * busy)) {
        return;
    }
    discard(solver.motions, solver.responses, solver.placements, solver.forcings, solver.taken_colors, solver.burdens,
            solver.backings, solver.strained, solver.strains, solver.links, solver.bins, solver.bundles,
            solver.outcomes, solver.colorings, solver.rows);
    discard(world.moved, world.contact_reports, world.islands.all, world.islands.slots, world.islands.touching);
    world.contacts.trim();
    world.substep_planner.trim();
    world.rearranged = true;
}

void start_movers(World &world, const phy_scene &scene, const phy_step_input &input) {
    const phy_kinematic_move *next = input.moves, *end = input.moves + input.move_count;
    for (const uint32_t slot : world.movers) {
        next = std::find_if(next, end, [slot](const phy_kinematic_move &move) { return move.body >= slot; });
        if (world.bodies[slot].type == PHY_KINEMATIC && (next == end || next->body != slot)) {
            world.bodies[slot].moving = false;
            world.rearranged = true;
            read_body(world, scene, slot);
            refresh_bounds(world, scene, slot);
        }
    }
    world.movers.clear();
    for (next = input.moves; next != end; next++) {
        Body &body = world.bodies[next->body];
        if (!std::exchange(body.moving, true)) {
            search_from(world, scene, next->body);
            world.rearranged = true;
        }
        read_body(world, scene, next->body);
        read_velocities(body, scene.bodies[next->body].state, world.clock.dt);
        refresh_bounds(world, scene, next->body);
        wake_joined(world, next->body);
        world.movers.push_back(next->body);
    }
}

// So that between steps their bounds follow from the store alone, as they do after a restore.
void settle_movers(World &world, const phy_scene &scene, const phy_step_input &input) {
    for (uint32_t i = 0; i < input.move_count; i++) {
        Body &body = world.bodies[input.moves[i].body];
        body.place(input.moves[i].end);
        body.travel = body.spin = {};
        refresh_bounds(world, scene, input.moves[i].body);
    }
}

// What a body needs as a step starts that only one thread at a time can do.
enum Chore : uint8_t {
    list_jointed = 1,
    list_continuous = 2,
    search_anew = 4,
    move_leaves = 8
};

// Returns its chores. Safe for several bodies at once.
uint8_t start_body(World &world, const phy_scene &scene, uint32_t slot) {
    Body &body = world.bodies[slot];
    body.rotation = scene.bodies[slot].state.pose.rotation;
    read_velocities(body, scene.bodies[slot].state, world.clock.dt);
    body.reach = 0;
    body.thickness = body.half_width = INFINITY;
    bool escaped = false;
    for_each_collider(scene, slot, [&](uint32_t collider_slot) {
        measure_bounds(world, scene, collider_slot);
        const Collider &collider = world.colliders[collider_slot];
        if (body.reach == 0 || collider.thickness > body.thickness) {
            body.thickness = collider.thickness;
            body.half_width = middle_of(collider.half) * (collider.round ? inscribed_square : 1);
        }
        body.reach = std::max(body.reach, collider.reach);
        escaped = escaped || collider.escaped;
    });
    return static_cast<uint8_t>((body.first_joint_end != none ? list_jointed : 0) | (body.ccd ? list_continuous : 0) |
                                (std::exchange(body.newly_moving, false) ? search_anew : 0) |
                                (escaped ? move_leaves : 0));
}

void do_chores(World &world, const phy_scene &scene, uint32_t slot, uint8_t chores) {
    if ((chores & list_jointed) != 0) {
        world.jointed.push_back(slot);
        wake_joined(world, slot);
    }
    if ((chores & list_continuous) != 0) {
        world.continuous.push_back(slot);
    }
    if ((chores & search_anew) != 0) {
        search_from(world, scene, slot);
    }
    if ((chores & move_leaves) != 0) {
        move_escaped(world, scene, slot);
    }
}

// Readies the awake bodies from `first` on, and the sleepers that are joined to them.
void start_bodies(World &world, const phy_scene &scene, uint32_t first) {
    while (first < count_of(world.awake)) {
        const uint32_t last = count_of(world.awake);
        grow(world.chores, last);
        world.tasks.split(first, last, bodies_per_task, [&](uint32_t begin, uint32_t end) {
            for (uint32_t i = begin; i < end; i++) {
                world.chores[i] = start_body(world, scene, world.awake[i]);
            }
        });
        for (; first < last; first++) {
            if (world.chores[first] != 0) {
                do_chores(world, scene, world.awake[first], world.chores[first]);
            }
        }
    }
}

// A sleeper that is touched wakes, and may touch others in turn.
void find_contacts(World &world, const phy_scene &scene, Stopwatch &watch, phy_step_profile &profile) {
    world.jointed.clear();
    world.continuous.clear();
    uint32_t started = 0;
    do {
        start_bodies(world, scene, started);
        started = count_of(world.awake);
        search_pairs(world, scene);
        world.contacts.merge_offers();
        watch.lap(profile.broad_phase_seconds);
        update_contacts(world, scene);
        watch.lap(profile.narrow_phase_seconds);
    } while (wake_touched(world));

    for (Array<uint32_t> *list : {&world.awake, &world.continuous}) {
        if (!std::is_sorted(list->begin(), list->end())) {
            std::sort(list->begin(), list->end());
        }
    }
    clear_edits(world);
    world.contacts.reviewed = false;
}

void group_bodies(World &world, const phy_scene &scene) {
    const bool rearranged = world.rearranged.exchange(false);
    if (rearranged) {
        world.islands.find(world);
        world.substep_planner.select(world, scene);
    }
    if (world.substep_planner.refine(world, scene) || rearranged) {
        world.islands.form_batches(world);
    }
}

} // namespace

phy_status step(World &world, const phy_scene &scene, const phy_step_input &input, phy_step_output &output) {
    Stopwatch watch(world.host);
    for (uint32_t i = 0; i < input.load_count; i++) {
        wake(world, input.loads[i].body);
        world.bodies[input.loads[i].body].load = i;
    }
    prune_awake(world);
    trim_idle_memory(world);
    start_movers(world, scene, input);
    find_contacts(world, scene, watch, output.profile);
    thin_out_crowds(world);
    group_bodies(world, scene);
    solve(world, scene, input);
    stop_tunnelling(world, scene);
    report_contacts(world, output);
    const uint32_t diverged = store_bodies(world, scene);
    if (diverged != none) {
        return world.host.fail(&world.host, PHY_ERROR_DIVERGED, diverged, "its motion is no longer finite");
    }
    settle_movers(world, scene, input);
    put_islands_to_sleep(world, scene);
    watch.lap(output.profile.solver_seconds);

    output.bodies = world.moved.data();
    output.body_count = count_of(world.moved);
    output.joints = world.joint_reports.data();
    output.joint_count = count_of(world.islands.joints);
    output.profile.pairs = count_of(world.contacts.pairs);
    return PHY_OK;
}

} // namespace phy_bullet
