#include "cases.h"

#include <physics/builtin.h>

static void expect_refused(const phy_builtin_options *options, const char *message) {
    phy_world_def def = world_def();
    def.backend_options = &options->base;
    expect_failure(phy_world_create(&def) == NULL, PHY_ERROR_INVALID);
    expect_message(message);
}

static void an_option_out_of_range_is_refused_by_name_and_value(void) {
    phy_builtin_options options = phy_builtin_options_default();
    options.substeps = PHY_BUILTIN_MAX_SUBSTEPS + 1;
    expect_refused(&options, "substeps is 65");
    options = phy_builtin_options_default();
    options.simd = (phy_builtin_simd)2;
    expect_refused(&options, "simd is 2");
}

/* Velocity is integrated before position, so n substeps of a step dt fall g dt^2 (n + 1) / 2n. */
static void expect_substeps(const phy_builtin_options *options, double dt, float count) {
    phy_world_def def = world_def();
    def.backend_options = &options->base;
    def.fixed_dt = dt;
    phy_world *world = make_world_from(&def);
    const phy_body ball = ADD(world, .type = PHY_DYNAMIC);
    step(world, 1);
    const float fall = GRAVITY * (float)(dt * dt) * (count + 1) / (2 * count);
    expect_near(-position_of(world, ball).y, fall, 1e-4f * fall);
}

static void a_step_has_the_substeps_that_were_asked_for(void) {
    phy_builtin_options options = phy_builtin_options_default();
    for (options.substeps = 1; options.substeps <= PHY_BUILTIN_MAX_SUBSTEPS; options.substeps *= 4) {
        expect_substeps(&options, 1.0 / 60, (float)options.substeps);
    }
}

static void by_default_a_step_has_four_substeps_or_240_to_a_second(void) {
    const phy_builtin_options options = phy_builtin_options_default();
    expect_substeps(&options, 1.0 / 1000, 4);
    expect_substeps(&options, (double)(1.0f / 60), 4);
    expect_substeps(&options, 1.0 / 30, 8);
}

static void a_shorter_options_struct_gets_the_defaults_for_the_rest(void) {
    phy_builtin_options options = phy_builtin_options_default();
    options.base.size = offsetof(phy_builtin_options, substeps);
    options.substeps = 1;
    expect_substeps(&options, 1.0 / 60, 4);
}

static void only_substeps_that_adapt_declare_an_accuracy(void) {
    phy_builtin_options options = phy_builtin_options_default();
    expect_equal(phy_backend_capabilities(phy_backend_builtin(), &options.base).accuracy, PHY_ACCURACY_PRECISE);
    options.substeps = 1;
    expect_equal(phy_backend_capabilities(phy_backend_builtin(), &options.base).accuracy, PHY_ACCURACY_NONE);
}

static bool restores_exactly(const phy_builtin_options *options) {
    phy_world_def def = world_def();
    def.backend_options = &options->base;
    phy_world *saved = make_world(), *restored = make_world_from(&def);
    ADD(saved, .type = PHY_DYNAMIC);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(saved, snapshot));
    expect_ok(phy_world_restore(restored, snapshot->data, snapshot->size));
    return phy_world_restore_was_exact(restored);
}

static void a_snapshot_is_exact_only_under_options_that_give_the_same_results(void) {
    phy_builtin_options options = phy_builtin_options_default();
    options.simd = PHY_BUILTIN_SIMD_PORTABLE;
    expect(restores_exactly(&options));
    options.substeps = 8;
    expect(!restores_exactly(&options));
}

MAIN_WITH(phy_backend_builtin(), false, CASE(an_option_out_of_range_is_refused_by_name_and_value),
          CASE(a_step_has_the_substeps_that_were_asked_for),
          CASE(by_default_a_step_has_four_substeps_or_240_to_a_second),
          CASE(a_shorter_options_struct_gets_the_defaults_for_the_rest),
          CASE(only_substeps_that_adapt_declare_an_accuracy),
          CASE(a_snapshot_is_exact_only_under_options_that_give_the_same_results))
