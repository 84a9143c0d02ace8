#include "backends/builtin/collision/continuous.hpp"
#include "backends/builtin/world.hpp"
#include "backends/support/continuous.h"

namespace phy_builtin {
namespace {

constexpr uint32_t bodies_per_task = 256;

// What a body still needs after the guard that runs in parallel.
enum Leftover : uint8_t {
    done,
    guard_again, // the game must be asked about a pair, which a task cannot do
    deflected
};

phyi_path solved_path(uint32_t slot, const void *context) {
    const World &world = *static_cast<const World *>(context);
    const Body &body = world.bodies[slot];
    phyi_path path = {
        {body.center.x, body.center.y, body.center.z}, body.rotation, body.local_center, body.travel, body.spin};
    if (body.type == PHY_DYNAMIC && body.moving) {
        const Motion &solved = world.solver.motions[world.islands.index_by_slot[slot]];
        path.travel = solved.translation;
        path.turn = solved.turn;
    }
    return path;
}

void take_path(World &world, const phy_scene &scene, uint32_t slot, const phyi_path &path) {
    const uint32_t index = world.islands.index_by_slot[slot];
    Motion &motion = world.solver.motions[index];
    motion.translation = path.travel;
    if (!is_zero(motion.turn - path.turn)) {
        motion.turn = path.turn;
        phy_quat &rotation = world.solver.placements[index].rotation;
        const phy_quat solved = std::exchange(rotation, turned(path.rotation, path.turn));
        motion.angular = phyi_carry_spin(&body_at(scene, slot), solved, rotation, motion.angular);
    }
}

void guard(World &world, const phyi_surroundings &around, uint32_t slot) {
    phyi_path path = solved_path(slot, &world);
    phy_vec3 &linear = world.solver.motions[world.islands.index_by_slot[slot]].linear, velocity = linear;
    if (phyi_guard_level(&around, slot, phyi_has_joints(&world.joint_graph, slot), &path, &velocity) &&
        (around.must_ask == nullptr || !*around.must_ask)) {
        linear = velocity;
        take_path(world, *around.scene, slot, path);
    }
}

// Notes how deep each collider is in what stands still.
void measure_depths(World &world) {
    for (size_t i = 0; i < world.contacts.touching.size(); i++) {
        const auto &touching = world.islands.touching[i];
        const Pair &pair = world.contacts.pairs[touching.pair];
        const ContactResult *result = &world.solver.results[touching.first_result];
        for (uint32_t counts = pair.anchored ? pair.point_counts : 0; counts != 0; counts >>= 4, result++) {
            world.colliders[pair.b].depth = std::max(world.colliders[pair.b].depth, -result->separation);
        }
    }
}

// Also forgets the depths.
bool may_tunnel(World &world, const phy_scene &scene, uint32_t slot) {
    const Motion &motion = world.solver.motions[world.islands.index_by_slot[slot]];
    const float travel = length(motion.translation);
    bool may = false;
    PHYI_EACH_ACTIVE_COLLIDER (collider, &scene, slot) {
        const phyi_extent &extent = world.broad_phase[collider].extent;
        may |= phyi_may_tunnel(extent.inner_radius, travel + phyi_extent_swing(&extent, motion.turn),
                               std::exchange(world.colliders[collider].depth, 0.0f));
    }
    return may;
}

bool is_deflected(const World &world, const phyi_surroundings &around, uint32_t slot) {
    const Body &body = world.bodies[slot];
    const phy_vec3 travel = world.solver.motions[world.islands.index_by_slot[slot]].translation;
    return !body.jointed && phyi_is_deflected(&around, slot, travel, world.clock.dt);
}

void clamp_deflected(World &world, const phyi_surroundings &around, uint32_t slot) {
    const phy_vec3 velocity = world.solver.motions[world.islands.index_by_slot[slot]].linear;
    phyi_path path = solved_path(slot, &world);
    if (phyi_clamp_deflected(&around, slot, velocity, world.clock.dt, solved_path, &world, &path)) {
        take_path(world, *around.scene, slot, path);
        guard(world, around, slot);
    }
}

} // namespace

void sweep_fast_bodies(World &world, const phy_scene &scene) {
    const phyi_surroundings around = phyi_broad_phase_surroundings(&world.broad_phase, &scene);
    measure_depths(world);
    world.tasks.split(0, count_of(world.awake), bodies_per_task, [&](uint32_t first, uint32_t last) {
        phyi_surroundings in_task = around;
        bool must_ask = false;
        in_task.must_ask = &must_ask;
        for (uint32_t i = first; i < last; i++) {
            if (may_tunnel(world, scene, world.awake[i])) {
                guard(world, in_task, world.awake[i]);
            }
            world.serial_work[i] = std::exchange(must_ask, false)                ? guard_again
                                   : is_deflected(world, around, world.awake[i]) ? deflected
                                                                                 : done;
        }
    });
    for (uint32_t i = 0; i < count_of(world.awake); i++) {
        const uint32_t slot = world.awake[i];
        if (world.serial_work[i] == guard_again) {
            guard(world, around, slot);
            world.serial_work[i] = is_deflected(world, around, slot) ? deflected : done;
        }
        if (world.serial_work[i] == deflected) {
            clamp_deflected(world, around, slot);
        }
    }
    for (const uint32_t slot : world.continuous) {
        phyi_path path = solved_path(slot, &world);
        if (phyi_clamp_motion(&around, slot, solved_path, &world, &path)) {
            take_path(world, scene, slot, path);
            guard(world, around, slot);
        }
    }
}

} // namespace phy_builtin
