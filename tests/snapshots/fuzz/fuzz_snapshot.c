/* The libFuzzer target for the reader of snapshots, on each backend. docs/saved-state.md says how to run it. */
#include "sample.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum {
        BACKEND_COUNT = 3
    };
    static const char *const backends[BACKEND_COUNT] = {"builtin", "bullet", "mujoco"};
    static phy_world *worlds[BACKEND_COUNT];
    static phy_buffer samples[BACKEND_COUNT];
    for (int i = 0; i < BACKEND_COUNT; i++) {
        if (!worlds[i]) {
            worlds[i] = make_sample(phy_backend_load(backends[i]));
            phy_world_save(worlds[i], &samples[i]);
        }
        const phy_status status = try_forged_snapshot(worlds[i], data, size);
        /* Each input meets the sample itself, so that one with the same objects is restored in place. */
        if (status == PHY_ERROR_INVALID ||
            (status == PHY_OK && phy_world_restore(worlds[i], samples[i].data, samples[i].size) != PHY_OK)) {
            abort();
        }
    }
    return 0;
}
