#include "backends/builtin/commit.hpp"
#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A run of changes, for range-based loops.
struct Changes {
    const phy_change *first;
    uint32_t count;

    const phy_change *begin() const {
        return first;
    }

    const phy_change *end() const {
        return first + count;
    }
};

// Lists a sleeper to be woken. It is called from C, so the list has room for every body and nothing is thrown.
void disturb(uint32_t slot, void *context) {
    World &world = *static_cast<World *>(context);
    if (!std::exchange(world.bodies[slot].disturbed, true)) {
        world.disturbed.push_back(slot);
    }
}

void wake_disturbed(World &world) {
    for (const uint32_t slot : world.disturbed) {
        world.bodies[slot].disturbed = false;
        wake(world, slot);
    }
    world.disturbed.clear();
}

void mark_edited(World &world, uint32_t slot) {
    if (!world.colliders[slot].edited) {
        world.edited.push_back(slot);
        world.colliders[slot].edited = true;
    }
}

void wake_unsupported_sleepers(World &world, const phy_scene &scene, const phy_changes &changes) {
    const auto is_awake = [](uint32_t slot, const void *context) {
        const Body &body = static_cast<const World *>(context)->bodies[slot];
        return body.type == PHY_DYNAMIC && body.moving;
    };
    const auto disturb_if_forced = [](uint32_t slot, void *context) {
        const World &self = *static_cast<World *>(context);
        if (self.bodies[slot].sleeps() && self.rests[slot].at_rest == 0) {
            disturb(slot, context);
        }
    };
    phyi_disturb_around_edits(&world.broad_phase, &scene, &changes, is_awake, disturb_if_forced, &world);
    wake_disturbed(world);
}

void remove_objects(World &world, const Changes &bodies, const Changes &colliders) {
    for (const phy_change &change : colliders) {
        if ((change.what & PHY_CHANGE_REMOVED) != 0) {
            phyi_broad_phase_remove(&world.broad_phase, change.slot);
            mark_edited(world, change.slot);
        }
    }
    for (const phy_change &change : bodies) { // first, so that no ring or list is cut
        if ((change.what & PHY_CHANGE_REMOVED) != 0 && world.bodies[change.slot].sleeps()) {
            wake(world, change.slot);
        }
    }
    for (const phy_change &change : bodies) {
        if ((change.what & PHY_CHANGE_REMOVED) != 0) {
            Body &body = world.bodies[change.slot];
            const bool listed = body.listed;
            body = Body{};
            body.listed = listed;
        }
    }
}

void change_body(World &world, const phy_scene &scene, const phy_change &change) {
    const phy_scene_body &record = body_at(scene, change.slot);
    Body &body = world.bodies[change.slot];
    const uint32_t placing = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | (record.type == PHY_STATIC ? 0 : PHY_CHANGE_MASS);
    if ((change.what & placing) != 0) {
        read_body(world, scene, change.slot);
    }
    body.ccd = record.ccd;
    if (record.type != PHY_DYNAMIC || (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_AWAKE)) == 0) {
        return;
    }
    if (record.awake) {
        wake(world, change.slot);
    } else {
        world.rests[change.slot] = {};
        body.moving = false;
        body.travel = body.spin = {};
    }
}

// Has the pairs and contacts of the colliders that a change concerns found again.
void revise_colliders(World &world, const phy_scene &scene, const Changes &bodies, const Changes &colliders) {
    const auto revise = [&](uint32_t slot) {
        set_proxy(world, scene, slot);
        mark_edited(world, slot);
    };
    for (const phy_change &change : colliders) {
        if (change.what != PHY_CHANGE_REMOVED) {
            revise(change.slot);
        }
    }
    for (const phy_change &change : bodies) {
        const uint32_t of_mass = world.bodies[change.slot].type == PHY_STATIC ? 0 : uint32_t{PHY_CHANGE_MASS};
        if ((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_FILTER | of_mass)) != 0) {
            PHYI_EACH_ACTIVE_COLLIDER (slot, &scene, change.slot) {
                revise(slot);
            }
        }
    }
}

} // namespace

void clear_edits(World &world) {
    for (const uint32_t slot : world.edited) {
        world.colliders[slot].edited = false;
    }
    world.edited.clear();
}

void commit(World &world, const phy_scene &scene, const phy_changes &changes) {
    const Changes bodies = {changes.bodies, changes.body_count};
    const Changes colliders = {changes.colliders, changes.collider_count};
    grow(world.bodies, scene.body_slots);
    grow(world.rests, scene.body_slots);
    grow(world.colliders, scene.collider_slots);
    world.disturbed.reserve(world.bodies.capacity());
    throw_unless_allocated(phyi_broad_phase_reserve(&world.broad_phase, &scene));
    world.islands_stale = true;
    wake_unsupported_sleepers(world, scene, changes);
    remove_objects(world, bodies, colliders);
    throw_unless_allocated(phyi_joint_graph_commit(&world.joint_graph, &world.allocator, &scene, &changes));

    for (const phy_change &change : bodies) {
        if (change.what != PHY_CHANGE_REMOVED) {
            change_body(world, scene, change);
        }
    }
    revise_colliders(world, scene, bodies, colliders);
    for (const phy_change &change : bodies) {
        if ((change.what & PHY_CHANGE_AWAKE) != 0 && world.bodies[change.slot].sleeps()) {
            refresh_bounds(world, scene, change.slot);
        }
    }
    phyi_wake_touched_by_edits(&world.broad_phase, &scene, &changes, disturb, &world);
    wake_disturbed(world);
    world.joints->commit(scene, changes, world.joint_graph);
    world.contacts.merge_proposed();
}

} // namespace phy_builtin
