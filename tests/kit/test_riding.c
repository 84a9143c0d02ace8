/* A character among things that move: platforms, belts, dynamic bodies, triggers and other characters. */
#include "walker.h"

/* A kinematic slab whose top is at y = 0. */
static phy_body add_platform(phy_world *world, float half_size) {
    return ADD(world, .type = PHY_KINEMATIC, .shape = box(half_size, 0.1f, half_size), .offset = vec(0, -0.1f, 0));
}

static walker add_standing_walker(phy_world *world, phy_vec3 feet) {
    const walker who = add_walker(world, feet);
    stand(who, 0.1f);
    return who;
}

static phy_vec3 place_on(walker who, phy_body platform) {
    return phy_pose_untransform(phy_body_pose(who.world, platform), feet_of(who));
}

static void it_rides_a_platform_in_any_direction_without_lag(void) {
    phy_world *world = make_world();
    const phy_body platform = add_platform(world, 2);
    const walker who = add_standing_walker(world, vec(0.5f, 0, 0));
    const phy_vec3 velocity = phy_vec3_scale(vary_direction("way", Y_AXIS), vary("speed", 2, 0.1f, 30));
    expect_ok(phy_body_set_linear_velocity(world, platform, velocity));
    expect_equal(stand(who, 1).airborne_steps, 0);
    expect_vector(place_on(who, platform), vec(0.5f, 0, 0), 1e-3f);
    expect_vector(state_of(who).ground_velocity, velocity, 1e-3f);
    expect_same(state_of(who).ground.body, platform);
    walk(who, vec(0, 0, 1), 1);
    expect_vector(place_on(who, platform), vec(0.5f, 0, 1), 2e-3f);
}

static void it_keeps_its_place_on_a_platform_that_swings_to_and_fro(void) {
    phy_world *world = make_world();
    const phy_body platform = add_platform(world, 2);
    const walker who = add_standing_walker(world, vec(0.5f, 0, 0));
    const phy_vec3 swing = phy_vec3_scale(vary_direction("way", Y_AXIS), vary("amplitude", 1, 0.1f, 3));
    for (int i = 1; i <= 180; i++) {
        const phy_vec3 target = phy_vec3_scale(swing, 1 - cosf(PHY_PI * (float)i * STEP));
        expect_ok(phy_body_move_to(world, platform, pose_at(target)));
        expect_equal(stand(who, STEP).airborne_steps, 0);
        /* It is off by the platform's acceleration, A w^2, times the step squared. */
        expect_vector(place_on(who, platform), vec(0.5f, 0, 0), phy_vec3_length(swing) * 10 * STEP * STEP + 1e-3f);
    }
}

static void a_turntable_carries_it_round_and_turns_it(void) {
    phy_world *world = make_world();
    const phy_body table = add_platform(world, 4);
    const walker who = add_standing_walker(world, vec(3, 0, 0));
    const float rate = vary("rate", 1, -4, 4);
    expect_ok(phy_body_set_angular_velocity(world, table, vec(0, rate, 0)));
    const journey seen = stand(who, 5);
    expect_vector(place_on(who, table), vec(3, 0, 0), 2e-3f);
    expect_near(seen.turn, 5 * rate, 2e-3f);
    expect_below(angle_between(state_of(who).pose.rotation, phy_body_pose(world, table).rotation), 2e-3f);
}

static void a_jump_on_a_moving_platform_comes_down_where_it_began(void) {
    phy_world *world = make_world();
    const phy_body platform = add_platform(world, 3);
    const walker who = add_standing_walker(world, ORIGIN);
    const phy_vec3 velocity = phy_vec3_scale(vary_direction("way", X_AXIS), vary("speed", 8, 1, 12));
    expect_ok(phy_body_set_linear_velocity(world, platform, velocity));
    stand(who, 0.1f);
    expect(phy_character_jump(world, who.character, 4));
    const journey seen = stand(who, 1.2f);
    expect_vector(place_on(who, platform), ORIGIN, 0.01f);
    expect_near((float)seen.airborne_steps * STEP, 8 / GRAVITY, 0.08f); /* 2 v / g */
}

