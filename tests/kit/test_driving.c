/* How vehicles move. */
#include "driver.h"

static phy_wheel_state wheel_state(car who, size_t index) {
    return phy_vehicle_wheel_state(who.world, who.vehicle, index);
}

static void set_aids(car who, uint32_t aids) {
    phy_vehicle_settings settings = phy_vehicle_settings_of(who.world, who.vehicle);
    settings.aids = aids;
    expect_ok(phy_vehicle_set_settings(who.world, who.vehicle, settings));
}

static car add_car_on_road(car_kind kind, float friction, float speed) {
    phy_world *world = make_road_world(vary_rate());
    add_road(world, friction);
    return add_car(world, kind, phy_pose_identity(), speed);
}

static void a_dropped_vehicle_sleeps_where_it_was_modelled_with_its_weight_on_its_wheels(void) {
    const car who = add_car_on_road(CHOOSE_KIND(), 0.7f, 0);
    expect_ok(phy_body_teleport(who.world, who.body, phy_pose_at(0, vary("drop", 0.3f, 0.01f, 1), 0)));
    CONTROL(who, .handbrake = 1);
    settle(who.world, who.body, 10);
    expect_near(height_of(who.world, who.body), 0, 0.002f);
    expect_above(uprightness(who), cosf(0.2f * DEGREE));
    float load = 0;
    for (size_t i = 0; i < phy_vehicle_wheel_count(who.world, who.vehicle); i++) {
        const phy_wheel_state wheel = wheel_state(who, i);
        expect_near(wheel.pose.position.y, wheel.shape.radius, 1e-3f);
        expect_near(fabsf(phy_quat_rotate(wheel.shape_pose.rotation, Y_AXIS).x), 1, 1e-3f);
        load += wheel.load;
    }
    expect_near(load / (phy_body_mass(who.world, who.body) * GRAVITY), 1, 0.01f);
}

/* r = v delta / (L + K v^2), with the understeer gradient K = (1 / C_front - 1 / C_rear) / g. */
static void a_turn_of_0_4_g_has_the_yaw_rate_of_the_bicycle_model(void) {
    const float speed = (float[]){10, 20, 40, 60}[CHOOSE("10 m/s", "20 m/s", "40 m/s", "60 m/s")];
    const car who = add_car_on_road(SALOON, vary("friction", 0.707f, 0.707f, 1), speed);
    const phy_wheel front = phy_vehicle_wheel(who.world, who.vehicle, 0),
                    rear = phy_vehicle_wheel(who.world, who.vehicle, 2);
    const float wheelbase = front.position.z - rear.position.z;
    const float gradient = (1 / front.tire.cornering_stiffness - 1 / rear.tire.cornering_stiffness) / GRAVITY;
    const float angle = 0.4f * GRAVITY * (wheelbase / (speed * speed) + gradient);
    while (phy_world_time(who.world) < 4) {
        CONTROL(who, .throttle = cruise(who, speed), .steering = angle / front.steering);
        step(who.world, 1);
    }
    const float v = forward_speed(who), expected = v * angle / (wheelbase + gradient * v * v);
    const float yaw_rate = -phy_body_angular_velocity(who.world, who.body).y;
    trial_note("yaw rate over the model's: %.4f", (double)(yaw_rate / expected));
    expect_near(v, speed, 0.03f * speed);
    expect_near(yaw_rate, expected, 0.03f * expected);
}

static void locked_wheels_stop_in_v_squared_over_2_mu_g(void) {
    const car_kind kind = CHOOSE_KIND();
    const float friction = vary("friction", 0.707f, 0.2f, 1), speed = vary("speed", 25, 10, 40);
    const car who = add_car_on_road(kind, friction, CHOOSE("forward", "backward") ? -speed / 2 : speed);
    const float start = forward_speed(who), expected = start * fabsf(start) / (2 * friction * GRAVITY);
    CONTROL(who, .brake = 1, .handbrake = 1);
    while (forward_speed(who) * start > 0 && phy_world_time(who.world) < 20) {
        step(who.world, 1);
    }
    const float distance = phy_body_center_of_mass(who.world, who.body).z;
    trial_note("distance over the formula's: %.4f", (double)(distance / expected));
    expect_near(distance, expected, 0.05f * fabsf(expected));
    settle(who.world, who.body, 5);
}

