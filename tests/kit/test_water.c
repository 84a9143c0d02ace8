#include "driver.h"

#include <string.h>

#define RECORD_TAG 0x80574101u
#define WATER 1000.0f /* kg/m^3 */

static void apply_water(phy_world *world, double dt, void *waves) {
    (void)dt;
    expect_ok(phy_water_before_step(world, waves));
}

static phy_world *make_wet_world(float rate, phy_waves *waves) {
    phy_world_def def = world_def();
    def.fixed_dt = 1.0 / rate;
    def.before_step = apply_water;
    def.context = waves;
    return make_world_from(&def);
}

static phy_water add_water(phy_world *world, const phy_water_def *def) {
    const phy_water water = phy_water_create(world, def);
    expect_ok(water.id != 0 ? PHY_OK : phy_last_error().status);
    return water;
}

static phy_water add_ocean(phy_world *world) {
    return add_water(world, (phy_water_def[]){phy_water_def_default()});
}

static phy_water add_pool(phy_world *world, phy_vec3 lower, phy_vec3 upper, float density) {
    phy_water_def def = phy_water_def_default();
    def.settings.bounds = (phy_aabb){lower, upper};
    def.settings.density = density;
    return add_water(world, &def);
}

static void add_part(phy_world *world, phy_body body, phy_shape shape, phy_vec3 offset, float density) {
    phy_collider_def def = phy_collider_def_default(shape);
    def.pose.position = offset;
    def.material.density = density;
    add_collider(world, body, &def);
}

static phy_body add_solid(phy_world *world, phy_shape shape, phy_vec3 at, float tilt, float density) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.pose = phy_pose_make(at, phy_quat_from_axis_angle(Z_AXIS, tilt));
    const phy_body body = add_body(world, &def);
    add_part(world, body, shape, ORIGIN, density);
    return body;
}

static float heel_of(const phy_world *world, phy_body body) {
    return acosf(fminf(phy_quat_rotate(phy_body_pose(world, body).rotation, Y_AXIS).y, 1));
}

static phy_shape two_hulls(float size, float shift) {
    phy_vec3 points[16];
    for (int i = 0; i < 16; i++) {
        points[i] = phy_vec3_scale(
            vec((i & 1 ? 1.0f : -1.0f) + (i & 8 ? shift : -shift), i & 2 ? 0.4f : -0.4f, i & 4 ? 1 : -1), size);
    }
    return own_mesh(phy_mesh_create_hull_set(points, (uint32_t[]){8, 8}, 2));
}

/* Each is symmetric about its centre, so any plane through that halves it. */
static phy_shape choose_shape(float size) {
    switch (CHOOSE("sphere", "box", "capsule", "cylinder", "hull", "hull set", "overlapping hulls")) {
    case 0:
        return phy_shape_sphere(size);
    case 1:
        return box(size, 0.4f * size, 0.8f * size);
    case 2:
        return phy_shape_capsule(0.5f * size, size);
    case 3:
        return phy_shape_cylinder(size, 0.4f * size);
    case 4:
        return prism_hull(size, 0.4f * size, 6);
    case 5:
        return two_hulls(size / 2, 1.2f);
    default:
        return two_hulls(size / 2, 0.5f);
    }
}

static void a_body_of_half_the_density_comes_to_rest_half_under(void) {
    const float size = vary("half size", 0.5f, 0.01f, 50);
    phy_world *world = make_wet_world(roundf(vary("steps a second", 60, 30, 60)), NULL);
    const phy_water water = add_ocean(world);
    const phy_body body = add_solid(world, choose_shape(size), vec(0, size, 0), 0.3f, WATER / 2);
    settle(world, body, 20 + 40 * sqrtf(size));
    expect_near(height_of(world, body), 0, 0.004f * size); /* 1% of half of the thinnest */
    expect_near(phy_water_submersion(world, water, body, NULL).fraction, 0.5, 0.005);
}

