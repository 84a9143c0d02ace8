/* A character on static ground. */
#include "walker.h"

enum {
    STAIR_COUNT = 6
};

static phy_vec3 heading(float angle, float speed) {
    return vec(speed * cosf(angle), 0, speed * sinf(angle));
}

static walker add_sized_walker(phy_world *world, phy_vec3 feet, float radius, float step_height) {
    phy_character_def def = phy_character_def_default();
    def.pose.position = feet;
    def.settings.radius = radius;
    def.settings.step_height = def.settings.snap_distance = step_height;
    const walker who = add_walker_from(world, &def);
    stand(who, 0.1f);
    return who;
}

/* The first riser is at x = 0. */
static void add_stairs(phy_world *world, building kind, float rise, float tread) {
    phy_vec3 points[2 * STAIR_COUNT + 2] = {{-40, 0, 0}};
    for (int i = 0; i < STAIR_COUNT; i++) {
        points[2 * i + 1] = vec((float)i * tread, (float)i * rise, 0);
        points[2 * i + 2] = vec((float)i * tread, (float)(i + 1) * rise, 0);
    }
    points[2 * STAIR_COUNT + 1] = vec(40, STAIR_COUNT * rise, 0);
    add_profile(world, kind, points, COUNT(points));
}

static void it_crosses_flat_ground_of_any_kind_at_its_speed(void) {
    phy_world *world = make_world();
    const unsigned ground = CHOOSE("plane", "tiles", "mesh", "heightfield");
    if (ground == 0) {
        add_ground(world);
    } else if (ground == 1) {
        for (int i = 0; i < 64; i++) {
            const phy_vec3 corner = vec((float)(i % 8) * 3 - 12, -1, floorf((float)i / 8) * 3 - 12);
            add_block(world, corner, phy_vec3_add(corner, vec(3, 1, 3)));
        }
    } else if (ground == 2) {
        ADD(world, .type = PHY_STATIC, .shape = flat_mesh(48, 0.5f));
    } else {
        const phy_mesh_def field = grid_heightfield_def(48, 0.5f, NULL);
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&field)), .at = grid_corner(48, 0.5f));
    }
    const walker who = add_sized_walker(world, ORIGIN, vary("radius", 0.3f, 0.05f, 0.9f), 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0, -3, 3), vary("speed", 4, 0.05f, 11));
    const journey seen = walk(who, velocity, 1);
    expect_vector(seen.end, velocity, 1e-3f); /* v t */
    expect_below(seen.highest - seen.lowest, 1e-4f);
    expect_equal(seen.airborne_steps, 0);
    expect_vector(state_of(who).velocity, velocity, 1e-2f);
    expect_vector(position_of(world, phy_character_body(world, who.character)), seen.end, 1e-5f);
}

static void it_slides_along_a_wall_and_keeps_the_speed_that_is_along_it(void) {
    phy_world *world = make_world();
    const phy_vec3 points[] = {{-40, 0, 0}, {0, 0, 0}, {0, 3, 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const walker who = add_sized_walker(world, vec(-0.3f, 0, 0), 0.3f, 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0.8f, 0, 1.56f), vary("speed", 4, 0.1f, 25));
    const journey seen = walk(who, velocity, 1);
    expect_vector(seen.end, vec(-0.3f, 0, velocity.z), 2e-3f);
    expect_equal(seen.airborne_steps, 0);
}

static void it_reports_the_wall_that_stopped_it(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body wall = add_block(world, vec(1, 0, -5), vec(1.01f, 3, 5));
    const walker who = add_walker(world, ORIGIN);
    expect_near(walk(who, vec(vary("speed", 4, 1, 1000), 0, 0), 1).end.x, 0.7f, 1e-3f); /* a radius short of it */
    phy_hit hits[2];
    expect_equal(phy_character_hits(world, who.character, hits, 2), 1);
    expect_same(hits[0].body, wall);
    expect_vector(hits[0].normal, vec(-1, 0, 0), 1e-4f);
}

static void it_walks_up_and_down_stairs_without_leaving_the_ground(void) {
    phy_world *world = make_world();
    const float rise = vary("rise", 0.25f, 0.05f, 0.3f);
    const float tread = vary("tread", 0.3f, 0.2f, 0.6f);
    add_stairs(world, CHOOSE_BUILDING(), rise, tread);
    const walker who = add_sized_walker(world, vec(-1, 0, 0), vary("radius", 0.3f, 0.1f, 0.6f), 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0, -1.2f, 1.2f), vary("speed", 3, 0.5f, 15));
    const float seconds = ceilf((2 + STAIR_COUNT * tread) / velocity.x / STEP) * STEP;
    const journey up = walk(who, velocity, seconds);
    expect_near(up.end.y, STAIR_COUNT * rise, 1e-3f);
    expect_vector(vec(up.end.x + 1, 0, up.end.z), phy_vec3_scale(velocity, seconds), 0.05f); /* stairs cost no speed */
    const journey down = walk(who, phy_vec3_negate(velocity), seconds);
    expect_near(down.end.y, 0, 1e-3f);
    expect_equal(up.airborne_steps + down.airborne_steps, 0);
}

