#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

bool may_sleep(const World &world, const phy_scene &scene, uint32_t number) {
    const phyi_islands &groups = world.islands.groups;
    const phyi_island &island = groups.all.items[number];
    const auto is_at_rest = [&world](uint32_t slot) { return world.rests[slot].at_rest != 0; };
    const auto is_at_work = [&](uint32_t slot) {
        const SolverBodies &bodies = world.solver.bodies;
        const phy_scene_joint &joint = joint_at(scene, slot);
        return phyi_drive_is_at_work(&joint, bodies.motions[bodies.index_of(joint.body_b)].angular -
                                                 bodies.motions[bodies.index_of(joint.body_a)].angular);
    };
    const uint32_t *bodies = groups.bodies.items + island.bodies.first,
                   *joints = groups.joints.items + island.joints.first;
    return !world.islands.all[number].driven && std::all_of(bodies, bodies + island.bodies.count, is_at_rest) &&
           std::none_of(joints, joints + island.joints.count, is_at_work);
}

// Its bodies become a ring, so that they wake together.
void put_to_sleep(World &world, const phy_scene &scene, uint32_t number) {
    const phyi_run run = world.islands.groups.all.items[number].bodies;
    const uint32_t *slots = world.islands.groups.bodies.items + run.first;
    for (uint32_t i = 0; i < run.count; i++) {
        Body &body = world.bodies[slots[i]];
        body.next_sleeper = slots[(i + 1) % run.count];
        body.moving = false;
        body.travel = body.spin = {};
        refresh_bounds(world, scene, slots[i]);
    }
    const phyi_run joints = world.islands.groups.all.items[number].joints;
    for (uint32_t i = 0; i < joints.count; i++) {
        world.joints->put_to_sleep(world.islands.groups.joints.items[joints.first + i]);
    }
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
        world.rests[slot] = {};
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
    PHYI_EACH_JOINT_END (end, &world.joint_graph, slot) {
        world.joint_graph.for_each_body(end / PHYI_JOINT_ENDS, [&world](uint32_t other) {
            if (world.bodies[other].sleeps()) {
                wake(world, other);
            }
        });
    }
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

void put_islands_to_sleep(World &world, const phy_scene &scene) {
    bool any = false;
    for (uint32_t number = 0; scene.allow_sleep && number < count_of(world.islands.all); number++) {
        if (may_sleep(world, scene, number)) {
            put_to_sleep(world, scene, number);
            any = true;
        }
    }
    if (!any) {
        return;
    }
    for (phy_moved_body &report : world.moved) {
        if (world.bodies[report.body].sleeps()) {
            report.awake = false;
            report.state.linear_velocity = report.state.angular_velocity = {};
        }
    }
    put_contacts_to_sleep(world);
    world.islands_stale = true;
}

} // namespace phy_builtin
