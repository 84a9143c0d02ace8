/* A character that dynamic bodies run into. */
#include "walker.h"

static const float MASS = 80;

static phy_world *make_rink(void) {
    phy_world *world = make_world();
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = FRICTIONLESS);
    return world;
}

/* A frictionless box 4 m long, whose front is at x. */
static phy_body add_car(phy_world *world, float x, float mass, float speed) {
    return ADD(world, .shape = box(2, 1, 0.9f), .at = vec(x - 2, 1, 0), .mass = mass, .velocity = vec(speed, 0, 0),
               .friction = FRICTIONLESS);
}

static float velocity_of(const phy_world *world, phy_body body) {
    return phy_body_linear_velocity(world, body).x;
}

static void a_car_that_picks_it_up_keeps_their_momentum_and_never_stalls(void) {
    phy_world *world = make_rink();
    phy_character_def def = phy_character_def_default();
    def.settings.push_force = 0; /* its feet add no momentum */
    const walker who = add_walker_from(world, &def);
    const float mass = vary("mass", 1500, 200, 30000), speed = vary("speed", 12, 1, 60);
    const float x = -0.3f - speed * vary("seconds away", 0.1f, 0.05f, 0.2f);
    const unsigned kind = CHOOSE("one body", "with a bumper", "while it jumps", "while it walks at it");
    const phy_body car = add_car(world, kind == 1 ? x - 0.2f : x, kind == 1 ? mass - 20 : mass, speed);
    if (kind == 1) {
        const phy_body bumper = ADD(world, .shape = box(0.1f, 0.5f, 0.9f), .at = vec(x - 0.1f, 1, 0), .mass = 20,
                                    .velocity = vec(speed, 0, 0), .friction = FRICTIONLESS);
        add_joint(world, phy_joint_def_fixed(world, car, bumper, vec(x - 0.2f, 1, 0)));
    }
    stand(who, STEP);
    if (kind == 2) {
        expect(phy_character_jump(world, who.character, 3.5f));
    }
    const float common = speed * mass / (mass + MASS);
    float hardest = 0;
    for (int i = 0; i < 30; i++) {
        walk(who, vec(kind == 3 && hardest == 0 ? -3 : 0, 0, 0), STEP);
        hardest = fmaxf(hardest, state_of(who).shove_speed);
        expect_between(velocity_of(world, car), common - 0.7f, speed + 0.01f);
        expect_above(feet_of(who).x - position_of(world, car).x, kind == 1 ? 2.48f : 2.28f);
    }
    stand(who, 0.5f);
    const float own = state_of(who).velocity.x;
    expect_near((mass * velocity_of(world, car) + MASS * own) / (mass + MASS), common, 0.002f * common + 0.02f);
    expect_near(own, common, 0.02f * common + 0.1f);
    expect_near(hardest, common, 0.7f);
}

static void a_blow_from_a_heavy_body_still_begins_a_contact(void) {
    phy_world *world = make_world();
    add_ground(world);
    const walker who = add_walker(world, ORIGIN);
    const float speed = vary("speed", 12, 0.4f, 40);
    const phy_body car = add_car(world, -0.3f - 0.11f * speed, 1500, speed),
                   own = phy_character_body(world, who.character);
    int begun = 0;
    for (int i = 0; i < 15; i++) {
        stand(who, STEP);
        for (size_t j = 0; j < phy_world_event_count(world); j++) {
            const phy_event *event = phy_world_event(world, j);
            begun += event->type == PHY_CONTACT_BEGIN && event->body_a.id + event->body_b.id == car.id + own.id;
        }
    }
    expect_above(begun, 1);
}

static void a_ball_bounces_off_it_as_off_any_body_of_its_mass(void) {
    phy_world *world = make_rink();
    const walker who = add_walker(world, ORIGIN);
    const float mass = vary("mass", 5, 0.2f, 70), speed = vary("speed", 5, 20, 2),
                bounce = vary("bounce", 0, 0.3f, 0.9f);
    const phy_body ball = ADD(world, .at = vec(-1, 0.5f, 0), .velocity = vec(speed, 0, 0), .mass = mass,
                              .restitution = bounce, .friction = FRICTIONLESS);
    stand(who, 0.5f);
    const float impulse = (1 + bounce) * speed * mass * MASS / (mass + MASS);
    expect_near(state_of(who).velocity.x, impulse / MASS, 0.05f * impulse / MASS);
    expect_near(velocity_of(world, ball), speed - impulse / mass, 0.05f * speed);
}

