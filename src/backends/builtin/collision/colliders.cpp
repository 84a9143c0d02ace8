#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Returns its pose in the world.
phy_pose update_pose(World &world, const phy_scene &scene, uint32_t slot) {
    const phy_scene_collider &record = collider_at(scene, slot);
    const Body &body = world.bodies[record.body];
    const phy_pose pose = world.colliders[slot].pose =
        phy_pose_multiply({{}, body.rotation}, {record.pose.position - body.local_center, record.pose.rotation});
    return {to_vector(body.center + pose.position), pose.rotation};
}

} // namespace

BroadPhase::BroadPhase(const phy_backend_host &services) : phyi_broad_phase{} {
    if (!phyi_broad_phase_init(this, &services, contact_margin)) {
        phyi_broad_phase_free(this);
        throw std::bad_alloc();
    }
}

void set_proxy(World &world, const phy_scene &scene, uint32_t slot) {
    const phy_vec3 center = world.bodies[collider_at(scene, slot).body].local_center;
    throw_unless_allocated(
        phyi_broad_phase_set(&world.broad_phase, &scene, slot, center, update_pose(world, scene, slot)));
}

void place_collider(World &world, const phy_scene &scene, uint32_t slot) {
    const Body &body = world.bodies[world.broad_phase[slot].body];
    const bool limited = body.type == PHY_DYNAMIC && !body.ccd;
    phyi_broad_phase_place(&world.broad_phase, &scene, slot, update_pose(world, scene, slot),
                           limited ? limit_length(body.travel, longest_look_ahead) : body.travel, body.spin);
}

void refit_colliders(World &world, const phy_scene &scene, uint32_t body) {
    PHYI_EACH_ACTIVE_COLLIDER (slot, &scene, body) {
        phyi_broad_phase_refit(&world.broad_phase, slot, world.bodies[body].travel);
    }
}

void refresh_bounds(World &world, const phy_scene &scene, uint32_t body) {
    PHYI_EACH_ACTIVE_COLLIDER (slot, &scene, body) {
        place_collider(world, scene, slot);
    }
    refit_colliders(world, scene, body);
}

phy_status add_new_pairs(World &world, const phy_scene &scene) {
    const auto moves = [](uint32_t body, const void *bodies) { return static_cast<const Body *>(bodies)[body].moving; };
    const phy_status status = phyi_broad_phase_find_pairs(&world.broad_phase, &scene, moves, world.bodies.data());
    if (status != PHY_OK) {
        return status;
    }
    for (uint32_t i = 0; i < world.broad_phase.new_pairs.count; i++) {
        const auto [a, b] = world.broad_phase.new_pairs.items[i];
        const bool in_order = comes_first(scene, a, b);
        world.contacts.propose(in_order ? a : b, in_order ? b : a, none);
    }
    world.contacts.merge_proposed();
    return PHY_OK;
}

} // namespace phy_builtin