static void the_submerged_volume_and_its_centre_match_a_count_of_points(void) {
    phy_world *world = make_world();
    const bool is_cut = CHOOSE("in an ocean", "at the corner of a pool");
    const float level = vary("level", 0.1f, -0.2f, 0.5f);
    const phy_aabb bounds = {{is_cut ? -0.3f : -INFINITY, is_cut ? -0.7f : -INFINITY, -INFINITY},
                             {INFINITY, level, is_cut ? 0.4f : INFINITY}};
    const phy_water water = add_pool(world, bounds.lower, bounds.upper, WATER);
    const phy_body body = ADD(world, .shape = choose_shape(1), .turn = phy_quat_from_axis_angle(random_direction(), 1));
    const phy_shape shape = phy_collider_definition(world, collider_of(world, body)).shape;
    if (shape.mesh && phy_mesh_bounds(shape.mesh).upper.x == 0.75f) {
        return; /* where hulls overlap they count twice, and points do not */
    }
    const phy_aabb around = phy_body_bounds(world, body);
    const phy_vec3 size = phy_vec3_sub(around.upper, around.lower);
    const int samples = 20000;
    phy_vec3 sum = ORIGIN;
    float count = 0;
    for (int i = 0; i < samples; i++) { /* a low-discrepancy sequence */
        const phy_vec3 share =
            vec((float)fmod(i * 0.8191725134, 1), (float)fmod(i * 0.6710436067, 1), (float)fmod(i * 0.5497004779, 1));
        const phy_vec3 point = phy_vec3_add(around.lower, phy_vec3_multiply(size, share));
        if (phy_aabb_overlaps(bounds, (phy_aabb){point, point}) && phy_query_point(world, point, NULL, NULL, 0)) {
            sum = phy_vec3_add(sum, point);
            count++;
        }
    }
    const phy_submersion found = phy_water_submersion(world, water, body, NULL);
    const float whole = phy_body_mass(world, body) / WATER;
    expect_near(found.volume, count / (float)samples * size.x * size.y * size.z, 0.015f * whole);
    expect_near(found.fraction * whole, found.volume, 1e-4f * whole);
    expect_vector(found.center, phy_vec3_scale(sum, 1 / count), 0.03f);
}

static void a_plate_of_any_weight_floats_flat_at_its_draft(void) {
    const float thickness = vary("thickness", 0.002f, 0.001f, 0.1f);
    const float density = (float[]){20, 240, 950}[CHOOSE("foam", "cork", "polythene")];
    phy_world *world = make_wet_world(vary_rate(), NULL);
    add_ocean(world);
    const float start = CHOOSE("dropped", "let go under water") ? -0.2f : 0.5f;
    const phy_body plate = add_solid(world, box(0.5f, thickness / 2, 0.3f), vec(0, start, 0), 0.2f, density);
    settle(world, plate, 30);
    expect_near(height_of(world, plate), thickness * (0.5f - density / WATER), 0.01f * thickness);
    expect_below(fabsf(sinf(heel_of(world, plate))), 0.01f);
}

/* A box of beam b and draft d has its metacentre b^2 / 12 d above its centre of buoyancy. With upright sides, a
 * negative GM leaves it lolling at tan^2 = -2 GM / BM. */
static void a_hull_rights_itself_or_heels_over_as_its_metacentre_says(void) {
    const float beam = vary("beam", 2, 0.1f, 20), draft = 0.4f * beam, radius = beam * beam / (12 * draft);
    const float gm = radius * (float[]){0.1f, -0.05f, -1.5f}[CHOOSE("stable", "lolling", "capsizing")];
    phy_world *world = make_wet_world(roundf(vary("steps a second", 60, 30, 60)), NULL);
    add_ocean(world);
    const phy_body hull = add_solid(world, box(beam / 2, draft, 2 * beam), ORIGIN, 0.1f, WATER / 2);
    phy_mass_properties mass = phy_body_mass_properties(world, hull);
    mass.center.y = radius - draft / 2 - gm;
    expect_ok(phy_body_set_mass_properties(world, hull, &mass));
    settle(world, hull, 30 + 40 * sqrtf(beam));
    if (gm > -radius) {
        expect_near(heel_of(world, hull), gm > 0 ? 0 : atanf(sqrtf(-2 * gm / radius)), 1.5f * DEGREE);
    } else {
        expect_above(heel_of(world, hull), 170 * DEGREE);
    }
}

