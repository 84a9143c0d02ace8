/* Writes an image of the sample world: a seed for the fuzzer, or the fixture of a new format version.
 * Usage: write_sample_image BACKEND > FILE */
#include "sample.h"

#include <stdio.h>

int main(int argc, char **argv) {
    phy_world *world = make_sample(phy_backend_load(argc > 1 ? argv[1] : NULL));
    phy_buffer image = {0};
    const bool written =
        world && phy_world_save(world, &image) == PHY_OK && fwrite(image.data, 1, image.size, stdout) == image.size;
    if (!written) {
        fprintf(stderr, "no image was written. %s\n", phy_last_error().message);
    }
    phy_buffer_free(&image);
    phy_world_destroy(world);
    return !written;
}