/* A closed room 3 m wide, with its floor at y = 0. */
static phy_body add_cabin(phy_world *world, phy_body_type type, float height) {
    const phy_body cabin =
        ADD(world, .type = type, .shape = box(1.5f, 0.1f, 1.5f), .offset = vec(0, -0.1f, 0), .mass = 1e6f);
    expect_ok(phy_body_set_gravity_scale(world, cabin, 0));
    add_shape(world, cabin, box(1.5f, 0.1f, 1.5f), vec(0, height + 0.1f, 0));
    for (int i = 0; i < 2; i++) {
        const float side = i ? 1.6f : -1.6f;
        add_shape(world, cabin, box(0.1f, 2, 1.5f), vec(side, 1.5f, 0));
        add_shape(world, cabin, box(1.5f, 2, 0.1f), vec(0, 1.5f, side));
    }
    return cabin;
}

/* Puts a cabin, the walker in it and a body that may be none in steady motion. */
static void set_in_motion(walker who, phy_body cabin, phy_body load, phy_vec3 velocity) {
    expect_ok(phy_body_set_linear_velocity(who.world, cabin, velocity));
    if (load.id != 0) {
        expect_ok(phy_body_set_linear_velocity(who.world, load, velocity));
    }
    stand(who, 0.1f);
}

static void a_jump_in_a_steadily_moving_cabin_is_as_in_one_at_rest(void) {
    const phy_body_type type = CHOOSE("kinematic", "dynamic") ? PHY_DYNAMIC : PHY_KINEMATIC;
    const phy_vec3 way =
        (phy_vec3[]){X_AXIS, Y_AXIS, {0, -1, 0}, vary_direction("way", Z_AXIS)}[CHOOSE("train", "up", "down", "any")];
    const phy_vec3 velocity = phy_vec3_scale(way, vary("speed", 30, 2, 45));
    const float leap = vary("leap", 3.3f, 6, 2);
    const phy_vec3 stick = vec(vary("walk", 0, -2, 3), 0, 0);
    walker who[2];
    phy_body cabin[2];
    for (int i = 0; i < 2; i++) {
        phy_world *world = make_world();
        cabin[i] = add_cabin(world, type, 2.5f);
        who[i] = add_standing_walker(world, vec(1, 0, -1.1f));
        set_in_motion(who[i], cabin[i], NO_BODY, i ? velocity : ORIGIN);
        expect(phy_character_jump(world, who[i].character, leap));
    }
    for (int i = 0; i < 60; i++) {
        walk(who[0], stick, STEP);
        walk(who[1], stick, STEP);
        expect_vector(place_on(who[1], cabin[1]), place_on(who[0], cabin[0]), 5e-3f);
    }
    expect(state_of(who[1]).on_ground);
}

static void a_jump_ends_when_what_is_on_its_head_meets_the_ceiling(void) {
    phy_world *world = make_world();
    const int count = 1 + (int)CHOOSE("one box", "two");
    const float room = vary("room", 0.2f, 0.02f, 0.4f), ceiling = 1.8f + 0.2f * (float)count + room;
    const phy_body cabin = add_cabin(world, PHY_KINEMATIC, ceiling);
    const walker who = add_standing_walker(world, ORIGIN);
    phy_body top = NO_BODY;
    for (int i = 0; i < count; i++) {
        top = ADD(world, .shape = box(0.4f, 0.1f, 0.4f), .at = vec(0, 1.9f + 0.2f * (float)i, 0),
                  .mass = vary("mass", 5, 0.5f, 30));
    }
    const float lift = count == 1 ? vary("lift's speed", 0, -6, 6) : 0;
    set_in_motion(who, cabin, top, vec(0, lift, 0));
    stand(who, 0.2f);
    expect(phy_character_jump(world, who.character, vary("leap", 5, 12, 5)));
    float highest = 0;
    for (int i = 0; i < 20; i++) {
        stand(who, STEP);
        highest = fmaxf(highest, place_on(who, cabin).y);
        expect_below(height_of(world, top) + 0.1f - height_of(world, cabin), ceiling + 0.02f);
    }
    expect_near(highest, room, 0.02f);
}

