/* What meets what, and how materials combine. */
#include "topics.h"

/* Sends one ball at another, and tells whether they met. Both are put back first. */
static bool balls_meet(phy_world *world, phy_body a, phy_body b) {
    expect_ok(phy_body_teleport(world, a, phy_pose_at(-1.5f, 0, 0)));
    expect_ok(phy_body_teleport(world, b, phy_pose_identity()));
    expect_ok(phy_body_set_linear_velocity(world, a, vec(4, 0, 0)));
    expect_ok(phy_body_set_linear_velocity(world, b, ORIGIN));
    run(world, 0.5f);
    return speed_of(world, b) > 1;
}

static void colliders_meet_only_if_each_is_in_the_others_mask(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .at = {-3, 0, 0});
    const phy_body b = ADD(world, .at = {3, 0, 0});
    const phy_filter pairs[][2] = {{{1, 2}, {2, 1}}, {{1, 2}, {2, 2}},       {{1, 1}, {2, 1}},
                                   {{6, 9}, {3, 4}}, {{0, ~0u}, {~0u, ~0u}}, {{1u << 31, 1}, {1, 1u << 31}}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        expect_ok(phy_collider_set_filter(world, collider_of(world, a), pairs[i][0]));
        expect_ok(phy_collider_set_filter(world, collider_of(world, b), pairs[i][1]));
        expect_equal(balls_meet(world, a, b),
                     (pairs[i][0].membership & pairs[i][1].mask) && (pairs[i][1].membership & pairs[i][0].mask));
    }
}

static void each_collider_of_a_body_has_its_own_filter(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body body = ADD(world, .at = {0, 2, 0});
    const phy_collider aura = add_shape(world, body, phy_shape_sphere(1.5f), ORIGIN);
    expect_ok(phy_collider_set_filter(world, aura, (phy_filter){2, 2}));
    run(world, 1.5f);
    expect_near(height_of(world, body), 0.5, 0.01);
}

static void an_excluded_pair_does_not_meet_until_it_is_let_again(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .at = {-3, 0, 0});
    const phy_body b = ADD(world, .at = {3, 0, 0});
    expect_ok(phy_body_set_pair_excluded(world, a, b, true));
    expect_ok(phy_body_set_pair_excluded(world, b, a, true));
    expect(phy_body_is_pair_excluded(world, b, a));
    expect(!balls_meet(world, a, b));
    expect_ok(phy_body_set_pair_excluded(world, b, a, false));
    expect(!phy_body_is_pair_excluded(world, a, b));
    expect(balls_meet(world, a, b));
    expect_status(phy_body_set_pair_excluded(world, a, a, true), PHY_ERROR_INVALID);
}

static void an_exclusion_does_not_pass_to_a_later_body(void) {
    phy_world *world = make_weightless_world();
    const phy_body a = ADD(world, .at = {-3, 0, 0});
    const phy_body gone = ADD(world, .at = {3, 0, 0});
    expect_ok(phy_body_set_pair_excluded(world, a, gone, true));
    step(world, 1);
    expect_ok(phy_body_destroy(world, gone));
    step(world, (int)CHOOSE("at once", "a step later"));
    expect(balls_meet(world, a, ADD(world, .at = {3, 0, 0})));
}

static void joined_bodies_meet_only_if_their_joint_lets_them(void) {
    phy_world *world = make_world();
    const phy_body base = ADD(world, .type = (phy_body_type)CHOOSE("dynamic base", "static base"));
    if (phy_body_type_of(world, base) == PHY_DYNAMIC) {
        add_joint(world, phy_joint_def_fixed(world, NO_BODY, base, ORIGIN));
    }
    const phy_body ball = ADD(world, .at = {0, 1.1f, 0});
    phy_joint_def def = phy_joint_def_prismatic(world, base, ball, vec(0, 1.1f, 0), Y_AXIS);
    def.collide_connected = true;
    const phy_joint slider = add_joint(world, def);
    run(world, 1.5f);
    expect_near(height_of(world, ball), 1, 0.01);
    expect_ok(phy_joint_set_enabled(world, slider, false));
    expect_ok(phy_joint_set_collide_connected(world, slider, false));
    run(world, 0.25f);
    expect_near(height_of(world, ball), 1, 0.01);
    expect_ok(phy_joint_set_enabled(world, slider, true));
    run(world, 1);
    expect_near(height_of(world, ball), 1 - GRAVITY / 2, 0.1); /* g t^2 / 2, through the base */
}

