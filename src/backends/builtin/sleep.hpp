// Waking, and putting to sleep by the shared rule. A sleeper is in no list that a step goes through, so it costs
// nothing.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// Wakes a dynamic body and those that fell asleep with it, or restarts its timer.
void wake(World &world, uint32_t slot);

// Wakes the sleepers that are joined to a body.
void wake_joined(World &world, uint32_t slot);

// Wakes the sleepers that have a contact with something that moves, and tells whether there were any.
bool wake_touched(World &world);

// Puts the islands that have rested long enough to sleep, and marks their bodies' reports.
void put_islands_to_sleep(World &world, const phy_scene &scene);

} // namespace phy_builtin
