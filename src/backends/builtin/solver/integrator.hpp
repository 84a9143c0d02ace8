// Fills the solver's records of a body from the scene, before the substeps. kernel/integration.hpp then moves it.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/kernel.hpp"

namespace phy_builtin {

// kg: about the least mass that a contact meets on an awake body, whose sizes must have been measured.
float contact_mass_of(const Body &body, const phy_scene_body &record);

// Fills the records of one of the solver's bodies.
void load_body(World &world, const phy_scene &scene, const phy_step_input &input, uint32_t index);

// Keeps the directions.
void limit_speeds(Motion &motion, const Forcing &forcing);

// A rotation after a turn by a rotation vector.
inline phy_quat turned(phy_quat rotation, phy_vec3 turn) {
    return phy_quat_normalize(phy_quat_multiply(phy_quat_from_rotation_vector(turn), rotation));
}

} // namespace phy_builtin
