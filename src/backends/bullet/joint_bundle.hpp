// A bundle is up to four mechanisms of one pattern, side by side in the lanes of its numbers. It lasts for one step.
// Vectors are in world axes, and impulses are over one substep.
#pragma once

#include "joint_lanes.hpp"
#include "joint_plan.hpp"
#include "solver_body.hpp"

namespace phy_bullet::joints {

// A velocity, a displacement, an impulse or a body's share of a row of J.
struct Screw {
    Vector linear, angular;
};

struct Body {
    Screw velocity;
    Screw left_velocity; // as the joints last left it

    // How it yields, with its locks and added inertia. Its inverse inertia is root_inverse_inertia times its own
    // transpose: in that form, rounding cannot make a locked direction yield.
    Vector inverse_mass;
    Basis root_inverse_inertia;
    Real added_mass;
    Vector added_inertia; // about the principal axes
    bool has_added_inertia, has_turning_locks;

    Rotation rotation;  // of the principal axes
    Basis axes;         // the same
    Vector translation; // of the centre of mass, since the step began
    Real wanted_mass;   // what the joints' loads call for
    Vector wanted_inertia;

    Real mass;
    Vector inertia;
    Screw freedom;                            // 0 along a locked axis, and otherwise 1
    Rotation principal;                       // from the principal axes to the body's
    std::array<uint32_t, lane_count> indices; // in the solver
};

// Two frames, and how they stand.
struct Link {
    Vector arm_a, arm_b;       // from each centre of mass to its frame, in principal axes
    Rotation frame_a, frame_b; // in principal axes
    Vector start_a, start_b;   // the centres when the step began: from a's, or for a pulley from each one's wheel
    Real weight;               // of its coordinate in a gear; of rope b in a pulley
    Real angle;                // a revolute joint's, less the whole turns that it began the step with

    Real load; // the impulse that it has lately carried

    Vector lever_a, lever_b; // the arms, now
    Vector span;             // from frame a to frame b
    Real length_a, length_b; // of a pulley's ropes; both are a distance joint's length
    Vector axis, swing_axis; // frame a's X, and what frame b has swung about
    Real half_tangent;       // of the swing
};

struct Row {
    Real value; // less any whole turns that the step began with
    Real rate;
    Real curve;   // what the rate gains in half a substep, as the bodies keep their velocities
    Real impulse; // to apply next
    Real unreported;
    Real gain;         // of its free actions, as the matrix was last factored
    Real demand;       // the impulse that its actions would add if its rate did not change
    Real mobility;     // rate for each unit of impulse, were its bodies free of all else
    Real scale;        // an upper bound on that, which says what is negligible
    Real lower, upper; // its limits
    Real tolerated;    // the size of error that is left for later steps
};

// One effect along one row. Its impulse obeys clamp(offset + gain * (target - rate), least, most).
struct Action {
    Real impulse;
    Real offset, gain, target, least, most;
    Real next; // the change that it asks for if it is free, and otherwise the bound that it goes to
    Mask free; // within its bounds
};

// The numbers of a drive or a soft limit.
struct Spring {
    Real stiffness, damping, position, velocity, effort;
    Real anticipation; // the share of a substep's motion that the stiffness acts on
    Mask by_acceleration;
    Real delivered; // the impulse so far in this step
};

// What a joint has put on its body b so far in this step, about frame b.
using Reaction = Screw;

// Heavy loads on light links make the matrix too ill-conditioned for floats.
struct alignas(32) Entry {
    using Lanes = double __attribute__((vector_size(32)));
    Lanes lanes;
};

struct Bundle {
    const Pattern *pattern;
    std::array<const uint32_t *, lane_count> slots; // spare lanes repeat the first, and are never written back
    uint32_t lanes, layer;
    bool factored, has_acceleration_drives;
    bool has_locked_bodies; // or ones of infinite inertia

