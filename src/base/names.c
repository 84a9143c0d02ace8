/* The names of the API's enums, for messages and tables. */
#include <physics/physics.h>

const char *phy_version(void) {
    return PHY_VERSION_STRING;
}

static const char *name_at(const char *const *names, size_t count, size_t index) {
    return index < count ? names[index] : NULL;
}

const char *phy_feature_name(uint64_t feature) {
    static const char *const names[] = {"2D",
                                        "sleep",
                                        "CCD",
                                        "threads",
                                        "snapshots",
                                        "joint loops",
                                        "joint reactions",
                                        "axis locks",
                                        "concave meshes",
                                        "moving surfaces",
                                        "drives",
                                        "rolling resistance",
                                        "one-way colliders",
                                        "acceleration drives",
                                        "joint friction",
                                        "soft limits",
                                        "world allocator",
                                        "armature",
                                        "contact control"};
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++) {
        if (feature == (uint64_t)1 << bit) {
            return names[bit];
        }
    }
    return NULL;
}

const char *phy_determinism_name(phy_determinism determinism) {
    static const char *const names[] = {"none", "same build", "cross-platform"};
    return name_at(names, sizeof names / sizeof *names, (size_t)determinism);
}

const char *phy_accuracy_name(phy_accuracy accuracy) {
    static const char *const names[] = {"none", "standard", "precise"};
    return name_at(names, sizeof names / sizeof *names, (size_t)accuracy);
}

const char *phy_shape_type_name(phy_shape_type type) {
    static const char *const names[] = {"sphere", "box", "capsule", "cylinder", "plane", "mesh", "circle", "rectangle"};
    return name_at(names, sizeof names / sizeof *names, (size_t)type);
}

const char *phy_joint_type_name(phy_joint_type type) {
    static const char *const names[] = {"fixed",   "revolute", "prismatic", "spherical", "distance",
                                        "generic", "pulley",   "gear",      "tendon"};
    return name_at(names, sizeof names / sizeof *names, (size_t)type);
}

const char *phy_status_name(phy_status status) {
    static const char *const names[] = {"ok",   "invalid",       "stale handle", "unsupported", "limit",
                                        "busy", "out of memory", "diverged",     "format"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}
