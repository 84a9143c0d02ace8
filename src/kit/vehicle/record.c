#include "kit/vehicle/record.h"

#include "base/check.h"
#include "kit/report.h"

#include <physics/physics.h>

_Static_assert(sizeof(phyi_vehicle_head) == 344 && sizeof(phyi_wheel_record) == 280,
               "a new layout needs a new PHYI_VEHICLE_TAG");

/* The range of a float in a struct. */
typedef struct field {
    const char *name;
    size_t offset;
    float least, most;
    bool is_derived;
} field;

#define FIELD(type, name, least, most, is_derived)                                                                     \
    { #name, offsetof(type, name), least, most, is_derived }
#define WHEEL(name, least, most) FIELD(phy_wheel, name, least, most, false)
#define SETTING(name, least, most) FIELD(phy_vehicle_settings, name, least, most, false)
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static const field WHEEL_FIELDS[] = {WHEEL(position.x, -1e6f, 1e6f),
                                     WHEEL(position.y, -1e6f, 1e6f),
                                     WHEEL(position.z, -1e6f, 1e6f),
                                     WHEEL(radius, 0.001f, 100),
                                     WHEEL(width, 0.0005f, 100),
                                     FIELD(phy_wheel, sprung_mass, 1e-6f, PHYI_LARGEST, true),
                                     FIELD(phy_wheel, inertia, 1e-15f, PHYI_LARGEST, true),
                                     WHEEL(travel, 0, 100),
                                     FIELD(phy_wheel, frequency, 0.05f, 100, true),
                                     WHEEL(damping_ratio, 0, 10),
                                     WHEEL(anti_roll, 0, 100),
                                     WHEEL(steering, -1.5f, 1.5f),
                                     WHEEL(drive, 0, PHYI_LARGEST),
                                     WHEEL(brake, 0, 100),
                                     WHEEL(handbrake, 0, 100),
                                     WHEEL(tire.friction, 0, PHYI_LARGEST),
                                     WHEEL(tire.peak, 1, 10),
                                     WHEEL(tire.slip_stiffness, 0.1f, 1000),
                                     FIELD(phy_wheel, tire.cornering_stiffness, 0.1f, 1000, true),
                                     WHEEL(tire.rolling_resistance, 0, 10)};

static const field SETTING_FIELDS[] = {SETTING(engine.max_rpm, 1, 1e6f),
                                       SETTING(engine.idle_rpm, 0, 1e6f),
                                       SETTING(engine.braking, 0, 10),
                                       SETTING(gearbox.reverse, 0.001f, 1e4f),
                                       FIELD(phy_vehicle_settings, gearbox.final_drive, 0.001f, 1e4f, true),
                                       SETTING(gearbox.shift_time, 0, 10),
                                       FIELD(phy_vehicle_settings, engine.max_torque, 1e-12f, PHYI_LARGEST, true),
                                       FIELD(phy_vehicle_settings, engine.inertia, 1e-15f, PHYI_LARGEST, true),
                                       SETTING(axle_bias, 1, INFINITY),
                                       SETTING(center_bias, 1, INFINITY),
                                       SETTING(drag, 0, PHYI_LARGEST),
                                       SETTING(downforce, 0, PHYI_LARGEST)};

static float float_at(const void *record, size_t offset) {
    float value;
    memcpy(&value, (const char *)record + offset, sizeof value);
    return value;
}

static inline bool is_within(const char *name, float value, float least, float most) {
    return (value >= least && value <= most) ||
           PHYI_REFUSE("%s is %g; it must be from %g to %g", name, (double)value, (double)least, (double)most);
}

static bool check_fields(const void *record, const field *fields, size_t count, bool is_given) {
    for (const field *f = fields; f < fields + count; f++) {
        const float value = float_at(record, f->offset);
        if (!(is_given && f->is_derived && value == 0) && !is_within(f->name, value, f->least, f->most)) {
            return false;
        }
    }
    return true;
}

bool phyi_check_wheel(const phy_wheel *wheel, bool is_given) {
    return check_fields(wheel, WHEEL_FIELDS, COUNT(WHEEL_FIELDS), is_given);
}

static bool check_gears(const phy_gearbox *gearbox) {
    if (gearbox->gear_count < 1 || gearbox->gear_count > PHY_MAX_GEARS) {
        return PHYI_REFUSE("gearbox.gear_count is %u; it must be from 1 to %d", gearbox->gear_count, PHY_MAX_GEARS);
    }
    for (uint32_t i = 0; i < gearbox->gear_count; i++) {
        const float ratio = gearbox->ratios[i];
        if (!(ratio >= 0.001f && ratio <= 1e4f && (i == 0 || ratio < gearbox->ratios[i - 1]))) {
            return PHYI_REFUSE("gearbox.ratios[%u] is %g; each must be from 0.001 to 10000, and less than the last", i,
                               (double)ratio);
        }
    }
    return true;
}

bool phyi_check_vehicle_settings(const phy_vehicle_settings *settings, bool is_given) {
    const phy_engine *engine = &settings->engine;
    for (int i = 0; i < PHY_TORQUE_CURVE_POINTS; i++) {
        if (!is_within("a point of engine.torque_curve", engine->torque_curve[i], 0, 1)) {
            return false;
        }
    }
    return check_fields(settings, SETTING_FIELDS, COUNT(SETTING_FIELDS), is_given) &&
           (engine->idle_rpm < engine->max_rpm || PHYI_REFUSE("engine.idle_rpm is %g; it must be below max_rpm, %g",
                                                              (double)engine->idle_rpm, (double)engine->max_rpm)) &&
           check_gears(&settings->gearbox) && phyi_check_enum("cast", (int)settings->cast, PHY_CAST_RAY) &&
           (settings->aids < 2 * PHY_STABILITY_CONTROL ||
            PHYI_REFUSE("aids is %#x, which has a bit that is no aid", settings->aids));
}

bool phyi_check_vehicle_controls(const phy_vehicle_controls *controls, const phy_vehicle_settings *settings) {
    const bool is_automatic = settings->aids & PHY_AUTOMATIC_GEARS;
    return is_within(is_automatic ? "throttle" : "throttle, without PHY_AUTOMATIC_GEARS,", controls->throttle,
                     is_automatic ? -1 : 0, 1) &&
           is_within("steering", controls->steering, -1, 1) && is_within("brake", controls->brake, 0, 1) &&
           is_within("handbrake", controls->handbrake, 0, 1) &&
           (is_automatic ? controls->gear == 0 ||
                               PHYI_REFUSE("gear is %d; with PHY_AUTOMATIC_GEARS it must be 0", controls->gear)
                         : is_within("gear", (float)controls->gear, -1, (float)settings->gearbox.gear_count));
}

static inline bool are_numbers(const void *floats, size_t size) {
    unsigned bad = 0;
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        bad |= !phyi_is_number(float_at(floats, offset));
    }
    return bad == 0;
}