static void anti_lock_brakes_stop_shorter_with_the_wheels_turning(void) {
    const float friction = vary("friction", 0.707f, 0.3f, 1);
    const car who = add_car_on_road(SALOON, friction, 25);
    set_aids(who, PHY_AUTOMATIC_GEARS | PHY_ANTI_LOCK_BRAKES);
    CONTROL(who, .brake = 1);
    while (forward_speed(who) > 3 && phy_world_time(who.world) < 20) {
        step(who.world, 1);
        expect_above(wheel_state(who, 0).spin * wheel_state(who, 0).shape.radius, 0.8f * forward_speed(who));
    }
    expect_between(position_of(who.world, who.body).z / (616 / (2 * friction * GRAVITY)), 1 / 1.15f, 0.97f);
}

static void parked_on_20_degrees_it_does_not_creep_and_sleeps(void) {
    const car_kind kind = CHOOSE_KIND();
    phy_world *world = make_road_world(roundf(vary("steps a second", 60, 30, 120)));
    const phy_quat slope = phy_quat_from_axis_angle(X_AXIS, 20 * DEGREE);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = slope);
    const float heading = (float[]){0, 90, 215}[CHOOSE("downhill", "across", "askew uphill")] * DEGREE;
    const car who = add_car(world, kind, phy_pose_make(ORIGIN, phy_quat_multiply(slope, yaw(heading))), 0);
    CONTROL(who, .handbrake = 1);
    settle(world, who.body, 10);
    const phy_vec3 start = position_of(world, who.body);
    expect_ok(phy_world_set_allow_sleep(world, false));
    run(world, 10);
    trial_note("crept %.4f mm", 1000.0 * phy_vec3_distance(position_of(world, who.body), start));
    expect_vector(position_of(world, who.body), start, 1e-3f);
}

static void a_parked_vehicle_holds_against_a_steady_pull_and_rolls_once_released(void) {
    const car who = add_car_on_road(SALOON, 0.707f, 0);
    const phy_vec3 pull = {2000, 0, 4000};
    CONTROL(who, .handbrake = 1);
    phy_vec3 start = ORIGIN;
    while (phy_world_time(who.world) < 6) {
        start = phy_world_time(who.world) < 3 ? position_of(who.world, who.body) : start;
        expect_ok(phy_body_apply_force(who.world, who.body, pull));
        step(who.world, 1);
    }
    expect_vector(position_of(who.world, who.body), start, 1e-3f);
    expect_ok(phy_world_set_gravity(who.world, vec(0, -GRAVITY, 1)));
    settle(who.world, who.body, 5);
    CONTROL(who, .handbrake = 0);
    run(who.world, 2);
    expect_near(forward_speed(who), 2 * (1 - 0.015f * GRAVITY) / 1.025f, 0.05f); /* the wheels add 2.5% of inertia */
}

static void it_runs_up_through_its_gears_to_its_top_speed_then_stops_and_reverses(void) {
    phy_world *world = make_road_world(roundf(vary("steps a second", 60, 30, 120)));
    add_ground(world);
    const car who = add_car(world, CHOOSE_KIND(), phy_pose_identity(), 0);
    const phy_vehicle_settings settings = phy_vehicle_settings_of(world, who.vehicle);
    const float top = settings.engine.max_rpm * PHY_PI / 30 * phy_vehicle_wheel(world, who.vehicle, 2).radius /
                      (settings.gearbox.final_drive * settings.gearbox.ratios[5]);
    settle(world, who.body, 5);
    CONTROL(who, .throttle = 1);
    for (int32_t gear = 1; forward_speed(who) < 0.99f * top && phy_world_time(world) < 60;) {
        step(world, 1);
        const phy_vehicle_state state = phy_vehicle_state_of(world, who.vehicle);
        expect_between(state.gear, gear, gear + 1);
        expect_between(state.rpm, settings.engine.idle_rpm, 1.001f * settings.engine.max_rpm);
        gear = state.gear;
    }
    trial_note("at %.1f m/s after %.1f s", (double)top, phy_world_time(world));
    run(world, 2);
    expect_near(forward_speed(who), top, 0.005f * top);
    expect_near(position_of(world, who.body).x, 0, 0.5f);
    CONTROL(who, .throttle = -0.25f);
    run(world, top / 5 + 5);
    expect_equal(phy_vehicle_state_of(world, who.vehicle).gear, -1);
    expect_between(forward_speed(who), -top / 4, -3);
}

