/* A C game that links both loaders, and with them their packages and the C++ library. */
#include <physics/gltf.h>
#include <physics/physics.h>
#include <physics/robot.h>

#include <stdio.h>

int main(void) {
    static const char level[] = "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}]}";
    static const char urdf[] = "<robot><link name='base'/></robot>";
    phy_world_def def = phy_world_def_default(NULL);
    def.detached = true;
    phy_world *world = phy_world_create(&def);
    phy_gltf *gltf = phy_gltf_load_memory(world, level, sizeof level - 1, NULL);
    phy_robot *robot = phy_robot_load_memory(world, urdf, sizeof urdf - 1, NULL);
    const bool loaded = gltf && robot;
    puts(loaded ? "loaded" : phy_last_error().message);
    phy_gltf_free(gltf);
    phy_robot_free(robot);
    phy_world_destroy(world);
    return loaded ? 0 : 1;
}
