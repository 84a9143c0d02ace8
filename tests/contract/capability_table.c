#include "capability_table.h"

#include <stdio.h>

static void print_row(const char *kind, const char *name, bool is_declared) {
    printf("| %s | %s | %s |\n", kind, name, is_declared ? "yes" : "no");
}

void print_capability_table(test_subject backend) {
    static const char *const shapes[] = {"sphere", "box", "capsule", "cylinder", "plane", "hull and hull set"};
    static const char *const joints[] = {"fixed",    "revolute", "prismatic", "spherical",
                                         "distance", "generic",  "pulley",    "gear"};
    const phy_capabilities declared = phy_backend_capabilities(backend.backend, backend.options);
    printf("| Kind | Capability | %s |\n|---|---|---|\n", phy_backend_name(backend.backend));
    for (size_t type = 0; type < COUNT(shapes); type++) {
        print_row("shape", shapes[type], declared.shapes >> type & 1);
    }
    for (size_t type = 0; type < COUNT(joints); type++) {
        print_row("joint", joints[type], declared.joints >> type & 1);
    }
    for (uint64_t feature = 1; phy_feature_name(feature); feature <<= 1) {
        print_row("feature", phy_feature_name(feature), declared.features & feature);
    }
    printf("| determinism | | %s |\n", phy_determinism_name(declared.determinism));
}