static phy_shape choose_solid(void) {
    const phy_shape shapes[] = {phy_shape_sphere(0.5f), cube(0.5f), phy_shape_capsule(0.25f, 0.25f),
                                phy_shape_cylinder(0.5f, 0.5f), prism_hull(0.5f, 0.5f, 6)};
    return shapes[CHOOSE("sphere", "box", "capsule", "cylinder", "hull")];
}

static void every_shape_rests_on_every_other_at_its_stated_size(void) {
    phy_world *world = make_world();
    ADD(world, .type = PHY_STATIC, .shape = choose_solid());
    const phy_body upper = ADD(world, .shape = choose_solid(), .at = {0, 1.02f, 0});
    run(world, 0.4f); /* not so long that one round shape rolls off another */
    expect_near(height_of(world, upper), 1, 0.005);
}

static void every_shape_lands_on_every_kind_of_ground(void) {
    phy_world *world = make_world();
    const unsigned kind = CHOOSE("plane", "triangles", "triangles from behind", "heightfield");
    object ground = {.type = PHY_STATIC, .shape = kind == 0 ? phy_shape_plane() : flat_mesh(6, 2)};
    if (kind == 2) {
        ground.turn = phy_quat_from_axis_angle(X_AXIS, PHY_PI);
    } else if (kind == 3) {
        const phy_mesh_def def = grid_heightfield_def(6, 2, NULL);
        ground.shape = own_mesh(phy_mesh_create(&def));
        ground.offset = grid_corner(6, 2);
    }
    add_object(world, &ground);
    const phy_body body = ADD(world, .shape = choose_solid(), .at = {0.1f, 1.2f, 0.2f},
                              .turn = phy_quat_from_axis_angle(vec(1, 0, 2), 0.3f));
    run(world, 2);
    expect_near(phy_body_bounds(world, body).lower.y, 0, 0.005);
}

static void a_set_of_hulls_leaves_its_hollow_open(void) {
    phy_world *world = make_world();
    phy_vec3 corners[16]; /* two posts, with 1.2 m between them */
    for (int i = 0; i < 16; i++) {
        corners[i] = vec((i & 8 ? 1.0f : -1.0f) * (i & 1 ? 0.6f : 1.6f), i & 2 ? 1.0f : 0.0f, i & 4 ? 0.5f : -0.5f);
    }
    add_ground(world);
    const phy_body posts = ADD(world, .type = (phy_body_type)CHOOSE("dynamic", "static"),
                               .shape = own_mesh(phy_mesh_create_hull_set(corners, (const uint32_t[]){8, 8}, 2)));
    const phy_body between = ADD(world, .at = {0, 2, 0}, .mass = 10);
    const phy_body above = ADD(world, .at = {1.1f, 1.6f, 0}, .mass = 10);
    run(world, 1.5f);
    expect_near(height_of(world, posts), 0, 0.005);
    expect_near(height_of(world, between), 0.5, 0.01);
    expect_near(height_of(world, above), 1.5, 0.01);
}

static void a_plane_or_concave_mesh_cannot_move_under_physics(void) {
    phy_world *world = make_world();
    const bool is_mesh = CHOOSE("plane", "triangles");
    phy_collider_def def = phy_collider_def_default(is_mesh ? flat_mesh(1, 1) : phy_shape_plane());
    const phy_body level = add_bare_body(world, PHY_KINEMATIC, ORIGIN);
    const phy_collider collider = add_collider(world, level, &def);
    const phy_body crate = ADD(world, .name = "crate");
    expect_failure(phy_collider_create(world, crate, &def).id == 0, PHY_ERROR_INVALID);
    expect_message(is_mesh ? "phy_mesh_decompose" : "crate");
    expect_status(phy_collider_set_shape(world, collider_of(world, crate), def.shape), PHY_ERROR_INVALID);
    expect_status(phy_body_set_type(world, level, PHY_DYNAMIC), PHY_ERROR_INVALID);
    def.is_trigger = true;
    expect_failure(phy_collider_create(world, level, &def).id == 0, PHY_ERROR_INVALID);
    expect_ok(phy_collider_destroy(world, collider));
    expect_ok(phy_body_set_type(world, level, PHY_DYNAMIC));
}

