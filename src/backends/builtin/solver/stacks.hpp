// Finds the substeps that stacks need in order not to sag or buckle. That cannot wait for a measurement, since a tower
// that has begun to buckle is lost.
#pragma once

#include "backends/builtin/bodies.hpp"

namespace phy_builtin {

class Stacks {
public:
    explicit Stacks(const phy_allocator &allocator) : parts_(allocator), links_(allocator), part_by_slot_(allocator) {}

    // Sets the stack_substeps of each island that is due for review.
    void judge(World &world, const phy_scene &scene);

    void trim() {
        discard(parts_, links_, part_by_slot_);
    }

    // Bodies that touch each other, as sums over them. Their centres are measured up, and along two level axes.
    struct Part {
        uint32_t parent; // in a union-find forest
        float own_height;
        double count;
        double per_thickness, per_width; // 1/m, so that the means lean to the small bodies, which give most
        double height, u, v, uu, uv, vv;
    };

private:
    // Two parts' first bodies touch.
    struct Link {
        float height; // of the lower one
        uint32_t a, b, island;
    };

    void add_bodies(World &world, const phy_scene &scene, uint32_t island);
    uint32_t root_of(uint32_t part);

    Array<Part> parts_;
    Array<Link> links_;
    Array<uint32_t> part_by_slot_;
};

} // namespace phy_builtin