bool phyi_vehicle_motion_is_valid(const phyi_vehicle *vehicle) {
    bool good = are_numbers(&vehicle->head.motion, sizeof vehicle->head.motion);
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        good = good && are_numbers(&vehicle->wheels[i].motion, sizeof vehicle->wheels[i].motion);
    }
    return good;
}

static bool is_unit(phy_vec3 v) {
    return fabsf(phy_vec3_dot(v, v) - 1) < 1e-3f;
}

static bool head_is_valid(const phyi_vehicle_head *head, size_t size) {
    return head->wheel_count >= 1 && head->wheel_count <= PHY_MAX_WHEELS &&
           size == phyi_vehicle_size(head->wheel_count) && is_unit(head->forward) && is_unit(head->up) &&
           fabsf(phy_vec3_dot(head->forward, head->up)) < 1e-3f && phyi_is_vector(head->pivot) && head->gravity > 0 &&
           phyi_is_number(head->gravity) && are_numbers(&head->motion, sizeof head->motion) &&
           phyi_check_vehicle_settings(&head->settings, false) && head->gear >= -1 &&
           head->gear <= (int32_t)head->settings.gearbox.gear_count &&
           phyi_check_vehicle_controls(&head->controls, &head->settings);
}

static bool wheel_is_valid(const phyi_wheel_record *wheel, size_t index) {
    return wheel->axle <= index && wheel->brake_bias > 0 && phyi_is_number(wheel->brake_bias) &&
           are_numbers(&wheel->motion, sizeof wheel->motion) && phyi_check_wheel(&wheel->def, false);
}