static void a_moving_wall_pushes_it_and_never_through_the_level(void) {
    phy_world *world = make_world();
    const phy_vec3 points[] = {{-40, 0, 0}, {3, 0, 0}, {3, 3, 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const float speed = vary("speed", 2, 1, 12);
    const walker who = add_standing_walker(world, ORIGIN);
    const phy_body ram =
        ADD(world, .type = PHY_KINEMATIC, .shape = box(0.5f, 2, 2), .at = vec(-1, 1, 0), .velocity = vec(speed, 0, 0));
    stand(who, 2 / speed);
    expect_near(feet_of(who).x, position_of(world, ram).x + 0.8f, speed * STEP + 1e-3f);
    const journey seen = stand(who, 4 / speed);
    expect_above(seen.crushed_steps, 1);
    expect_below(seen.end.x, 2.701f);
    expect_above(seen.lowest, -1e-3f);
    expect(!state_of(who).crushed);
}

static void a_lift_cannot_press_it_through_a_ceiling(void) {
    phy_world *world = make_world();
    const phy_body lift = add_platform(world, 1);
    ADD(world, .type = PHY_STATIC, .shape = flat_mesh(2, 5), .at = vec(0, 3, 0));
    const walker who = add_standing_walker(world, ORIGIN);
    const float speed = vary("speed", 2, 0.5f, 10);
    expect_ok(phy_body_set_linear_velocity(world, lift, vec(0, speed, 0)));
    const journey seen = stand(who, 4 / speed);
    expect_near(seen.highest, 1.2f, 3e-3f);
    expect_above(seen.crushed_steps, 1);
}

static void it_falls_when_its_ground_is_destroyed(void) {
    phy_world *world = make_world();
    const phy_body platform = add_platform(world, 2);
    const walker who = add_standing_walker(world, ORIGIN);
    expect_ok(phy_body_destroy(world, platform));
    expect_near(stand(who, 1).end.y, -GRAVITY / 2, 1e-2f);
}

static void a_belt_adds_its_speed_and_reports_its_surface(void) {
    require_feature(PHY_FEATURE_SURFACES);
    phy_world *world = make_world();
    phy_material belt = phy_material_default();
    belt.surface = 7;
    belt.surface_velocity = vec(vary("speed", 2, -3, 5), 9, 0);
    const phy_quat turn = yaw(vary("heading", 0, -3, 3));
    if (CHOOSE("collider's material", "triangles' material") == 0) {
        set_material(world, ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = turn), belt);
    } else {
        phy_mesh_def mesh = grid_mesh_def(1, 40, NULL);
        mesh.materials = (const phy_material[]){phy_material_default(), belt};
        mesh.material_count = 2;
        mesh.triangle_materials = (const uint16_t[]){1, 1};
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&mesh)), .turn = turn);
    }
    const walker who = add_standing_walker(world, ORIGIN);
    const journey seen = walk(who, Z_AXIS, 1);
    const phy_vec3 carried = phy_quat_rotate(turn, vec(belt.surface_velocity.x, 0, 0));
    expect_vector(phy_vec3_sub(seen.end, seen.start), phy_vec3_add(carried, Z_AXIS), 1e-3f);
    expect_equal(state_of(who).ground.surface, 7);
}