static void it_climbs_a_ledge_at_a_crawl_only_if_that_is_within_its_step_height(void) {
    phy_world *world = make_world();
    const float step_height = vary("step height", 0.3f, 0.16f, 0.8f);
    const bool too_high = CHOOSE("at the limit", "1 cm more");
    const float height = step_height + (too_high ? 0.01f : 0);
    const phy_vec3 points[] = {{-40, 0, 0}, {0, 0, 0}, {0, height, 0}, {40, height, 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const float radius = vary("radius", 0.3f, 0.5f, 0.15f);
    const walker who = add_sized_walker(world, vec(-radius - 0.01f, 0, 0), radius, step_height);
    const float speed = vary("speed", 0.1f, 10, 0.1f);
    const journey seen = walk(who, vec(speed, 0, 0), (radius + 0.2f) / speed + 0.1f);
    expect_near(seen.end.y, too_high ? 0 : height, 1e-3f);
    expect_near(seen.highest, seen.end.y, 3e-3f);
}

static void it_passes_between_a_sill_and_a_lintel_only_if_it_fits(void) {
    phy_world *world = make_world();
    const bool too_low = CHOOSE("it fits", "3 cm short");
    const float sill = vary("sill", 0.2f, 0.3f, 0.04f), depth = vary("depth", 0.2f, 0.02f, 2);
    const float opening = too_low ? 1.77f : 1.8f + vary("room to spare", 0.1f, 0.01f, 0.3f);
    const phy_vec3 points[] = {{-40, 0, 0}, {0, 0, 0}, {0, sill, 0}, {depth, sill, 0}, {depth, 0, 0}, {40, 0, 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const float eaves = CHOOSE("hatch", "low ceiling") ? 3 : 0;
    add_block(world, vec(-eaves, sill + opening, -30), vec(depth, 5, 30));
    const walker who = add_sized_walker(world, vec(-1, 0, 0), vary("radius", 0.3f, 0.1f, 0.5f), 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0, -1, 1), vary("speed", 2, 12, 0.8f));
    const journey seen = walk(who, velocity, (depth + 2) / velocity.x);
    expect(too_low ? seen.end.x < 0 : seen.end.x > depth + 0.7f);
    expect_equal(seen.crushed_steps, 0);
}

static void it_climbs_stairs_while_it_presses_on_a_wall_that_leans_either_way(void) {
    phy_world *world = make_world();
    const float rise = vary("rise", 0.18f, 0.1f, 0.28f);
    add_stairs(world, CHOOSE_BUILDING(), rise, 0.28f);
    const float lean = vary("degrees", 0.5f, 30, 0.02f) * DEGREE * (CHOOSE("over it", "away") ? 1 : -1);
    const phy_quat turn = phy_quat_from_axis_angle(X_AXIS, lean);
    ADD(world, .type = PHY_STATIC, .shape = box(30, 9, 0.1f), .at = vec(0, 1.5f, 0.9f), .turn = turn);
    const walker who = add_sized_walker(world, vec(-2, 0, -0.5f), vary("radius", 0.3f, 0.2f, 0.4f), 0.3f);
    walk(who, vec(0, 0, 4), 0.5f);
    const phy_vec3 velocity = heading(vary("heading", 0.46f, 0.1f, 1.1f), vary("speed", 2.2f, 1, 8));
    const journey seen = walk(who, velocity, 4.5f / velocity.x);
    expect_near(seen.end.y, STAIR_COUNT * rise, 1e-3f);
    expect_near(seen.end.x, 2.5f, 0.3f);
    expect_equal(seen.airborne_steps, 0);
}

static void it_can_stop_anywhere_on_stairs(void) {
    phy_world *world = make_world();
    add_stairs(world, CHOOSE_BUILDING(), 0.25f, 0.3f);
    const walker who = add_sized_walker(world, vec(-0.35f, 0, 0), 0.3f, 0.3f);
    for (int i = 0; i < 25; i++) {
        walk(who, vec(2, 0, 0), STEP);
        const journey still = stand(who, 0.2f);
        expect_vector(still.end, still.start, 1e-3f);
        expect_vector(state_of(who).ground.normal, Y_AXIS, 1e-3f);
    }
}

static void it_steps_over_low_things_with_no_flat_top(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float size = vary("size", 0.14f, 0.05f, 0.14f);
    const unsigned kind = CHOOSE("log", "ridge", "board on edge");
    const phy_shape shapes[] = {phy_shape_cylinder(size, 5), box(size, 5, size), box(0.002f, 5, 2 * size)};
    const phy_quat lying = phy_quat_from_axis_angle(X_AXIS, PHY_PI / 2);
    ADD(world, .type = PHY_STATIC, .shape = shapes[kind], .at = vec(0, kind == 0 ? size : 0, 0),
        .turn = phy_quat_multiply(lying, yaw(kind == 1 ? PHY_PI / 4 : 0)));
    const walker who = add_sized_walker(world, vec(-1, 0, 0), 0.3f, 0.3f);
    const float speed = vary("speed", 2, 0.3f, 8);
    expect_above(walk(who, vec(speed, 0, 0), 2 / speed).end.x, 0.8f);
}

static void it_keeps_its_line_and_its_ground_on_a_slope_within_the_limit(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 40, 1, 45) * DEGREE;
    add_ramp(world, CHOOSE_BUILDING(), angle);
    const walker who = add_sized_walker(world, vec(-0.5f, 0, 0), 0.3f, 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0, -1, 1), vary("speed", 3, 2, 25));
    const journey up = walk(who, velocity, 1);
    const float x = velocity.x - 0.5f;
    /* The capsule's lower centre is a radius from the slope. */
    expect_vector(up.end, vec(x, x * tanf(angle) + 0.3f / cosf(angle) - 0.3f, velocity.z), 2e-3f);
    expect_vector(state_of(who).ground.normal, vec(-sinf(angle), cosf(angle), 0), 1e-3f);
    expect_vector(stand(who, 2).end, up.end, 1e-4f);
    const journey down = walk(who, phy_vec3_negate(velocity), 1);
    expect_vector(down.end, up.start, 3e-3f);
    expect_equal(up.airborne_steps + down.airborne_steps, 0);
}

static void a_slope_past_the_limit_stops_it_like_a_wall(void) {
    phy_world *world = make_world();
    const float limit = vary("limit", 45, 20, 70) * DEGREE;
    const float angle = limit + vary("degrees more", 10, 2, 18) * DEGREE;
    add_ramp(world, CHOOSE_BUILDING(), angle);
    phy_character_def def = phy_character_def_default();
    def.pose.position.x = -0.5f;
    def.settings.max_slope = limit;
    const walker who = add_walker_from(world, &def);
    stand(who, 0.1f);
    const phy_vec3 velocity = heading(vary("heading", 0, -1, 1), vary("speed", 3, 1, 25));
    const journey seen = walk(who, velocity, 1);
    expect_vector(seen.end, vec(-0.3f * tanf(angle / 2), 0, velocity.z), 3e-3f); /* touching both faces */
    expect_below(seen.highest, 2e-3f);
    expect_equal(seen.airborne_steps, 0);

    for (int i = 0; i < 3; i++) {
        expect(phy_character_jump(world, who.character, 4));
        expect_below(walk(who, vec(velocity.x, 0, 0), 2).highest, 16 / (2 * GRAVITY) + 0.01f); /* v^2 / 2g */
    }
}

static void it_slides_down_a_slope_past_the_limit(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 55, 47, 85) * DEGREE;
    add_ramp(world, CHOOSE_BUILDING(), angle);
    const walker who = add_walker(world, vec(20 * cosf(angle), 20 * sinf(angle) + 0.3f / cosf(angle) - 0.3f, 0));
    const journey seen = stand(who, 1);
    const float expected = 0.5f * GRAVITY * sinf(angle); /* g sin t^2 / 2 */
    expect_near(phy_vec3_distance(seen.start, seen.end), expected, 0.02f * expected);
    expect_equal(seen.airborne_steps, 60);
}