static void it_skids_to_a_stop_in_v_squared_over_2_mu_g(void) {
    phy_world *world = make_world();
    const float friction = vary("friction", 0.5f, 0.2f, 1.5f), speed = vary("speed", 6, 3, 10);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = friction);
    const walker who = add_walker(world, ORIGIN);
    const phy_body car = add_car(world, -0.5f, 1500, speed);
    stand(who, 0.2f);
    expect_ok(phy_body_destroy(world, car));
    expect(state_of(who).skidding);
    const float skid = state_of(who).free_velocity.x, distance = skid * skid / (2 * sqrtf(0.5f * friction) * GRAVITY);
    expect_above(skid, 0.8f * speed);
    phy_character_settings settings = phy_character_settings_of(world, who.character);
    settings.mass = CHOOSE("as it is", "made massless") ? 0 : MASS;
    expect_ok(phy_character_set_settings(world, who.character, settings));
    const journey seen = stand(who, 3.5f);
    expect_near(seen.end.x - seen.start.x, settings.mass > 0 ? distance : 0, skid * STEP);
    expect(!state_of(who).skidding && seen.airborne_steps == 0);
}

static void a_steady_push_moves_it_only_if_that_beats_its_friction(void) {
    phy_world *world = make_world();
    add_ground(world);
    const walker who = add_walker(world, ORIGIN);
    const float grip = 0.5f * MASS * GRAVITY, mass = vary("mass", 1000, 40, 3000);
    const float force = CHOOSE("weak", "strong") ? vary("force", 4, 2, 8) * grip : 0.6f * grip;
    const phy_body car = add_car(world, -0.292f, mass, 0);
    float before = 0;
    for (int i = 0; i < 120; i++) {
        before = i == 60 ? state_of(who).velocity.x : before;
        expect_ok(phy_body_apply_force(world, car, vec(force, 0, 0)));
        stand(who, STEP);
    }
    const float acceleration = fmaxf(force - grip, 0) / (mass + MASS);
    expect_near(state_of(who).velocity.x - before, acceleration, 0.05f * acceleration + 1e-3f);
}

static void pinned_against_a_wall_it_stops_the_car(void) {
    phy_world *world = make_rink();
    add_block(world, vec(1, 0, -5), vec(1.05f, 3, 5));
    const walker who = add_walker(world, ORIGIN);
    const phy_body car = add_car(world, -1, vary("mass", 1500, 200, 10000), vary("speed", 8, 3, 30));
    expect_vector(stand(who, 1.5f).end, vec(0.7f, 0, 0), 5e-3f);
    expect_near(position_of(world, car).x, 0.4f - 2, 0.05f);
    expect_ok(phy_character_teleport(world, who.character, pose_at(vec(0, 0, 4))));
    stand(who, 0.1f);
    expect_near(velocity_of(world, car), 0, 0.1f);
}

static void a_car_carries_on_through_a_crate_or_a_second_character(void) {
    phy_world *world = make_rink();
    const walker who = add_walker(world, ORIGIN);
    const unsigned kind = CHOOSE("crate before it", "crate behind it", "character behind it");
    const float speed = vary("speed", 10, 3, 20), extra = kind == 2 ? MASS : vary("crate", 20, 5, 60);
    const walker second = add_walker(world, vec(1, 0, kind == 2 ? 0 : 9));
    if (kind < 2) {
        ADD(world, .shape = cube(0.5f), .at = vec(kind == 0 ? -1 : 1.2f, 0.5f, 0), .mass = extra,
            .friction = FRICTIONLESS, .locks = PHY_LOCK_RY | PHY_LOCK_RZ);
    }
    const phy_body car = add_car(world, -2, 1500, speed);
    for (int i = 0; i < 100; i++) {
        expect_ok(phy_character_move(world, second.character, ORIGIN, STEP));
        stand(who, STEP);
    }
    const float common = speed * 1500 / (1500 + MASS + extra);
    expect_near(velocity_of(world, car), common, 0.05f * common);
}

static void a_car_that_passes_close_by_leaves_it_alone(void) {
    phy_world *world = make_rink();
    const walker who = add_walker(world, vec(0, 0, 1.2f + vary("gap", 0.02f, 0.005f, 0.2f)));
    const float speed = vary("speed", 12, 5, 60);
    const phy_body car = add_car(world, -1, 1500, speed);
    const journey seen = stand(who, 1);
    expect_vector(seen.end, seen.start, 1e-4f);
    expect_near(velocity_of(world, car), speed, 1e-3f);
}