static void it_jumps_up_through_a_one_way_ledge_and_lands_on_it(void) {
    require_feature(PHY_FEATURE_SURFACES);
    phy_world *world = make_world();
    add_ground(world);
    const float height = vary("height", 2.2f, 0.5f, 4);
    const phy_shape shape = CHOOSE("box", "mesh") == 0 ? box(2, 1e-4f, 2) : flat_mesh(2, 2);
    const phy_body ledge = ADD(world, .type = PHY_STATIC, .shape = shape, .at = vec(3, height, 0));
    expect_ok(phy_collider_set_one_way(world, collider_of(world, ledge), Y_AXIS));
    const walker who = add_standing_walker(world, ORIGIN);
    expect_vector(walk(who, vec(3, 0, 0), 1).end, vec(3, 0, 0), 1e-3f);
    expect(phy_character_jump(world, who.character, sqrtf(2 * GRAVITY * (height - 0.1f))));
    expect_near(stand(who, 2).end.y, 0, 1e-3f);
    expect(phy_character_jump(world, who.character, sqrtf(2 * GRAVITY * (height + 0.1f))));
    expect_near(stand(who, 2).end.y, height, 1e-3f);

    expect_ok(phy_character_teleport(world, who.character, pose_at(vec(3, height - 0.05f, 0))));
    expect_near(stand(who, 1).end.y, 0, 1e-3f);
}

static void it_stands_on_one_ledge_of_a_one_way_mesh_with_its_head_in_the_next(void) {
    require_feature(PHY_FEATURE_SURFACES);
    phy_world *world = make_world();
    const float spacing = vary("spacing", 1.2f, 0.7f, 1.7f);
    phy_vec3 corners[9];
    for (int i = 0; i < 9; i++) {
        corners[i] = (phy_vec3[]){{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}}[i % 3];
        corners[i].y = spacing * floorf((float)i / 3);
    }
    const uint32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    const phy_body ledges =
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create_triangles(corners, 9, indices, 3)));
    expect_ok(phy_collider_set_one_way(world, collider_of(world, ledges), Y_AXIS));
    const walker who = add_standing_walker(world, ORIGIN);
    expect_vector(walk(who, X_AXIS, 1).end, X_AXIS, 1e-3f);
    expect(phy_character_jump(world, who.character, sqrtf(2 * GRAVITY * (spacing + 0.05f))));
    expect_near(stand(who, 1.5f).end.y, spacing, 1e-3f);
}

static void it_lands_on_a_one_way_lift_that_is_rising(void) {
    require_feature(PHY_FEATURE_SURFACES);
    phy_world *world = make_world();
    const phy_body lift = add_platform(world, 2);
    expect_ok(phy_collider_set_one_way(world, collider_of(world, lift), Y_AXIS));
    expect_ok(phy_body_set_linear_velocity(world, lift, vec(0, vary("speed", 3, 0.5f, 10), 0)));
    const walker who = add_walker(world, vec(0, vary("drop", 2, 0.3f, 5), 0));
    stand(who, 1.5f);
    expect_vector(place_on(who, lift), ORIGIN, 2e-3f);
}

static void it_pushes_a_crate_only_if_its_force_beats_friction(void) {
    phy_world *world = make_world();
    add_ground(world);
    const bool heavy = CHOOSE("light", "heavy");
    const float most = 500 / (0.5f * GRAVITY); /* F = mu m g */
    const float mass = heavy ? vary("mass", 1.1f, 1.1f, 50) * most : vary("mass", 0.2f, 0.005f, 0.6f) * most;
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = vec(1, 0.5f, 0), .mass = mass);
    const walker who = add_standing_walker(world, ORIGIN);
    walk(who, vec(1.5f, 0, 0), 1.5f);
    const journey seen = walk(who, vec(1.5f, 0, 0), 1);
    expect_near(seen.end.x - seen.start.x, heavy ? 0 : 1.5f, heavy ? 2e-3f : 0.03f);
    expect_near(position_of(world, crate).x - seen.end.x, 0.8f, 0.04f);
    expect_near(height_of(world, crate), 0.5f, 5e-3f);
}

static void it_cannot_push_a_crate_through_a_wall(void) {
    phy_world *world = make_world();
    add_ground(world);
    add_block(world, vec(2, 0, -5), vec(2.1f, 3, 5));
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = vec(1, 0.5f, 0), .mass = vary("mass", 10, 1, 50));
    const walker who = add_standing_walker(world, ORIGIN);
    expect_near(walk(who, vec(4, 0, 0), 3).end.x, 0.7f, 0.02f);
    expect_near(position_of(world, crate).x, 1.5f, 0.02f);
}

