// Keeps a light body from being crushed through what it stands on.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// m/s^2: turns a load into a mass, whatever the world's gravity is.
constexpr float standard_gravity = 9.81f;

// Pushes on a body.
struct Squeeze {
    phy_vec3 sum;
    float total;

    void add(phy_vec3 direction, float size) {
        sum += direction * size;
        total += size;
    }

    // How much of them is opposed.
    float size() const {
        return std::max(total - length(sum), 0.0f) / 2;
    }
};

struct Burden {
    Squeeze impulses;  // that its manifolds start with
    Squeeze manifolds; // one for each, pushing or not
    phy_vec3 backing;  // the normal of the still surface that it lies against hardest, or zero
    float backing_load, backing_friction;
    float striker; // kg: what drives it squarely into that surface in this step
};

// A contact is only as stiff as its lighter body is heavy, so a body under a thousand times its weight would sink by
// a thousand times the usual amount. While it is squeezed like that it gets the inertia of a small share of its load,
// and keeps its weight. Struck against something still, it gets all of the striker's for that step, and so stops it as
// an anvil would. Call it once the constraints are made. A body with joints gets none, and is left to strain.hpp.
void add_ballast(World &world);

// The mass whose weight has lately pressed on a body (kg).
float load_on(const Body &body);

} // namespace phy_builtin