static void it_follows_a_drop_within_its_snap_distance_and_falls_off_a_deeper_one(void) {
    phy_world *world = make_world();
    const bool deep = CHOOSE("shallow", "deep");
    const float drop = deep ? vary("drop", 2, 0.7f, 10) : vary("drop", 0.2f, 0.02f, 0.3f);
    const phy_vec3 points[] = {{-40, 0, 0}, {0, 0, 0}, {0, -drop, 0}, {60, -drop, 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const walker who = add_sized_walker(world, vec(-0.2f, 0, 0), 0.3f, 0.3f);
    const journey seen = walk(who, vec(vary("speed", 3, 0.5f, 15), 0, 0), 3);
    expect_near(seen.end.y, -drop, 1e-3f);
    const float fall_steps = sqrtf(2 * drop / GRAVITY) / STEP;
    expect_near((float)seen.airborne_steps, deep ? fall_steps : 0, deep ? 5 : 0);
}

static void a_jump_peaks_at_v_squared_over_2g_at_any_step_size(void) {
    phy_world_def def = world_def();
    def.fixed_dt = 1 / vary("rate", 60, 30, 240);
    phy_world *world = make_world_from(&def);
    add_ground(world);
    const walker who = add_sized_walker(world, ORIGIN, 0.3f, 0.3f);
    const float speed = vary("speed", 5, 1, 12);
    expect(phy_character_jump(world, who.character, speed));
    expect(!phy_character_jump(world, who.character, speed));
    const journey seen = walk(who, vec(2, 0, 0), 2 * speed / GRAVITY + 0.2f);
    const float dt = (float)def.fixed_dt;
    expect_near(seen.highest, speed * speed / (2 * GRAVITY), GRAVITY * dt * dt / 8 + 1e-3f); /* sampled each step */
    expect_near(seen.landing_speed, speed, GRAVITY * dt + 1e-2f);
    expect(state_of(who).on_ground);
}

static void a_ceiling_ends_a_jump(void) {
    phy_world *world = make_world();
    add_ground(world);
    add_block(world, vec(-5, 2.1f, -5), vec(5, 2.2f, 5));
    const walker who = add_sized_walker(world, ORIGIN, 0.3f, 0.3f);
    expect(phy_character_jump(world, who.character, 10));
    const journey seen = stand(who, 0.35f); /* 2 steps up, and sqrt(2 h / g) = 0.25 s down */
    expect_near(seen.highest, 0.3f, 1e-3f);
    expect(state_of(who).on_ground);
}

static void it_falls_no_faster_than_its_limit_and_through_no_floor(void) {
    phy_world *world = make_world();
    ADD(world, .type = PHY_STATIC, .shape = flat_mesh(2, 5));
    const walker who = add_walker(world, vec(1, 400, 1));
    const journey seen = stand(who, 11);
    expect_near(seen.landing_speed, 55, 1e-3f);
    expect_near(seen.lowest, 0, 1e-3f);
}

static void it_rests_in_a_sharp_corner_and_walks_out_again(void) {
    phy_world *world = make_world();
    add_ground(world);
    const float half_angle = vary("half angle", 15, 2, 70) * DEGREE;
    for (int side = -1; side <= 1; side += 2) {
        const phy_quat turn = yaw((float)side * half_angle);
        ADD(world, .type = PHY_STATIC, .shape = box(20, 2, 0.1f), .turn = turn,
            .at = phy_quat_rotate(turn, vec(-20, 2, (float)side * 0.1f)));
    }
    const float apex = -0.3f / sinf(half_angle);
    const walker who = add_sized_walker(world, vec(apex - 1, 0, 0), 0.3f, 0.3f);
    const phy_vec3 velocity = heading(vary("heading", 0.1f, -0.25f, 0.25f), vary("speed", 4, 1.5f, 30));
    walk(who, velocity, 1.5f);
    for (int i = 0; i < 10; i++) {
        expect_vector(walk(who, velocity, STEP).end, vec(apex, 0, 0), 1e-3f / sinf(half_angle));
    }
    const journey back = walk(who, vec(-2, 0, 0), 0.5f);
    expect_near(back.end.x - back.start.x, -1, 1e-3f);
}

static void a_gutter_between_steep_slopes_is_ground(void) {
    phy_world *world = make_world();
    const float angle = vary("degrees", 60, 50, 85) * DEGREE;
    const phy_vec3 points[] = {{-9 * cosf(angle), 9 * sinf(angle), 0}, ORIGIN, {9 * cosf(angle), 9 * sinf(angle), 0}};
    add_profile(world, CHOOSE_BUILDING(), points, COUNT(points));
    const walker who = add_walker(world, vec(0.1f, 5, 0));
    stand(who, 2);
    const journey along = walk(who, vec(0, 0, 2), 1);
    expect_vector(along.end, vec(0, 0.3f / cosf(angle) - 0.3f, 2), 0.01f);
    expect_equal(along.airborne_steps, 0);
    expect(phy_character_jump(world, who.character, 3));
}

static void it_passes_a_gap_only_if_that_is_as_wide_as_it_is(void) {
    phy_world *world = make_world();
    add_ground(world);
    const bool narrow = CHOOSE("its width", "2 cm less");
    const float half = narrow ? 0.29f : 0.3f;
    add_block(world, vec(0, 0, half), vec(1, 3, 5));
    add_block(world, vec(0, 0, -5), vec(1, 3, -half));
    const walker who = add_sized_walker(world, vec(-1, 0, vary("offset", 0, -0.1f, 0.1f)), 0.3f, 0.3f);
    const journey seen = walk(who, vec(vary("speed", 3, 2, 30), 0, 0), 2);
    expect(narrow ? seen.end.x < 0 : seen.end.x > 2);
    expect_equal(seen.crushed_steps, 0);
}

static void it_leaves_an_overlap_that_it_was_born_in(void) {
    phy_world *world = make_world();
    add_block(world, vec(-9, -9, -9), vec(9, 0, 9));
    add_block(world, vec(0.2f, -9, -9), vec(9, 9, 9));
    const walker who = add_walker(world, vec(0, -vary("depth", 0.1f, 0.01f, 2.5f), 0));
    expect_vector(stand(who, 0.1f).end, vec(-0.1f, 0, 0), 1e-3f);
    expect(state_of(who).on_ground);
}

static void it_climbs_stairs_five_kilometres_from_the_origin(void) {
    phy_world *world = make_world();
    for (int i = 0; i < 5; i++) {
        add_block(world, vec(i ? 5000 + 0.3f * (float)i : 4990, -1, 4990), vec(5010, 0.25f * (float)i, 5010));
    }
    const walker who = add_sized_walker(world, vec(4999, 0, 5000), 0.3f, 0.3f);
    const journey seen = walk(who, vec(2, 0, 1), 2);
    expect_vector(seen.end, vec(5003, 1, 5002), 0.05f);
    expect_equal(seen.airborne_steps, 0);
}

static void its_up_is_its_own_y_axis(void) {
    const phy_quat tilt = phy_quat_between(Y_AXIS, vary_direction("up", Z_AXIS));
    phy_world_def world_settings = world_def();
    world_settings.gravity = phy_quat_rotate(tilt, vec(0, -GRAVITY, 0));
    phy_world *world = make_world_from(&world_settings);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = tilt);
    ADD(world, .type = PHY_STATIC, .shape = box(2, 0.25f, 2), .turn = tilt, .at = phy_quat_rotate(tilt, vec(3, 0, 0)));
    phy_character_def def = phy_character_def_default();
    def.pose = phy_pose_make(phy_quat_rotate(tilt, Y_AXIS), tilt);
    const walker who = add_walker_from(world, &def);
    stand(who, 1);
    const journey seen = walk(who, phy_quat_rotate(tilt, vec(3, 5, 0)), 1);
    expect_vector(phy_quat_unrotate(tilt, seen.end), vec(3, 0.25f, 0), 0.01f);
}

static void without_gravity_it_flies_along_all_axes(void) {
    phy_world *world = make_world();
    add_ground(world);
    phy_character_def def = phy_character_def_default();
    def.settings.gravity_scale = 0;
    const walker who = add_walker_from(world, &def);
    expect_vector(walk(who, vec(1, 2, 3), 1).end, vec(1, 2, 3), 1e-3f);
    expect_vector(walk(who, vec(1, -4, 0), 1).end, vec(2, 0, 3), 1e-3f);
}

static void in_a_2d_world_it_stays_in_its_plane(void) {
    phy_world *world = make_flat_world();
    add_ground(world);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_sphere(1), .at = vec(2, -0.8f, 0.3f));
    const walker who = add_sized_walker(world, ORIGIN, 0.3f, 0.3f);
    const journey seen = walk(who, vec(2, 0, 0), 2);
    expect_vector(seen.end, vec(4, 0, 0), 0.01f);
    expect(seen.end.z == 0);
    expect_above(seen.highest, 0.1f);
    expect_status(phy_character_move(world, who.character, Z_AXIS, STEP), PHY_ERROR_INVALID);
    expect_message("2D");
}

