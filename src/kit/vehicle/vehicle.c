/* Making, changing and reading vehicles. */
#include "kit/list.h"
#include "kit/vehicle/derive.h"
#include "kit/vehicle/ground.h"
#include "kit/vehicle/wheel.h"

/* m/s^2: what springs are made for in a world without gravity, where the game supplies its own. */
static const float STANDARD_GRAVITY = 9.81f;

phy_wheel phy_wheel_default(phy_vec3 position, float radius) {
    return (phy_wheel){.position = position,
                       .radius = radius,
                       .width = 0.6f * radius,
                       .travel = 0.6f * radius,
                       .damping_ratio = 0.5f,
                       .anti_roll = 0.5f,
                       .drive = 1,
                       .brake = 2.5f,
                       .tire = {.friction = 1, .peak = 1.15f, .slip_stiffness = 20, .rolling_resistance = 0.015f}};
}

void phy_vehicle_def_init(phy_vehicle_def *def, size_t size, phy_body body) {
    const phy_vehicle_def full = {
        .body = body,
        .forward = {0, 0, 1},
        .up = {0, 1, 0},
        .settings = {.engine = {.idle_rpm = 900,
                                .max_rpm = 6500,
                                .braking = 0.15f,
                                .torque_curve = {0.5f, 0.65f, 0.85f, 0.95f, 1, 1, 0.95f, 0.8f}},
                     .gearbox = {.gear_count = 6,
                                 .ratios = {3.6f, 2.3f, 1.6f, 1.2f, 0.93f, 0.75f},
                                 .reverse = 3.6f,
                                 .shift_time = 0.2f},
                     .axle_bias = 1,
                     .center_bias = 1,
                     .aids = PHY_AUTOMATIC_GEARS | PHY_TRACTION_CONTROL | PHY_STABILITY_CONTROL,
                     .filter = {1, UINT32_MAX}}};
    phyi_write_def(def, size, &full, sizeof full);
}

static bool check_body(const phy_world *world, phy_body body) {
    if (!phy_body_is_valid(world, body)) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "its body is none, was destroyed, or was never issued by this world");
        return false;
    }
    return (phy_body_type_of(world, body) == PHY_DYNAMIC || PHYI_REFUSE("its body must be dynamic")) &&
           (phy_body_vehicle(world, body).id == 0 || PHYI_REFUSE("its body is a vehicle already"));
}

/* It also squares `forward` with `up`. */
static bool check_axes(const phy_world *world, phy_vehicle_def *def) {
    if (!phyi_check_direction("forward", &def->forward) || !phyi_check_direction("up", &def->up)) {
        return false;
    }
    const float cosine = phy_vec3_dot(def->forward, def->up);
    def->forward = phy_vec3_normalize(phy_vec3_add_scaled(def->forward, def->up, -cosine));
    return (fabsf(cosine) < 0.02f ||
            PHYI_REFUSE("forward and up have a dot product of %g; they must be at right angles", (double)cosine)) &&
           (phy_world_definition(world).dimension != PHY_2D || (def->forward.z == 0 && def->up.z == 0) ||
            PHYI_REFUSE("in a 2D world forward and up must have no z; set forward to (1, 0, 0)"));
}

static bool take_wheels(const phy_world *world, const phy_vehicle_def *def, phyi_vehicle *vehicle) {
    if (def->wheel_count > PHY_MAX_WHEELS) {
        phyi_fail(PHY_ERROR_LIMIT, "it has %zu wheels; the limit is %d", def->wheel_count, PHY_MAX_WHEELS);
        return false;
    }
    if (!def->wheels != (def->wheel_count == 0)) {
        return PHYI_REFUSE("wheels is %s and wheel_count is %zu; set both, or neither", def->wheels ? "set" : "NULL",
                           def->wheel_count);
    }
    vehicle->head.wheel_count = (uint32_t)def->wheel_count;
    for (size_t i = 0; i < def->wheel_count; i++) {
        vehicle->wheels[i] = (phyi_wheel_record){.def = def->wheels[i]};
    }
    return def->wheels || phyi_vehicle_fit_wheels(world, vehicle);
}