static void the_default_car_neither_spins_nor_rolls_over_in_a_slalom(void) {
    const float speed = (float[]){5, 20, 50}[CHOOSE("5 m/s", "20 m/s", "50 m/s")];
    const car who = add_car_on_road(SALOON, vary("friction", 0.707f, 0.3f, 1), speed);
    const float throttle = (float)CHOOSE("coasting", "at full throttle");
    const float lock = CHOOSE("full lock", "a little") ? 0.15f : 1;
    float worst = 0;
    while (phy_world_time(who.world) < 5) {
        CONTROL(who, .throttle = throttle, .steering = (int)phy_world_time(who.world) % 2 ? lock : -lock);
        step(who.world, 1);
        expect_above(uprightness(who), cosf(10 * DEGREE));
        worst = fmaxf(worst, acosf(fminf((forward_speed(who) + 0.1f) / speed_of(who.world, who.body), 1)));
    }
    trial_note("the most sideslip: %.1f degrees", (double)(worst / DEGREE));
    expect_below(worst, 25 * DEGREE);
}

static void at_a_crawl_it_turns_about_the_line_of_its_rear_axle(void) {
    const float speed = CHOOSE("forward", "in reverse") ? -1.5f : 1.5f;
    const car who = add_car_on_road(SALOON, 0.707f, speed);
    CONTROL(who, .steering = -1);
    run(who.world, 1.5f);
    const float radius = forward_speed(who) / phy_body_angular_velocity(who.world, who.body).y;
    expect_near(radius, 2.7f / tanf(0.6f), 0.03f * radius);
    expect_near(1 / tanf(wheel_state(who, 0).steering) - 1 / tanf(wheel_state(who, 1).steering), 1.602f / 2.7f, 1e-3f);
}

static void a_differential_passes_torque_to_the_wheel_that_grips_as_its_bias_says(void) {
    phy_world *world = make_road_world(vary_rate());
    ADD(world, .type = PHY_STATIC, .shape = box(5, 1, 50), .at = {5, -1, 0}, .friction = 0.05f * 0.05f);
    ADD(world, .type = PHY_STATIC, .shape = box(5, 1, 50), .at = {-5, -1, 0}, .friction = 1);
    const car who = add_car(world, SALOON, phy_pose_identity(), 0);
    phy_vehicle_settings settings = phy_vehicle_settings_of(world, who.vehicle);
    settings.aids = 0;
    settings.engine.inertia /= 100;
    settings.axle_bias = (float[]){1, 3, INFINITY}[CHOOSE("open", "limited-slip", "locked")];
    expect_ok(phy_vehicle_set_settings(world, who.vehicle, settings));
    CONTROL(who, .throttle = 0.5f, .gear = 1);
    run(world, 2);
    const phy_wheel_state icy = wheel_state(who, 2), dry = wheel_state(who, 3);
    if (settings.axle_bias < INFINITY) { /* each wheel's torque also meets its rolling resistance */
        expect_near((dry.forward_force + 0.015f * dry.load) / (icy.forward_force + 0.015f * icy.load),
                    settings.axle_bias, 0.3f * settings.axle_bias);
        expect_above(icy.spin, 2 * dry.spin);
    } else {
        expect_near(icy.spin, dry.spin, 0.02f * dry.spin);
    }
}

/* Each side's springs have the rate (1 + anti_roll) k in roll, and gravity leans on the tilted body as well. */
static void an_anti_roll_bar_stiffens_roll_and_cargo_sinks_the_springs_by_their_rate(void) {
    const car who = add_car_on_road(SALOON, 0.707f, 0);
    const float bar = vary("anti_roll", 0.5f, 0, 4), torque = 1500, weight = 3000;
    phy_wheel wheel;
    for (size_t i = 0; i < 4; i++) {
        wheel = phy_vehicle_wheel(who.world, who.vehicle, i);
        wheel.anti_roll = bar;
        expect_ok(phy_vehicle_set_wheel(who.world, who.vehicle, i, wheel));
    }
    const float rate = 4 * wheel.sprung_mass * powf(2 * PHY_PI * wheel.frequency, 2);
    const bool rolls = CHOOSE("cargo", "roll");
    while (phy_world_time(who.world) < 3) {
        expect_ok(
            phy_body_apply_support(who.world, who.body, vec(0, rolls ? 0 : -weight, 0), vec(0, 0, rolls ? torque : 0)));
        step(who.world, 1);
    }
    const float roll = torque / (rate * (1 + bar) * wheel.position.x * wheel.position.x - 1400 * GRAVITY * 0.5475f);
    if (rolls) {
        expect_near(phy_quat_to_rotation_vector(phy_body_pose(who.world, who.body).rotation).z, roll, 0.05f * roll);
    } else {
        expect_near(-height_of(who.world, who.body), weight / rate, 0.15f * weight / rate);
    }
}

