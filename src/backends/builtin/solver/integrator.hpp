// Fills the solver's records of a body from the scene, before the substeps. kernel/integration.hpp then moves it.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/kernel.hpp"

namespace phy_builtin {

// Fills the records of one of the solver's bodies; `slot` may be none, for the world.
void load_body(const World &world, const phy_scene &scene, const phy_step_input &input, uint32_t slot,
               const SolverBodies &bodies, uint32_t index, Forcing &forcing);

// Keeps the directions.
void limit_speeds(Motion &motion, const Forcing &forcing);

// A rotation after a turn by a rotation vector.
inline phy_quat turned(phy_quat rotation, phy_vec3 turn) {
    return phy_quat_normalize(phy_quat_multiply(phy_quat_from_rotation_vector(turn), rotation));
}

} // namespace phy_builtin
