// Shows Bullet's broad phase and compounds to the shared sweeps and the test for seams, and asks those on its behalf.
#pragma once

#include "backends/bullet/collision/pair.hpp"
#include "backends/support/continuous.h"

namespace phy_bullet {

class Surroundings {
public:
    Surroundings(const phy_geometry_services &geometry, btBroadphaseInterface &broad_phase,
                 const std::vector<std::unique_ptr<Body>> &bodies)
        : geometry_(geometry), broad_phase_(broad_phase), bodies_(bodies) {}

    // Whether a pair's new contact is on a seam between tiles.
    bool is_ghost(const phy_scene &scene, const Pair &pair, const Contact &contact);

    // Keeps a body that has just been moved out of static geometry.
    void guard_level(const phy_scene &scene, Body &body);

    // Stops a body at the first moving one that it has passed into in this step.
    void clamp_motion(const phy_scene &scene, Body &body);

private:
    phyi_surroundings view(const phy_scene &scene);
    void find(const phy_aabb &box, bool is_static) const;
    void add_colliders(const Body &body, const btVector3 &lower, const btVector3 &upper) const;

    const phy_geometry_services &geometry_;
    btBroadphaseInterface &broad_phase_;
    const std::vector<std::unique_ptr<Body>> &bodies_; // by slot
    const phy_scene *scene_ = nullptr;
    mutable std::vector<uint32_t> found_; // colliders
    mutable btNodeStack stack_;
};

} // namespace phy_bullet
