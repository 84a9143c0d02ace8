/* Vehicles and water. */
#include "calls.h"

static phy_vehicle vehicle(player *p) {
    return (phy_vehicle){some_id(p, VEHICLE)};
}

static phy_water water(player *p) {
    return (phy_water){some_id(p, WATER)};
}

static phy_wheel wheel(player *p) {
    phy_wheel made = phy_wheel_default(vector(p, 1), 0.3f);
    if (chance(p, 2)) {
        made.radius = number(p, 0.1f, 1);
        made.sprung_mass = chance(p, 2) ? 0 : number(p, 1, 500);
        made.inertia = chance(p, 2) ? 0 : number(p, 0.01f, 5);
        made.travel = number(p, 0, 0.5f);
        made.frequency = number(p, 0.5f, 10);
        made.damping_ratio = number(p, 0, 2);
        made.anti_roll = number(p, 0, 3);
        made.steering = number(p, -1, 1);
        made.drive = chance(p, 2) ? 0 : number(p, 0, 2);
        made.handbrake = number(p, 0, 3);
        made.tire.friction = number(p, 0, 2);
    }
    return made;
}

static phy_vehicle_settings vehicle_settings(player *p) {
    phy_vehicle_settings made = phy_vehicle_def_default((phy_body){0}).settings;
    if (chance(p, 2)) {
        made.engine.max_torque = number(p, 0, 500);
        made.engine.max_rpm = number(p, 2000, 9000);
        made.gearbox.gear_count = (uint32_t)choice(p, 6) + 1;
        made.axle_bias = chance(p, 2) ? INFINITY : number(p, 1, 5);
        made.center_bias = chance(p, 2) ? INFINITY : number(p, 1, 5);
        made.aids = (uint32_t)choice(p, 16);
        made.drag = number(p, 0, 2);
        made.downforce = number(p, 0, 2);
        made.cast = (phy_wheel_cast)choice(p, 2);
        made.filter = filter(p);
    }
    return made;
}

static phy_vehicle_controls controls(player *p) {
    phy_vehicle_controls made = {.gear = chance(p, 4) ? choice(p, 4) - 1 : 0};
    made.throttle = number(p, -0.5f, 1);
    made.steering = number(p, -1, 1);
    made.brake = chance(p, 3) ? number(p, 0, 1) : 0;
    made.handbrake = chance(p, 3) ? number(p, 0, 1) : 0;
    return made;
}

static phy_water_settings water_settings(player *p) {
    phy_water_settings made = phy_water_def_default().settings;
    made.bounds.upper.y = number(p, 0, 2);
    if (chance(p, 2)) {
        made.bounds.lower = phy_vec3_sub(vector(p, 1), (phy_vec3){2, 2, 2});
        made.bounds.upper.x = number(p, 0, 3);
        made.density = number(p, 1, 3000);
        made.current = vector(p, 2);
        made.drag = number(p, 0, 5);
        made.damping = number(p, 0, 1);
        made.viscosity = number(p, 0, 10);
        made.wavelength = number(p, 1, 20);
        made.filter = filter(p);
    }
    return made;
}

static float wave(phy_water of, phy_vec3 point, double time, void *height) {
    (void)of;
    return *(const float *)height * (float)sin(point.x + time);
}

#define WAVES(p) (chance(p, 2) ? NULL : &(phy_waves){wave, (float[]){number(p, 0, 1)}})

#define SETTERS(X)                                                                                                     \
    X(1, phy_vehicle_destroy, vehicle(p))                                                                              \
    X(10, phy_vehicle_before_step, vehicle(p))                                                                         \
    X(4, phy_vehicle_set_controls, vehicle(p), controls(p))                                                            \
    X(1, phy_vehicle_set_settings, vehicle(p), vehicle_settings(p))                                                    \
    X(1, phy_vehicle_set_wheel, vehicle(p), (size_t)choice(p, 4), wheel(p))                                            \
    X(1, phy_vehicle_reset, vehicle(p))                                                                                \
    X(1, phy_water_destroy, water(p))                                                                                  \
    X(6, phy_water_before_step, WAVES(p))                                                                              \
    X(1, phy_water_set_settings, water(p), water_settings(p))
SETTERS(DEFINE_CALL)

/* Its node is remembered too, so that other calls meddle with it. */
static phy_status vehicle_create(player *p) {
    phy_vehicle_def def = phy_vehicle_def_default(body(p));
    phy_wheel wheels[6];
    def.wheel_count = chance(p, 3) ? 0 : 1 + pick(p, COUNT(wheels));
    for (size_t i = 0; i < def.wheel_count; i++) {
        wheels[i] = wheel(p);
    }
    def.wheels = def.wheel_count > 0 ? required(p, wheels) : NULL;
    def.forward = spoiled(p, 6) ? vector(p, 1) : (phy_vec3){1, 0, 0};
    def.settings = vehicle_settings(p);
    const phy_vehicle made = phy_vehicle_create(world(p), given(p, &def));
    remember(p, NODE, chance(p, 2) ? made.id : 0);
    return created(p, VEHICLE, made.id);
}

static phy_status water_create(player *p) {
    phy_water_def def = phy_water_def_default();
    def.pose = chance(p, 4) ? pose(p) : def.pose;
    def.settings = water_settings(p);
    def.name = name(p);
    const phy_water made = phy_water_create(world(p), given(p, &def));
    if (made.id != 0 && chance(p, 2)) {
        remember(p, BODY, phy_water_body(p->world, made).id);
    }
    return created(p, WATER, made.id);
}

static phy_status vehicle_getters(player *p) {
    const phy_world *w = world(p);
    const phy_vehicle v = vehicle(p);
    const size_t index = (size_t)choice(p, 4);
    READ(phy_vehicle_body(w, v));
    READ(phy_vehicle_settings_of(w, v));
    READ(phy_vehicle_state_of(w, v));
    READ(phy_vehicle_wheel_count(w, v));
    READ(phy_vehicle_wheel(w, v, index));
    READ(phy_vehicle_wheel_state(w, v, index));
    return recorded();
}

static phy_status water_getters(player *p) {
    const phy_world *w = world(p);
    const phy_water of = water(p);
    READ(phy_water_settings_of(w, of));
    READ(phy_water_sample_at(w, of, vector(p, 3), WAVES(p)));
    phy_clear_error();
    const phy_submersion found = phy_water_submersion(w, of, body(p), WAVES(p));
    player_expect(p, found.fraction >= 0 && found.fraction <= 1, "a submerged fraction is from 0 to 1");
    player_note(p, &found, sizeof found);
    return recorded();
}

static phy_status list_vehicles(player *p) {
    const size_t count = chance(p, 2) ? phy_world_vehicles(world(p), required(p, (phy_vehicle[2]){0}), 2)
                                      : phy_world_waters(world(p), required(p, (phy_water[2]){0}), 2);
    player_note(p, &count, sizeof count);
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(3, vehicle_create, 0), CALL(2, water_create, 0),
                                    CALL(1, vehicle_getters, 0), CALL(1, water_getters, 0), CALL(1, list_vehicles, 0)};

const call_topic vehicle_calls = {calls, COUNT(calls), 3};
