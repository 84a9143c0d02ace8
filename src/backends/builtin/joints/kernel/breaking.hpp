// Joints that break within a step. The core removes one whose reaction, averaged over the step, passes its threshold.
// Here it lets go as soon as its impulse so far is sure to, so it passes on no more than threshold * dt.
#pragma once

#include "backends/builtin/joints/kernel/active_set.hpp"
#include "backends/builtin/joints/kernel/load_store.hpp"

namespace phy_builtin::joints {
namespace {

// An overload smaller than this could be lost in rounding the report, and is left for the core to judge.
inline constexpr float least_overload = 1.0001f;

inline Real overload_of(const Reaction &reaction, const Spatial &impulse) {
    const auto ratio = [&](const Vector &part, Real most) { return length(part) / max(most, 1e-20f); };
    return max(ratio(impulse.linear, reaction.most_linear), ratio(impulse.angular, reaction.most_angular));
}

// Holds a joint's constraints at a share of their present impulses, whatever its rows do.
inline void release(Bundle &bundle, const Topology::Joint &joint, Mask broken, Real share) {
    for (uint32_t index = joint.rows.first; index < joint.rows.end; ++index) {
        Row &row = bundle.rows[index];
        const Span span = bundle.topology->rows[index].constraints;
        row.tolerated = select(broken, infinite, row.tolerated);
        for (uint32_t place = span.first; place < span.end; ++place) {
            Constraint &constraint = bundle.constraints[place];
            constraint.gain = select(broken, least_gain / row.scale, constraint.gain);
            for (Real Constraint::*field : {&Constraint::offset, &Constraint::least, &Constraint::most}) {
                constraint.*field = select(broken, constraint.impulse * share, constraint.*field);
            }
        }
    }
}

// After targets have been set, and before the constraints' impulses have been applied: broken joints give none.
inline void release_broken(Bundle &bundle) {
    for (uint32_t index = 0; bundle.has_broken && index < bundle.reactions.count; ++index) {
        const Topology::Joint &joint = bundle.topology->joints[index];
        const Mask broken = bundle.reactions[index].broken;
        release(bundle, joint, broken, Real{});
        for (uint32_t place = bundle.topology->rows[joint.rows.first].constraints.first;
             place < bundle.topology->rows[joint.rows.end - 1].constraints.end; ++place) {
            bundle.constraints[place].impulse = select(broken, Real{}, bundle.constraints[place].impulse);
        }
    }
}

// The step's impulse so far, and the part of it that is from this substep.
struct Borne {
    Spatial total, latest;
};

inline Borne borne_by(const Bundle &bundle, uint32_t joint) {
    const Topology &topology = *bundle.topology;
    Borne borne = {bundle.reactions[joint].impulse, {}};
    for (uint32_t row = topology.joints[joint].rows.first; row < topology.joints[joint].rows.end; ++row) {
        add_row_impulse(bundle, row, bundle.rows[row].unreported, borne.total);
        add_row_impulse(bundle, row, total_impulse(topology.rows[row], bundle.constraints), borne.latest);
    }
    return borne;
}

// A gear's reaction is taken about another frame than it is reported in, so only the core judges it.
inline Real overload_at(const Bundle &bundle, uint32_t joint) {
    const Reaction &reaction = bundle.reactions[joint];
    return bundle.topology->joints[joint].layout.geometry == Geometry::gear
               ? Real{}
               : select(reaction.broken, Real{}, overload_of(reaction, borne_by(bundle, joint).total));
}

inline void find_overloads(const Bundle &bundle) {
    Real worst = {};
    for (uint32_t joint = 0; joint < bundle.reactions.count; ++joint) {
        worst = max(worst, overload_at(bundle, joint));
    }
    for (uint32_t lane = 0; lane < bundle.count; ++lane) {
        if (worst[lane] >= least_overload && worst[lane] < INFINITY) {
            bundle.islands[lane]->overload = std::max(bundle.islands[lane]->overload, worst[lane]);
        }
    }
}

// A rigid solve overloads every joint on a blow's way to the ground, though the first to break spares the rest. So only
// an island's worst one goes at first, and each further round reaches lower. Returns the lanes where any went.
inline Mask release_overloaded(Bundle &bundle) {
    Real least = {};
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const IslandState &island = *bundle.islands[lane];
        const auto round = static_cast<float>(island.break_round);
        least[lane] = island.overload > 0 ? island.overload / (1 + round * round / 16) : INFINITY;
    }
    Mask broke = {};
    for (uint32_t joint = 0; joint < bundle.reactions.count; ++joint) {
        const Mask breaks = bundle.used & (overload_at(bundle, joint) >= max(least, least_overload));
        broke |= breaks;
        if (any(breaks)) {
            Reaction &reaction = bundle.reactions[joint];
            const auto [total, latest] = borne_by(bundle, joint);
            const Real spent = overload_of(reaction, {total.linear - latest.linear, total.angular - latest.angular});
            const Real share = clamp((1 - spent) / max(overload_of(reaction, latest), 1e-20f), Real{}, splat(1));
            release(bundle, bundle.topology->joints[joint], breaks, share);
            reaction.broken |= breaks;
            reaction.breaking_impulse = select(breaks, total, reaction.breaking_impulse);
        }
    }
    bundle.has_broken = bundle.has_broken || any(broke);
    return broke;
}

} // namespace
} // namespace phy_builtin::joints
