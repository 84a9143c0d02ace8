#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// An island sleeps when no point of it has been faster than this for this long. Half of the contract's limit lets a
// ball start down a slope of half a degree.
constexpr float rest_speed = PHY_SLEEP_SPEED / 2;
constexpr float time_to_sleep = 0.5f; // s

// m: a smaller body counts as this large, since its spin is plain to see however slowly its surface moves.
constexpr float least_reach = 0.1f;

// rad/s: a servo that stopped at the speed at which a small body may sleep would be visibly short of its target.
constexpr float servo_rest_rate = 0.02f;

// Whether a drive means to keep its coordinate moving, however slowly, or is still turning toward its target.
bool keeps_moving(const SolverBodies &bodies, const phy_scene_joint &joint) {
    const phy_vec3 rate =
        bodies.motions[bodies.index_of(joint.body_b)].angular - bodies.motions[bodies.index_of(joint.body_a)].angular;
    const bool turns = length(rate) > servo_rest_rate;
    return std::any_of(std::begin(joint.axes), std::end(joint.axes), [turns](const phy_scene_axis &axis) {
        return axis.driven && (axis.target.velocity != 0 || (turns && axis.stiffness > 0));
    });
}

// Returns whether any island may sleep.
bool find_restless_islands(World &world, const phy_scene &scene) {
    Islands &islands = world.islands;
    for (Island &island : islands.all) {
        island.restless = island.driven;
    }
    for (const uint32_t slot : world.awake) {
        Island &island = islands.of(slot);
        const bool falls = !island.constrained && !is_zero(scene.gravity * body_at(scene, slot).gravity_scale) &&
                           !is_zero(world.bodies[slot].travel);
        island.restless = island.restless || falls || world.bodies[slot].rest_time < time_to_sleep;
    }
    for (const uint32_t joint : islands.joints) {
        Island &island = islands.of(islands.first_dynamic_body(world, joint));
        island.restless = island.restless || keeps_moving(world.solver.bodies, joint_at(scene, joint));
    }
    return std::any_of(islands.all.begin(), islands.all.end(), [](const Island &island) { return !island.restless; });
}

// Moves contacts out of the list of pairs, to keep their impulses for when the island wakes.
void put_contacts_to_sleep(World &world) {
    for (const uint32_t index : world.contacts.touching) {
        Pair &pair = world.contacts.pairs[index];
        if (!world.bodies[pair.body_b].sleeps()) {
            continue;
        }
        Contact &contact = world.contacts[pair.contact];
        contact.state.tolerance = 0; // its colliders may be edited meanwhile
        contact.hint = {};
        contact.next = std::exchange(world.bodies[pair.body_b].first_sleeping_contact, pair.contact);
        pair.contact = none;
        pair.point_counts = 0;
    }
}

} // namespace

void wake(World &world, uint32_t slot) {
    while (slot != none) {
        Body &body = world.bodies[slot];
        body.rest_time = 0;
        if (body.moving) {
            return;
        }
        body.moving = body.newly_moving = true;
        world.islands_stale = true;
        if (!body.listed) {
            world.awake.push_back(slot);
            body.listed = true;
        }
        for (uint32_t parked = std::exchange(body.first_sleeping_contact, none); parked != none;) {
            const Contact &contact = world.contacts[parked];
            world.contacts.propose(contact.state.a, contact.state.b, parked);
            parked = contact.next;
        }
        slot = std::exchange(body.next_sleeper, none);
    }
}

void wake_joined(World &world, uint32_t slot) {
    world.joint_graph.for_each_joint(world.bodies[slot], [&world](uint32_t joint) {
        world.joint_graph.for_each_body(joint, [&world](uint32_t other) {
            if (world.bodies[other].sleeps()) {
                wake(world, other);
            }
        });
    });
}

bool wake_touched(World &world) {
    const size_t before = world.awake.size();
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        if (!pair.meets_sleeper) {
            continue;
        }
        for (const uint32_t slot : {pair.body_a, pair.body_b}) {
            if (world.bodies[slot].sleeps()) {
                wake(world, slot);
            }
        }
    }
    return world.awake.size() > before;
}

void time_rest(Body &body, const phy_scene_body &record, float speed, float angular_speed, float dt) {
    const bool slow = speed + angular_speed * std::max(body.reach, least_reach) < rest_speed;
    body.rest_time = slow && record.allow_sleep && body.load == none ? std::min(body.rest_time + dt, time_to_sleep) : 0;
}

void put_islands_to_sleep(World &world, const phy_scene &scene) {
    if (!scene.allow_sleep || !find_restless_islands(world, scene)) {
        return;
    }
    for (phy_moved_body &report : world.moved) {
        const Island &island = world.islands.of(report.body);
        if (island.restless) {
            continue;
        }
        Body &body = world.bodies[report.body], &first = world.bodies[island.first_body];
        body.next_sleeper = &body == &first ? report.body : std::exchange(first.next_sleeper, report.body);
        body.moving = false;
        body.travel = body.spin = {};
        refresh_bounds(world, scene, report.body);
        report.awake = false;
        report.state.linear_velocity = report.state.angular_velocity = {};
    }
    put_contacts_to_sleep(world);
    world.islands_stale = true;
}

} // namespace phy_builtin