static void each_wheel_takes_its_friction_from_the_triangle_under_it(void) {
    phy_world *world = make_road_world(60);
    const bool is_field = CHOOSE("triangles", "heightfield");
    phy_mesh_def def = is_field ? grid_heightfield_def(20, 4, NULL) : grid_mesh_def(20, 4, NULL);
    const phy_vec3 corner = is_field ? grid_corner(20, 4) : ORIGIN;
    const phy_shape plain = own_mesh(phy_mesh_create(&def));
    phy_material materials[2] = {phy_material_default(), phy_material_default()};
    materials[1].friction = 0.09f;
    materials[1].surface = 7;
    uint16_t *kinds = allocate_for_trial(800, sizeof *kinds);
    for (size_t i = 0; i < 800; i++) {
        phy_vec3 corners[3];
        expect_ok(phy_mesh_triangle(plain.mesh, i, corners));
        kinds[i] = corners[0].z + corners[1].z + corners[2].z + 3 * corner.z > 0;
    }
    def.materials = materials;
    def.material_count = 2;
    def.triangle_materials = kinds;
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)), .at = corner);
    const car who = add_car(world, SALOON, phy_pose_at(0, 0, -10), 16);
    CONTROL(who, .brake = 1);
    run(world, 6);
    const float expected = (16 * 16 - 2 * sqrtf(0.5f) * GRAVITY * 10) / (2 * 0.3f * GRAVITY);
    expect_near(position_of(world, who.body).z, expected, 0.06f * expected);
    expect_equal(wheel_state(who, 0).ground.surface, 7);
    expect_near(wheel_state(who, 0).friction, 0.3f, 1e-6f);
}

static void it_takes_a_kerb_at_any_speed(void) {
    const float speed = (float[]){1, 8, 30}[CHOOSE("1 m/s", "8 m/s", "30 m/s")];
    const car who = add_car_on_road(SALOON, 0.707f, speed);
    const float height = vary("kerb", 0.12f, 0.05f, 0.15f);
    ADD(who.world, .type = PHY_STATIC, .shape = box(50, height, 100), .at = {0, 0, 103});
    phy_vehicle_settings settings = phy_vehicle_settings_of(who.world, who.vehicle);
    settings.cast = (phy_wheel_cast)CHOOSE("cylinders", "rays");
    expect_ok(phy_vehicle_set_settings(who.world, who.vehicle, settings));
    float highest = 0;
    while (phy_world_time(who.world) < 2 + 5 / speed) {
        CONTROL(who, .throttle = cruise(who, speed));
        step(who.world, 1);
        highest = fmaxf(highest, height_of(who.world, who.body));
    }
    trial_note("overshoot: %.3f m", (double)(highest - height));
    expect_below(highest, 1.5f * height);
    expect_near(height_of(who.world, who.body), height, 0.01f);
    expect_near(forward_speed(who), speed, 0.5f);
}

static void it_flies_off_a_ramp_on_a_parabola_and_lands_on_its_wheels(void) {
    const car who = add_car_on_road(CHOOSE_KIND(), 0.707f, 18);
    const phy_quat incline = phy_quat_from_axis_angle(X_AXIS, -8 * DEGREE);
    ADD(who.world, .type = PHY_STATIC, .shape = box(5, 1, 8), .turn = incline,
        .at = phy_vec3_add(vec(0, 0, 6), phy_quat_rotate(incline, vec(0, -1, 4))));
    int flying = 0;
    while (phy_world_time(who.world) < 5) {
        const phy_vec3 before = phy_body_linear_velocity(who.world, who.body);
        const float start = (float)phy_world_time(who.world);
        step(who.world, 1);
        if (phy_vehicle_state_of(who.world, who.vehicle).wheels_on_ground == 0 &&
            height_of(who.world, who.body) > 1.5f) {
            const float fall = GRAVITY * ((float)phy_world_time(who.world) - start);
            expect_vector(phy_body_linear_velocity(who.world, who.body), phy_vec3_add(before, vec(0, -fall, 0)), 1e-3f);
            flying++;
        }
        expect_below(speed_of(who.world, who.body), 18.2f);
    }
    expect_above(flying, 5);
    expect_above(uprightness(who), 0.999f);
    expect_above(forward_speed(who), 10);
}

