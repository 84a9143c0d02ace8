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

// The core wakes the bodies that it has seen touch an edited collider. It has seen no contact of those that the game
// put to sleep, which are in no ring, so they are disturbed if they are within the bounds that the collider had.
void find_forced_sleepers(World &world, uint32_t slot) {
    const phyi_proxy &proxy = world.broad_phase[slot];
    if (!proxy.present || (world.bodies[proxy.body].type == PHY_DYNAMIC && world.bodies[proxy.body].moving)) {
        return;
    }
    struct Search {
        World &world;
        uint32_t body;
    } search = {world, proxy.body};
    const auto note = [](uint32_t other, void *context) {
        const Search &self = *static_cast<Search *>(context);
        const uint32_t body = self.world.broad_phase[other].body;
        if (body != self.body && self.world.bodies[body].sleeps() && self.world.bodies[body].next_sleeper == none) {
            disturb(body, &self.world);
        }
        return true;
    };
    phyi_broad_phase_query(&world.broad_phase, proxy.bounds, false, note, &search);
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
    // Visits the colliders that a change concerns, of itself or of its body.
    const auto for_each_changed = [&](uint32_t of_collider, uint32_t of_body, auto visit) {
        for (const phy_change &change : colliders) {
            if ((change.what & of_collider) != 0) {
                visit(change.slot);
            }
        }
        for (const phy_change &change : bodies) {
            const bool is_static = world.bodies[change.slot].type == PHY_STATIC;
            if ((change.what & of_body & ~(is_static ? uint32_t{PHY_CHANGE_MASS} : 0)) != 0) {
                PHYI_EACH_ACTIVE_COLLIDER (slot, &scene, change.slot) {
                    visit(slot);
                }
            }
        }
    };
    constexpr uint32_t unsupporting = PHY_CHANGE_POSE | PHY_CHANGE_FILTER;
    world.islands_stale = true;
    for_each_changed(unsupporting | PHY_CHANGE_REMOVED | PHY_CHANGE_SHAPE | PHY_CHANGE_MATERIAL, unsupporting,
                     [&](uint32_t slot) { find_forced_sleepers(world, slot); });
    wake_disturbed(world);
    remove_objects(world, bodies, colliders);
    throw_unless_allocated(phyi_joint_graph_commit(&world.joint_graph, &world.allocator, &scene, &changes));

    for (const phy_change &change : bodies) {
        if (change.what != PHY_CHANGE_REMOVED) {
            change_body(world, scene, change);
        }
    }
    constexpr uint32_t any_change = ~uint32_t{PHY_CHANGE_REMOVED};
    for_each_changed(any_change, PHY_CHANGE_POSE | PHY_CHANGE_MASS | PHY_CHANGE_FILTER, [&](uint32_t slot) {
        set_proxy(world, scene, slot);
        mark_edited(world, slot);
    });
    for (const phy_change &change : bodies) {
        if ((change.what & PHY_CHANGE_AWAKE) != 0 && world.bodies[change.slot].sleeps()) {
            refresh_bounds(world, scene, change.slot);
        }
    }
    phyi_wake_touched_by_edits(&world.broad_phase, &scene, &changes, disturb, &world);
    wake_disturbed(world);
    world.joints->commit(scene, changes);
    world.contacts.merge_proposed();
}

} // namespace phy_builtin