MAIN(CASE(it_crosses_flat_ground_of_any_kind_at_its_speed),
     CASE(it_slides_along_a_wall_and_keeps_the_speed_that_is_along_it), CASE(it_reports_the_wall_that_stopped_it),
     CASE(it_walks_up_and_down_stairs_without_leaving_the_ground),
     CASE(it_climbs_a_ledge_at_a_crawl_only_if_that_is_within_its_step_height),
     CASE(it_passes_between_a_sill_and_a_lintel_only_if_it_fits),
     CASE(it_climbs_stairs_while_it_presses_on_a_wall_that_leans_either_way), CASE(it_can_stop_anywhere_on_stairs),
     CASE(it_steps_over_low_things_with_no_flat_top),
     CASE(it_keeps_its_line_and_its_ground_on_a_slope_within_the_limit),
     CASE(a_slope_past_the_limit_stops_it_like_a_wall), CASE(it_slides_down_a_slope_past_the_limit),
     CASE(it_follows_a_drop_within_its_snap_distance_and_falls_off_a_deeper_one),
     CASE(a_jump_peaks_at_v_squared_over_2g_at_any_step_size), CASE(a_ceiling_ends_a_jump),
     CASE(it_falls_no_faster_than_its_limit_and_through_no_floor), CASE(it_rests_in_a_sharp_corner_and_walks_out_again),
     CASE(a_gutter_between_steep_slopes_is_ground), CASE(it_passes_a_gap_only_if_that_is_as_wide_as_it_is),
     CASE(it_leaves_an_overlap_that_it_was_born_in), CASE(it_climbs_stairs_five_kilometres_from_the_origin),
     CASE(its_up_is_its_own_y_axis), CASE(without_gravity_it_flies_along_all_axes),
     CASE(in_a_2d_world_it_stays_in_its_plane))
