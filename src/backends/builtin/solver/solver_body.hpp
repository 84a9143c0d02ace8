// The bodies of one step, as contacts and joints see them. Vectors are in world axes.
#pragma once

#include <physics/backend.h>

namespace phy_builtin {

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

// A body's inverse mass and inertia, with its locks applied: zero unless it is dynamic. It stays as it is for the step.
struct alignas(64) Response {
    phy_vec3 inverse_mass;     // along each world axis
    Symmetric inverse_inertia; // at the step's first pose
    phy_quat start_rotation;
    float friction_stiffness; // of its friction, as a share of a contact's; a pair takes the greater
    float padding[2];
};

// Where a body is.
struct Placement {
    phy_quat rotation;     // of the body's frame, now
    phy_vec3 start_center; // the centre of mass when the step began; add Motion::translation for where it is now
    phy_vec3 local_center; // the centre of mass in the body's frame
};

// Parallel arrays, by a body's index in the solver. Every body of an awake joint is there, whatever its type.
struct SolverBodies {
    Motion *motions;
    Response *responses;
    Placement *placements;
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

// Whole islands that one task solves. Nothing outside it touches its dynamic bodies.
struct Batch {
    uint32_t index;
    uint32_t first_body, body_count;   // its run of the solver's dynamic bodies
    uint32_t first_joint, joint_count; // its run of the step's awake joints, which are by slot within each island
};

} // namespace phy_builtin
