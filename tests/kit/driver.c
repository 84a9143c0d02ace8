#include "driver.h"

void step_vehicles(phy_world *world, double dt, void *context) {
    (void)dt, (void)context;
    phy_vehicle vehicles[4];
    const size_t count = phy_world_vehicles(world, vehicles, COUNT(vehicles));
    for (size_t i = 0; i < count; i++) {
        expect_ok(phy_vehicle_before_step(world, vehicles[i]));
    }
}

phy_world *make_road_world(float rate) {
    phy_world_def def = world_def();
    def.fixed_dt = 1.0 / rate;
    def.before_step = step_vehicles;
    return make_world_from(&def);
}

float vary_rate(void) {
    return roundf(vary("steps a second", 60, 30, 240));
}

phy_body add_road(phy_world *world, float friction) {
    return ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = friction * friction);
}

car add_vehicle(phy_world *world, const phy_vehicle_def *def) {
    const phy_vehicle vehicle = phy_vehicle_create(world, def);
    expect_ok(vehicle.id != 0 ? PHY_OK : phy_last_error().status);
    return (car){world, def->body, vehicle};
}

static size_t add_axle(phy_wheel *wheels, phy_vec3 left, float radius, float steering, float drive) {
    for (int i = 0; i < 2; i++) {
        wheels[i] = phy_wheel_default(vec(i ? -left.x : left.x, radius, left.z), radius);
        wheels[i].steering = steering;
        wheels[i].drive = drive;
        wheels[i].handbrake = steering == 0 ? 3 : 0;
    }
    return left.x != 0 ? 2 : 1;
}

car add_car(phy_world *world, car_kind kind, phy_pose pose, float speed) {
    static const struct {
        phy_vec3 half;
        float height, mass;
    } bodies[] = {{{0.9f, 0.3f, 2.1f}, 0.5475f, 1400},
                  {{0.4f, 0.12f, 0.8f}, 0.22f, 200},
                  {{1.25f, 0.6f, 4.5f}, 1.2f, 30000},
                  {{0.4f, 0.15f, 1.2f}, 0.35f, 400}};
    const phy_body body = ADD(world, .shape = phy_shape_box(bodies[kind].half), .offset = {0, bodies[kind].height, 0},
                              .at = pose.position, .turn = pose.rotation, .mass = bodies[kind].mass, .name = "car",
                              .velocity = phy_quat_rotate(pose.rotation, vec(0, 0, speed)));
    phy_vehicle_def def = phy_vehicle_def_default(body);
    phy_wheel wheels[8];
    size_t count = 0;
    if (kind == KART) {
        count += add_axle(wheels, vec(0.55f, 0, 0.6f), 0.13f, 0.5f, 0);
        count += add_axle(wheels + count, vec(0.6f, 0, -0.45f), 0.14f, 0, 1);
        def.settings.axle_bias = INFINITY;
    } else if (kind == TRUCK) {
        for (int axle = 0; axle < 4; axle++) {
            count += add_axle(wheels + count, vec(1.15f, 0, (float[]){3.2f, 1.6f, -1.7f, -3.1f}[axle]), 0.6f,
                              (float[]){0.6f, 0.45f, 0, 0}[axle], 1);
        }
    } else if (kind == TRIKE) {
        count += add_axle(wheels, vec(0, 0, 1.3f), 0.3f, 0.5f, 0);
        count += add_axle(wheels + count, vec(0.8f, 0, -0.6f), 0.3f, 0, 1);
    }
    def.wheels = count > 0 ? wheels : NULL;
    def.wheel_count = count;
    return add_vehicle(world, &def);
}

float forward_speed(car who) {
    return phy_vec3_dot(phy_body_linear_velocity(who.world, who.body),
                        phy_quat_rotate(phy_body_pose(who.world, who.body).rotation, Z_AXIS));
}

float uprightness(car who) {
    return phy_quat_rotate(phy_body_pose(who.world, who.body).rotation, Y_AXIS).y;
}

float cruise(car who, float speed) {
    return fminf(fmaxf(0.15f + 0.5f * (speed - forward_speed(who)), 0), 1);
}

void settle(phy_world *world, phy_body body, float seconds) {
    const double end = phy_world_time(world) + seconds;
    do {
        step(world, 1);
    } while (phy_body_is_awake(world, body) && phy_world_time(world) < end);
    expect(!phy_body_is_awake(world, body));
}
