/* Making, refusing, saving and destroying vehicles. */
#include "driver.h"

#include <string.h>

#define RECORD_TAG 0x80564501u

static car add_driving_car(phy_world *world) {
    add_ground(world);
    const car who = add_car(world, SALOON, phy_pose_identity(), 5);
    CONTROL(who, .throttle = 0.8f, .steering = 0.3f);
    return who;
}

static void a_bad_def_is_refused_by_name_and_creates_nothing(void) {
    phy_world *world = make_world();
    phy_vehicle_def def = phy_vehicle_def_default(ADD(world, .shape = box(1, 0.3f, 2), .name = "van"));
    phy_wheel wheels[] = {phy_wheel_default(Z_AXIS, 0.3f), phy_wheel_default(vec(0, 0, -1), 0.3f)};
    def.wheels = wheels;
    def.wheel_count = COUNT(wheels);
    const struct {
        const char *text;
        float *field, value;
    } faults[] = {{"wheel 1: radius", &wheels[1].radius, 0},
                  {"wheel 0: position.y", &wheels[0].position.y, NAN},
                  {"steering", &wheels[0].steering, 30},
                  {"frequency", &wheels[0].frequency, -1},
                  {"tire.peak", &wheels[0].tire.peak, 0.5f},
                  {"engine.idle_rpm", &def.settings.engine.idle_rpm, 7000},
                  {"torque_curve", &def.settings.engine.torque_curve[7], 300},
                  {"gearbox.ratios[2]", &def.settings.gearbox.ratios[2], 3},
                  {"axle_bias", &def.settings.axle_bias, 0},
                  {"right angles", &def.forward.y, 1},
                  {"up", &def.up.y, 0}};
    for (size_t i = 0; i < COUNT(faults); i++) {
        const float good = *faults[i].field;
        *faults[i].field = faults[i].value;
        expect_failure(phy_vehicle_create(world, &def).id == 0, PHY_ERROR_INVALID);
        expect_message("vehicle \"van\"");
        expect_message(faults[i].text);
        *faults[i].field = good;
    }
    def.wheel_count = PHY_MAX_WHEELS + 1;
    expect_failure(phy_vehicle_create(world, &def).id == 0, PHY_ERROR_LIMIT);
    def.wheel_count = 0;
    expect_failure(phy_vehicle_create(world, &def).id == 0, PHY_ERROR_INVALID);
    expect_equal(phy_world_stats(world).nodes, 1);
}

static void a_body_that_cannot_be_a_vehicle_is_refused(void) {
    phy_world *world = make_world();
    const phy_body bodies[] = {add_ground(world), add_bare_body(world, PHY_DYNAMIC, ORIGIN),
                               ADD(world, .shape = box(2, 0.3f, 0.9f)),
                               add_car(world, KART, phy_pose_identity(), 0).body, NO_BODY};
    const char *const reasons[] = {"dynamic", "no solid collider", "set `forward` along it", "already", "is none"};
    const unsigned which = choose(reasons, COUNT(reasons));
    const phy_vehicle_def def = phy_vehicle_def_default(bodies[which]);
    expect_failure(phy_vehicle_create(world, &def).id == 0, def.body.id ? PHY_ERROR_INVALID : PHY_ERROR_STALE_HANDLE);
    expect_message(reasons[which]);
}

static void a_bad_call_is_refused_and_changes_nothing(void) {
    const car who = add_driving_car(make_road_world(60));
    run(who.world, 0.5f);
    phy_buffer *before = make_buffer(), *after = make_buffer();
    expect_ok(phy_world_save(who.world, before));
    const phy_vehicle_controls bad[] = {{.throttle = 2}, {.steering = NAN}, {.brake = -1}, {.gear = 1}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        expect_status(phy_vehicle_set_controls(who.world, who.vehicle, bad[i]), PHY_ERROR_INVALID);
    }
    expect_status(phy_vehicle_set_wheel(who.world, who.vehicle, 4, phy_wheel_default(ORIGIN, 1)), PHY_ERROR_INVALID);
    expect_status(phy_vehicle_set_wheel(who.world, who.vehicle, 3, (phy_wheel){0}), PHY_ERROR_INVALID);
    expect_status(phy_vehicle_set_settings(who.world, who.vehicle, (phy_vehicle_settings){0}), PHY_ERROR_INVALID);
    expect_ok(phy_world_save(who.world, after));
    expect(before->size == after->size && memcmp(before->data, after->data, after->size) == 0);
}