static void a_rollover_gains_no_energy_and_ends_asleep(void) {
    const car who = add_car_on_road(CHOOSE_KIND(), 0.9f, 0);
    expect_ok(phy_body_teleport(who.world, who.body, phy_pose_at(0, 2, 0)));
    expect_ok(phy_body_set_linear_velocity(who.world, who.body, vec(8, 0, 3)));
    expect_ok(phy_body_set_angular_velocity(who.world, who.body, vec(0, 0.5f, -vary("spin", 5, 3, 10))));
    CONTROL(who, .brake = 1);
    const float energy = energy_of(who.world, who.body);
    while (phy_body_is_awake(who.world, who.body) && phy_world_time(who.world) < 15) {
        step(who.world, 1);
        expect_below(energy_of(who.world, who.body), 1.01f * energy);
    }
    expect(!phy_body_is_awake(who.world, who.body));
}

static void it_drives_alike_whichever_axes_are_up_and_forward(void) {
    const car usual = add_car_on_road(SALOON, 0.707f, 0);
    const phy_quat of_world = phy_quat_between(Y_AXIS, vary_direction("the world's up", Z_AXIS));
    const phy_quat of_body = phy_quat_between(Z_AXIS, vary_direction("the body's forward", X_AXIS));
    phy_world *world = make_road_world((float)round(1 / phy_world_definition(usual.world).fixed_dt));
    expect_ok(phy_world_set_gravity(world, phy_quat_rotate(of_world, vec(0, -GRAVITY, 0))));
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .turn = of_world);
    phy_body_def body = phy_body_def_default(PHY_DYNAMIC);
    body.pose.rotation = phy_quat_multiply(of_world, phy_quat_inverse(of_body));
    body.mass = 1400;
    phy_vehicle_def def = phy_vehicle_def_default(add_body(world, &body));
    phy_collider_def shell = phy_collider_definition(usual.world, collider_of(usual.world, usual.body));
    shell.pose = phy_pose_multiply(phy_pose_make(ORIGIN, of_body), shell.pose);
    add_collider(world, def.body, &shell);
    def.forward = phy_quat_rotate(of_body, Z_AXIS);
    def.up = phy_quat_rotate(of_body, Y_AXIS);
    const car turned = add_vehicle(world, &def), both[] = {usual, turned};
    for (size_t i = 0; i < 2; i++) {
        CONTROL(both[i], .throttle = 0.4f, .steering = 0.2f);
        run(both[i].world, 3);
    }
    expect_below(position_of(usual.world, usual.body).x, -1); /* its right */
    expect_vector(phy_quat_unrotate(of_world, position_of(world, turned.body)), position_of(usual.world, usual.body),
                  0.05f);
}

static void it_drives_in_a_2d_world(void) {
    phy_world *world = make_flat_world();
    expect_ok(phy_world_set_callbacks(world, step_vehicles, NULL, NULL));
    const bool is_flat = CHOOSE("solids", "2D shapes");
    const phy_vec2 line[] = {{-10, 0}, {5, 0}, {15, 1}, {200, 1}};
    ADD(world, .type = PHY_STATIC,
        .shape = is_flat ? own_mesh(phy_mesh_create_chain(line, 4, false)) : phy_shape_plane());
    phy_vehicle_def def = phy_vehicle_def_default(
        ADD(world, .shape = is_flat ? phy_shape_rectangle((phy_vec2){2.1f, 0.3f}) : box(2.1f, 0.3f, 0.9f),
            .at = {0, 0.6f, 0}));
    expect_failure(phy_vehicle_create(world, &def).id == 0, PHY_ERROR_INVALID);
    def.forward = X_AXIS;
    const car who = add_vehicle(world, &def);
    CONTROL(who, .throttle = 1);
    run(world, 4);
    expect_between(phy_body_linear_velocity(world, who.body).x, 15, 4 * 0.85f * GRAVITY);
    CONTROL(who, .brake = 1);
    run(world, 2);
    settle(world, who.body, 5);
    expect_near(height_of(world, who.body), 0.5475f + is_flat, 0.005f);
}

