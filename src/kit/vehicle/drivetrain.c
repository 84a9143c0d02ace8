#include "kit/vehicle/drivetrain.h"

#include "base/vec.h"

static const double RPM = 3.14159265358979323846 / 30; /* rad/s */

/* m/s. Below this a vehicle counts as stopped: it may change direction, and the handbrake parks it. */
static const double WALKING_PACE = 0.5;

/* Shares of the way from idle to the rev limit. The clutch slips below the first at full throttle; an automatic
 * gearbox changes up at the second with the throttle shut, and at the third with it open. */
static const double LAUNCH = 0.3, EASY_SHIFT = 0.4, HARD_SHIFT = 0.92;

/* It changes down only if that leaves the engine under this share of the speed for changing up, so it cannot hunt. */
static const double SHIFT_MARGIN = 0.75;

static double ratio_of(const phy_gearbox *gearbox, int32_t gear) {
    return gear == 0 ? 0 : (double)gearbox->final_drive * (gear < 0 ? -gearbox->reverse : gearbox->ratios[gear - 1]);
}

static double rpm_at(const phy_engine *engine, double share) {
    return engine->idle_rpm + share * ((double)engine->max_rpm - engine->idle_rpm);
}

static double full_torque(const phy_engine *engine, double rpm) {
    const double place = clamped(rpm / engine->max_rpm, 0, 1) * (PHY_TORQUE_CURVE_POINTS - 1);
    const int index = (int)lesser(place, PHY_TORQUE_CURVE_POINTS - 2);
    const double low = engine->torque_curve[index], high = engine->torque_curve[index + 1];
    return engine->max_torque * (low + (place - index) * (high - low));
}

/* It goes by the speed over the ground, so that wheelspin and jumps change no gear. */
static int32_t automatic_gear(const phyi_vehicle_head *head, const phyi_shaft *shaft, double throttle, bool is_fresh) {
    const phy_gearbox *gearbox = &head->settings.gearbox;
    if (throttle < 0 || (throttle == 0 && head->gear < 0 && shaft->speed < WALKING_PACE)) {
        return -1;
    }
    int32_t gear = head->gear > 1 ? head->gear : 1;
    if (is_fresh || (shaft->on_ground && head->motion.shift_left <= 0)) {
        const double limit = RPM * rpm_at(&head->settings.engine, EASY_SHIFT + throttle * (HARD_SHIFT - EASY_SHIFT));
        while (gear < (int32_t)gearbox->gear_count && shaft->rolling_spin * ratio_of(gearbox, gear) > limit) {
            gear++;
        }
        while (gear > 1 && shaft->rolling_spin * ratio_of(gearbox, gear - 1) < SHIFT_MARGIN * limit) {
            gear--;
        }
    }
    return gear;
}

static void change_gear(phyi_vehicle_head *head, int32_t gear, bool is_moving, double dt) {
    const bool shifts = gear != head->gear && gear != 0 && is_moving;
    head->motion.shift_left =
        shifts ? head->settings.gearbox.shift_time : (float)greater(head->motion.shift_left - dt, 0);
    head->gear = gear;
}

phyi_drive phyi_run_drivetrain(phyi_vehicle_head *head, const phyi_shaft *shaft, bool is_fresh, double dt) {
    const phy_engine *engine = &head->settings.engine;
    const phy_vehicle_controls *controls = &head->controls;
    const bool is_automatic = head->settings.aids & PHY_AUTOMATIC_GEARS, is_moving = fabs(shaft->speed) > WALKING_PACE;
    const bool brakes_first = is_automatic && is_moving && shaft->on_ground && controls->throttle * shaft->speed < 0;
    const double wanted = brakes_first ? 0 : controls->throttle, throttle = fabs(wanted);
    change_gear(head, is_automatic ? automatic_gear(head, shaft, wanted, is_fresh) : controls->gear,
                is_moving && !is_fresh, dt);

    const double ratio = ratio_of(&head->settings.gearbox, head->gear), size = fabs(ratio);
    const double geared_rpm = ratio * shaft->spin / RPM, slipping_rpm = rpm_at(engine, throttle * LAUNCH);
    const double brake = greater(controls->brake, brakes_first ? fabsf(controls->throttle) : 0);
    const bool is_in_gear = ratio != 0 && head->motion.shift_left < dt / 2;
    const bool clutch_holds =
        is_in_gear && geared_rpm > slipping_rpm && (throttle > 0 || brake + controls->handbrake == 0);

    /* Free of the wheels, the engine heads for its speed as fast as its full torque would take it. */
    const double free_rpm = ratio == 0 ? rpm_at(engine, throttle) : clamped(geared_rpm, slipping_rpm, engine->max_rpm);
    const double most_change = is_fresh ? INFINITY : dt * engine->max_torque / engine->inertia / RPM;
    const double rpm =
        clutch_holds ? geared_rpm : clamped(free_rpm, head->motion.rpm - most_change, head->motion.rpm + most_change);
    head->motion.rpm = (float)rpm;

    const double above_idle = (rpm - engine->idle_rpm) / ((double)engine->max_rpm - engine->idle_rpm);
    const double drag = clutch_holds ? (1 - throttle) * engine->braking * engine->max_torque * above_idle : 0;
    const double torque = is_in_gear ? size * (throttle * full_torque(engine, rpm) - drag) : 0;
    return (phyi_drive){.direction = (ratio > 0) - (ratio < 0),
                        .torque = greater(torque, 0),
                        .top_spin = ratio != 0 ? RPM * engine->max_rpm / size : 0,
                        .drag = greater(-torque, 0),
                        .inertia = clutch_holds ? size * size * engine->inertia : 0,
                        .brake = brake,
                        .is_parked = controls->handbrake > 0 && throttle == 0 && !is_moving,
                        .is_idle = controls->throttle == 0 && rpm == free_rpm && head->motion.shift_left == 0};
}