static void a_flier_brakes_a_shove_and_a_massless_character_feels_none(void) {
    phy_world *world = make_weightless_world();
    phy_character_def def = phy_character_def_default();
    def.settings.gravity_scale = 0;
    def.settings.mass = CHOOSE("80 kg", "none") ? 0 : MASS;
    const walker who = add_walker_from(world, &def);
    ADD(world, .at = vec(-1, 1, 0), .velocity = vec(10, 0, 0), .mass = 20, .restitution = 1);
    const float speed = def.settings.mass > 0 ? 4 : 0; /* 2 v m / (m + M) */
    expect_near(stand(who, 2).end.x, speed * speed / (2 * 500 / MASS), 0.03f * speed);
    expect(!state_of(who).skidding);
}

static void wandering_among_loose_bodies_it_flings_none_and_is_not_flung(void) {
    phy_world *world = make_world();
    add_ground(world);
    phy_body bodies[16];
    for (int i = 0; i < 16; i++) {
        const float size = random_between(0.1f, 0.4f);
        const phy_shape shapes[] = {phy_shape_sphere(size), box(size, 0.2f, 0.3f), phy_shape_capsule(size / 2, 0.3f)};
        bodies[i] =
            ADD(world, .shape = shapes[i % 3], .at = vec((float)(i % 4) - 1.5f, 0.5f, floorf((float)i / 4) - 1.5f),
                .mass = expf(random_between(-1, 5.5f)));
    }
    const walker who = add_walker(world, vec(vary("start", 0, -1.5f, 1.5f), 1.5f, 0));
    phy_vec3 goal = ORIGIN;
    for (int i = 0; i < 300; i++) {
        goal = i % 30 == 0 ? position_of(world, bodies[i / 30]) : goal;
        if (i % 70 == 69) {
            phy_character_jump(world, who.character, 4);
        }
        const journey seen = walk(who, phy_vec3_scale(phy_vec3_normalize(phy_vec3_sub(goal, feet_of(who))), 3), STEP);
        /* Twice its walk, and the sqrt(2 g h) of a drop from 1.5 m. */
        const float most = 6 + sqrtf(3 * GRAVITY);
        expect_below(hypotf(seen.end.x - seen.start.x, seen.end.z - seen.start.z) / STEP, most);
        for (int j = 0; j < 16; j++) {
            expect_below(speed_of(world, bodies[j]), most);
        }
    }
}

static void in_a_2d_world_it_is_shoved_within_its_plane(void) {
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = FRICTIONLESS);
    const walker who = add_walker(world, ORIGIN);
    const float mass = vary("mass", 1500, 20, 5000);
    const phy_shape shape = CHOOSE("rectangle", "circle") ? phy_shape_circle(1) : phy_shape_rectangle((phy_vec2){1, 1});
    ADD(world, .shape = shape, .at = vec(-2, 1, 0), .mass = mass, .velocity = vec(8, 0, 0), .friction = FRICTIONLESS);
    expect(stand(who, 0.6f).end.z == 0);
    expect_near(state_of(who).velocity.x, 8 * mass / (mass + MASS), 0.1f);
}

static void a_shove_rolls_back_bit_for_bit(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_world();
    add_ground(world);
    const walker who = add_walker(world, ORIGIN);
    add_car(world, -1, 1500, 6);
    stand(who, vary("saved after", 0.2f, 0.1f, 0.3f));
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(world, image));
    walk(who, vec(0, 0, 0.5f), 0.5f);
    const walker again = {make_world(), who.character};
    expect_ok(phy_world_restore(again.world, image->data, image->size));
    walk(again, vec(0, 0, 0.5f), 0.5f);
    expect_equal(phy_world_checksum(again.world), phy_world_checksum(world));
}

MAIN(CASE(a_car_that_picks_it_up_keeps_their_momentum_and_never_stalls),
     CASE(a_blow_from_a_heavy_body_still_begins_a_contact), CASE(a_ball_bounces_off_it_as_off_any_body_of_its_mass),
     CASE(it_skids_to_a_stop_in_v_squared_over_2_mu_g), CASE(a_steady_push_moves_it_only_if_that_beats_its_friction),
     CASE(pinned_against_a_wall_it_stops_the_car), CASE(a_car_carries_on_through_a_crate_or_a_second_character),
     CASE(a_car_that_passes_close_by_leaves_it_alone), CASE(a_flier_brakes_a_shove_and_a_massless_character_feels_none),
     COSTLY_CASE(wandering_among_loose_bodies_it_flings_none_and_is_not_flung, 3),
     CASE(in_a_2d_world_it_is_shoved_within_its_plane), CASE(a_shove_rolls_back_bit_for_bit))
