// The contact kernel's entry points, as loops over bundles, and the stage that stores impulses for the next warm start.
#pragma once

#include "backends/builtin/solver/kernel/integration.hpp"
#include "backends/builtin/solver/kernel/restitution.hpp"

namespace phy_builtin {
namespace {

// Turns the last substep's impulses into those of a substep of the world's. A blow that fell in a short substep is no
// force that lasts through a long one, so the result stays near the mean of the step.
PHY_WIDE_INLINE Wide warm_start_scale(const KernelStep &step, const ContactRows &rows) {
    constexpr float most_over_mean = 1.5f;
    Wide load{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        load += rows.points[i].impulse;
    }
    const Wide most = max(rows.total_impulse, Wide{}) * (most_over_mean / static_cast<float>(step.clock.substep_count));
    return (load > most ? most / load : splat(1)) * step.refinement;
}

inline void finish_rows(const KernelStep &step, const Bundle &bundle, ContactRows &rows) {
    const Wide carried = step.refinement > 1 ? warm_start_scale(step, rows) : splat(1);
    alignas(16) float spare[sizeof(Manifold) / sizeof(float)];
    float *manifolds[lanes], *results[lanes];
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const bool used = lane < bundle.count && !island_of(step, rows, lane).repeats;
        manifolds[lane] = used ? reinterpret_cast<float *>(bundle.constraints[lane].manifold) : spare;
        results[lane] = used ? reinterpret_cast<float *>(bundle.constraints[lane].result) : spare;
    }
    Wide impulses[max_points] = {}, least = rows.bounced ? Wide{} : splat(absent);
    for (uint32_t i = 0; i < rows.point_count; i++) {
        impulses[i] = rows.points[i].impulse;
        least = min(least, min(rows.points[i].start_separation, rows.points[i].separation));
    }
    const Wide3 friction = rows.tangent_1 * rows.friction_impulse.x + rows.tangent_2 * rows.friction_impulse.y;
    scatter(manifolds, float_index(offsetof(Manifold, normal_impulses)),
            scaled({{impulses[0], impulses[1], impulses[2]}, impulses[3]}, carried));
    scatter(manifolds, float_index(offsetof(Manifold, friction_impulse)),
            scaled({friction, rows.friction_impulse.z}, carried));
    scatter(manifolds, float_index(offsetof(Manifold, stretch)),
            {rows.tangent_1 * rows.stretch.x + rows.tangent_2 * rows.stretch.y, rows.stretch.z});
    if (rows.rolling) {
        scatter(manifolds, float_index(offsetof(Manifold, rolling_impulse)),
                {rows.rolling_impulse * carried, rows.rolling_resistance});
    }
    scatter(results, float_index(offsetof(ContactResult, arm)), {rows.b.arm, max(rows.total_impulse, Wide{})});
    scatter(results, float_index(offsetof(ContactResult, normal)), {rows.normal, least});
    for (uint32_t lane = 0; lane < bundle.count; lane++) {
        bundle.constraints[lane].result->approach_speed = rows.approach_speed[lane];
        bundle.constraints[lane].result->triangle = bundle.constraints[lane].manifold->triangle;
    }
}

inline ContactRows &rows_of(const KernelStep &step, uint32_t bundle) {
    return static_cast<ContactRows *>(step.rows)[bundle];
}

inline void prefetch_manifolds(const Bundle &bundle) {
    for (uint32_t lane = 0; lane < bundle.count; lane++) {
        for (size_t offset = 0; offset < sizeof(Manifold); offset += 64) {
            __builtin_prefetch(reinterpret_cast<const char *>(bundle.constraints[lane].manifold) + offset);
        }
    }
}

inline void prepare(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        if (i + 1 < last) {
            prefetch_manifolds(step.bundles[i + 1]);
        }
        (step.bundles[i].anchored ? prepare_rows<true> : prepare_rows<false>)(step, step.bundles[i], rows_of(step, i));
    }
}

using RowsStage = void (*)(const KernelStep &step, ContactRows &rows);