static void a_float_bobs_with_the_period_of_its_draft(void) {
    phy_world *world = make_wet_world(vary_rate(), NULL);
    phy_water_def def = phy_water_def_default();
    def.settings.drag = def.settings.damping = 0;
    add_water(world, &def);
    const float draft = vary("draft", 0.5f, 0.3f, 5), period = 2 * PHY_PI * sqrtf(draft / GRAVITY);
    const phy_body raft = add_solid(world, box(3 * draft, draft, 3 * draft), vec(0, draft / 2, 0), 0, WATER / 2);
    for (int crossings = 0; crossings < 5; crossings++) {
        while ((height_of(world, raft) > 0) == (crossings % 2 == 0) && phy_world_time(world) < 3 * period) {
            step(world, 1);
            expect_below(fabsf(height_of(world, raft)), draft / 2);
        }
    }
    expect_near(phy_world_time(world), 2.25f * period, 0.03f * 2.25f * period);
}

static void lead_sinks_and_cork_rises_at_their_terminal_speeds(void) {
    const float density = (float[]){11340, 240, 2}[CHOOSE("lead", "cork", "a balloon")];
    const float side = vary("side", 0.2f, 0.02f, 2);
    phy_world *world = make_wet_world(vary_rate(), NULL);
    add_ocean(world);
    const phy_body body = add_solid(world, cube(side / 2), vec(0, -100, 0), 0, density);
    const float excess = fabsf(density - WATER) * side * GRAVITY, area = 1.02f; /* with skin friction */
    const float terminal = sqrtf(2 * excess / (WATER * area));
    while (phy_world_time(world) < 1 + 4 * terminal * density * side / excess) {
        step(world, 1);
        expect_below(speed_of(world, body), 1.3f * terminal);
    }
    expect_vector(phy_body_linear_velocity(world, body), vec(0, copysignf(terminal, WATER - density), 0),
                  0.01f * terminal);
}

static void a_hull_of_slices_has_the_drag_of_a_whole_one(void) {
    phy_world *world = make_wet_world(60, NULL);
    add_ocean(world);
    const phy_body whole = add_solid(world, box(2, 0.5f, 0.5f), vec(0, -5, 0), 0, WATER);
    const phy_body sliced = add_bare_body(world, PHY_DYNAMIC, vec(0, -5, 3));
    for (int i = 0; i < 80; i++) {
        add_part(world, sliced, box(0.025f, 0.5f, 0.5f), vec(0.05f * (float)i - 1.975f, 0, 0), WATER);
    }
    expect_ok(phy_body_set_linear_velocity(world, whole, vec(5, 0, 0)));
    expect_ok(phy_body_set_linear_velocity(world, sliced, vec(5, 0, 0)));
    run(world, 1);
    expect_near(speed_of(world, whole), 5 / (1 + 5 * 1.08f / 8), 0.03f); /* v0 / (1 + rho C A v0 t / 2 m) */
    expect_near(speed_of(world, sliced), speed_of(world, whole), 0.03f);
}

static void a_raft_and_its_cargo_sleep_at_the_draft_of_both(void) {
    phy_world *world = make_wet_world(vary_rate(), NULL);
    add_ocean(world);
    const float cargo_mass = vary("cargo", 500, 10, 700);
    const phy_body raft = ADD(world, .shape = box(1, 0.15f, 1), .mass = 50);
    const phy_body cargo = ADD(world, .shape = box(0.3f, 0.1f, 0.3f), .at = {0, 0.25f, 0}, .mass = cargo_mass);
    settle(world, raft, 20);
    const float draft = (50 + cargo_mass) / (4 * WATER);
    expect_near(0.15f - height_of(world, raft), draft, 0.01f * draft);
    expect_ok(phy_body_destroy(world, cargo));
    settle(world, raft, 20);
    expect_near(0.15f - height_of(world, raft), 50 / (4 * WATER), 1e-4f);
}

static void a_moored_buoy_pulls_with_its_buoyancy(void) {
    require_feature(PHY_FEATURE_JOINT_REACTIONS);
    phy_world *world = make_wet_world(vary_rate(), NULL);
    add_ocean(world);
    const float density = vary("density", 50, 2, 800);
    const phy_body buoy = add_solid(world, cube(0.25f), vec(0, -2, 0), 0, density);
    const phy_joint chain = add_joint(world, phy_joint_def_spherical(world, NO_BODY, buoy, vec(0, -4, 0), Y_AXIS));
    settle(world, buoy, 10);
    const float lift = (WATER - density) * 0.125f * GRAVITY;
    expect_near(phy_vec3_length(phy_joint_force(world, chain)), lift, 0.01f * lift);
}

