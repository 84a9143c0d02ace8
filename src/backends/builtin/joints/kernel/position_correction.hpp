// Position correction: projects the poses onto the joints by Newton's method, with the matrix of the velocity solve. It
// leaves the velocities alone, so it adds no speed.
#pragma once

#include "backends/builtin/joints/kernel/active_set.hpp"
#include "backends/builtin/joints/kernel/geometric_stiffness.hpp"
#include "backends/builtin/joints/kernel/jacobians.hpp"
#include "backends/builtin/joints/kernel/load_store.hpp"
#include "backends/builtin/joints/kernel/targets.hpp"

namespace phy_builtin::joints {
namespace {

// A correction that is repeated allows for this many times the stiffness, which usually spares another repeat.
inline constexpr float correction_margin = 2;

// A stiffness of this many times its inertia leaves a body all but unturned.
inline constexpr float sliding_stiffness = 1e4f;

// Position errors above these (m and rad) are corrected, in at most this many Newton iterations.
struct PositionTolerance {
    float distance, angle;
    uint32_t iterations;
};
inline constexpr PositionTolerance within_a_step = {0.005f, 0.1f, 1}; // only what would distort the next substep's rows
inline constexpr PositionTolerance after_a_step = {2e-4f, 2e-4f, most_repeats};

// Leaves in the bodies' velocities the displacements that close the gaps. The geometric stiffness of the correction is
// the rest of its Hessian, without which light links would turn too far. If `sliding`, bodies turn only where they
// must: that leaves angles as they are, but makes the problem linear, so that one solve is exact however wide the gaps.
inline void find_displacements(Bundle &bundle, bool sliding, Mask active) {
    set_position_targets(bundle, !sliding);
    clear_stiffness(bundle);
    for (uint32_t attempt = 0; attempt <= most_repeats && any(active); ++attempt) {
        for (Body &body : bundle.dynamic_bodies) {
            body.angular_stiffness += body.effective_inertia * splat(sliding ? sliding_stiffness : 0);
        }
        set_dampers(bundle, active);
        for (Body &body : bundle.bodies) {
            body.velocity = select(active, Spatial{}, body.velocity);
        }
        for (Constraint &correction : bundle.corrections) {
            correction.impulse = Real{};
        }
        measure_rates(bundle);
        solve_constraints(bundle, bundle.corrections, active);
        measure_stiffness(bundle, bundle.corrections, correction_margin);
        active &= lacks_damping(bundle, correction_margin * tolerated_shortfall);
    }
}

inline void update_jacobians(Bundle &bundle) {
    accumulate_reactions(bundle);
    read_poses(bundle);
    measure_rows(bundle);
}

inline void project_positions(Bundle &bundle, bool sliding, Mask open) {
    find_displacements(bundle, sliding, open);
    displace_bodies(bundle, open);
    update_jacobians(bundle);
}

inline void correct_positions(Bundle &bundle) {
    const bool ends_step = bundle.substep + 1 == bundle.clock.substep_count;
    const auto [distance, angle, iterations] = ends_step ? after_a_step : within_a_step;
    const Mask moved = has_position_error(bundle, distance, angle);
    if (!any(moved)) {
        return;
    }
    Mask open = moved;
    for (uint32_t done = 0; done < iterations && any(open); ++done) {
        project_positions(bundle, false, open);
        open = has_position_error(bundle, distance, angle);
    }
    open = has_position_error(bundle, distance, INFINITY);
    if (any(open)) {
        project_positions(bundle, true, open);
    }
    find_stiffness(bundle);
    set_dampers(bundle, moved);
}

} // namespace
} // namespace phy_builtin::joints
