// Keeps a light body from being crushed through what it stands on.
#pragma once

#include "bodies.hpp"

namespace phy_bullet {

// The normal impulses that a body's contacts start with.
struct Burden {
    phy_vec3 sum;
    float total;
};

// A contact is only as stiff as its lighter body is heavy, so a body under a thousand times its weight would sink by
// a thousand times the usual amount. While it is squeezed like that it gets the inertia of a small share of its load,
// and keeps its weight. Call it once the links are made.
void add_ballast(World &world);

} // namespace phy_bullet
