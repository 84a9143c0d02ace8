// A bundle is the working data of a pack of mechanisms, side by side in SIMD lanes. It lasts for one step. Vectors are
// in world axes, and impulses are over one substep.
//
// Some lanes need more iterations than others. A function that takes a mask works on those lanes, and leaves the rest
// bit for bit as they were.
#pragma once

#include "backends/builtin/joints/kernel/precision.hpp"

namespace phy_builtin::joints {
namespace {

// A velocity, a displacement, an impulse or a body's block of a row of J.
using Spatial = Twist;

// Stands for an infinite moment of inertia (kg m^2), which then needs no case of its own.
inline constexpr float immovable_inertia = 1e30f;

struct Body {
    Spatial velocity;
    Spatial impulse;       // being summed
    Spatial left_velocity; // as the joints last left it
    Spatial saved_velocity;

    // How it yields, with its locks and its damper. Its inverse inertia is root_inverse_inertia times its own
    // transpose: in that form, rounding cannot make a locked direction yield.
    Vector inverse_mass;
    Basis root_inverse_inertia;
    Real damped_mass;      // m + h c, for an implicit damper c; see geometric_stiffness.hpp
    Vector damped_inertia; // the same, about the principal axes
    bool is_damped, has_turning_locks;

    Rotation rotation;  // of the principal axes
    Basis axes;         // the same
    Vector translation; // of the centre of mass, since the step began

    // Geometric stiffness times h^2: against moving across its ropes, and against turning about its principal axes.
    Real linear_stiffness;
    Vector angular_stiffness;

    Vector effective_inertia; // what resists that turning; see effective_inertia.hpp

    Real mass;
    Vector inertia;
    Spatial freedom;    // 0 along a locked axis, and otherwise 1
    Rotation principal; // from the principal axes to the body's
    Vector local_center, start_center;
    Records<float> motions, placements;    // the solver's
    Records<float> targets;                // the motions, but for spare lanes
    Records<float> shared, shared_targets; // the same, of a dynamic body's SharedBody
};

// A joint's two frames, and their relative pose.
struct FramePair {
    Vector arm_a, arm_b;       // from each centre of mass to its frame, in principal axes
    Rotation frame_a, frame_b; // in principal axes
    Vector start_a, start_b;   // the centres when the step began: from a's, or for a pulley from each one's wheel
    Real weight;               // of its coordinate in a coupling; of rope b in a pulley
    Real angle;                // a revolute joint's, less the whole turns that it began the step with

    Vector lever_a, lever_b; // the arms, now
    Vector reach_a;          // from a's centre to where forces act on it: its rope's end, or else frame b
    Vector rope_a;           // the direction of a pulley's force on a; other joints push a as they push b, reversed
    Vector span;             // from frame a to frame b
    Real length_a, length_b; // of a pulley's ropes; both are a distance joint's length
    Vector axis, swing_axis; // frame a's X, and what frame b has swung about
    Real pull;               // the size of its force, times h^2
    Real half_tangent;       // of the swing
};

// One coordinate of a joint: a row of the Jacobian.
struct Row {
    Real value; // less any whole turns that the step began with
    Real rate;
    Real curvature; // (dJ/dt) v h / 2: what the rate gains in half a substep at constant velocities
    Real impulse;   // to apply next
    Real unreported;
    Real gain;         // of its free constraints, as the matrix was last factored
    Real demand;       // the impulse that its constraints would add if its rate did not change
    Real inverse_mass; // its diagonal entry of J M^-1 J^T
    Real scale;        // an upper bound on that, which says what is negligible
    Real load;         // the mass that its rigid constraints are made to hold
    Real lower, upper; // its limits
    Real tolerated;    // the position error that is left for later steps
};

// A lock, limit, drive, friction or armature along one row. Its gain is the inverse of a compliance.
// Its impulse obeys clamp(offset + gain * (target - rate), least, most).
//
// An armature's gain is its inertia, and its offset the momentum that it began the substep with. What it gives the
// bodies it loses itself, so its present momentum is always offset - impulse.
struct Constraint {
    Real impulse;
    Real offset, gain, target, least, most;
    Real next; // the change that it asks for if it is free, and otherwise the bound that it goes to
    Mask free; // within its bounds
};

// The numbers of a drive or a soft limit.
struct Spring {
    Real stiffness, damping, position, velocity, effort;
    Real force; // of its stiffness in the last substep
    Mask by_acceleration;
    Real delivered; // the impulse so far in this step
};

struct Reaction {
    Spatial impulse;                // that a joint has put on its body b so far in this step, about frame b
    Real most_linear, most_angular; // beyond which it breaks
    Mask broken;
    Spatial breaking_impulse; // what it would have had to bear
};

// A constraint's part in the conjugate gradients of solver/convergence.cpp.
struct Search {
    Real change, direction; // of its impulse
    Real rate;              // its row's, before the change
    Real warm_start;        // its impulse as the substep began
};

template <typename T>
struct Slice {
    T *first;
    size_t count;

    T *begin() const {
        return first;
    }