/* Leaves nothing behind if it fails. */
static phy_vehicle add_vehicle(phy_world *world, const phy_vehicle_def *def) {
    const float gravity =
        fabsf(phy_body_definition(world, def->body).gravity_scale) * phy_vec3_length(phy_world_gravity(world));
    phyi_vehicle vehicle;
    vehicle.head = (phyi_vehicle_head){.body = def->body,
                                       .settings = def->settings,
                                       .forward = def->forward,
                                       .up = def->up,
                                       .gravity = gravity > 0 ? fminf(gravity, PHYI_LARGEST) : STANDARD_GRAVITY};
    if (!take_wheels(world, def, &vehicle) || !phyi_vehicle_derive(world, &vehicle)) {
        return (phy_vehicle){0};
    }
    phy_node_def node_def = phy_node_def_default();
    node_def.parent = phy_body_node(world, def->body);
    const phy_node node = phy_node_create(world, &node_def);
    if (node.id == 0) {
        return (phy_vehicle){0};
    }
    if (phy_node_attach(world, node, PHYI_VEHICLE_TAG, phyi_vehicle_size(vehicle.head.wheel_count)) != PHY_OK) {
        phy_node_destroy(world, node);
        return (phy_vehicle){0};
    }
    phyi_vehicle_store(world, (phy_vehicle){node.id}, &vehicle);
    return (phy_vehicle){node.id};
}

phy_vehicle phy_vehicle_create(phy_world *world, const phy_vehicle_def *given) {
    if (phy_world_check_editable(world) != PHY_OK) {
        return (phy_vehicle){0};
    }
    phy_vehicle_def def = phy_vehicle_def_default((phy_body){0});
    phyi_error_callbacks_suspend();
    const bool good = phyi_read_def(&def, sizeof def, given, "phy_vehicle_def_default") &&
                      check_body(world, def.body) && check_axes(world, &def);
    const phy_vehicle vehicle = good ? add_vehicle(world, &def) : (phy_vehicle){0};
    phyi_error_callbacks_resume();
    if (vehicle.id == 0) {
        phyi_vehicle_report(world, def.body);
    }
    return vehicle;
}

/* A damaged vehicle can be destroyed too. */
phy_status phy_vehicle_destroy(phy_world *world, phy_vehicle handle) {
    if (phy_world_check_editable(world) != PHY_OK || phyi_vehicle_check_handle(world, handle) != PHY_OK) {
        return phyi_last_status();
    }
    phyi_vehicle vehicle;
    phyi_error_callbacks_suspend();
    const bool is_whole = phyi_vehicle_load(world, handle, &vehicle) == PHY_OK;
    phyi_error_callbacks_resume();
    if (!is_whole) {
        phy_clear_error();
    }
    const phy_status status = phy_node_destroy(world, (phy_node){handle.id});
    if (status == PHY_OK && is_whole && phy_body_is_valid(world, vehicle.head.body)) {
        phy_body_wake(world, vehicle.head.body);
        for (uint32_t i = 0; i < vehicle.head.wheel_count; i++) {
            phyi_wake_ground(world, vehicle.wheels[i].ground);
        }
    }
    return status;
}

phy_body phy_vehicle_body(const phy_world *world, phy_vehicle handle) {
    phyi_vehicle_head head;
    return phyi_vehicle_load_head(world, handle, &head) == PHY_OK ? head.body : (phy_body){0};
}

static uint64_t vehicle_at(const phy_world *world, phy_node node) {
    return phy_node_attachment(world, node, PHYI_VEHICLE_TAG, NULL) ? node.id : 0;
}

phy_vehicle phy_body_vehicle(const phy_world *world, phy_body body) {
    phy_node node = phy_body_node(world, body);
    node = node.id != 0 ? phy_node_first_child(world, node) : node;
    while (node.id != 0 && vehicle_at(world, node) == 0) {
        node = phy_node_next_sibling(world, node);
    }
    return (phy_vehicle){node.id};
}