static void its_weight_sinks_a_sprung_platform_by_mg_over_k(void) {
    phy_world *world = make_world();
    const phy_body raft = ADD(world, .shape = box(1, 0.1f, 1), .at = vec(0, -0.1f, 0), .mass = 50);
    expect_ok(phy_body_set_gravity_scale(world, raft, 0));
    const float stiffness = vary("stiffness", 4000, 2000, 40000);
    DRIVE(world, add_slider(world, NO_BODY, raft, Y_AXIS), .stiffness = stiffness,
          .damping = 2 * sqrtf(50 * stiffness));
    const walker who = add_standing_walker(world, ORIGIN);
    const journey seen = stand(who, 3);
    const float sag = 80 * GRAVITY / stiffness;
    expect_near(seen.end.y, -sag, 0.03f * sag);
    expect_equal(seen.airborne_steps, 0);
}

static void it_stands_still_on_a_loose_crate(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body crate = ADD(world, .shape = cube(0.4f), .at = vec(0, 0.4f, 0), .mass = vary("mass", 20, 0.5f, 500));
    const walker who = add_standing_walker(world, vec(0.1f, 0.8f, 0));
    expect_vector(stand(who, 4).end, vec(0.1f, 0.8f, 0), 0.01f);
    expect_same(state_of(who).ground.body, crate);
}

static void it_rolls_off_a_loose_ball_no_faster_than_the_drop_allows(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float radius = vary("radius", 0.5f, 0.15f, 1.5f);
    ADD(world, .shape = phy_shape_sphere(radius), .at = vec(0, radius, 0), .mass = vary("mass", 5, 0.4f, 300));
    const walker who = add_walker(world, vec(vary("offset", 0.06f, 0.3f, 0.1f) * radius, 2 * radius, 0));
    for (int i = 0; i < 300; i++) {
        const journey seen = stand(who, STEP);
        const float speed = hypotf(seen.end.x - seen.start.x, seen.end.z - seen.start.z) / STEP;
        expect_below(speed, sqrtf(2 * GRAVITY * (2 * radius + 0.01f - seen.end.y)));
    }
    expect_near(feet_of(who).y, 0, 1e-3f);
}

static void it_sets_off_triggers_and_walks_through_them(void) {
    phy_world *world = make_world();
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = cube(0.5f), .at = vec(2, 1, 0), .is_trigger = true);
    const walker who = add_standing_walker(world, ORIGIN);
    size_t enters = 0, exits = 0;
    for (int i = 0; i < 60; i++) {
        walk(who, vec(4, 0, 0), STEP);
        enters += count_events(world, PHY_TRIGGER_ENTER);
        exits += count_events(world, PHY_TRIGGER_EXIT);
        if (phy_world_event_count(world) > 0) {
            expect_same(phy_body_character(world, phy_world_event(world, 0)->body_b), who.character);
        }
    }
    expect_equal(enters, 1);
    expect_equal(exits, 1);
    expect_near(feet_of(who).x, 4, 1e-3f);
}

static void filters_and_excluded_pairs_let_it_through(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body wall = add_block(world, vec(1, 0, -5), vec(2, 3, 5));
    const walker who = add_standing_walker(world, ORIGIN);
    const unsigned by = CHOOSE("filter", "pair", "layer", "group");
    const phy_collider capsule = collider_of(world, phy_character_body(world, who.character));
    if (by == 2) {
        expect_ok(phy_collider_set_wide_filter(world, capsule, (phy_wide_filter){1, ~PHY_LAYER(40)}));
        expect_ok(phy_collider_set_wide_filter(world, collider_of(world, wall), (phy_wide_filter){PHY_LAYER(40), 1}));
    } else if (by == 3) {
        expect_ok(phy_collider_set_group(world, capsule, -3));
        expect_ok(phy_collider_set_group(world, collider_of(world, wall), -3));
    } else if (by == 0) {
        phy_character_settings settings = phy_character_settings_of(world, who.character);
        settings.filter.mask = 1;
        expect_ok(phy_character_set_settings(world, who.character, settings));
        expect_ok(phy_collider_set_filter(world, collider_of(world, wall), (phy_filter){2, UINT32_MAX}));
    } else {
        expect_ok(phy_body_set_pair_excluded(world, phy_character_body(world, who.character), wall, true));
    }
    expect_vector(walk(who, vec(3, 0, 0), 1).end, vec(3, 0, 0), 1e-3f);
}

