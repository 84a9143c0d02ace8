#include "backends/builtin/world.hpp"

namespace phy_builtin {

void read_body(World &world, const phy_scene &scene, uint32_t slot) {
    const phy_scene_body &record = body_at(scene, slot);
    Body &body = world.bodies[slot];
    body.present = true;
    body.type = record.type;
    body.mass = record.mass.mass;
    body.ccd = record.ccd;
    body.local_center = record.type == PHY_STATIC ? phy_vec3{} : record.mass.center;
    body.place(record.state.pose);
    body.travel = body.spin = {};
}

} // namespace phy_builtin
