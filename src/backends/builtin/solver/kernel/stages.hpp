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
        const bool used = lane < bundle.count;
        manifolds[lane] = used ? reinterpret_cast<float *>(bundle.constraints[lane].manifold) : spare;
        results[lane] = used ? reinterpret_cast<float *>(bundle.constraints[lane].result) : spare;
    }
    Wide impulses[max_points] = {}, least = splat(absent);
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

inline void prepare_restitution(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        prepare_restitution_rows(step, rows_of(step, i));
    }
}

inline void finish(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        finish_rows(step, step.bundles[i], rows_of(step, i));
    }
}

template <bool ContactRows::*flag>
bool any_rows(const KernelStep &step, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        if (rows_of(step, i).*flag) {
            return true;
        }
    }
    return false;
}

inline ManifoldImpulses impulses_of(const KernelStep &step, uint32_t bundle) {
    const ContactRows &rows = rows_of(step, bundle);
    ManifoldImpulses impulses = {};
    for (uint32_t i = 0; i < rows.point_count; i++) {
        impulses.values[i] = rows.points[i].impulse[0];
    }
    impulses.values[max_points] = rows.friction_impulse.x[0];
    impulses.values[max_points + 1] = rows.friction_impulse.y[0];
    impulses.values[max_points + 2] = rows.friction_impulse.z[0];
    return impulses;
}

inline void set_impulses(const KernelStep &step, uint32_t bundle, const ManifoldImpulses &impulses, bool relaxed) {
    ContactRows &rows = rows_of(step, bundle);
    const float *const values = impulses.values;
    const Wide3 friction_part = {splat(values[max_points]), splat(values[max_points + 1]),
                                 splat(values[max_points + 2])};
    Impulses change = {{}, friction_part - rows.friction_impulse};
    rows.friction_impulse = friction_part;
    for (uint32_t i = 0; i < rows.point_count; i++) {
        const Wide impulse = max(splat(values[i]), Wide{});
        add_point_impulse(rows.points[i], impulse - rows.points[i].impulse, change.normal_part);
        rows.total_impulse += relaxed ? impulse - rows.points[i].impulse : Wide{};
        rows.points[i].impulse = impulse;
    }
    Bodies<false> bodies(rows);
    bodies.push(change);
    bodies.store();
}

inline constexpr Kernel this_kernel = {lanes,
                                       sizeof(ContactRows),
                                       integrate_velocities,
                                       integrate_positions,
                                       prepare,
                                       run_stage<warm_start_rows<true>, warm_start_rows<false>>,
                                       run_stage<solve_rows<true, true>, solve_rows<false, true>>,
                                       run_stage<solve_rows<true, false>, solve_rows<false, false>>,
                                       prepare_restitution,
                                       run_stage<restitution_rows<true>, restitution_rows<false>>,
                                       run_stage<restitution_friction_rows<true>, restitution_friction_rows<false>>,
                                       finish,
                                       any_rows<&ContactRows::elastic>,
                                       any_rows<&ContactRows::unsettled>,
                                       run_stage<relax_rows_again<true>, relax_rows_again<false>>,
                                       impulses_of,
                                       set_impulses};

} // namespace
} // namespace phy_builtin