static void a_collider_keeps_its_mesh_after_the_caller_lets_go(void) {
    require_shape(PHY_MESH);
    phy_world *world = make_world();
    add_ground(world);
    const phy_mesh_def def = phy_mesh_definition(prism_hull(0.5f, 0.5f, 5).mesh);
    phy_mesh *mesh = phy_mesh_create(&def);
    const phy_body body = ADD(world, .shape = phy_shape_mesh(mesh), .at = {0, 1, 0});
    phy_mesh_release(mesh);
    run(world, 1);
    expect_near(height_of(world, body), 0.5, 0.005);
    expect_ok(phy_collider_set_shape(world, collider_of(world, body), phy_shape_sphere(0.25f)));
    run(world, 1);
    expect_near(height_of(world, body), 0.25, 0.005);
}

static void a_colliders_shape_and_pose_change_under_a_resting_body(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body body = ADD(world, .at = {0, 0.5f, 0});
    const phy_collider collider = collider_of(world, body);
    run(world, 1.5f);
    expect_ok(phy_collider_set_shape(world, collider, phy_shape_sphere(0.6f)));
    run(world, 1.5f);
    expect_near(height_of(world, body), 0.6, 0.005);
    expect_ok(phy_collider_set_pose(world, collider, phy_pose_at(0, 0.4f, 0)));
    run(world, 1.5f);
    expect_near(height_of(world, body), 0.2, 0.005);
}

/* Values of 0.2 and 0.8, under two rules. */
typedef struct mixture {
    phy_combine rule_a, rule_b;
    float friction, restitution;
} mixture;

static mixture choose_mixture(void) {
    const mixture mixtures[] = {{PHY_COMBINE_DEFAULT, PHY_COMBINE_DEFAULT, 0.4f, 0.8f},
                                {PHY_COMBINE_MINIMUM, PHY_COMBINE_AVERAGE, 0.5f, 0.5f},
                                {PHY_COMBINE_MINIMUM, PHY_COMBINE_MAXIMUM, 0.2f, 0.2f},
                                {PHY_COMBINE_PRODUCT, PHY_COMBINE_MAXIMUM, 0.8f, 0.8f},
                                {PHY_COMBINE_PRODUCT, PHY_COMBINE_DEFAULT, 0.16f, 0.16f}};
    return mixtures[CHOOSE("default", "average over minimum", "minimum over maximum", "maximum over product",
                           "product over default")];
}

/* The friction that a skidding ball meets: it loses mu of its normal impulse, for as long as it skids. */
static float measured_friction(phy_world *world, phy_body ball, phy_vec3 way) {
    run(world, 0.25f);
    expect_ok(phy_body_set_linear_velocity(world, ball, phy_vec3_scale(way, 20)));
    expect_ok(phy_body_set_angular_velocity(world, ball, ORIGIN));
    run(world, 0.5f);
    const phy_vec3 velocity = phy_body_linear_velocity(world, ball);
    expect_below(fabsf(phy_vec3_cross(velocity, way).y), 0.05);
    return (20 - phy_vec3_dot(velocity, way)) / (0.5f * GRAVITY + velocity.y);
}

static void friction_combines_by_the_rule_that_comes_first(void) {
    phy_world *world = make_world();
    const mixture mix = choose_mixture();
    const phy_body ground = add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    step(world, 5);
    set_material(world, ground, (phy_material){.friction = 0.2f, .density = 1, .friction_combine = mix.rule_a});
    set_material(world, ball, (phy_material){.friction = 0.8f, .density = 1, .friction_combine = mix.rule_b});
    expect_near(measured_friction(world, ball, X_AXIS), mix.friction, 0.015);
}

static void friction_is_equal_in_all_directions(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", PHY_PI / 4, -0.4f, 3)), X_AXIS);
    expect_near(measured_friction(world, ADD(world, .at = {0, 0.5f, 0}), way), 0.5, 0.015);
}

static float measured_restitution(phy_material material_a, phy_material material_b, float speed) {
    phy_world *world = make_weightless_world();
    set_material(world, add_ground(world), material_a);
    const phy_body ball = ADD(world, .at = {0, 0.6f, 0}, .velocity = {0, -speed, 0}, .restless = true);
    set_material(world, ball, material_b);
    run(world, 0.1f / speed + 0.4f);
    return phy_body_linear_velocity(world, ball).y / speed;
}

static void restitution_combines_by_the_rule_that_comes_first(void) {
    const mixture mix = choose_mixture();
    const phy_material a = {.restitution = 0.2f, .density = 1, .restitution_combine = mix.rule_a};
    const phy_material b = {.restitution = 0.8f, .density = 1, .restitution_combine = mix.rule_b};
    expect_near(measured_restitution(a, b, 3), mix.restitution, 0.1);
}

