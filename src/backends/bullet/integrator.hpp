// Moves the solver's bodies under everything but constraints.
#pragma once

#include "bodies.hpp"
#include "solver_body.hpp"

namespace phy_bullet {

// What acts on a dynamic body in each substep.
struct Forcing {
    phy_vec3 linear_gain, angular_gain; // of velocity
    float linear_retention, angular_retention;
    float max_linear_speed, max_angular_speed;
    float mass;
    bool precesses; // its moments differ and nothing holds its axes
    phy_vec3 moments;
    phy_quat principal; // from the principal axes to the body's
};

// 1 along each axis that is free. `locks` holds that of X in its lowest bit.
inline phy_vec3 freedom(uint32_t locks) {
    return {(locks & 1) != 0 ? 0.0f : 1.0f, (locks & 2) != 0 ? 0.0f : 1.0f, (locks & 4) != 0 ? 0.0f : 1.0f};
}

// Fills the records of one of the solver's bodies; `slot` may be none, for the world.
void load_body(const World &world, const phy_scene &scene, const phy_step_input &input, uint32_t slot,
               const SolverBodies &bodies, uint32_t index, Forcing &forcing);

// Each of these takes a run of the solver's bodies through one substep.
void accelerate(const SolverBodies &bodies, const Forcing *forcings, float substep, uint32_t first, uint32_t last);
void advance(const SolverBodies &bodies, const Forcing *forcings, float substep, uint32_t first, uint32_t last);

// Keeps the directions.
void limit_speeds(Motion &motion, const Forcing &forcing);

// A rotation after a turn by a rotation vector. Up to a radian, series for the sine and cosine are exact to rounding,
// and one step of Newton's method keeps the length at one.
inline phy_quat turned(phy_quat rotation, phy_vec3 turn) {
    const float x = dot(turn, turn);
    const phy_vec3 v = turn * (0.5f - x * (1.0f / 48 - x * (1.0f / 3840 - x * (1.0f / 645120))));
    const float w = 1 - x * (1.0f / 8 - x * (1.0f / 384 - x * (1.0f / 46080)));
    const phy_quat q =
        phy_quat_multiply(x < 1 ? phy_quat{v.x, v.y, v.z, w} : phy_quat_from_rotation_vector(turn), rotation);
    const float scale = 1.5f - 0.5f * phy_quat_dot(q, q);
    return {q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

} // namespace phy_bullet
