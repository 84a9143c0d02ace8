// Bullet's shape for one of the core's.
#pragma once

#include "memory.hpp"

#include <physics/backend.h>

class btCollisionShape;

namespace phy_bullet {

// It has exactly the stated size, and keeps its own copy of a mesh.
Owned<btCollisionShape> make_shape(const phy_backend_host &host, const phy_shape &shape);

} // namespace phy_bullet
