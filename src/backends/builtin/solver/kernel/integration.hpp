// Semi-implicit Euler, on a vector of bodies at a time. Each substep integrates velocities before it solves
// constraints, and positions after.
#pragma once

#include "backends/builtin/solver/kernel/contact_rows.hpp"

namespace phy_builtin {
namespace {

// rad: a body that turns less than this in a substep changes its spin by about a millionth through precession.
inline constexpr float least_gyroscopic_turn = 1e-4f;

// The records of the bodies from `first` on. Spare lanes repeat the last, so what they write back is the same.
struct BodyLanes {
    PHY_WIDE_INLINE BodyLanes(const KernelStep &step, uint32_t first, uint32_t last) {
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const uint32_t body = first + lane < last ? first + lane : last - 1;
            motions[lane] = reinterpret_cast<float *>(&step.bodies.motions[body]);
            rotations[lane] = reinterpret_cast<float *>(&step.bodies.placements[body].rotation);
            forcings[lane] = reinterpret_cast<const float *>(&step.bodies.forcings[body]);
        }
    }

    float *motions[lanes], *rotations[lanes];
    const float *forcings[lanes];
};

// q, then p.
PHY_WIDE_INLINE Wide4 compose(const Wide4 &p, const Wide4 &q) {
    return {q.v * p.w + p.v * q.w + cross(p.v, q.v), p.w * q.w - dot(p.v, q.v)};
}

// Euler's equations over one substep, by the implicit midpoint rule, which keeps both energy and angular momentum. Two
// fixed-point iterations nearly solve it, and the energy is then set exactly so that no spin can grow.
PHY_WIDE_INLINE Wide3 integrate_gyroscopic(const Wide3 &angular, const Wide4 &principal, const Wide3 &moments,
                                           float substep) {
    const Wide3 start = rotate({principal.v, -principal.w}, angular);
    const Wide3 rates = Wide3{(moments.y - moments.z) / moments.x, (moments.z - moments.x) / moments.y,
                              (moments.x - moments.y) / moments.z} *
                        splat(substep);
    const auto change = [&rates](const Wide3 &w) { return rates * Wide3{w.y * w.z, w.z * w.x, w.x * w.y}; };
    const Wide3 end = start + change(start + change(start + change(start) * splat(0.5f)) * splat(0.5f));
    const Wide ratio = dot(moments * start, start) / dot(moments * end, end);
    return pick(ratio < INFINITY, angular + rotate(principal, end * sqrt(ratio) - start), angular);
}

inline void integrate_velocities(const KernelStep &step, uint32_t first, uint32_t last) {
    const float least_spin = least_gyroscopic_turn / step.clock.substep;
    for (; first < last; first += lanes) {
        const BodyLanes bodies(step, first, last);
        const Wide4 linear = gather(bodies.forcings, float_index(offsetof(Forcing, linear_gain)));
        const Wide4 angular = gather(bodies.forcings, float_index(offsetof(Forcing, angular_gain)));
        const Wide4 moments = gather(bodies.forcings, float_index(offsetof(Forcing, moments)));
        Twist velocity = gather_twist(bodies.motions, velocity_at);
        velocity = {velocity.linear * linear.w + linear.v, velocity.angular * angular.w + angular.v};
        const Mask is_gyroscopic =
            (moments.w > 0.0f) & (dot(velocity.angular, velocity.angular) > least_spin * least_spin);
        if (any(is_gyroscopic)) {
            const Wide4 principal = compose(gather(bodies.rotations, 0),
                                            gather(bodies.forcings, float_index(offsetof(Forcing, principal))));
            velocity.angular =
                pick(is_gyroscopic, integrate_gyroscopic(velocity.angular, principal, moments.v, step.clock.substep),
                     velocity.angular);
        }
        scatter_velocity(bodies.motions, velocity);
    }
}

// The rotation by a rotation vector. Up to a radian, series for the sine and cosine are exact to rounding.
PHY_WIDE_INLINE Wide4 rotation_by(const Wide3 &turn) {
    const Wide x = dot(turn, turn);
    Wide sine_share = 0.5f - x * (1.0f / 48 - x * (1.0f / 3840 - x * (1.0f / 645120)));
    Wide cosine = 1.0f - x * (1.0f / 8 - x * (1.0f / 384 - x * (1.0f / 46080)));
    for (uint32_t wide_turns = bits_of(x >= 1.0f); wide_turns != 0; wide_turns &= wide_turns - 1) {
        const int lane = __builtin_ctz(wide_turns);
        const float angle = __builtin_sqrtf(x[lane]);
        sine_share[lane] = __builtin_sinf(angle / 2) / angle;
        cosine[lane] = __builtin_cosf(angle / 2);
    }
    return {turn * sine_share, cosine};
}

inline void integrate_positions(const KernelStep &step, uint32_t first, uint32_t last) {
    const Wide substep = splat(step.clock.substep);
    for (; first < last; first += lanes) {
        const BodyLanes bodies(step, first, last);
        const Wide3 limits = gather(bodies.forcings, float_index(offsetof(Forcing, max_linear_speed))).v;
        Twist velocity = gather_twist(bodies.motions, velocity_at);
        const Wide linear = dot(velocity.linear, velocity.linear), angular = dot(velocity.angular, velocity.angular);
        if (any((linear > limits.x * limits.x) | (angular > limits.y * limits.y))) {
            velocity = {velocity.linear * share_within(linear, limits.x),
                        velocity.angular * share_within(angular, limits.y)};
            scatter_velocity(bodies.motions, velocity);
        }
        const Twist moved = gather_twist(bodies.motions, displacement_at);
        const Wide3 turn = velocity.angular * substep;
        scatter_twist(bodies.motions, displacement_at,
                      {moved.linear + velocity.linear * substep, moved.angular + turn});

        // One step of Newton's method keeps the length at one. A body that does not turn keeps its bits.
        const Mask turns = (turn.x != 0.0f) | (turn.y != 0.0f) | (turn.z != 0.0f);
        const Wide4 before = gather(bodies.rotations, 0), after = compose(rotation_by(turn), before);
        const Wide scale = 1.5f - 0.5f * (dot(after.v, after.v) + after.w * after.w);
        scatter(bodies.rotations, 0, {pick(turns, after.v * scale, before.v), turns ? after.w * scale : before.w});
    }
}

} // namespace
} // namespace phy_builtin