static void waters_that_adjoin_or_overlap_float_a_body_as_one_would(void) {
    phy_world *world = make_wet_world(vary_rate(), NULL);
    const float overlap = (float[]){0, 0.2f, 9}[CHOOSE("adjoining", "overlapping", "coinciding")];
    for (int i = 0; i < 4; i++) {
        add_pool(world, vec(i & 1 ? -overlap : -9, -5, i & 2 ? -overlap : -9),
                 vec(i & 1 ? 9 : overlap, 0, i & 2 ? 9 : overlap), WATER);
    }
    const float density = vary("density", 500, 100, 900);
    const phy_body body = add_solid(world, box(1, 0.2f, 0.8f), vec(0.1f, 0.3f, -0.2f), 0.2f, density);
    settle(world, body, 20);
    expect_near(height_of(world, body), 0.4f * (0.5f - density / WATER), 0.002f);
    expect_below(heel_of(world, body), 0.5f * DEGREE);
}

static void a_body_floats_between_oil_and_the_water_under_it(void) {
    phy_world *world = make_wet_world(vary_rate(), NULL);
    add_pool(world, vec(-5, -5, -5), vec(5, 2, 5), 800);
    add_ocean(world);
    const phy_body body = add_solid(world, box(0.5f, 0.1f, 0.5f), vec(0, 0.3f, 0), 0, 950);
    settle(world, body, 60);
    expect_near(height_of(world, body), 0.2f * (0.5f - (950.0f - 800) / (WATER - 800)), 0.005f);
}

static void a_current_carries_a_body_whichever_way_is_up(void) {
    phy_world *world = make_wet_world(vary_rate(), NULL);
    const phy_vec3 up = vary_direction("up", Z_AXIS);
    expect_ok(phy_world_set_gravity(world, phy_vec3_scale(up, -GRAVITY)));
    phy_water_def def = phy_water_def_default();
    def.pose.rotation = phy_quat_between(Y_AXIS, up);
    def.settings.current.x = vary("current", 1, 0.01f, 10);
    add_water(world, &def);
    const phy_body body = add_solid(world, phy_shape_sphere(0.2f), ORIGIN, 0, WATER / 2);
    run(world, 12);
    expect_vector(phy_body_linear_velocity(world, body), phy_quat_rotate(def.pose.rotation, def.settings.current),
                  0.01f * def.settings.current.x);
    expect_near(phy_vec3_dot(position_of(world, body), up), 0, 0.002f);
}

typedef struct swell {
    float height, length, start;
} swell;

/* A deep-water wave along X. */
static float swell_height(phy_water water, phy_vec3 point, double time, void *context) {
    (void)water;
    const swell *s = context;
    const double k = 2 * PHY_PI / s->length, age = fmax(time - s->start, 0);
    return (float)(s->height * fmin(age / 2, 1) * sin(k * point.x - sqrt(GRAVITY * k) * age));
}

static void a_sleeping_buoy_wakes_to_ride_a_swell_that_a_ship_lies_across(void) {
    swell sea = {0.3f, 10, 2};
    phy_waves waves = {swell_height, &sea};
    phy_world *world = make_wet_world(vary_rate(), &waves);
    const phy_water water = add_ocean(world);
    const float size = vary("half size", 0.15f, 0.01f, 0.2f);
    const phy_body buoy = add_solid(world, box(size, size / 3, size), vec(0, 0, 20), 0, WATER / 2);
    const phy_body ship = add_solid(world, box(25, 2, 5), ORIGIN, 0, WATER / 2);
    settle(world, buoy, 1.9f);
    run(world, 5);
    float highest = 0;
    while (phy_world_time(world) < 10) {
        step(world, 1);
        const phy_water_sample sample = phy_water_sample_at(world, water, position_of(world, buoy), &waves);
        expect_near(sample.surface.y, swell_height(water, sample.surface, phy_world_time(world), &sea), 1e-4f);
        expect_below(fabsf(sample.depth), 0.03f);
        expect_below(fabsf(height_of(world, ship)), 0.05f);
        highest = fmaxf(highest, height_of(world, buoy));
    }
    expect_near(highest, sea.height, 0.03f);
}

