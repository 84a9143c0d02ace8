// Turns a body's mass, locks, damping, gravity and load into what one substep needs.
#include "backends/builtin/solver/integrator.hpp"
#include "backends/builtin/solver/inertia.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Moments that differ by less than this share are equal, but for rounding.
constexpr float even_moments = 1e-4f;

// Between bodies with no joints friction is this much softer, which deep piles need to come to rest. A gripper's
// fingers hold at full stiffness.
constexpr float jointless_friction_stiffness = 0.5f;

// Of the greatest moment to the least: a rod about four times as long as it is thick.
constexpr float slender_ratio = 10;

constexpr uint32_t angular_locks = PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ;

float retention(float rate, float time) {
    return rate == 0 ? 1 : std::exp(-rate * time);
}

bool is_gyroscopic(const phy_scene_body &record) {
    const phy_vec3 moments = record.mass.inertia;
    const float least = std::min({moments.x, moments.y, moments.z}), most = std::max({moments.x, moments.y, moments.z});
    return (record.locks & angular_locks) == 0 && most < INFINITY && most - least > even_moments * most;
}

// Contacts use the inertia of the step's first pose. A slender body takes a fast spin about its long axis for almost no
// energy, and once it has swung by an angle that spin lies partly across it, where it is worth I_most * angle^2. So
// against contacts no moment is less than that, for the angle by which the body is swinging or an impact may swing it.
phy_vec3 moments_for_contacts(const phy_scene_body &record, const Body &body) {
    const phy_vec3 moments = record.mass.inertia;
    const float least = std::min({moments.x, moments.y, moments.z}), most = std::max({moments.x, moments.y, moments.z});
    if (most < slender_ratio * least || most == INFINITY || body.reach == 0 || body.jointed) {
        return moments;
    }
    const phy_vec3 spin = phy_quat_unrotate(phy_quat_multiply(body.rotation, record.mass.inertia_rotation), body.spin);
    const phy_vec3 across = phy_vec3_multiply(spin, moments) * (1 / most);
    const float rolled = length(spin) * std::sqrt(2 * least / record.mass.mass); // the radius of a rod
    const float angle = std::min(length(across) + std::max(length(body.travel) - rolled, 0.0f) / body.reach, 1.0f);
    const float floor = most * angle * angle;
    return {std::max(moments.x, floor), std::max(moments.y, floor), std::max(moments.z, floor)};
}

void load_dynamic(const World &world, const phy_scene &scene, const phy_step_input &input, uint32_t slot,
                  Motion &motion, Response &response, Forcing &forcing) {
    const phy_scene_body &record = body_at(scene, slot);
    const float substep = world.islands.contents[world.islands.of(slot).batch].clock.substep;
    const phy_vec3 free = phyi_free_axes(record.locks);
    motion.linear = phy_vec3_multiply(motion.linear, free);
    motion.angular = phy_vec3_multiply(motion.angular, phyi_free_axes(record.locks >> 3));
    response.inverse_mass = free * (1 / record.mass.mass);
    response.inverse_inertia = world_inverse_inertia(record, response.start_rotation);
    forcing = {phy_vec3_multiply(scene.gravity, free) * (record.gravity_scale * substep),
               retention(record.linear_damping, substep),
               {},
               retention(record.angular_damping, substep),
               record.mass.inertia,
               is_gyroscopic(record) ? 1.0f : 0.0f,
               record.mass.inertia_rotation,
               record.max_linear_speed,
               record.max_angular_speed,
               record.mass.mass,
               0};
    if (world.bodies[slot].load != none) {
        const phy_body_load &load = input.loads[world.bodies[slot].load];
        forcing.linear_gain += phy_vec3_multiply(load.force, response.inverse_mass) * substep;
        forcing.angular_gain = response.inverse_inertia * load.torque * substep;
    }
    const phy_vec3 moments = moments_for_contacts(record, world.bodies[slot]);
    if (!is_zero(moments - record.mass.inertia) && std::isfinite(dot(moments, moments))) {
        const phy_quat principal = phy_quat_multiply(response.start_rotation, record.mass.inertia_rotation);
        response.inverse_inertia =
            world_inverse_inertia(principal, {1 / moments.x, 1 / moments.y, 1 / moments.z}, record.locks);
    }
}

} // namespace

void load_body(const World &world, const phy_scene &scene, const phy_step_input &input, uint32_t slot,
               const SolverBodies &bodies, uint32_t index, Forcing &forcing) {
    static const Body origin;
    const Body &body = slot == none ? origin : world.bodies[slot];
    Motion &motion = bodies.motions[index] = {};
    bodies.responses[index] = {{},
                               {},
                               body.rotation,
                               slot != none && phyi_has_joints(&world.joint_graph, slot) ? 1
                                                                                         : jointless_friction_stiffness,
                               {}};
    bodies.placements[index] = {body.rotation, to_vector(body.center), body.local_center};
    if (body.moving) {
        motion.linear = body_at(scene, slot).state.linear_velocity;
        motion.angular = body_at(scene, slot).state.angular_velocity;
    }
    if (index < bodies.dynamic_count) {
        load_dynamic(world, scene, input, slot, motion, bodies.responses[index], forcing);
    } else {
        forcing.max_linear_speed = forcing.max_angular_speed = INFINITY;
    }
}

void limit_speeds(Motion &motion, const Forcing &forcing) {
    motion.linear = limit_length(motion.linear, forcing.max_linear_speed);
    motion.angular = limit_length(motion.angular, forcing.max_angular_speed);
}

} // namespace phy_builtin
