#include "backends/builtin/awake.hpp"
#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

constexpr uint32_t bodies_per_task = 128;

// A round face stands on four points of its rim, and so on a square of this share of its width.
constexpr float inscribed_square = 0.707f;

void read_velocities(Body &body, const phy_body_state &state, float dt) {
    body.travel = state.linear_velocity * dt;
    body.spin = state.angular_velocity * dt;
}

void requeue_colliders(World &world, const phy_scene &scene, uint32_t slot) {
    PHYI_EACH_ACTIVE_COLLIDER (collider, &scene, slot) {
        phyi_broad_phase_requeue(&world.broad_phase, collider);
    }
}

// What a body needs as a step starts that only one thread at a time can do.
enum SerialWork : uint8_t {
    wake_neighbours = 1,
    list_continuous = 2,
    requeue = 4,
    refit_leaves = 8
};

// Returns its SerialWork bits. Safe for several bodies at once.
uint8_t start_body(World &world, const phy_scene &scene, uint32_t slot) {
    Body &body = world.bodies[slot];
    body.rotation = body_at(scene, slot).state.pose.rotation;
    read_velocities(body, body_at(scene, slot).state, world.clock.dt);
    body.reach = body.shoving_mass = 0;
    body.thickness = body.half_width = INFINITY;
    bool escaped = false;
    PHYI_EACH_ACTIVE_COLLIDER (collider, &scene, slot) {
        place_collider(world, scene, collider);
        const phyi_extent &extent = world.broad_phase[collider].extent;
        if (body.reach == 0 || extent.inner_radius > body.thickness) {
            body.thickness = extent.inner_radius;
            body.half_width = middle_of(extent.half) * (extent.round ? inscribed_square : 1);
        }
        body.reach = std::max(body.reach, extent.reach);
        escaped = escaped || world.broad_phase[collider].escaped;
    }
    body.contact_mass = contact_mass_of(body, body_at(scene, slot));
    body.jointed = phyi_has_joints(&world.joint_graph, slot);
    return static_cast<uint8_t>((body.jointed ? wake_neighbours : 0) | (body.ccd ? list_continuous : 0) |
                                (std::exchange(body.newly_moving, false) ? requeue : 0) | (escaped ? refit_leaves : 0));
}

void do_serial_work(World &world, const phy_scene &scene, uint32_t slot, uint8_t serial_work) {
    if ((serial_work & wake_neighbours) != 0) {
        wake_joined(world, slot);
    }
    if ((serial_work & list_continuous) != 0) {
        world.continuous.push_back(slot);
    }
    if ((serial_work & requeue) != 0) {
        requeue_colliders(world, scene, slot);
    }
    if ((serial_work & refit_leaves) != 0) {
        refit_colliders(world, scene, slot);
    }
}

} // namespace

void prune_awake(World &world) {
    if (!world.islands_stale) {
        return;
    }
    const auto has_stopped = [&world](uint32_t slot) {
        Body &body = world.bodies[slot];
        body.listed = body.type == PHY_DYNAMIC && body.moving;
        return !body.listed;
    };
    world.awake.erase(std::remove_if(world.awake.begin(), world.awake.end(), has_stopped), world.awake.end());
}

void start_kinematic_moves(World &world, const phy_scene &scene, const phy_step_input &input) {
    const phy_kinematic_move *next = input.moves, *end = input.moves + input.move_count;
    for (const uint32_t slot : world.moving_kinematics) {
        next = std::find_if(next, end, [slot](const phy_kinematic_move &move) { return move.body >= slot; });
        if (world.bodies[slot].type == PHY_KINEMATIC && (next == end || next->body != slot)) {
            world.bodies[slot].moving = false;
            world.islands_stale = true;
            read_body(world, scene, slot);
            refresh_bounds(world, scene, slot);
        }
    }
    world.moving_kinematics.clear();
    for (next = input.moves; next != end; next++) {
        Body &body = world.bodies[next->body];
        if (!std::exchange(body.moving, true)) {
            requeue_colliders(world, scene, next->body);
            world.islands_stale = true;
        }
        read_body(world, scene, next->body);
        read_velocities(body, body_at(scene, next->body).state, world.clock.dt);
        refresh_bounds(world, scene, next->body);
        wake_joined(world, next->body);
        world.moving_kinematics.push_back(next->body);
    }
}

void finish_kinematic_moves(World &world, const phy_scene &scene, const phy_step_input &input) {
    for (uint32_t i = 0; i < input.move_count; i++) {
        Body &body = world.bodies[input.moves[i].body];
        body.place(input.moves[i].end);
        body.travel = body.spin = {};
        refresh_bounds(world, scene, input.moves[i].body);
    }
}

void start_bodies(World &world, const phy_scene &scene, uint32_t first) {
    while (first < count_of(world.awake)) {
        const uint32_t last = count_of(world.awake);
        grow(world.serial_work, last);
        world.tasks.split(first, last, bodies_per_task, [&](uint32_t begin, uint32_t end) {
            for (uint32_t i = begin; i < end; i++) {
                world.serial_work[i] = start_body(world, scene, world.awake[i]);
            }
        });
        for (; first < last; first++) {
            if (world.serial_work[first] != 0) {
                do_serial_work(world, scene, world.awake[first], world.serial_work[first]);
            }
        }
    }
}

} // namespace phy_builtin
