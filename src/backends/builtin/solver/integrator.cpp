// Turns a body's mass, locks, damping, gravity and load into what one substep needs.
#include "backends/builtin/solver/integrator.hpp"
#include "backends/builtin/solver/inertia.hpp"
#include "backends/builtin/world.hpp"

#include <cfloat>

namespace phy_builtin {
namespace {

// Moments that differ by less than this share are equal, but for rounding.
constexpr float even_moments = 1e-4f;

// Between bodies with no joints friction is this much softer, which deep piles need to come to rest. A gripper's
// fingers hold at full stiffness.
constexpr float jointless_friction_stiffness = 0.5f;

// Of the greatest moment to the least: a rod about four times as long as it is thick.
constexpr float slender_ratio = 10;

// Floats cannot solve a contact whose body turns more than about a thousand times as readily as it moves. So a moment
// of inertia counts as at least this share of m r^2, for the farthest point r from its axis. No solid comes near that.
constexpr float least_moment = 1e-3f;

constexpr uint32_t angular_locks = PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ;

float retention(float rate, float time) {
    return rate == 0 ? 1 : std::exp(-rate * time);
}

phy_range range_of(phy_vec3 v) {
    return {std::min({v.x, v.y, v.z}), std::max({v.x, v.y, v.z})};
}

// The least I / r^2. The greatest moment goes with the body's reach, and the least with its width.
float turning_mass_of(const Body &body, phy_range moments) {
    return body.reach == 0 ? INFINITY
                           : std::min(moments.upper / (body.reach * body.reach),
                                      moments.lower / (body.half_width * body.half_width));
}

// Joints are solved exactly, so for them a moment is too small only where it is in the last byte of m l^2, and rounding
// in the torques would set the body spinning. `l` is the longest lever, and `m` the mass whose load passes through the
// body: its own, or that of its second heaviest neighbour.
float least_jointed_moment(const World &world, const phy_scene &scene, uint32_t slot) {
    const Body &body = world.bodies[slot];
    float squared_lever = 0, heaviest = 0, carried = body.mass;
    PHYI_EACH_JOINT_END (end, &world.joint_graph, slot) {
        const phy_scene_joint &joint = joint_at(scene, end / PHYI_JOINT_ENDS);
        phy_vec3 anchor;
        if (!phyi_joint_anchor(&joint, slot, &anchor)) {
            continue;
        }
        const bool is_a = joint.body_a == slot;
        const uint32_t other = is_a ? joint.body_b : joint.body_a;
        const phy_vec3 arm = anchor - body.local_center;
        const phy_vec3 slid =
            is_a && joint.type == PHY_PRISMATIC ? to_vector(world.bodies[other].center - body.center) : arm;
        squared_lever = std::max({squared_lever, dot(arm, arm), dot(slid, slid)});
        const float mass =
            other != none && world.bodies[other].type == PHY_DYNAMIC ? world.bodies[other].mass : INFINITY;
        const float lesser = std::min(mass, heaviest);
        carried = lesser < INFINITY ? std::max(carried, lesser) : carried;
        heaviest = std::max(heaviest, mass);
    }
    return 256 * FLT_EPSILON * carried * squared_lever;
}

phy_vec3 solvable_moments(const World &world, const phy_scene &scene, uint32_t slot) {
    const Body &body = world.bodies[slot];
    const phy_vec3 moments = body_at(scene, slot).mass.inertia;
    const phy_range range = range_of(moments);
    const float least = least_moment * body.mass;
    float lack = body.jointed ? least_jointed_moment(world, scene, slot) - range.lower : 0;
    if (world.islands.of(slot).alone.constraints.count > 0 && turning_mass_of(body, range) < least) {
        lack = std::max({lack, least * body.reach * body.reach - range.upper,
                         least * body.half_width * body.half_width - range.lower});
    }
    return lack > 0 ? moments + phy_vec3{lack, lack, lack} : moments;
}

void load_dynamic(const World &world, const phy_scene &scene, const phy_step_input &input, uint32_t slot,
                  Motion &motion, Response &response, Forcing &forcing) {
    const phy_scene_body &record = body_at(scene, slot);
    const Body &body = world.bodies[slot];
    const Batch &island = world.islands.of(slot).alone;
    const float substep = island.clock.substep;
    const phy_vec3 free = phyi_free_axes(record.locks);
    const phy_vec3 moments = solvable_moments(world, scene, slot);
    const auto [least, most] = range_of(moments);
    const bool is_gyroscopic =
        (record.locks & angular_locks) == 0 && most < INFINITY && most - least > even_moments * most;
    forcing = {phy_vec3_multiply(scene.gravity, free) * (record.gravity_scale * substep),
               retention(record.linear_damping, substep),
               {},
               retention(record.angular_damping, substep),
               moments,
               is_gyroscopic ? 1.0f : 0.0f,
               record.mass.inertia_rotation,
               record.max_linear_speed,
               record.max_angular_speed,
               body.thickness,
               0};
    motion.linear = phy_vec3_multiply(motion.linear, free);
    motion.angular = phy_vec3_multiply(motion.angular, phyi_free_axes(record.locks >> 3));
    response.inverse_mass = free * (1 / record.mass.mass);
    response.inverse_inertia = world_inverse_inertia(response.start_rotation, forcing, record.locks);
    response.island = island.islands.first;
    response.slender = most > slender_ratio * least && most < INFINITY ? 1 : 0;
    if (body.load != none) {
        const phy_body_load &load = input.loads[body.load];
        forcing.linear_gain += phy_vec3_multiply(load.force, response.inverse_mass) * substep;
        forcing.angular_gain = response.inverse_inertia * load.torque * substep;
    }
}

} // namespace

// A contact at the rim of a solid meets about a quarter of its mass, which needs no care.
float contact_mass_of(const Body &body, const phy_scene_body &record) {
    const float turning = std::max(turning_mass_of(body, range_of(record.mass.inertia)), least_moment * body.mass);
    return std::min(body.mass, 4 * turning);
}

void load_body(World &world, const phy_scene &scene, const phy_step_input &input, uint32_t index) {
    static const Body origin;
    const SolverBodies &bodies = world.solver.bodies;
    const uint32_t slot = world.islands.slots[index];
    const Body &body = slot == none ? origin : world.bodies[slot];
    const bool jointed = slot != none && phyi_has_joints(&world.joint_graph, slot);
    Motion &motion = bodies.motions[index] = {};
    Forcing &forcing = bodies.forcings[index];
    bodies.responses[index] = {{}, {}, body.rotation, jointed ? 1 : jointless_friction_stiffness, 0, 0};
    bodies.placements[index] = {body.rotation, to_vector(body.center), body.local_center};
    if (body.moving) {
        motion.linear = body_at(scene, slot).state.linear_velocity;
        motion.angular = body_at(scene, slot).state.angular_velocity;
    }
    if (index < bodies.dynamic_count) {
        load_dynamic(world, scene, input, slot, motion, bodies.responses[index], forcing);
    } else {
        forcing.max_linear_speed = forcing.max_angular_speed = forcing.thickness = INFINITY;
    }
}

void limit_speeds(Motion &motion, const Forcing &forcing) {
    motion.linear = limit_length(motion.linear, forcing.max_linear_speed);
    motion.angular = limit_length(motion.angular, forcing.max_angular_speed);
}

} // namespace phy_builtin