    // Parallel to the pattern's arrays.
    Body *bodies;
    Link *links;
    Reaction *reactions;
    Row *rows;
    Screw *terms;
    Action *actions, *corrections; // of velocities, and of positions
    Spring *springs;
    Entry *matrix, *factors, *unknowns, *scratch;
};

// What is kept of a joint from step to step. A step reads little else, which spares it the scene's long records.
struct Kept {
    struct Coordinate {
        phy_range limits;
        std::array<float, 4> impulses; // in the last substep, by effect. The three kinds of limit share the last place
    };

    float load;
    std::array<Coordinate, coordinate_count> coordinates;
};

inline uint32_t impulse_place(Effect effect) {
    return std::min(static_cast<uint32_t>(effect), 3u);
}

// joint_transfer.cpp: between the scene and the lanes.
void load_bundle(Bundle &bundle, const phy_scene &scene, const SolverBodies &bodies, const Kept *kept, float substep);
void store_impulses(const Bundle &bundle, Kept *kept);
void tally_reactions(Bundle &bundle);
void tally_drives(Bundle &bundle);
void write_reports(const Bundle &bundle, const phy_scene &scene, const SolverBodies &bodies, float dt,
                   const uint32_t *report_by_slot, phy_joint_report *reports);

// joint_bodies.cpp: how bodies move and yield.
void read_poses(Bundle &bundle, const SolverBodies &bodies);
void read_velocities(Bundle &bundle, const SolverBodies &bodies);
void write_velocities(Bundle &bundle, const SolverBodies &bodies);
void displace_bodies(const Bundle &bundle, const SolverBodies &bodies); // by what is in their velocities
void measure_rates(Bundle &bundle, const Array<uint32_t> &rows);
void apply_impulses(Bundle &bundle);

// The next three set the inertia that the bodies want: their own, or what the links' loads or the corrections call for.
// They return whether a body has less than that by more than a factor of `tolerance`.
void forget_loads(Bundle &bundle);
bool weigh_loads(Bundle &bundle, float time, float tolerance);
bool weigh_corrections(Bundle &bundle, float margin, float tolerance);
void follow_loads(Bundle &bundle, float retention);
void share_momentum(Bundle &bundle); // with the inertia that set_inertia is about to add
void set_inertia(Bundle &bundle);    // to what they want

// joint_rows.cpp: values and Jacobians at the bodies' poses.
void measure_rows(Bundle &bundle);
void measure_curves(Bundle &bundle, float substep);

// joint_laws.cpp: what each action asks for.
void set_gains(Bundle &bundle, const StepClock &clock);
void aim_at_motion(Bundle &bundle, float substep);
void aim_at_rest(Bundle &bundle, float substep);
bool has_gaps(const Bundle &bundle, float distance, float angle);
void aim_at_gaps(Bundle &bundle, bool mend_angles);

// joint_matrix.cpp: J M^-1 J^T + 1 / gain.
void assemble_matrix(Bundle &bundle);
void factor_matrix(Bundle &bundle);
void solve_matrix(Bundle &bundle);    // from each row's demand to its impulse
void measure_inertia(Bundle &bundle); // leaves in each row's impulse the inertia that it meets, given the others' gains

// joint_solve.cpp: the stages of a step.
void prepare_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock);
void warm_start_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock, uint32_t substep);
void solve_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock);
void follow_bodies(Bundle &bundle, const SolverBodies &bodies);
void close_gaps(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock, uint32_t substep);
void relax_bundle(Bundle &bundle, const SolverBodies &bodies, const StepClock &clock);

// The sum of a row's actions.
inline Real total_impulse(const Pattern::Row &row, const Action *actions) {
    Real total = actions[row.actions.first].impulse;
    for (uint32_t action = row.actions.first + 1; action < row.actions.end; ++action) {
        total += actions[action].impulse;
    }
    return total;
}

} // namespace phy_bullet::joints
