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

} // namespace decompose

#endif
