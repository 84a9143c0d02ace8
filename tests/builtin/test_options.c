#include "worlds.h"

#include <string.h>

static void assert_refused(const phy_builtin_options *options, const char *message) {
    phy_world_def def = phy_world_def_default(phy_backend_builtin());
    def.backend_options = &options->base;
    assert_null(phy_world_create(&def));
    assert_int_equal(phy_last_error().status, PHY_ERROR_INVALID);
    assert_non_null(strstr(phy_last_error().message, message));
}

static void an_option_out_of_range_is_refused_by_name_and_value(void **state) {
    (void)state;
    phy_builtin_options options = phy_builtin_options_default();
    options.substeps = PHY_BUILTIN_MAX_SUBSTEPS + 1;
    assert_refused(&options, "substeps is 65");
    options = phy_builtin_options_default();
    options.simd = (phy_builtin_simd)2;
    assert_refused(&options, "simd is 2");
}

/* Velocity is integrated before position, so n substeps of a step dt fall g dt^2 (n + 1) / 2n. */
static void assert_substeps(const phy_builtin_options *options, double dt, float count) {
    phy_world_def def = phy_world_def_default(phy_backend_builtin());
    def.backend_options = &options->base;
    def.fixed_dt = dt;
    phy_world *world = phy_world_create(&def);
    const phy_body ball = add_shape(world, PHY_DYNAMIC, phy_shape_sphere(1), phy_vec3_zero());
    step(world, 1);
    const float fall = GRAVITY * (float)(dt * dt) * (count + 1) / (2 * count);
    assert_near(-position_of(world, ball).y, fall, 1e-4f * fall);
    phy_world_destroy(world);
}

static void a_step_has_the_substeps_that_were_asked_for(void **state) {
    (void)state;
    phy_builtin_options options = phy_builtin_options_default();
    for (options.substeps = 1; options.substeps <= PHY_BUILTIN_MAX_SUBSTEPS; options.substeps *= 4) {
        assert_substeps(&options, 1.0 / 60, (float)options.substeps);
    }
}

static void by_default_a_step_has_four_substeps_or_240_to_a_second(void **state) {
    (void)state;
    const phy_builtin_options options = phy_builtin_options_default();
    assert_substeps(&options, 1.0 / 1000, 4);
    assert_substeps(&options, (double)(1.0f / 60), 4);
    assert_substeps(&options, 1.0 / 30, 8);
}

static void a_shorter_options_struct_gets_the_defaults_for_the_rest(void **state) {
    (void)state;
    phy_builtin_options options = phy_builtin_options_default();
    options.base.size = offsetof(phy_builtin_options, substeps);
    options.substeps = 1;
    assert_substeps(&options, 1.0 / 60, 4);
}

static void only_substeps_that_adapt_declare_an_accuracy(void **state) {
    (void)state;
    phy_builtin_options options = phy_builtin_options_default();
    assert_int_equal(phy_backend_capabilities(phy_backend_builtin(), &options.base).accuracy, PHY_ACCURACY_PRECISE);
    options.substeps = 1;
    assert_int_equal(phy_backend_capabilities(phy_backend_builtin(), &options.base).accuracy, PHY_ACCURACY_NONE);
}

static bool restores_exactly(const phy_builtin_options *options) {
    phy_world *saved = make_world(NULL), *restored = make_world(options);
    add_shape(saved, PHY_DYNAMIC, phy_shape_sphere(1), phy_vec3_zero());
    phy_buffer snapshot = {0};
    assert_int_equal(phy_world_save(saved, &snapshot), PHY_OK);
    assert_int_equal(phy_world_restore(restored, snapshot.data, snapshot.size), PHY_OK);
    const bool exact = phy_world_restore_was_exact(restored);
    phy_buffer_free(&snapshot);
    phy_world_destroy(saved);
    phy_world_destroy(restored);
    return exact;
}

static void a_snapshot_is_exact_only_under_options_that_give_the_same_results(void **state) {
    (void)state;
    phy_builtin_options options = phy_builtin_options_default();
    options.simd = PHY_BUILTIN_SIMD_PORTABLE;
    assert_true(restores_exactly(&options));
    options.substeps = 8;
    assert_false(restores_exactly(&options));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_option_out_of_range_is_refused_by_name_and_value),
        cmocka_unit_test(a_step_has_the_substeps_that_were_asked_for),
        cmocka_unit_test(by_default_a_step_has_four_substeps_or_240_to_a_second),
        cmocka_unit_test(a_shorter_options_struct_gets_the_defaults_for_the_rest),
        cmocka_unit_test(only_substeps_that_adapt_declare_an_accuracy),
        cmocka_unit_test(a_snapshot_is_exact_only_under_options_that_give_the_same_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
