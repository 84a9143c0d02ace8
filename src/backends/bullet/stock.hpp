// Bullet with nothing changed: its own dispatcher, solver, constraints, margins and sleep.
#pragma once

#include "backends/bullet/instance.hpp"

namespace phy_bullet {

std::unique_ptr<Instance> make_stock_instance(const phy_backend_setup &setup, const phy_bullet_options &options);

} // namespace phy_bullet