size_t phy_world_vehicles(const phy_world *world, phy_vehicle *out, size_t capacity) {
    return phyi_kit_list(world, "vehicle", vehicle_at, out, capacity);
}

static phy_status retune(phy_world *world, phy_vehicle handle, phyi_vehicle *vehicle) {
    phyi_vehicle_head *head = &vehicle->head;
    if (!phyi_vehicle_derive(world, vehicle)) {
        return phyi_vehicle_report(world, head->body);
    }
    /* The gear and the controls are brought within what the gearbox now has. */
    const int32_t top_gear = (int32_t)head->settings.gearbox.gear_count;
    const bool is_automatic = head->settings.aids & PHY_AUTOMATIC_GEARS;
    head->gear = head->gear < top_gear ? head->gear : top_gear;
    head->controls.gear = is_automatic ? 0 : head->controls.gear < top_gear ? head->controls.gear : top_gear;
    head->controls.throttle = is_automatic ? head->controls.throttle : fmaxf(head->controls.throttle, 0);
    phyi_vehicle_store(world, handle, vehicle);
    return phy_body_wake(world, head->body);
}

phy_status phy_vehicle_set_settings(phy_world *world, phy_vehicle handle, phy_vehicle_settings settings) {
    phyi_vehicle vehicle;
    if (phy_world_check_editable(world) != PHY_OK || phyi_vehicle_load(world, handle, &vehicle) != PHY_OK) {
        return phyi_last_status();
    }
    vehicle.head.settings = settings;
    return retune(world, handle, &vehicle);
}

phy_vehicle_settings phy_vehicle_settings_of(const phy_world *world, phy_vehicle handle) {
    phyi_vehicle_head head;
    return phyi_vehicle_load_head(world, handle, &head) == PHY_OK ? head.settings : (phy_vehicle_settings){0};
}

size_t phy_vehicle_wheel_count(const phy_world *world, phy_vehicle handle) {
    phyi_vehicle_head head;
    return phyi_vehicle_load_head(world, handle, &head) == PHY_OK ? head.wheel_count : 0;
}

phy_status phy_vehicle_set_wheel(phy_world *world, phy_vehicle handle, size_t index, phy_wheel wheel) {
    phyi_vehicle vehicle;
    if (phy_world_check_editable(world) != PHY_OK ||
        phyi_vehicle_load_wheel(world, handle, index, &vehicle.head, vehicle.wheels) != PHY_OK ||
        phyi_vehicle_load(world, handle, &vehicle) != PHY_OK) {
        return phyi_last_status();
    }
    vehicle.wheels[index].def = wheel;
    return retune(world, handle, &vehicle);
}

phy_wheel phy_vehicle_wheel(const phy_world *world, phy_vehicle handle, size_t index) {
    phyi_vehicle_head head;
    phyi_wheel_record wheel;
    return phyi_vehicle_load_wheel(world, handle, index, &head, &wheel) == PHY_OK ? wheel.def : (phy_wheel){0};
}

phy_status phy_vehicle_set_controls(phy_world *world, phy_vehicle handle, phy_vehicle_controls controls) {
    phyi_vehicle_head head;
    if (phy_world_check_editable(world) != PHY_OK || phyi_vehicle_load_head(world, handle, &head) != PHY_OK) {
        return phyi_last_status();
    }
    if (!phyi_check_vehicle_controls(&controls, &head.settings)) {
        return phyi_vehicle_report(world, head.body);
    }
    const phy_vehicle_controls old = head.controls;
    if (controls.throttle == old.throttle && controls.steering == old.steering && controls.brake == old.brake &&
        controls.handbrake == old.handbrake && controls.gear == old.gear) {
        return PHY_OK;
    }
    head.controls = controls;
    phyi_vehicle_store_head(world, handle, &head);
    return phy_body_wake(world, head.body);
}

