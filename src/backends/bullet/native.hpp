// Bullet's own objects for a scene, made when the game asks for them, so that a game that never does pays nothing.
#pragma once

#include "memory.hpp"

#include <physics/backend.h>

namespace phy_bullet {

class Mirror {
public:
    virtual ~Mirror() = default;

    // Drops what the changes make wrong.
    virtual void forget(const phy_changes &changes) = 0;

    // `kind` is a phy_bullet_native_kind. NULL if there is no such object.
    virtual void *find(const phy_scene &scene, uint32_t kind, uint32_t slot) = 0;
};

Owned<Mirror> make_mirror(const phy_backend_host &host);

} // namespace phy_bullet
