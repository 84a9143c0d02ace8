/* A backend delivers what it declares, and the rest is refused. */
#include "topics.h"

#include <physics/backend.h>

static void a_world_may_require_all_that_the_backend_declares(void) {
    phy_world_def def = world_def();
    def.required = declared();
    step(make_world_from(&def), 1);
}

static void a_feature_is_declared_or_refused(void) {
    const uint64_t feature =
        1u << CHOOSE("2D", "sleep", "ccd", "threads", "snapshots", "joint loops", "joint reactions", "axis locks",
                     "concave meshes", "surfaces", "drives", "rolling resistance", "one-way", "acceleration drives",
                     "joint friction", "soft limits", "world allocator", "armature", "contact control");
    expect(phy_feature_name(feature) != NULL);
    require_feature(feature);
    phy_world_def def = world_def();
    def.required.features = feature;
    step(make_world_from(&def), 1);
}

static void determinism_is_declared_or_refused(void) {
    const phy_determinism level = (phy_determinism)CHOOSE("none", "same build", "cross-platform");
    expect(phy_determinism_name(level) != NULL);
    require_determinism(level);
    phy_world_def def = world_def();
    def.required.determinism = level;
    step(make_world_from(&def), 1);
}

static void accuracy_is_declared_or_refused(void) {
    const phy_accuracy level = (phy_accuracy)CHOOSE("none", "standard", "precise");
    expect(phy_accuracy_name(level) != NULL);
    require_accuracy(level);
    phy_world_def def = world_def();
    def.required.accuracy = level;
    step(make_world_from(&def), 1);
}

static void the_defaults_have_at_least_the_standard_accuracy(void) {
    expect(phy_backend_capabilities(subject().backend, NULL).accuracy >= PHY_ACCURACY_STANDARD);
}

static void only_real_capabilities_have_names(void) {
    expect(phy_feature_name(0) == NULL);
    expect(phy_feature_name(PHY_FEATURE_2D | PHY_FEATURE_CCD) == NULL);
    expect(phy_feature_name((uint64_t)1 << 63) == NULL);
}

static void a_backend_names_itself_and_its_engine(void) {
    expect(*phy_backend_name(subject().backend));
    expect(*phy_backend_engine_version(subject().backend));
    expect_failure(!*phy_backend_name(NULL), PHY_ERROR_INVALID);
}

static void a_backend_that_is_not_there_is_named_in_the_error(void) {
    expect(phy_backend_load("nonesuch") == NULL);
    expect_message("nonesuch");
    const phy_world_def def = phy_world_def_default(NULL);
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_INVALID);
}

static void another_backends_options_are_refused(void) {
    const phy_backend_options foreign = {sizeof foreign, "nonesuch"};
    phy_world_def def = world_def();
    def.backend_options = &foreign;
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_INVALID);
    expect_message("nonesuch");
}

static void a_backend_that_breaks_the_contract_is_refused(void) {
    phy_backend broken = *subject().backend;
    switch (CHOOSE("a newer version", "no world table", "snapshots without their table")) {
    case 0:
        broken.contract_version++;
        break;
    case 1:
        broken.world = NULL;
        break;
    default:
        require_feature(PHY_FEATURE_SNAPSHOTS);
        broken.snapshots = NULL;
    }
    phy_world_def def = world_def();
    def.backend = &broken;
    expect(phy_world_create(&def) == NULL);
    expect(phy_last_error().status != PHY_OK);
}

static void native_objects_of_another_backend_are_refused(void) {
    expect(phy_world_native(make_world(), "nonesuch", 0, 0) == NULL);
    expect_message("nonesuch");
}

TOPIC(capabilities, CASE(a_world_may_require_all_that_the_backend_declares), CASE(a_feature_is_declared_or_refused),
      CASE(determinism_is_declared_or_refused), CASE(accuracy_is_declared_or_refused),
      CASE(the_defaults_have_at_least_the_standard_accuracy), CASE(only_real_capabilities_have_names),
      CASE(a_backend_names_itself_and_its_engine), CASE(a_backend_that_is_not_there_is_named_in_the_error),
      CASE(another_backends_options_are_refused), CASE(a_backend_that_breaks_the_contract_is_refused),
      CASE(native_objects_of_another_backend_are_refused));