template <RowsStage when_anchored, RowsStage otherwise>
void run_stage(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        ContactRows &rows = rows_of(step, i);
        if (rows.anchored) {
            when_anchored(step, rows);
        } else {
            otherwise(step, rows);
        }
    }
}

template <RowsStage stage>
void run_on_all(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        stage(step, rows_of(step, i));
    }
}

inline void refresh_masses(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        ContactRows &rows = rows_of(step, i);
        if (rows.slender) {
            (rows.anchored ? refresh_masses<true> : refresh_masses<false>)(step, step.bundles[i], rows);
        }
    }
}

inline void finish(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        finish_rows(step, step.bundles[i], rows_of(step, i));
    }
}

inline RowKinds survey(const KernelStep &step, uint32_t first, uint32_t last) {
    RowKinds kinds = {};
    for (uint32_t i = first; i < last; i++) {
        const ContactRows &rows = rows_of(step, i);
        kinds.elastic = kinds.elastic || rows.elastic;
        kinds.slender = kinds.slender || rows.slender;
        if (step.may_iterate) {
            const Wide speed = max(rows.approach_speed, push_out_of(step, rows));
            for (uint32_t lane = 0; lane < rows.count; lane++) {
                IslandState &island = island_of(step, rows, lane);
                island.may_iterate = island.may_iterate || speed[lane] > island.calm_speed;
            }
        }
    }
    return kinds;
}

// How far a manifold's springs give under their load, or were pressed in during the step if that is more. Overlap that
// the step began with is neither.
PHY_WIDE_INLINE Wide give_of(const KernelStep &step, const ContactRows &rows) {
    Wide give{};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const PointRow &point = rows.points[i];
        const Wide pressed_in = min(point.start_separation, Wide{}) - point.separation;
        give = max(give, max(min(spring_give(step, point), -point.separation), pressed_in));
    }
    return give;
}

// Give falls with the square of the substep.
inline void measure_give(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        const ContactRows &rows = rows_of(step, i);
        const Wide give = give_of(step, rows);
        for (uint32_t lane = 0; lane < rows.count; lane++) {
            IslandState &island = island_of(step, rows, lane);
            if (island.stiff_mass > 0 && give[lane] > 0) {
                const ContactConstraint &constraint = step.bundles[i].constraints[lane];
                const float thickness = std::fmin(step.bodies.forcings[constraint.a].thickness,
                                                  step.bodies.forcings[constraint.b].thickness);
                const float allowed = std::fmax(most_give * thickness, 0.5f * PHY_TOUCH_DISTANCE);
                const float wanted = static_cast<float>(step.clock.substep_count) * std::sqrt(give[lane] / allowed);
                island.urgent_substeps = std::fmax(island.urgent_substeps, wanted);
            }
        }
    }
}

inline constexpr Kernel this_kernel = {lanes,
                                       sizeof(ContactRows),
                                       integrate_velocities,
                                       integrate_positions,
                                       prepare,
                                       run_stage<warm_start_rows<true>, warm_start_rows<false>>,
                                       run_stage<solve_rows<true>, solve_rows<false>>,
                                       refresh_masses,
                                       run_stage<relax_rows<true>, relax_rows<false>>,
                                       finish,
                                       run_stage<iterate_rows<true, Pass::solve>, iterate_rows<false, Pass::solve>>,
                                       run_stage<iterate_rows<true, Pass::relax>, iterate_rows<false, Pass::relax>>,
                                       run_stage<iterate_impacts_rows<true>, iterate_impacts_rows<false>>,
                                       run_stage<extrapolate_rows<true>, extrapolate_rows<false>>,
                                       run_stage<begin_impacts_rows<true>, begin_impacts_rows<false>>,
                                       run_stage<end_impacts_rows<true>, end_impacts_rows<false>>,
                                       run_stage<save_warm_start_rows<true>, save_warm_start_rows<false>>,
                                       run_on_all<restore_warm_start_rows>,
                                       survey,
                                       run_on_all<sum_residuals_rows>,
                                       run_stage<find_impacts_rows<true>, find_impacts_rows<false>>,
                                       measure_give};

} // namespace
} // namespace phy_builtin