phy_status phy_vehicle_reset(phy_world *world, phy_vehicle handle) {
    phyi_vehicle_head head;
    if (phy_world_check_editable(world) != PHY_OK || phyi_vehicle_load_head(world, handle, &head) != PHY_OK) {
        return phyi_last_status();
    }
    head.next_step = 0;
    phyi_vehicle_store_head(world, handle, &head);
    return phy_body_wake(world, head.body);
}

void phy_vehicle_read_state(const phy_world *world, phy_vehicle handle, phy_vehicle_state *state, size_t size) {
    phy_vehicle_state full = {0};
    phyi_vehicle vehicle;
    if (phyi_vehicle_load(world, handle, &vehicle) == PHY_OK) {
        const phyi_vehicle_head *head = &vehicle.head;
        const phy_vec3 forward = phy_quat_rotate(phy_body_pose(world, head->body).rotation, head->forward);
        full = (phy_vehicle_state){.controls = head->controls,
                                   .speed = phy_vec3_dot(phy_body_linear_velocity(world, head->body), forward),
                                   .rpm = head->motion.rpm,
                                   .gear = head->gear,
                                   .is_shifting = head->motion.shift_left > 0};
        for (uint32_t i = 0; i < head->wheel_count; i++) {
            full.wheels_on_ground += vehicle.wheels[i].ground.id != 0;
        }
    }
    phyi_write_def(state, size, &full, sizeof full);
}

/* Only drawing depends on the sines and the arc tangent here. */
static phy_wheel_state state_of(const phy_world *world, const phyi_vehicle_head *head, const phyi_wheel_record *wheel) {
    const phyi_wheel_motion *motion = &wheel->motion;
    const phyi_tread_state *tread = &motion->tread;
    const phy_vec3 right = phy_vec3_cross(head->forward, head->up);
    const phy_vec3 heading = vec_rounded(phyi_wheel_heading(head, &wheel->def));
    const float steering = atan2f(phy_vec3_dot(heading, right), phy_vec3_dot(heading, head->forward));
    const float to_come = phy_body_is_awake(world, head->body) ? 1 - phy_world_blend_factor(world) : 0;
    const float angle = motion->angle - to_come * motion->spin * (float)phy_world_definition(world).fixed_dt;
    const float compression = motion->next_compression + to_come * (motion->compression - motion->next_compression);
    const phy_pose local = {
        phy_vec3_add_scaled(wheel->def.position, head->up, compression),
        phy_quat_multiply(phy_quat_from_axis_angle(head->up, -steering), phy_quat_from_axis_angle(right, -angle))};
    const phy_pose pose = phy_pose_multiply(phy_body_interpolated_pose(world, head->body), local);
    return (phy_wheel_state){
        .pose = pose,
        .shape_pose = {pose.position, phy_quat_multiply(pose.rotation, phyi_cylinder_rotation(vec_from(right)))},
        .shape = phy_shape_cylinder(wheel->def.radius, wheel->def.width / 2),
        .spin = motion->spin,
        .steering = steering,
        .compression = motion->next_compression,
        .on_ground = wheel->ground.id != 0,
        .is_sliding = tread->is_sliding != 0,
        .ground = {wheel->ground, wheel->collider, tread->point, tread->normal, 0, wheel->triangle, wheel->surface},
        .friction = tread->friction,
        .load = tread->load,
        .forward_force = tread->force[0],
        .side_force = tread->force[1],
        .forward_slip = tread->slip[0],
        .side_slip = tread->slip[1]};
}

void phy_vehicle_read_wheel_state(const phy_world *world, phy_vehicle handle, size_t index, phy_wheel_state *state,
                                  size_t size) {
    phyi_vehicle_head head;
    phyi_wheel_record wheel;
    const phy_wheel_state full =
        phyi_vehicle_load_wheel(world, handle, index, &head, &wheel) == PHY_OK
            ? state_of(world, &head, &wheel)
            : (phy_wheel_state){.pose = phy_pose_identity(), .shape_pose = phy_pose_identity()};
    phyi_write_def(state, size, &full, sizeof full);
}
