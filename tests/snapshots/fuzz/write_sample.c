/* Writes a snapshot of the sample world: a seed for the fuzzer, or the fixture of a new format version.
 * Usage: write_sample_snapshot BACKEND [2d] > FILE */
#include "sample.h"

#include <stdio.h>

int main(int argc, char **argv) {
    phy_world *world = (argc > 2 ? make_2d_sample : make_sample)(phy_backend_load(argc > 1 ? argv[1] : NULL));
    phy_buffer snapshot = {0};
    const bool written = world && phy_world_save(world, &snapshot) == PHY_OK &&
                         fwrite(snapshot.data, 1, snapshot.size, stdout) == snapshot.size;
    if (!written) {
        fprintf(stderr, "no snapshot was written. %s\n", phy_last_error().message);
    }
    phy_buffer_free(&snapshot);
    phy_world_destroy(world);
    return !written;
}