static void two_characters_that_meet_head_on_come_to_rest_touching(void) {
    phy_world *world = make_world();
    add_ground(world);
    const walker left = add_standing_walker(world, vec(-1, 0, 0));
    const walker right = add_standing_walker(world, vec(1, 0, 0));
    const float speed = vary("speed", 5, 1, 12);
    for (int i = 0; i < 90; i++) {
        expect_ok(phy_character_move(world, left.character, vec(speed, 0, 0), STEP));
        walk(right, vec(-speed, 0, 0), STEP);
        /* Each stops at the other's collider, which is a thirty-second thinner. */
        expect_between(feet_of(right).x - feet_of(left).x, 0.589f, i < 60 ? 2 : 0.6f);
    }
}

static void move_in_callback(phy_world *world, double dt, void *context) {
    expect_ok(phy_character_move(world, *(phy_character *)context, vec(1, 0, 0), dt));
}

static void from_before_step_it_rides_the_same_at_any_frame_rate(void) {
    phy_world *world = make_world();
    const phy_body platform = add_platform(world, 3);
    walker who = add_standing_walker(world, ORIGIN);
    expect_ok(phy_body_set_linear_velocity(world, platform, vec(0, 2, 3)));
    expect_ok(phy_world_set_callbacks(world, move_in_callback, NULL, &who.character));
    const uint64_t start = phy_world_step_count(world);
    const float rate = vary("frames a second", 30, 15, 144);
    while (phy_world_time(world) < 1) {
        expect_ok(phy_world_update(world, 1 / rate));
    }
    const float seconds = (float)(phy_world_step_count(world) - start) * STEP;
    expect_vector(place_on(who, platform), vec(seconds, 0, 0), 1e-3f);
    expect_vector(position_of(world, phy_character_body(world, who.character)), feet_of(who), 1e-4f);
}

MAIN(CASE(it_rides_a_platform_in_any_direction_without_lag),
     CASE(it_keeps_its_place_on_a_platform_that_swings_to_and_fro), CASE(a_turntable_carries_it_round_and_turns_it),
     CASE(a_jump_on_a_moving_platform_comes_down_where_it_began),
     CASE(a_jump_in_a_steadily_moving_cabin_is_as_in_one_at_rest),
     CASE(a_jump_ends_when_what_is_on_its_head_meets_the_ceiling),
     CASE(a_moving_wall_pushes_it_and_never_through_the_level), CASE(a_lift_cannot_press_it_through_a_ceiling),
     CASE(it_falls_when_its_ground_is_destroyed), CASE(a_belt_adds_its_speed_and_reports_its_surface),
     CASE(it_jumps_up_through_a_one_way_ledge_and_lands_on_it),
     CASE(it_stands_on_one_ledge_of_a_one_way_mesh_with_its_head_in_the_next),
     CASE(it_lands_on_a_one_way_lift_that_is_rising), CASE(it_pushes_a_crate_only_if_its_force_beats_friction),
     CASE(it_cannot_push_a_crate_through_a_wall), CASE(its_weight_sinks_a_sprung_platform_by_mg_over_k),
     CASE(it_stands_still_on_a_loose_crate), CASE(it_rolls_off_a_loose_ball_no_faster_than_the_drop_allows),
     CASE(it_sets_off_triggers_and_walks_through_them), CASE(filters_and_excluded_pairs_let_it_through),
     CASE(two_characters_that_meet_head_on_come_to_rest_touching),
     CASE(from_before_step_it_rides_the_same_at_any_frame_rate))
