// A C++ game that links every backend, so the C++ library is in the process before any engine.
#include <physics/builtin.h>
#include <physics/bullet.h>
#include <physics/mujoco.h>
#include <physics/physics.h>

#include <cmath>
#include <iostream>

static bool falls_at_g(const phy_backend *backend) {
    const phy_world_def world_def = phy_world_def_default(backend);
    phy_world *world = phy_world_create(&world_def);
    if (world == nullptr) {
        std::cerr << phy_last_error().message << '\n';
        return false;
    }
    const phy_body_def body_def = phy_body_def_default(PHY_DYNAMIC);
    const phy_body body = phy_body_create(world, &body_def);
    for (int step = 0; step < 60; ++step) {
        phy_world_step(world);
    }
    const float speed = -phy_body_linear_velocity(world, body).y;
    phy_world_destroy(world);
    std::cout << phy_backend_name(backend) << ": " << speed << " m/s after 1 s\n";
    return std::fabs(speed - 9.81F) < 0.02F; // v = g t
}

int main() {
    return falls_at_g(phy_backend_builtin()) && falls_at_g(phy_backend_bullet()) && falls_at_g(phy_backend_mujoco())
               ? 0
               : 1;
}
