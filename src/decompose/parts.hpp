// The convex parts of a decomposition.
#ifndef PHYSICS_DECOMPOSE_PARTS_HPP
#define PHYSICS_DECOMPOSE_PARTS_HPP

#include <physics/mesh.h>

#include <optional>
#include <vector>

namespace decompose {

struct Part {
    std::vector<phy_vec3> corners;
    phy_aabb bounds;
    double volume;
    double solid; // the volume of the parts that were joined to make it
};

// The hull of the points; none if it is flat. Throws std::bad_alloc.
std::optional<Part> hull_of(const std::vector<phy_vec3> &points);

// Greedy merging: joins the two parts whose hull adds the least empty volume, while that is under a cube of side
// `slack`, and then until there are at most max_count. The result does not depend on the order that they come in.
void join_parts(std::vector<Part> &parts, double slack, size_t max_count);

} // namespace decompose

#endif
