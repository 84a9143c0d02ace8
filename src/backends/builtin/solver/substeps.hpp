// Gives more substeps to the islands that would buckle, sag or be crushed without them.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

// A body this many times heavier than one that it strikes or stands on may press it into whatever is behind it.
constexpr float crushing_ratio = 5;

// Such a pair.
struct Crush {
    const Body &heavy, &light;
    float thickness; // the light shape's inner radius
    phy_vec3 normal; // toward the heavy body
};

// How many substeps keep that shallow.
uint8_t substeps_to_bear(const World &world, const phy_scene &scene, const Crush &crush);

// Sums over the centres of an island's bodies, measured from the first: up, and along two level axes.
struct Spread {
    Position origin;
    float lowest = 0, height = 0;
    float u = 0, v = 0, uu = 0, uv = 0, vv = 0;

    void add(float up, float east, float north);

    // Of the centres, in the level direction in which it is least.
    float narrowest_variance(float count) const;
};

class SubstepPlanner {
public:
    explicit SubstepPlanner(const phy_allocator &allocator) : shapes_(allocator), members_(allocator) {}

    // Settles the substeps that loads ask of islands that were just found, and picks out those whose bodies are small
    // or many enough to need watching.
    void select(World &world, const phy_scene &scene);

    // Sets their substeps from where their bodies are now. Returns whether any has changed.
    bool refine(World &world, const phy_scene &scene);

    void trim() {
        discard(shapes_, members_);
    }

private:
    struct Shape {
        float per_thickness, per_width; // 1/m, summed, so that the means lean to the small bodies, which give most
        uint32_t for_loads;             // substeps
        bool watched;
        Spread spread;
    };

    Array<Shape> shapes_;     // by island
    Array<uint32_t> members_; // the bodies of those that are watched
};

} // namespace phy_builtin
