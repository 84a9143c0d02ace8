// Repairs a triangle mesh into what CoACD expects.
#ifndef PHYSICS_DECOMPOSE_SHELLS_HPP
#define PHYSICS_DECOMPOSE_SHELLS_HPP

#include <physics/mesh.h>

#include <coacd.h>

namespace decompose {

// Welds the mesh, drops collapsed and repeated triangles, and winds it outward. If every connected surface is closed,
// each is a shell of its own, since artists let parts overlap and CoACD cannot cut through that. Otherwise there is
// one.
std::vector<coacd::Mesh> shells_of(const phy_mesh_def &mesh, double weld_distance);

// Positive for a closed surface that is wound outward.
double enclosed_volume(const coacd::Mesh &surface);

// The area of the widest hole in a surface, as a share of the surface's own. A crack has none.
double open_share(const coacd::Mesh &surface);

inline phy_vec3 point_of(const std::array<double, 3> &vertex) {
    return {static_cast<float>(vertex[0]), static_cast<float>(vertex[1]), static_cast<float>(vertex[2])};
}

} // namespace decompose

#endif
