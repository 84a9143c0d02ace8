#include "kit/vehicle/derive.h"

#include "base/check.h"
#include "kit/scratch.h"
#include "kit/tensor.h"

#include <physics/physics.h>

/* Of an even share: what a wheel is sprung for even if the centre of mass leaves it nothing to carry. */
static const double LEAST_SHARE = 0.1;

/* In g: the stop that brakes are balanced for. */
static const double HARD_STOP = 0.8;

/* The axes of a vehicle in its body's: right, up and backward, which are right-handed. */
static rigid_frame axes_of(const phyi_vehicle_head *head, vec origin) {
    const vec forward = vec_from(head->forward), up = vec_from(head->up);
    return (rigid_frame){vec_cross(forward, up), up, vec_negate(forward), origin};
}

static region shape_box(phy_shape shape) {
    if (shape.type == PHY_MESH) {
        return region_from(phy_mesh_bounds(shape.mesh));
    }
    const double length = shape.type == PHY_CYLINDER ? shape.half_height : shape.radius + shape.half_height;
    const bool is_round = shape.type != PHY_BOX && shape.type != PHY_RECTANGLE;
    return (region){.half = is_round ? (vec){shape.radius, length, shape.radius} : vec_from(shape.half_extents)};
}

static bool find_box(const phy_world *world, phy_body body, const rigid_frame *axes, region *box) {
    phy_collider room[64];
    phyi_scratch list = PHYI_SCRATCH(room);
    if (!phyi_scratch_list_colliders(world, body, &list)) {
        return false;
    }
    vec lower = vec_splat(INFINITY), upper = vec_splat(-INFINITY);
    for (size_t i = 0; i < list.count; i++) {
        const phy_collider_def def = phy_collider_definition(world, ((const phy_collider *)list.items)[i]);
        const rigid_frame own = frame_from(def.pose), frame = frame_relative(axes, &own);
        const region placed = region_placed(&frame, shape_box(def.shape));
        if (!def.is_trigger) {
            lower = vec_min(lower, vec_sub(placed.center, placed.half));
            upper = vec_max(upper, vec_add(placed.center, placed.half));
        }
    }
    phyi_scratch_free(world, &list);
    *box = region_between(lower, upper);
    return lower.y <= upper.y ||
           PHYI_REFUSE("its body has no solid collider to fit wheels to; add those first, or list the wheels");
}

/* In a saloon's proportions: 0.33 m wheels and a wheelbase of 2.7 m for a length of 4.2 m. */
bool phyi_vehicle_fit_wheels(const phy_world *world, phyi_vehicle *vehicle) {
    const rigid_frame axes = axes_of(&vehicle->head, vec_splat(0));
    region box;
    if (!find_box(world, vehicle->head.body, &axes, &box)) {
        return false;
    }
    const uint32_t abreast = phy_world_definition(world).dimension == PHY_2D ? 1 : 2;
    if (abreast == 2 && box.half.x > 1.5 * box.half.z) {
        return PHYI_REFUSE("its body is %g m wide and only %g m long; set `forward` along it, or list the wheels",
                           2 * box.half.x, 2 * box.half.z);
    }
    const double radius = box.half.z * (0.33 / 2.1),
                 side = abreast == 1 ? 0 : greater(box.half.x - 0.3 * radius, radius);
    vehicle->head.wheel_count = 2 * abreast;
    for (uint32_t i = 0; i < 2 * abreast; i++) {
        const bool is_front = i < abreast;
        const vec offset = {i % 2 ? side : -side, 0.25 * radius - box.half.y,
                            box.half.z * (is_front ? -1.35 : 1.35) / 2.1};
        phy_wheel wheel =
            phy_wheel_default(vec_rounded(frame_point(&axes, vec_add(box.center, offset))), (float)radius);
        wheel.steering = is_front && abreast == 2 ? 0.6f : 0;
        wheel.handbrake = is_front ? 0 : 3;
        vehicle->wheels[i] = (phyi_wheel_record){.def = wheel};
    }
    return true;
}

/* The shares of the weight that equal springs would carry: 1 / n + a x + b z, from the middle of the wheels, with no
 * moment about the centre of mass. Wheels that stand in a line leave the moment about that line alone. */
static void find_shares(const vec *places, uint32_t count, double *shares) {
    vec middle = {0, 0, 0};
    tensor spread = tensor_uniform(0);
    for (uint32_t i = 0; i < count; i++) {
        middle = vec_along(middle, places[i], 1.0 / count);
    }
    for (uint32_t i = 0; i < count; i++) {
        spread = tensor_add(spread, tensor_outer(vec_sub(places[i], middle)));
    }
    const double slack = 1e-6 * (spread.diagonal.x + spread.diagonal.z) + 1e-12;
    const double xx = spread.diagonal.x + slack, zz = spread.diagonal.z + slack, xz = spread.across.y;
    const vec slope =
        vec_scale((vec){xz * middle.z - zz * middle.x, 0, xz * middle.x - xx * middle.z}, 1 / (xx * zz - xz * xz));
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        shares[i] = greater(1.0 / count + vec_dot(slope, vec_sub(places[i], middle)), LEAST_SHARE / count);
        sum += shares[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        shares[i] /= sum;
    }
}