static void an_impact_that_gravity_makes_in_a_step_or_two_does_not_bounce(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float fall_time = vary("steps of fall", 1, 0.2f, 1.5f) * STEP, drop = GRAVITY * fall_time * fall_time / 2;
    const phy_body ball = ADD(world, .at = {0, 0.5f + drop, 0}, .restitution = 1, .restless = true);
    step(world, 3);
    for (int i = 0; i < 30; i++) {
        step(world, 1);
        expect_near(phy_body_linear_velocity(world, ball).y, 0, 0.25f * GRAVITY * STEP);
    }
    expect_near(height_of(world, ball), 0.5, 0.001);
}

static void an_impact_that_gravity_did_not_make_bounces(void) {
    const phy_material rubber = {.restitution = 1, .density = 1};
    expect_between(measured_restitution(rubber, rubber, vary("speed", 1.1f, 0.05f, 3)), 0.75, 1.05);
}

static void a_buried_ball_is_eased_out_at_3_m_a_second_at_most(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float radius = vary("radius", 0.5f, 0.05f, 2);
    const phy_body ball = ADD(world, .shape = phy_shape_sphere(radius), .at = {0, -0.5f * radius, 0});
    for (int i = 0; i < 180; i++) {
        const float before = height_of(world, ball);
        step(world, 1);
        expect_below((height_of(world, ball) - before) / STEP, 3.001);
    }
    expect_near(height_of(world, ball), radius, 0.005);
}

static void a_one_way_collider_stops_only_what_comes_from_its_side(void) {
    require_feature(PHY_FEATURE_ONE_WAY);
    phy_world *world = make_weightless_world();
    const phy_vec3 sides[] = {{0, 0, -1}, {0, 0, 1}, {0, 1, 0}};
    const unsigned side = CHOOSE("from its side", "from behind", "from beside");
    const phy_body gate = ADD(world, .type = PHY_STATIC, .turn = yaw(PHY_PI / 2));
    expect_ok(phy_collider_set_one_way(world, collider_of(world, gate), vec(3, 0, 0))); /* -Z in the world */
    const phy_body ball =
        ADD(world, .at = phy_vec3_scale(sides[side], 1.5f), .velocity = phy_vec3_scale(sides[side], -3));
    const event_counts events = run_counting_events(world, 1);
    expect_near(phy_vec3_dot(position_of(world, ball), sides[side]), side == 0 ? 1.2 : -1.5, side == 0 ? 0.5 : 1e-3);
    expect_equal(events.of[PHY_CONTACT_BEGIN], side == 0);
}

static void a_belt_that_starts_wakes_and_moves_what_lies_on_it(void) {
    phy_world *world = make_world();
    const phy_body belt = add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    run(world, 1.5f);
    phy_material material = phy_material_default();
    material.surface_velocity = vec(0, 5, 3.5f); /* the part along the normal does nothing */
    set_material(world, belt, material);
    run(world, 1);
    expect_vector(phy_body_linear_velocity(world, ball), Z_AXIS, 0.05f); /* a ball rolls, and takes 2/7 of it */
}

TOPIC(contact, CASE(colliders_meet_only_if_each_is_in_the_others_mask),
      CASE(each_collider_of_a_body_has_its_own_filter), CASE(an_excluded_pair_does_not_meet_until_it_is_let_again),
      CASE(an_exclusion_does_not_pass_to_a_later_body), CASE(joined_bodies_meet_only_if_their_joint_lets_them),
      CASE(every_shape_rests_on_every_other_at_its_stated_size), CASE(every_shape_lands_on_every_kind_of_ground),
      CASE(a_set_of_hulls_leaves_its_hollow_open), CASE(a_plane_or_concave_mesh_cannot_move_under_physics),
      CASE(a_collider_keeps_its_mesh_after_the_caller_lets_go),
      CASE(a_colliders_shape_and_pose_change_under_a_resting_body),
      CASE(friction_combines_by_the_rule_that_comes_first), CASE(friction_is_equal_in_all_directions),
      CASE(restitution_combines_by_the_rule_that_comes_first),
      CASE(an_impact_that_gravity_makes_in_a_step_or_two_does_not_bounce),
      CASE(an_impact_that_gravity_did_not_make_bounces), CASE(a_buried_ball_is_eased_out_at_3_m_a_second_at_most),
      CASE(a_one_way_collider_stops_only_what_comes_from_its_side),
      CASE(a_belt_that_starts_wakes_and_moves_what_lies_on_it));