static void a_sleeper_follows_any_change_to_its_water(void) {
    phy_world *world = make_wet_world(60, NULL);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .at = {0, -2, 0});
    const phy_water water = add_ocean(world);
    const bool is_aground = CHOOSE("afloat", "aground");
    phy_water_settings settings = phy_water_settings_of(world, water);
    settings.bounds.upper.y = is_aground ? -1.9f : 0;
    expect_ok(phy_water_set_settings(world, water, settings));
    const phy_body body = add_solid(world, box(1, 0.25f, 1), vec(0, is_aground ? -1.75f : 0, 0), 0, WATER / 2);
    settle(world, body, 5);
    float expected = settings.bounds.upper.y + 1;
    switch (CHOOSE("raised", "moved", "disabled", "destroyed")) {
    case 0:
        settings.bounds.upper.y = expected;
        expect_ok(phy_water_set_settings(world, water, settings));
        break;
    case 1:
        expect_ok(phy_body_teleport(world, phy_water_body(world, water), phy_pose_at(0, 1, 0)));
        break;
    case 2:
        expect_ok(phy_body_set_enabled(world, phy_water_body(world, water), false));
        expected = -1.75f;
        break;
    default:
        expect_ok(phy_water_destroy(world, water));
        expected = -1.75f;
    }
    settle(world, body, 15);
    expect_near(height_of(world, body), expected, 0.003f);
}

static void it_floats_the_shapes_of_a_2d_world(void) {
    phy_world *world = make_flat_world();
    expect_ok(phy_world_set_callbacks(world, apply_water, NULL, NULL));
    const phy_water water = add_pool(world, vec(-9, -9, -0.1f), vec(9, 0, 0.1f), WATER);
    const phy_vec2 outline[] = {{-1, -0.3f}, {-1, 0.3f}, {0, 0.1f}, {1, 0.3f}, {1, -0.3f}, {0, -0.1f}};
    const phy_shape shapes[] = {phy_shape_circle(0.5f), phy_shape_rectangle((phy_vec2){1, 0.3f}),
                                own_mesh(phy_mesh_create_polygon(outline, COUNT(outline))), box(1, 0.3f, 0.05f)};
    const phy_body body =
        add_solid(world, shapes[CHOOSE("circle", "rectangle", "polygon", "box")], Y_AXIS, 0.3f, WATER / 2);
    settle(world, body, 20);
    expect_near(height_of(world, body), 0, 0.003f);
    expect_near(phy_water_submersion(world, water, body, NULL).volume, phy_body_mass(world, body) / WATER, 0.003f);
}

static void it_leaves_alone_what_its_filter_does_not_meet(void) {
    phy_world *world = make_wet_world(60, NULL);
    phy_water_def def = phy_water_def_default();
    def.settings.filter.mask = 2;
    const phy_water water = add_water(world, &def);
    const phy_body body = add_solid(world, cube(0.5f), ORIGIN, 0, 10);
    run(world, 1);
    expect_near(speed_of(world, body), GRAVITY, 0.01f);
    expect_near(phy_water_submersion(world, water, body, NULL).fraction, 0, 0);
    expect(phy_water_sample_at(world, water, position_of(world, body), NULL).is_inside);
    expect(!phy_water_sample_at(world, water, Y_AXIS, NULL).is_inside);
}

static void it_rolls_back_and_goes_on_in_another_world(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    swell sea = {0.3f, 10, 0};
    phy_waves waves = {swell_height, &sea};
    phy_world *world = make_wet_world(60, &waves), *other = make_wet_world(60, &waves);
    const phy_water water = add_ocean(world);
    for (int i = 0; i < 4; i++) {
        add_solid(world, box(0.5f, 0.2f, 0.4f), vec(0.3f * (float)i, (float)i, 0), (float)i, 300);
    }
    run(world, 1);
    phy_buffer *saved = make_buffer();
    expect_ok(phy_world_save(world, saved));
    run(world, 1);
    const uint64_t checksum = phy_world_checksum(world);
    phy_world *again = CHOOSE("in place", "in another") ? other : world;
    expect_ok(phy_world_restore(again, saved->data, saved->size));
    run(again, 1);
    expect_equal(phy_world_checksum(again), checksum);
    phy_water listed = {0};
    expect_equal(phy_world_waters(again, &listed, 1), 1);
    expect_same(listed, water);
}