static void derive(float *field, double value) {
    *field = *field != 0 ? *field : (float)value;
}

static void derive_wheel(phy_wheel *wheel, double sprung_mass, bool is_ahead, double gravity) {
    const double radius = wheel->radius;
    derive(&wheel->sprung_mass, sprung_mass);
    derive(&wheel->inertia, wheel->sprung_mass / 20.0 * radius * radius / 2);
    derive(&wheel->frequency, clamped(sqrt(3 * gravity / radius) / (2 * PHY_PI), 0.05, 100));
    derive(&wheel->tire.cornering_stiffness, is_ahead ? 14 : 20);
}

/* Slowing at a, with the centre of mass h above the ground, moves a load of m_i a h x_i / var(x) onto wheel i. */
static void balance_brakes(phyi_vehicle *vehicle, const vec *places, const double *shares) {
    double height = 0, middle = 0, square = 0;
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        height += shares[i] * (vehicle->wheels[i].def.radius - places[i].y);
        middle += shares[i] * places[i].z;
        square += shares[i] * places[i].z * places[i].z;
    }
    const double variance = greater(square - middle * middle, height * height) + 1e-12;
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        vehicle->wheels[i].brake_bias =
            (float)clamped(1 + HARD_STOP * height * (middle - places[i].z) / variance, 0.5, 2);
    }
}

/* The pivot is the middle of the wheels that do not steer, or of all if all do. */
static void find_axles(phyi_vehicle *vehicle, const vec *places) {
    vec sums[2] = {{0, 0, 0}, {0, 0, 0}};
    uint32_t counts[2] = {0, 0};
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        phyi_wheel_record *wheel = &vehicle->wheels[i];
        uint32_t first = 0;
        while (fabs(places[first].z - places[i].z) > wheel->def.radius / 2.0) {
            first++;
        }
        wheel->axle = first < i ? vehicle->wheels[first].axle : i;
        const bool steers = wheel->def.steering != 0;
        sums[steers] = vec_add(sums[steers], vec_from(wheel->def.position));
        counts[steers]++;
    }
    const bool all_steer = counts[0] == 0;
    vehicle->head.pivot = vec_rounded(vec_scale(sums[all_steer], 1.0 / counts[all_steer]));
}

static void derive_drivetrain(phyi_vehicle *vehicle, double mass) {
    phy_engine *engine = &vehicle->head.settings.engine;
    phy_gearbox *gearbox = &vehicle->head.settings.gearbox;
    double radius = 0, drive = 0;
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        radius += (double)vehicle->wheels[i].def.drive * vehicle->wheels[i].def.radius;
        drive += vehicle->wheels[i].def.drive;
    }
    radius = drive > 0 ? radius / drive : vehicle->wheels[0].def.radius;
    const double top_speed = 70 * lesser(sqrt(radius / 0.3), 1), top_ratio = gearbox->ratios[gearbox->gear_count - 1];
    derive(&gearbox->final_drive, engine->max_rpm * (PHY_PI / 30.0) * radius / (top_speed * top_ratio));
    derive(&engine->max_torque,
           0.85 * mass * vehicle->head.gravity * radius / gearbox->ratios[0] / gearbox->final_drive);
    derive(&engine->inertia, engine->max_torque / 2000.0);
}

static bool check_all(const phyi_vehicle *vehicle, bool is_given) {
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        if (!phyi_check_wheel(&vehicle->wheels[i].def, is_given)) {
            phyi_fail(PHY_ERROR_INVALID, "wheel %u: %s%s", i, is_given ? "" : "as derived, ", phy_last_error().message);
            return false;
        }
    }
    return phyi_check_vehicle_settings(&vehicle->head.settings, is_given);
}

bool phyi_vehicle_derive(const phy_world *world, phyi_vehicle *vehicle) {
    if (!check_all(vehicle, true)) {
        return false;
    }
    const phy_mass_properties mass = phy_body_mass_properties(world, vehicle->head.body);
    const rigid_frame axes = axes_of(&vehicle->head, vec_from(mass.center));
    const uint32_t count = vehicle->head.wheel_count;
    vec places[PHY_MAX_WHEELS] = {{0, 0, 0}};
    double shares[PHY_MAX_WHEELS];
    for (uint32_t i = 0; i < count; i++) {
        places[i] = frame_local_point(&axes, vec_from(vehicle->wheels[i].def.position));
    }
    find_shares(places, count, shares);
    for (uint32_t i = 0; i < count; i++) {
        derive_wheel(&vehicle->wheels[i].def, shares[i] * mass.mass, places[i].z < 0, vehicle->head.gravity);
    }
    balance_brakes(vehicle, places, shares);
    find_axles(vehicle, places);
    derive_drivetrain(vehicle, mass.mass);
    return check_all(vehicle, false);
}