static void a_manual_gearbox_holds_its_gear_up_to_the_rev_limit(void) {
    const car who = add_driving_car(make_road_world(vary_rate()));
    phy_vehicle_settings settings = phy_vehicle_settings_of(who.world, who.vehicle);
    settings.aids &= ~(uint32_t)PHY_AUTOMATIC_GEARS;
    expect_ok(phy_vehicle_set_settings(who.world, who.vehicle, settings));
    CONTROL(who, .throttle = 1);
    run(who.world, 1);
    expect_near(forward_speed(who), 5 - 0.015f * GRAVITY, 0.02f);
    expect_near(phy_vehicle_state_of(who.world, who.vehicle).rpm, settings.engine.max_rpm, 1);
    CONTROL(who, .throttle = 1, .gear = 1);
    run(who.world, 4);
    expect_near(forward_speed(who), 70 * 0.75f / 3.6f, 0.05f);
    CONTROL(who, .gear = 1);
    run(who.world, 1);
    expect_between(forward_speed(who), 12.5f, 14); /* the engine brakes it by about 0.12 g */
}

static void drag_and_downforce_grow_with_the_square_of_the_speed(void) {
    phy_world *world = make_road_world(60);
    add_ground(world);
    const float speed = vary("speed", 40, 20, 50);
    const car who = add_car(world, SALOON, phy_pose_identity(), speed);
    phy_vehicle_settings settings = phy_vehicle_settings_of(world, who.vehicle);
    settings.drag = 0.4f;
    settings.downforce = 1;
    expect_ok(phy_vehicle_set_settings(world, who.vehicle, settings));
    for (int i = 0; i < 240; i++) {
        CONTROL(who, .throttle = cruise(who, speed));
        step(world, 1);
    }
    float load = 0, thrust = 0;
    for (size_t i = 0; i < 4; i++) {
        load += phy_vehicle_wheel_state(world, who.vehicle, i).load;
        thrust += phy_vehicle_wheel_state(world, who.vehicle, i).forward_force;
    }
    const float square = forward_speed(who) * forward_speed(who);
    expect_near(load - 1400 * GRAVITY, square, 0.03f * square);
    expect_near(thrust, 0.4f * square, 0.1f * square);
}

static void a_wheel_is_drawn_rolling_on_the_ground_between_steps(void) {
    const car who = add_driving_car(make_road_world(60));
    CONTROL(who, .throttle = 0.2f);
    run(who.world, 1);
    expect_ok(phy_world_update(who.world, 0.1 * STEP));
    phy_wheel_state last = phy_vehicle_wheel_state(who.world, who.vehicle, 0);
    for (int frame = 0; frame < 100; frame++) {
        expect_ok(phy_world_update(who.world, 1.0 / 144));
        const phy_wheel_state now = phy_vehicle_wheel_state(who.world, who.vehicle, 0);
        const phy_quat turn = phy_quat_multiply(now.pose.rotation, phy_quat_inverse(last.pose.rotation));
        const float travel = now.pose.position.z - last.pose.position.z;
        expect_vector(phy_quat_to_rotation_vector(turn), vec(travel / now.shape.radius, 0, 0), 0.005f);
        expect_near(now.pose.position.y, now.shape.radius, 0.002f);
        last = now;
    }
}

static void wheels_pass_up_through_a_one_way_platform_and_land_on_it(void) {
    require_feature(PHY_FEATURE_ONE_WAY);
    phy_world *world = make_road_world(60);
    add_ground(world);
    const phy_body deck = ADD(world, .type = PHY_STATIC, .shape = box(5, 0.02f, 5), .at = {0, 1.98f, 0});
    expect_ok(phy_collider_set_one_way(world, collider_of(world, deck), Y_AXIS));
    const car who = add_car(world, SALOON, phy_pose_identity(), 0);
    expect_ok(phy_body_set_linear_velocity(world, who.body, vec(0, 8, 0)));
    run(world, 0.75f);
    expect_near(height_of(world, who.body), 8 * 0.75f - GRAVITY * 0.75f * 0.75f / 2, 0.1f);
    settle(world, who.body, 10);
    expect_near(height_of(world, who.body), 2, 0.002f);
}

static void it_replays_bit_for_bit_after_a_restore_or_a_reset(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    const car who = add_driving_car(make_road_world(60));
    ADD(who.world, .shape = box(3, 0.03f, 1), .at = {-1, 0.03f, 6}, .mass = 80);
    run(who.world, 1);
    phy_buffer *saved = make_buffer();
    expect_ok(phy_world_save(who.world, saved));
    run(who.world, 2);
    const uint64_t checksum = phy_world_checksum(who.world);
    const unsigned how = CHOOSE("in place", "in another world", "from a reset");
    phy_world *world = how == 1 ? make_road_world(60) : who.world;
    expect_ok(how == 2 ? phy_world_reset(world) : phy_world_restore(world, saved->data, saved->size));
    run(world, how == 2 ? 3 : 2);
    expect_equal(phy_world_checksum(world), checksum);
    expect_same(phy_body_vehicle(world, who.body), who.vehicle);
    expect_same(phy_vehicle_body(world, who.vehicle), who.body);
}