static void a_bad_def_is_refused_by_name_and_creates_nothing(void) {
    phy_world *world = make_world();
    phy_water_def def = phy_water_def_default();
    def.name = "lake";
    const char *const fields[] = {"density", "current", "surface", "along x", "drag", "wavelength", "Y axis points up"};
    const unsigned which = choose(fields, COUNT(fields));
    float *const values[] = {&def.settings.density,        &def.settings.current.y, &def.settings.bounds.upper.y,
                             &def.settings.bounds.upper.x, &def.settings.drag,      &def.settings.wavelength,
                             &def.pose.rotation.x};
    *values[which] = (float[]){0, NAN, INFINITY, -INFINITY, -1, 0, 1}[which];
    expect_failure(phy_water_create(world, &def).id == 0, PHY_ERROR_INVALID);
    expect_message("lake");
    expect_message(fields[which]);
    expect_equal(phy_world_stats(world).nodes, 0);
}

static float broken_wave(phy_water water, phy_vec3 point, double time, void *context) {
    (void)water, (void)time, (void)context;
    return point.x > 5 ? NAN : 0;
}

static void a_bad_wave_or_a_damaged_water_is_refused_and_applies_nothing(void) {
    phy_world *world = make_world();
    const phy_water water = add_ocean(world);
    const phy_body body = add_solid(world, cube(0.5f), ORIGIN, 0, 500);
    add_solid(world, cube(0.5f), vec(9, 0, 0), 0, 500);
    expect_status(phy_water_before_step(world, &(phy_waves){broken_wave, NULL}), PHY_ERROR_INVALID);
    expect_message("height of a wave");
    step(world, 1);
    expect_near(speed_of(world, body), GRAVITY * STEP, 1e-4f);

    const phy_node node = phy_body_node(world, phy_water_body(world, water));
    size_t size = 0;
    unsigned char *record = phy_node_attachment(world, node, RECORD_TAG, &size), whole[256];
    memcpy(whole, record, size);
    for (size_t i = 0; i < size; i++) {
        record[i] = (unsigned char)random_between(0, 255);
        const phy_status status = phy_water_before_step(world, NULL);
        expect(status == PHY_OK || status == PHY_ERROR_FORMAT || status == PHY_ERROR_INVALID);
        memcpy(record, whole, size);
        expect_ok(phy_world_reset(world));
    }
    expect_ok(phy_node_attach(world, node, RECORD_TAG, size - 1));
    expect_status(phy_water_before_step(world, NULL), PHY_ERROR_FORMAT);
    expect_ok(phy_water_destroy(world, water));
    expect_status(phy_water_destroy(world, water), PHY_ERROR_STALE_HANDLE);
    expect_ok(phy_water_before_step(world, NULL));
}

MAIN(CASE(it_floats_the_shapes_of_a_2d_world), COSTLY_CASE(a_body_of_half_the_density_comes_to_rest_half_under, 3),
     COSTLY_CASE(the_submerged_volume_and_its_centre_match_a_count_of_points, 1),
     COSTLY_CASE(a_plate_of_any_weight_floats_flat_at_its_draft, 3),
     COSTLY_CASE(a_hull_rights_itself_or_heels_over_as_its_metacentre_says, 3),
     CASE(a_float_bobs_with_the_period_of_its_draft), CASE(lead_sinks_and_cork_rises_at_their_terminal_speeds),
     CASE(a_hull_of_slices_has_the_drag_of_a_whole_one),
     COSTLY_CASE(a_raft_and_its_cargo_sleep_at_the_draft_of_both, 3), CASE(a_moored_buoy_pulls_with_its_buoyancy),
     COSTLY_CASE(waters_that_adjoin_or_overlap_float_a_body_as_one_would, 3),
     COSTLY_CASE(a_body_floats_between_oil_and_the_water_under_it, 2),
     COSTLY_CASE(a_current_carries_a_body_whichever_way_is_up, 3),
     COSTLY_CASE(a_sleeping_buoy_wakes_to_ride_a_swell_that_a_ship_lies_across, 3),
     CASE(a_sleeper_follows_any_change_to_its_water), CASE(it_leaves_alone_what_its_filter_does_not_meet),
     CASE(it_rolls_back_and_goes_on_in_another_world), CASE(a_bad_def_is_refused_by_name_and_creates_nothing),
     CASE(a_bad_wave_or_a_damaged_water_is_refused_and_applies_nothing))
