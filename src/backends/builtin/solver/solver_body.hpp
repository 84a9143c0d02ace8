// The bodies, islands and batches of one step, as contacts and joints see them. Vectors are in world axes.
#pragma once

#include "backends/support/islands.h"

#include <physics/backend.h>

namespace phy_builtin {

// m/s^2: the scale of a resting load, whatever the world's gravity is.
constexpr float standard_gravity = 9.81f;

// A symmetric 3 x 3 matrix.
struct Symmetric {
    float xx, yy, zz, xy, xz, yz;
};

// What constraints change and read most often: one cache line, whose halves each load as eight floats.
struct alignas(64) Motion {
    phy_vec3 linear, angular; // velocities; the linear one is the centre of mass's
    float velocity_padding[2];
    phy_vec3 translation; // of the centre of mass, since the step began
    phy_vec3 turn;        // the sum of angular velocity * time since the step began
    float displacement_padding[2];
};

// A body's inverse mass and inertia, with its locks applied: zero unless it is dynamic.
struct alignas(64) Response {
    phy_vec3 inverse_mass;     // along each world axis
    Symmetric inverse_inertia; // at the step's first pose, or for a slender body at the substep's
    phy_quat start_rotation;
    float friction_stiffness; // as a share of a contact's; a pair takes the greater
    uint32_t island;          // of a dynamic body: its place in SolverBodies::islands
    uint32_t slender;         // 1 if its inertia about a world axis changes greatly as it turns
};

// Where a body is.
struct Placement {
    phy_quat rotation;     // of the body's frame, now
    phy_vec3 start_center; // the centre of mass when the step began; add Motion::translation for where it is now
    phy_vec3 local_center; // the centre of mass in the body's frame
};

// Forces, damping and speed limits, as they change a dynamic body's velocity in one substep. Fields come in fours, as
// they load.
struct Forcing {
    phy_vec3 linear_gain; // of velocity
    float linear_retention;
    phy_vec3 angular_gain;
    float angular_retention;
    phy_vec3 moments;    // of inertia
    float is_gyroscopic; // 1 if its moments differ and nothing holds its axes, or else 0
    phy_quat principal;  // from the principal axes to the body's
    float max_linear_speed, max_angular_speed;
    float thickness, padding; // the inner radius of its thickest collider
};

// Islands share the lanes of a batch, but each iterates, bounces and asks for substeps by itself. So no result depends
// on which others are in its batch.
struct IslandState {
    // Set before the substeps; see effort.hpp.
    uint32_t most_substeps;    // that it can afford
    float stiff_mass;          // kg: its contacts are as stiff as this mass makes one, or 0 to leave them as they are,
    float most_stiffening;     // but at most this many times as stiff as their own
    uint32_t iterations;       // the most that a solve or a relax may add
    uint32_t most_iterations;  // whatever the budget: more would not converge
    uint32_t ample_iterations; // the most for what is rare: elastic impacts, breaking joints and split mechanisms
    float tolerance;           // the share of its first error at which a solve has converged
    float calm_speed;          // m/s: a substep iterates if it must stop or push out a contact this fast; 0 for always
    bool undisturbed;          // it has no contacts and nothing drives it, so any energy that its joints lose shows

    bool has_layers;                  // a mechanism of it is split; see joints/partition.hpp
    bool may_iterate;                 // in this step
    bool iterates;                    // in this substep
    float blow_speed, push_out_speed; // m/s: the fastest that this substep must stop, and push out
    bool absorbed_blow;

    // Within BatchSolver::converge.
    bool active;
    uint32_t iterations_left;
    float error, first_error;      // m/s: the greatest change of velocity that a constraint asked for
    float residual, last_residual; // the sum of impulse * velocity over those changes
    float beta;                    // the share of the last direction that the next one keeps

    // Within BatchSolver::bounce. Times are from the start of the substep.
    bool bouncing;
    uint32_t iterations_made; // since the substep began
    float impact_time, next_impact_time;
    float impact_window; // impacts this much later count as simultaneous

    float overload;        // the most that a joint bears, over its threshold; 0 while none is to break
    uint32_t break_round;  // how many times in a row joints have broken
    float wanted_substeps; // measured in the step
    float urgent_substeps; // those of them that cannot wait for the next step
    bool repeats;          // it is to take the step again, so nothing of this attempt is stored
};

// Parallel arrays, by a body's index in the solver. Every body of an awake joint is there, whatever its type.
struct SolverBodies {
    Motion *motions;
    Response *responses;
    Placement *placements;
    Forcing *forcings;
    IslandState *islands; // batch by batch
    const uint32_t *index_by_slot;
    uint32_t dynamic_count; // these come first. Tasks share the others, so nothing may be written to them
    uint32_t world;         // a body that stands still at the origin

    uint32_t index_of(uint32_t slot) const {
        return slot == PHY_NO_SLOT ? world : index_by_slot[slot];
    }
};

struct StepClock {
    float dt;
    float substep; // dt / substep_count
    uint32_t substep_count;
};

struct Run : phyi_run {
    uint32_t end() const {
        return first + count;
    }
};

// Whole islands that one task solves. Nothing outside it touches its dynamic bodies.
struct Batch {
    Run islands;                   // of SolverBodies::islands
    Run bodies, moving_kinematics; // of the solver's bodies
    Run joints;                    // of the step's awake joints, which are by slot within each island
    Run touching, constraints;     // of Islands::touching, and of their manifolds
    uint32_t weight;
    StepClock clock;
    float refinement; // how many times shorter its substep is than the world's
};

} // namespace phy_builtin