static void it_drives_on_through_a_change_of_backend(void) {
    const car stays = add_driving_car(make_road_world(60)), moves = add_driving_car(make_road_world(60));
    run(stays.world, 3);
    run(moves.world, 1);
    expect_ok(phy_world_set_backend(moves.world, phy_backend_load("builtin"), NULL));
    run(moves.world, 2);
    expect_vector(position_of(moves.world, moves.body), position_of(stays.world, stays.body), 0.3f);
}

static void it_outlasts_its_ground_and_ends_with_its_body(void) {
    const car who = add_driving_car(make_road_world(60));
    const phy_body plank = ADD(who.world, .shape = box(3, 0.01f, 5), .at = {0, 0.01f, 0}, .mass = 200);
    step(who.world, 5);
    expect_same(phy_vehicle_wheel_state(who.world, who.vehicle, 0).ground.body, plank);
    expect_ok(phy_body_destroy(who.world, plank));
    step(who.world, 5);
    expect_ok(phy_body_set_type(who.world, who.body, PHY_KINEMATIC));
    step(who.world, 1);
    expect_equal(phy_vehicle_state_of(who.world, who.vehicle).wheels_on_ground, 0);
    expect_ok(phy_body_destroy(who.world, who.body));
    expect(!phy_vehicle_is_valid(who.world, who.vehicle));
    expect_status(phy_vehicle_before_step(who.world, who.vehicle), PHY_ERROR_STALE_HANDLE);
}

static void count_warning(phy_log_level level, const char *message, void *count) {
    *(int *)count += level == PHY_LOG_WARNING && strstr(message, "phy_vehicle_before_step") != NULL;
}

static void a_step_that_it_missed_is_logged(void) {
    int warnings = 0;
    phy_world_def def = world_def();
    def.on_log = count_warning;
    def.context = &warnings;
    const car who = add_driving_car(make_world_from(&def));
    for (int frame = 0; frame < 3; frame++) {
        expect_ok(phy_vehicle_before_step(who.world, who.vehicle));
        expect_equal(warnings, frame == 2);
        expect_ok(phy_world_update(who.world, (frame + 1) * (double)STEP));
    }
}

static void damaged_state_is_refused_or_harmless(void) {
    const car who = add_driving_car(make_road_world(60));
    ADD(who.world, .shape = box(3, 0.01f, 5), .at = {0, 0.01f, 0}, .mass = 200);
    step(who.world, 5);
    expect_ok(phy_world_set_callbacks(who.world, NULL, NULL, NULL));
    phy_buffer *saved = make_buffer();
    expect_ok(phy_world_save(who.world, saved));
    const phy_node node = {who.vehicle.id};
    size_t size = 0;
    int refused = 0;
    expect(phy_node_attachment(who.world, node, RECORD_TAG, &size));
    for (size_t i = 0; i < size; i++) {
        expect_ok(phy_world_restore(who.world, saved->data, saved->size));
        ((unsigned char *)phy_node_attachment(who.world, node, RECORD_TAG, NULL))[i] =
            (unsigned char)random_between(0, 255);
        const phy_status status = phy_vehicle_before_step(who.world, who.vehicle);
        refused += status == PHY_ERROR_FORMAT;
        expect(isfinite(phy_vec3_length(phy_vehicle_wheel_state(who.world, who.vehicle, i % 4).pose.position)));
    }
    expect_above(refused, 20);
    expect_ok(phy_node_attach(who.world, node, RECORD_TAG, size - 1));
    expect_status(phy_vehicle_before_step(who.world, who.vehicle), PHY_ERROR_FORMAT);
    expect_ok(phy_vehicle_destroy(who.world, who.vehicle));
}

MAIN(CASE(a_bad_def_is_refused_by_name_and_creates_nothing), CASE(a_body_that_cannot_be_a_vehicle_is_refused),
     CASE(a_bad_call_is_refused_and_changes_nothing), CASE(a_manual_gearbox_holds_its_gear_up_to_the_rev_limit),
     COSTLY_CASE(drag_and_downforce_grow_with_the_square_of_the_speed, 3),
     CASE(a_wheel_is_drawn_rolling_on_the_ground_between_steps),
     CASE(wheels_pass_up_through_a_one_way_platform_and_land_on_it),
     CASE(it_replays_bit_for_bit_after_a_restore_or_a_reset), CASE(it_drives_on_through_a_change_of_backend),
     CASE(it_outlasts_its_ground_and_ends_with_its_body), CASE(a_step_that_it_missed_is_logged),
     COSTLY_CASE(damaged_state_is_refused_or_harmless, 2))