    T *end() const {
        return first + count;
    }

    T &operator[](size_t index) const {
        return first[index];
    }
};

struct alignas(64) Bundle {
    Motion discard; // what spare lanes write to
    const Topology *topology;
    const uint32_t *slots[lanes]; // spare lanes repeat the last mechanism
    IslandState *islands[lanes];
    uint32_t count;
    StepClock clock;
    float refinement; // see Batch
    uint32_t substep; // counts from 0
    Mask used;        // the halves that have a mechanism
    Mask precise;     // needs doubles, for the rest of the step
    Mask outdated;    // the matrix is not that of the rows and the inertia
    Mask stale;       // the factors are not those of the matrix and the gains
    Mask locked;      // has a body with axis locks, or of infinite inertia
    Mask probed;      // its effective inertia has been measured in this step
    Mask undisturbed; // as in IslandState, and with no stiff spring
    Mask jammed;      // has a loop that cannot close
    bool is_part, has_acceleration_drives, can_break, has_broken;

    // Geometric stiffness over inertia, of the body where it is greatest: summed over the substeps, and the peak for
    // ropes.
    Real stiffness_sum, rope_stiffness_peak;
    Real error_peak; // J: the greatest of the substeps' errors; see curvature_correction.hpp

    // Parallel to the topology's arrays.
    Slice<Body> bodies, dynamic_bodies;
    Slice<FramePair> pairs;
    Slice<Reaction> reactions;
    Slice<Row> rows;
    Slice<Vector> directions;                   // for each pair of terms: the force or torque on b
    Slice<Constraint> constraints, corrections; // of velocities, and of positions
    Slice<Spring> springs;
    Slice<Search> searches;
    Slice<Real> last_impulses;
    FloatMatrix floats;
    DoubleMatrix doubles[2];
};

// Gives a bundle the arrays that its topology calls for, from the bytes that follow it. Returns the size of all that.
// Without `memory` it only measures.
inline size_t lay_out(Bundle &bundle, const Topology &topology, char *memory) {
    size_t size = sizeof(Bundle);
    const auto take = [&](auto *&first, size_t count) {
        first = memory == nullptr ? nullptr : reinterpret_cast<std::remove_reference_t<decltype(first)>>(memory + size);
        size += count * sizeof *first;
    };
    const auto take_slice = [&](auto &slice, size_t count) { take(slice.first, slice.count = count); };
    take_slice(bundle.bodies, topology.bodies.size());
    bundle.dynamic_bodies = {bundle.bodies.first, topology.dynamic_count};
    take_slice(bundle.pairs, topology.pairs.size());
    take_slice(bundle.reactions, topology.joints.size());
    take_slice(bundle.rows, topology.rows.size());
    take_slice(bundle.directions, topology.terms.size() / 2);
    take_slice(bundle.constraints, topology.constraints.size());
    take_slice(bundle.corrections, topology.constraints.size());
    take_slice(bundle.springs, topology.constraints.size());
    take_slice(bundle.searches, topology.constraints.size());
    take_slice(bundle.last_impulses, topology.constraints.size());
    const auto take_matrix = [&](auto &numbers) {
        take(numbers.matrix, topology.entry_count() + topology.doubled_rows.size());
        take(numbers.factors, topology.entry_count());
        take(numbers.unknowns, topology.rows.size());
        take(numbers.scratch, topology.scratch_count);
    };
    take_matrix(bundle.floats);
    for (uint32_t half = 0; half < 2; ++half) {
        bundle.doubles[half].half = half;
        take_matrix(bundle.doubles[half]);
    }
    return (size + 63) / 64 * 64;
}

// A body's block of a row of J.
PHY_WIDE_INLINE Spatial term_of(const Bundle &bundle, uint32_t index) {
    const Topology::Term &term = bundle.topology->terms[index];
    const FramePair &pair = bundle.pairs[term.pair];
    const bool on_b = index % 2 != 0;
    Vector direction = bundle.directions[index / 2];
    if (!on_b) {
        direction = bundle.topology->pairs[term.pair].is_pulley ? pair.rope_a : -direction;
    }
    return term.only_turns ? Spatial{{}, direction}
                           : Spatial{direction, cross(on_b ? pair.lever_b : pair.reach_a, direction)};
}

// The lanes whose islands have a flag set.
inline Mask lanes_where(const Bundle &bundle, bool IslandState::*flag) {
    Mask mask = {};
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        mask[lane] = bundle.islands[lane]->*flag ? -1 : 0;
    }
    return mask & bundle.used;
}

inline Real momentum_of(const Constraint &armature) {
    return armature.offset - armature.impulse;
}

// The sum of a row's constraints.
inline Real total_impulse(const Topology::Row &row, Slice<Constraint> constraints) {
    Real total = constraints[row.constraints.first].impulse;
    for (uint32_t constraint = row.constraints.first + 1; constraint < row.constraints.end; ++constraint) {
        total += constraints[constraint].impulse;
    }
    return total;
}

} // namespace
} // namespace phy_builtin::joints
