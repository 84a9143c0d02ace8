/* Lets the suite link against a core that has no saved state: every such case fails. */
#include <physics/snapshot.h>

#define WEAK __attribute__((weak))
WEAK phy_status phy_world_save(phy_world *world, phy_buffer *out) {
    (void)out;
    return phy_report_error(world, PHY_ERROR_UNSUPPORTED, "no saved state");
}
WEAK phy_status phy_world_save_light(phy_world *world, phy_buffer *out) {
    return phy_world_save(world, out);
}
WEAK phy_status phy_world_release_saved_meshes(phy_world *world) {
    return phy_world_save(world, NULL);
}
WEAK phy_status phy_world_restore(phy_world *world, const void *data, size_t size) {
    (void)data;
    (void)size;
    return phy_world_save(world, NULL);
}
WEAK bool phy_world_restore_was_exact(const phy_world *world) {
    return !world;
}