bool phy_vehicle_is_valid(const phy_world *world, phy_vehicle vehicle) {
    const phy_node node = {vehicle.id};
    return phy_node_is_valid(world, node) && phy_node_attachment(world, node, PHYI_VEHICLE_TAG, NULL);
}

phy_status phyi_vehicle_check_handle(const phy_world *world, phy_vehicle handle) {
    return phyi_kit_check_handle(world, "vehicle", handle.id, phy_vehicle_is_valid(world, handle));
}

static phy_status report_damage(const phy_world *world, phy_vehicle handle) {
    const phy_node parent = phy_node_parent(world, (phy_node){handle.id});
    phyi_fail(PHY_ERROR_FORMAT, "its saved state is damaged; destroy it and create it again");
    return phyi_kit_report(world, "vehicle", parent.id != 0 ? phy_node_name(world, parent) : NULL);
}

/* The attachment's bytes, or NULL with the failure reported. */
static const char *load_head(const phy_world *world, phy_vehicle handle, phyi_vehicle_head *head) {
    size_t size = 0;
    const phy_node node = {handle.id};
    const char *bytes =
        phy_node_is_valid(world, node) ? phy_node_attachment(world, node, PHYI_VEHICLE_TAG, &size) : NULL;
    if (!bytes) {
        phyi_vehicle_check_handle(world, handle);
        return NULL;
    }
    if (size >= sizeof *head) {
        memcpy(head, bytes, sizeof *head);
    }
    if (size < sizeof *head || !head_is_valid(head, size)) {
        report_damage(world, handle);
        return NULL;
    }
    if (!phy_body_is_valid(world, head->body)) { /* its node was moved from beneath that */
        phyi_fail(PHY_ERROR_STALE_HANDLE, "its body no longer exists");
        phyi_vehicle_report(world, head->body);
        return NULL;
    }
    return bytes;
}

phy_status phyi_vehicle_load_head(const phy_world *world, phy_vehicle handle, phyi_vehicle_head *head) {
    return load_head(world, handle, head) ? PHY_OK : phyi_last_status();
}

phy_status phyi_vehicle_load_wheel(const phy_world *world, phy_vehicle handle, size_t index, phyi_vehicle_head *head,
                                   phyi_wheel_record *wheel) {
    const char *bytes = load_head(world, handle, head);
    if (!bytes) {
        return phyi_last_status();
    }
    if (index >= head->wheel_count) {
        phyi_fail(PHY_ERROR_INVALID, "there is no wheel %zu; it has %u", index, head->wheel_count);
        return phyi_vehicle_report(world, head->body);
    }
    memcpy(wheel, bytes + phyi_vehicle_size(index), sizeof *wheel);
    return wheel_is_valid(wheel, index) ? PHY_OK : report_damage(world, handle);
}

phy_status phyi_vehicle_load(const phy_world *world, phy_vehicle handle, phyi_vehicle *vehicle) {
    const char *bytes = load_head(world, handle, &vehicle->head);
    if (!bytes) {
        return phyi_last_status();
    }
    memcpy(vehicle->wheels, bytes + phyi_vehicle_size(0), vehicle->head.wheel_count * sizeof *vehicle->wheels);
    for (uint32_t i = 0; i < vehicle->head.wheel_count; i++) {
        if (!wheel_is_valid(&vehicle->wheels[i], i)) {
            return report_damage(world, handle);
        }
    }
    return PHY_OK;
}

void phyi_vehicle_store(phy_world *world, phy_vehicle handle, const phyi_vehicle *vehicle) {
    memcpy(phy_node_attachment(world, (phy_node){handle.id}, PHYI_VEHICLE_TAG, NULL), vehicle,
           phyi_vehicle_size(vehicle->head.wheel_count));
}

void phyi_vehicle_store_head(phy_world *world, phy_vehicle handle, const phyi_vehicle_head *head) {
    memcpy(phy_node_attachment(world, (phy_node){handle.id}, PHYI_VEHICLE_TAG, NULL), head, sizeof *head);
}

phy_status phyi_vehicle_report(const phy_world *world, phy_body body) {
    return phyi_kit_report(world, "vehicle", phy_body_is_valid(world, body) ? phy_body_name(world, body) : NULL);
}