static void it_pushes_back_on_a_raft_with_the_momentum_that_it_gains(void) {
    phy_world *world = make_road_world(vary_rate());
    const float mass = vary("raft", 2000, 300, 1e5f);
    const phy_body raft = ADD(world, .shape = box(3, 0.1f, 60), .at = {0, -0.1f, 0}, .mass = mass,
                              .locks = PHY_LOCK_Y | PHY_LOCK_RX | PHY_LOCK_RZ);
    const car who = add_car(world, SALOON, phy_pose_identity(), 0);
    CONTROL(who, .throttle = 0.5f);
    run(world, 1.5f);
    const float momentum = momentum_of(world, who.body).z;
    expect_above(momentum, 1400);
    expect_near(momentum_of(world, raft).z, -momentum, 1e-3f * momentum);
    CONTROL(who, .brake = 1);
    run(world, 3);
    expect_below(speed_of(world, raft) + speed_of(world, who.body), 0.02f);
}

static void a_weighbridge_sinks_by_its_weight_and_rises_when_it_has_gone(void) {
    phy_world *world = make_road_world(vary_rate());
    const float mass = vary("plate", 300, 100, 5000), stiffness = 2e5f;
    const phy_body plate = ADD(world, .shape = box(2, 0.1f, 3), .at = {0, -0.1f, 0}, .mass = mass);
    const phy_joint spring = add_slider(world, NO_BODY, plate, Y_AXIS);
    DRIVE(world, spring, .stiffness = stiffness, .damping = sqrtf(stiffness * (mass + 1400)));
    const car who = add_car(world, SALOON, phy_pose_identity(), 0);
    run(world, 3);
    settle(world, who.body, 5);
    settle(world, plate, 5);
    expect_near(-coordinate_of(world, spring) * stiffness, (mass + 1400) * GRAVITY, 0.02f * 1400 * GRAVITY);
    if (CHOOSE("it is lifted off", "its wheels are taken")) {
        expect_ok(phy_body_set_pair_excluded(world, plate, who.body, true));
        expect_ok(phy_vehicle_destroy(world, who.vehicle));
    } else {
        expect_ok(phy_body_teleport(world, who.body, phy_pose_at(20, 0, 0)));
    }
    run(world, 3);
    expect_near(-coordinate_of(world, spring) * stiffness, mass * GRAVITY, 0.02f * 1400 * GRAVITY);
}

static void it_crosses_loose_planks_and_pebbles_without_shooting_them_away(void) {
    const car who = add_car_on_road(SALOON, 0.707f, 4);
    const bool pebbles = CHOOSE("planks", "pebbles");
    phy_body litter[6];
    for (size_t i = 0; i < COUNT(litter); i++) {
        litter[i] = ADD(who.world, .shape = pebbles ? cube(0.02f) : box(1.5f, 0.02f, 0.25f),
                        .at = {pebbles ? 0.8f : 0, 0.02f, 3 + 0.6f * (float)i}, .mass = pebbles ? 0.1f : 15);
    }
    float fastest = 0;
    while (phy_world_time(who.world) < 2.5) {
        CONTROL(who, .throttle = cruise(who, 4));
        step(who.world, 1);
        for (size_t i = 0; i < COUNT(litter); i++) {
            fastest = fmaxf(fastest, speed_of(who.world, litter[i]));
        }
        expect_above(uprightness(who), cosf(5 * DEGREE));
    }
    trial_note("the fastest litter: %.2f m/s", (double)fastest);
    expect_below(fastest, 10);
    expect_near(forward_speed(who), 4, 0.5f);
}

static void step_vehicles_and_water(phy_world *world, double dt, void *context) {
    step_vehicles(world, dt, context);
    expect_ok(phy_water_before_step(world, NULL));
}

static void it_sleeps_on_a_ferry_that_floats_at_the_draft_of_both(void) {
    phy_world *world = make_road_world(vary_rate());
    expect_ok(phy_world_set_callbacks(world, step_vehicles_and_water, NULL, NULL));
    expect(phy_water_create(world, (phy_water_def[]){phy_water_def_default()}).id != 0);
    const float mass = vary("ferry", 2000, 300, 10000), draft = (mass + 1400) / 40000;
    const phy_body ferry = ADD(world, .shape = box(2, 0.4f, 5), .at = {0, 0.3f, 0}, .mass = mass);
    const car who = add_car(world, SALOON, phy_pose_at(0.3f, 0.7f, 1), 0);
    CONTROL(who, .handbrake = 1);
    run(world, 12);
    expect_equal(phy_world_stats(world).awake_bodies, 0);
    expect_near(0.4f - height_of(world, ferry), draft, 0.01f * draft);
}

