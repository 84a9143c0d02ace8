#include "capability_table.h"

#include <stdio.h>

static void print_row(const char *kind, const char *name, bool is_declared) {
    printf("| %s | %s | %s |\n", kind, name, is_declared ? "yes" : "no");
}

void print_capability_table(test_subject backend) {
    const phy_capabilities declared = phy_backend_capabilities(backend.backend, backend.options);
    printf("| Kind | Capability | %s |\n|---|---|---|\n", phy_backend_name(backend.backend));
    for (phy_shape_type type = PHY_SPHERE; phy_shape_type_name(type); type++) {
        print_row("shape", phy_shape_type_name(type), declared.shapes >> type & 1);
    }
    for (phy_joint_type type = PHY_FIXED; phy_joint_type_name(type); type++) {
        print_row("joint", phy_joint_type_name(type), declared.joints >> type & 1);
    }
    for (uint64_t feature = 1; phy_feature_name(feature); feature <<= 1) {
        print_row("feature", phy_feature_name(feature), declared.features & feature);
    }
    printf("| determinism | | %s |\n", phy_determinism_name(declared.determinism));
    printf("| accuracy | | %s |\n", phy_accuracy_name(declared.accuracy));
}
