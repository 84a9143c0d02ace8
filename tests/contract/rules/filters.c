/* The 64 layers, and groups: in contacts, triggers, queries and explosions. */
#include "topics.h"

typedef struct filtering {
    phy_filter filter;
    phy_wide_filter wide;
    int32_t group;
} filtering;

static phy_collider add_filtered(phy_world *world, phy_body body, phy_shape shape, filtering given, bool is_trigger) {
    phy_collider_def def = phy_collider_def_default(shape);
    def.filter = given.filter;
    def.wide_filter = given.wide;
    def.group = given.group;
    def.is_trigger = is_trigger;
    return add_collider(world, body, &def);
}

/* A ball that is filtered as `b` is met, or not, by a floor, a trigger, a ray and an explosion that are as `a`. */
static void expect_meeting(filtering a, filtering b, bool meet) {
    phy_world *world = make_world();
    const phy_body floor = add_bare_body(world, PHY_STATIC, ORIGIN);
    const phy_body ball = add_bare_body(world, PHY_DYNAMIC, vec(0, 0.5f, 0));
    add_filtered(world, ball, phy_shape_sphere(0.5f), b, false);
    phy_query_filter filter = phy_query_filter_default();
    filter.filter = a.filter;
    filter.wide_filter = a.wide;
    filter.group = a.group;
    expect_equal(phy_query_ray_any(world, vec(-2, 0.5f, 0), X_AXIS, 4, &filter), meet);

    add_filtered(world, floor, phy_shape_plane(), a, false);
    const phy_collider trigger = add_filtered(world, floor, phy_shape_sphere(2), a, true);
    step(world, 10);
    expect_equal(height_of(world, ball) > 0.45f, meet);
    expect_equal(phy_trigger_bodies(world, trigger, NULL, 0), meet);

    phy_explosion_def blast = phy_explosion_def_default(vec(-1, 0.5f, 0), 4, 1000);
    blast.filter = a.filter;
    blast.wide_filter = a.wide;
    blast.group = a.group;
    expect_ok(phy_world_explode(world, &blast));
    expect_equal(phy_body_linear_velocity(world, ball).x > 0.1f, meet);
}

static filtering layers(uint64_t membership, uint64_t mask) {
    return (filtering){.wide = {membership, mask}};
}

static void each_of_64_layers_is_told_from_the_others(void) {
    const int indices[] = {0, 30, 31, 32, 33, 63};
    for (size_t i = 0; i < COUNT(indices); i++) {
        const uint64_t layer = PHY_LAYER(indices[i]);
        expect_meeting(layers(layer, layer), layers(layer, layer), true);
        expect_meeting(layers(UINT64_MAX, ~layer), layers(layer, UINT64_MAX), false);
        expect_meeting(layers(~layer, UINT64_MAX), layers(UINT64_MAX, layer), false);
    }
}

static void a_narrow_mask_of_all_or_of_none_covers_the_upper_layers_too(void) {
    const filtering upper = layers(PHY_LAYER(40), UINT64_MAX);
    expect_meeting((filtering){.filter = {1, ~0u}}, upper, true);
    expect_meeting((filtering){.filter = {2, ~2u}}, upper, true);
    expect_meeting((filtering){.filter = {UINT32_MAX, UINT32_MAX}}, layers(1, PHY_LAYER(40)), true);
    expect_meeting((filtering){.filter = {1, 0}}, upper, false);
    expect_meeting((filtering){.filter = {1, 0x7fffffff}}, upper, false);
}

static void a_shared_group_overrides_the_filters(void) {
    const phy_filter all = {1, ~0u}, none = {0, 0};
    expect_meeting((filtering){.filter = all, .group = -3}, (filtering){.filter = all, .group = -3}, false);
    expect_meeting((filtering){.filter = all, .group = -3}, (filtering){.filter = all, .group = -4}, true);
    expect_meeting((filtering){.filter = none, .group = 3}, (filtering){.filter = none, .group = 3}, true);
    expect_meeting((filtering){.filter = none, .group = 3}, (filtering){.filter = all, .group = 4}, false);
}

static void a_new_group_or_layer_takes_effect_on_a_resting_body_and_is_rolled_back(void) {
    phy_world *world = make_world();
    const phy_collider ground = collider_of(world, add_ground(world));
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    const phy_wide_filter upper = {PHY_LAYER(50), ~PHY_LAYER(51)};
    expect_ok(phy_collider_set_wide_filter(world, collider_of(world, ball), upper));
    expect_ok(phy_collider_set_group(world, collider_of(world, ball), -7));
    run(world, 1.5f);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    expect_ok(CHOOSE("group", "layer")
                  ? phy_collider_set_wide_filter(world, ground, (phy_wide_filter){PHY_LAYER(51), UINT64_MAX})
                  : phy_collider_set_group(world, ground, -7));
    run(world, 0.5f);
    expect_below(height_of(world, ball), 0);

    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    expect_ok(phy_body_wake(world, ball));
    run(world, 0.5f);
    expect_near(height_of(world, ball), 0.5, 0.01);
    const phy_collider_def def = phy_collider_definition(world, collider_of(world, ball));
    expect(def.wide_filter.membership == upper.membership && def.wide_filter.mask == upper.mask && def.group == -7);
    const phy_collider_def plain = phy_collider_definition(world, ground);
    expect(plain.filter.mask == UINT32_MAX && plain.wide_filter.membership == 0 && plain.wide_filter.mask == 0);
}

TOPIC(filters, CASE(each_of_64_layers_is_told_from_the_others),
      CASE(a_narrow_mask_of_all_or_of_none_covers_the_upper_layers_too), CASE(a_shared_group_overrides_the_filters),
      CASE(a_new_group_or_layer_takes_effect_on_a_resting_body_and_is_rolled_back));
