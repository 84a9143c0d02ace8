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
    float mass_scale, impulse_scale;
};

// Forces, damping and speed limits, as they change a dynamic body's velocity in one substep. Fields come in fours, as
// they load.
struct Forcing {
    phy_vec3 linear_gain; // of velocity
    float linear_retention;
    phy_vec3 angular_gain;
    float angular_retention;
    phy_vec3 moments;
    float is_gyroscopic; // 1 if its moments differ and nothing holds its axes, or else 0
    phy_quat principal;  // from the principal axes to the body's
    float max_linear_speed, max_angular_speed, mass, padding;
};

struct KernelStep {
    SolverBodies bodies;
    const Forcing *forcings;
    StepClock clock;
    float refinement; // how many times shorter its substep is than the world's
    Softness softness;
    float gravity; // m/s^2
    const Bundle *bundles;
    void *rows; // Kernel::row_size bytes for each bundle, aligned to 64
};

// The impulses of a manifold's points, and then those of sliding and twist.
struct ManifoldImpulses {
    static constexpr uint32_t count = max_points + 3;
    float values[count];
};

// Each stage takes the bodies or the bundles from `first` up to `last`, in order.
struct Kernel {
    using Stage = void (*)(const KernelStep &step, uint32_t first, uint32_t last);

    uint32_t lanes;
    size_t row_size;
    Stage integrate_velocities, integrate_positions; // of bodies
    Stage prepare, warm_start, solve, relax, prepare_restitution, apply_restitution, restitution_friction, finish;
    bool (*has_restitution)(const KernelStep &step, uint32_t first, uint32_t last);
    bool (*restitution_unsettled)(const KernelStep &step, uint32_t first, uint32_t last); // after an iteration

    // For strained constraints, each of which has a bundle to itself. Setting impulses pushes the bodies by the change,
    // which counts toward the step's total once the substep has been relaxed.
    Stage relax_again;
    ManifoldImpulses (*impulses_of)(const KernelStep &step, uint32_t bundle);
    void (*set_impulses)(const KernelStep &step, uint32_t bundle, const ManifoldImpulses &impulses, bool relaxed);
};

extern const Kernel portable_kernel, avx2_kernel, avx512_kernel;

} // namespace phy_builtin
