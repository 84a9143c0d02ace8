// The interface of the SIMD contact solver: the manifolds that it reads and writes, and its stages. The code is in
// kernel/, and is compiled once for each instruction set; see simd.hpp.
#pragma once

#include "backends/builtin/solver/simd.hpp"
#include "backends/builtin/solver/solver_body.hpp"

namespace phy_builtin {

constexpr uint32_t max_points = PHY_MANIFOLD_POINTS;

// m: the separation of a point that a manifold does not have.
constexpr float absent = 1e9f;

// m/s: points are solved in turn and each can add to the last one's push, so they aim below the limit.
constexpr float push_out_speed = 0.8f * PHY_PUSH_OUT_SPEED;

// Contacts should give by no more than this share of a body's inner radius.
constexpr float most_give = 0.02f;

// m/s: a slower impact leaves no spin or rebound to see, however roughly it is solved.
inline constexpr float impact_speed = 0.5f;

struct ManifoldPoint {
    phy_vec3 anchor; // on b's surface, from b's centre of mass, in b's frame
    float base;      // the separation is this + normal . (the anchor in world axes) + Manifold::slide
};

// Contact over an area with one normal, from body a to body b, which is dynamic. Fields come in fours, as they load.
struct alignas(16) Manifold {
    ManifoldPoint points[max_points];
    float normal_impulses[max_points]; // like the other impulses: on b, in a substep of the world's
    phy_vec3 friction_impulse;
    float twist_impulse;
    phy_vec3 stretch; // how far b's surface has slipped under static friction
    float twist_stretch;
    phy_vec3 rolling_impulse;
    float rolling_resistance;
    phy_vec3 surface_velocity; // of b's surface relative to a's
    float friction;
    phy_vec3 local_normal; // in a's frame
    float restitution;
    uint32_t point_count, triangle, padding[2];

    // The rest is set in each step, and is not saved.
    phy_vec3 normal;
    float slide;     // how far b's centre has moved along the normal since the points were found
    phy_vec3 offset; // a point's arm about a's centre, less its arm about b's
    float pull;      // m/s^2: gravity's share in closing the gap
};

// What a manifold did in a step.
struct alignas(16) ContactResult {
    phy_vec3 arm; // from b's centre of mass to the centre of pressure
    float impulse;
    phy_vec3 normal;
    float separation;
    float approach_speed;
    uint32_t triangle, padding[2];
};

// A manifold between two of the solver's bodies.
struct ContactConstraint {
    Manifold *manifold;
    ContactResult *result;
    uint32_t a, b;
};

// Manifolds that share no dynamic body, one for each lane of a vector.
struct Bundle {
    const ContactConstraint *constraints;
    uint32_t count;
    bool anchored; // every body a is the world
};

// An implicit spring and damper, in terms that are free of mass.
struct Softness {
    float bias_rate; // 1/s
    float stiffness; // h c + h^2 k, over the mass
};

struct KernelStep {
    SolverBodies bodies;
    StepClock clock;
    float refinement; // see Batch
    Softness softness;
    phy_vec3 gravity;
    float min_bounce_speed;
    const Bundle *bundles;
    void *rows;       // Kernel::row_size bytes for each bundle, aligned to 64
    bool may_iterate; // some island is allowed to
    bool stiffens;    // some island has a stiff_mass
    bool first;       // it is the first iteration of a solve, or the first search for impacts in a substep
    bool relaxing;    // the impulses being iterated are those of the relax, which count toward the step's total
};

// What a run of bundles holds.
struct RowKinds {
    bool elastic, slender;
};

// Each stage takes the bodies or the bundles from `first` up to `last`, in order.
struct Kernel {
    using Stage = void (*)(const KernelStep &step, uint32_t first, uint32_t last);

    uint32_t lanes;
    size_t row_size;
    Stage integrate_velocities, integrate_positions; // of bodies
    Stage prepare, warm_start, solve, refresh_masses, relax, finish;

    // For the islands that are active; see convergence.cpp.
    Stage iterate_solve, iterate_relax, iterate_impacts, extrapolate;
    Stage begin_impacts, end_impacts;
    Stage save_warm_start, restore_warm_start;

    // These write to the islands, so one thread runs them.
    RowKinds (*survey)(const KernelStep &step, uint32_t first, uint32_t last); // marks the islands that are struck
    Stage sum_residuals, find_impacts, measure_give;
};

extern const Kernel portable_kernel, avx2_kernel, avx512_kernel;

} // namespace phy_builtin