static void extreme_wheels_still_hold_it_up_drive_it_and_stop_it(void) {
    const car who = add_car_on_road(SALOON, 0.707f, 0);
    const unsigned kind = CHOOSE("stiff springs", "no travel", "stiff dampers and bars", "no inertia");
    for (size_t i = 0; i < 4; i++) {
        phy_wheel wheel = phy_vehicle_wheel(who.world, who.vehicle, i);
        wheel.frequency = kind == 0 ? 20 : wheel.frequency;
        wheel.travel = kind == 1 ? 0 : wheel.travel;
        wheel.damping_ratio = kind == 2 ? 5 : wheel.damping_ratio;
        wheel.anti_roll = kind == 2 ? 20 : wheel.anti_roll;
        wheel.inertia = kind == 3 ? 1e-4f : wheel.inertia;
        expect_ok(phy_vehicle_set_wheel(who.world, who.vehicle, i, wheel));
    }
    CONTROL(who, .throttle = 1, .steering = 0.3f);
    run(who.world, 3);
    expect_between(forward_speed(who), 10, 13); /* where its turn of 15 m takes all the grip */
    CONTROL(who, .brake = 1);
    settle(who.world, who.body, 10);
    expect_near(height_of(who.world, who.body), 0, 0.002f);
}

static void it_rides_whatever_moves_under_it(void) {
    phy_world *world = make_road_world(vary_rate());
    const unsigned kind = CHOOSE("a lift", "a turntable", "a belt");
    const phy_body floor = ADD(world, .type = PHY_KINEMATIC, .shape = box(30, 0.5f, 30), .at = {0, -0.5f, 0});
    const car who = add_car(world, SALOON, phy_pose_at(5, 0, 0), 0);
    CONTROL(who, .handbrake = 1);
    settle(world, who.body, 5);
    phy_material belt = phy_material_default();
    belt.surface_velocity = vec(0.5f, 0, 1);
    if (kind == 2) {
        require_feature(PHY_FEATURE_SURFACES);
        set_material(world, floor, belt);
    } else {
        expect_ok(kind == 0 ? phy_body_set_linear_velocity(world, floor, vec(1, 0.5f, 0.5f))
                            : phy_body_set_angular_velocity(world, floor, vec(0, 0.3f, 0)));
    }
    run(world, 3);
    const phy_pose start = phy_pose_relative(phy_body_pose(world, floor), phy_body_pose(world, who.body));
    run(world, 3);
    const phy_pose end = phy_pose_relative(phy_body_pose(world, floor), phy_body_pose(world, who.body));
    expect_vector(phy_vec3_sub(end.position, start.position), phy_vec3_scale(belt.surface_velocity, kind == 2 ? 3 : 0),
                  0.001f);
    expect_near(end.position.y, 0.5f, 0.002f);
}

static void a_sleeper_falls_when_it_loses_its_ground(void) {
    phy_world *world = make_road_world(60);
    const phy_body floor = ADD(world, .type = PHY_STATIC, .shape = box(5, 0.5f, 5), .at = {0, -0.5f, 0});
    const car who = add_car(world, SALOON, phy_pose_identity(), 0);
    settle(world, who.body, 5);
    run(world, 1);
    expect(!phy_body_is_awake(world, who.body));
    switch (CHOOSE("destroyed", "disabled", "moved", "shrunk", "filtered")) {
    case 0:
        expect_ok(phy_body_destroy(world, floor));
        break;
    case 1:
        expect_ok(phy_body_set_enabled(world, floor, false));
        break;
    case 2:
        expect_ok(phy_body_teleport(world, floor, phy_pose_at(0, -10, 0)));
        break;
    case 3:
        expect_ok(phy_collider_set_shape(world, collider_of(world, floor), cube(0.01f)));
        break;
    default:
        expect_ok(phy_collider_set_filter(world, collider_of(world, floor), (phy_filter){0, 0}));
    }
    run(world, 0.25f);
    expect_near(speed_of(world, who.body), GRAVITY / 4, 0.01f);
}

