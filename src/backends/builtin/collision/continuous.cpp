#include "backends/builtin/collision/continuous.hpp"
#include "backends/builtin/world.hpp"
#include "backends/support/continuous.h"

namespace phy_builtin {
namespace {

phyi_path solved_path(uint32_t slot, const void *context) {
    const World &world = *static_cast<const World *>(context);
    const Body &body = world.bodies[slot];
    phyi_path path = {
        {body.center.x, body.center.y, body.center.z}, body.rotation, body.local_center, body.travel, body.spin};
    if (body.type == PHY_DYNAMIC && body.moving) {
        const Motion &solved = world.solver.motions[world.islands.index_by_slot[slot]];
        path.travel = solved.translation;
        path.turn = solved.turn;
    }
    return path;
}

} // namespace

void sweep_fast_bodies(World &world, const phy_scene &scene) {
    for (const uint32_t slot : world.continuous) {
        phyi_path path;
        if (phyi_clamp_motion(&world.broad_phase, &scene, slot, solved_path, &world, &path)) {
            const uint32_t index = world.islands.index_by_slot[slot];
            world.solver.motions[index].translation = path.travel;
            world.solver.motions[index].turn = path.turn;
            world.solver.placements[index].rotation = turned(path.rotation, path.turn);
        }
    }
}

} // namespace phy_builtin
