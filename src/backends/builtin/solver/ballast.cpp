#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A body gets the inertia of about this share of the load that squeezes it, and of at most this share of the heaviest
// body of its island. That bounds the error in the island's momentum, and leaves a sag of about 4 mm.
constexpr float load_share = 0.2f, island_share = 0.04f;

// Ballast that followed every swing of the load would pump that swing. So it rises only by this factor or more, and
// while the body stays between two others it fades with this time constant, down to no less than the load asks.
constexpr float least_rise = 1.25f;
constexpr float fading_time = 2; // s

// In a step. It takes a lasting load to strain a jointed body, and not a knock.
constexpr float most_jointed_rise = 4;

// Of unit normals: two that are more than 120 degrees apart.
constexpr float least_opposition = 0.5f;

// A blow starts faster than the first (m/s), and lasts while it slows the striker by more than the second (m/s^2). It
// is within the angle of this cosine of straight into a body's backing.
constexpr float least_blow_speed = 0.1f, least_blow_acceleration = 2 * standard_gravity, square_blow = 0.95f;

// Borrowed inertia adds energy to a body that is moving. So it gets all of it only while it moves slower than this
// share of the blow's speed, or of the second (m/s).
constexpr float stillness = 0.15f, least_reference_speed = 1;

// Where the striker would drag it along a slippery backing, borrowed inertia would soak up momentum. Its sideways speed
// then counts this many times over, which keeps the loss under 1% of the blow's.
constexpr float drag_weight = 10;

bool masses_differ_greatly(const Solver &solver) {
    float least = INFINITY, most = 0;
    for (const phy_range &range : solver.mass_ranges) {
        least = std::min(least, range.lower);
        most = std::max(most, range.upper);
    }
    return most * island_share > least;
}

void sum_burdens(World &world) {
    Solver &solver = world.solver;
    grow(solver.burdens, world.islands.slots.size());
    std::fill_n(solver.burdens.begin(), world.islands.slots.size(), Burden{});
    for (uint32_t i = 0; i < world.islands.constraint_count; i++) {
        const ContactConstraint &constraint = solver.constraints[i];
        const float load = load_on(*constraint.manifold);
        for (const auto &[body, normal] : {std::pair(constraint.a, -constraint.manifold->normal),
                                           std::pair(constraint.b, constraint.manifold->normal)}) {
            solver.burdens[body].impulses.add(normal, load);
            solver.burdens[body].manifolds.add(normal, 1);
        }
        Burden &burden = solver.burdens[constraint.b];
        if (constraint.a == world.islands.world_index && load >= burden.backing_load) {
            burden.backing = constraint.manifold->normal;
            burden.backing_load = load;
            burden.backing_friction = constraint.manifold->friction;
        }
    }
}

void find_blows(World &world) {
    Solver &solver = world.solver;
    for (uint32_t i = 0; i < world.islands.constraint_count; i++) {
        const ContactConstraint &constraint = solver.constraints[i];
        if (constraint.a >= world.islands.dynamic_count) {
            continue;
        }
        const bool a_is_heavy = solver.forcings[constraint.a].mass > solver.forcings[constraint.b].mass;
        const uint32_t heavy = a_is_heavy ? constraint.a : constraint.b,
                       light = a_is_heavy ? constraint.b : constraint.a;
        if (solver.forcings[heavy].mass <= crushing_ratio * solver.forcings[light].mass) {
            continue;
        }
        const phy_vec3 toward_heavy = a_is_heavy ? -constraint.manifold->normal : constraint.manifold->normal;
        Burden &burden = solver.burdens[light];
        const float closing = -dot(solver.motions[heavy].linear, toward_heavy);
        const float pressing = std::max(load_on(*constraint.manifold), burden.backing_load) /
                               (solver.forcings[heavy].mass * world.clock.substep);
        if (dot(burden.backing, toward_heavy) > square_blow &&
            (closing > least_blow_speed || pressing > least_blow_acceleration)) {
            const Motion &own = solver.motions[light];
            const float speed =
                length(own.linear) + length(own.angular) * world.bodies[world.islands.slots[light]].reach;
            const bool slides = burden.backing_friction < constraint.manifold->friction;
            const float drag = slides ? drag_weight * length(solver.motions[heavy].linear + toward_heavy * closing) : 0;
            const float share = std::min(stillness * std::max(closing, least_reference_speed) / (speed + drag), 1.0f);
            burden.striker = std::max(burden.striker, solver.forcings[heavy].mass * share * share);
        }
    }
}

void scale_response(Response &response, Forcing &forcing, float share) {
    const Symmetric m = response.inverse_inertia;
    response.inverse_mass = response.inverse_mass * share;
    response.inverse_inertia = {m.xx * share, m.yy * share, m.zz * share, m.xy * share, m.xz * share, m.yz * share};
    forcing.linear_gain = forcing.linear_gain * share;
    forcing.angular_gain = forcing.angular_gain * share;
}

} // namespace

float load_on(const Body &body) {
    return body.ballast / load_share;
}

void add_ballast(World &world) {
    Solver &solver = world.solver;
    Islands &islands = world.islands;
    if (!masses_differ_greatly(solver) && !islands.any_crushes) {
        return;
    }
    sum_burdens(world);
    if (islands.any_crushes) {
        find_blows(world);
    }
    for (uint32_t i = 0; i < islands.dynamic_count; i++) {
        Island &island = islands.of(islands.slots[i]);
        island.heaviest = std::max(island.heaviest, solver.forcings[i].mass);
    }
    for (uint32_t i = 0; i < islands.dynamic_count; i++) {
        const uint32_t slot = islands.slots[i];
        const Burden &burden = solver.burdens[i];
        Body &body = world.bodies[slot];
        const bool jointed = body.jointed; // its joints may oppose any push
        const float squeeze = jointed ? burden.impulses.total : burden.impulses.size();
        const float limit =
            jointed ? most_jointed_rise * std::max(body.ballast, load_share * solver.forcings[i].mass) : INFINITY;
        const float wanted = std::min(load_share * squeeze / (world.clock.substep * standard_gravity), limit);
        const bool confined = jointed ? burden.manifolds.total > 0 : burden.manifolds.size() > least_opposition;
        if (wanted > body.ballast * least_rise || !confined) {
            body.ballast = wanted;
        } else if (wanted * least_rise < body.ballast) {
            body.ballast /= 1 + world.clock.dt / fading_time;
        }
        const float most = island_share * islands.of(slot).heaviest;
        const float mass = std::max(std::min(body.ballast, most), burden.striker);
        if (!jointed && mass > solver.forcings[i].mass) {
            scale_response(solver.responses[i], solver.forcings[i], solver.forcings[i].mass / mass);
        }
    }
}

} // namespace phy_builtin