static void it_sleeps_with_its_cargo_and_its_trailer_and_tows_them_away(void) {
    const car who = add_car_on_road(SALOON, 0.707f, 0);
    const phy_body cargo =
        ADD(who.world, .shape = box(0.4f, 0.1f, 0.4f), .at = {0, 0.95f, 0}, .mass = 100, .friction = 2);
    phy_vehicle_def def =
        phy_vehicle_def_default(ADD(who.world, .shape = box(0.7f, 0.2f, 1), .at = {0, 0.6f, -4.3f}, .mass = 500));
    phy_wheel wheels[] = {phy_wheel_default(vec(0.8f, -0.3f, -0.2f), 0.3f),
                          phy_wheel_default(vec(-0.8f, -0.3f, -0.2f), 0.3f)};
    wheels[0].drive = wheels[1].drive = 0;
    def.wheels = wheels;
    def.wheel_count = 2;
    const car trailer = add_vehicle(who.world, &def);
    add_joint(who.world, phy_joint_def_spherical(who.world, who.body, trailer.body, vec(0, 0.5f, -2.3f), Z_AXIS));
    run(who.world, 1);
    settle(who.world, who.body, 5);
    run(who.world, 1);
    expect_equal(phy_world_stats(who.world).awake_bodies, 0);
    CONTROL(who, .throttle = 0.4f, .steering = 0.1f);
    run(who.world, 4);
    expect_between(forward_speed(trailer), 5, 15);
    expect_near(speed_of(who.world, cargo), forward_speed(trailer), 0.2f);
    expect_above(uprightness(trailer), 0.99f);
}

MAIN(COSTLY_CASE(it_sleeps_on_a_ferry_that_floats_at_the_draft_of_both, 2),
     COSTLY_CASE(extreme_wheels_still_hold_it_up_drive_it_and_stop_it, 2), CASE(it_drives_in_a_2d_world),
     COSTLY_CASE(a_dropped_vehicle_sleeps_where_it_was_modelled_with_its_weight_on_its_wheels, 3),
     COSTLY_CASE(a_turn_of_0_4_g_has_the_yaw_rate_of_the_bicycle_model, 3),
     COSTLY_CASE(locked_wheels_stop_in_v_squared_over_2_mu_g, 3),
     COSTLY_CASE(anti_lock_brakes_stop_shorter_with_the_wheels_turning, 3),
     COSTLY_CASE(parked_on_20_degrees_it_does_not_creep_and_sleeps, 2),
     COSTLY_CASE(a_parked_vehicle_holds_against_a_steady_pull_and_rolls_once_released, 2),
     COSTLY_CASE(it_runs_up_through_its_gears_to_its_top_speed_then_stops_and_reverses, 1),
     COSTLY_CASE(the_default_car_neither_spins_nor_rolls_over_in_a_slalom, 2),
     COSTLY_CASE(at_a_crawl_it_turns_about_the_line_of_its_rear_axle, 3),
     COSTLY_CASE(a_differential_passes_torque_to_the_wheel_that_grips_as_its_bias_says, 3),
     COSTLY_CASE(an_anti_roll_bar_stiffens_roll_and_cargo_sinks_the_springs_by_their_rate, 3),
     CASE(each_wheel_takes_its_friction_from_the_triangle_under_it), COSTLY_CASE(it_takes_a_kerb_at_any_speed, 2),
     COSTLY_CASE(it_flies_off_a_ramp_on_a_parabola_and_lands_on_its_wheels, 2),
     COSTLY_CASE(a_rollover_gains_no_energy_and_ends_asleep, 2),
     COSTLY_CASE(it_drives_alike_whichever_axes_are_up_and_forward, 2),
     COSTLY_CASE(it_pushes_back_on_a_raft_with_the_momentum_that_it_gains, 3),
     COSTLY_CASE(a_weighbridge_sinks_by_its_weight_and_rises_when_it_has_gone, 2),
     COSTLY_CASE(it_crosses_loose_planks_and_pebbles_without_shooting_them_away, 2),
     COSTLY_CASE(it_rides_whatever_moves_under_it, 2), CASE(a_sleeper_falls_when_it_loses_its_ground),
     COSTLY_CASE(it_sleeps_with_its_cargo_and_its_trailer_and_tows_them_away, 2))
