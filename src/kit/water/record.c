#include "kit/water/record.h"

#include "base/check.h"
#include "kit/report.h"

#include <physics/physics.h>

_Static_assert(sizeof(phyi_water_record) == 112, "a new layout needs a new PHYI_WATER_TAG");

/* Of the wavelength. A higher wave would break. */
static const double STEEPEST_WAVE = 1.0 / 7;

static bool check_span(char axis, float lower, float upper) {
    return ((phyi_is_number(lower) || lower == -INFINITY) && (phyi_is_number(upper) || upper == INFINITY) &&
            lower < upper) ||
           PHYI_REFUSE("bounds run from %g to %g along %c; the lower must be below the upper", (double)lower,
                       (double)upper, axis);
}

bool phyi_water_check_settings(const phy_water_settings *settings) {
    const phy_vec3 lower = settings->bounds.lower, upper = settings->bounds.upper;
    return phyi_check_number("bounds.upper.y, the surface,", upper.y) && check_span('x', lower.x, upper.x) &&
           check_span('y', lower.y, upper.y) && check_span('z', lower.z, upper.z) &&
           phyi_check_positive("density", settings->density) && phyi_check_vector("current", settings->current) &&
           phyi_check_range("drag", settings->drag, 0, 1000) && phyi_check_range("damping", settings->damping, 0, 10) &&
           phyi_check_not_negative("viscosity", settings->viscosity) &&
           phyi_check_positive("wavelength", settings->wavelength);
}

bool phy_water_is_valid(const phy_world *world, phy_water water) {
    const phy_body body = {water.id};
    return phy_body_is_valid(world, body) && phy_body_type_of(world, body) == PHY_KINEMATIC &&
           phy_node_attachment(world, phy_body_node(world, body), PHYI_WATER_TAG, NULL);
}

bool phyi_water_read(const phy_world *world, phy_water handle, phyi_water *water) {
    const phy_body body = {handle.id};
    size_t size = 0;
    phyi_water_record *record = phy_node_attachment(world, phy_body_node(world, body), PHYI_WATER_TAG, &size);
    if (size != sizeof *record || record->enabled > 1 || !phyi_is_pose(record->pose) ||
        !phyi_water_check_settings(&record->settings)) {
        phyi_fail(PHY_ERROR_FORMAT, "its saved state is damaged; destroy it and create it again");
        return false;
    }
    const phy_pose pose = phy_body_pose(world, body);
    const rigid_frame frame = frame_from(pose);
    const vec flow = vec_add(vec_from(phy_body_velocity_at(world, body, pose.position)),
                             frame_direction(&frame, vec_from(record->settings.current)));
    *water = (phyi_water){handle, record,
                          pose,   phy_body_is_enabled(world, body),
                          frame,  {flow, vec_from(phy_body_angular_velocity(world, body))}};
    return true;
}

phy_status phyi_water_load(const phy_world *world, phy_water handle, phyi_water *water) {
    const phy_status status = phyi_kit_check_handle(world, "water", handle.id, phy_water_is_valid(world, handle));
    return status != PHY_OK || phyi_water_read(world, handle, water) ? status : phyi_water_report(world, handle);
}

phy_status phyi_water_report(const phy_world *world, phy_water handle) {
    return phyi_kit_report(world, "water", phy_body_name(world, (phy_body){handle.id}));
}

bool phyi_water_may_reach(const rigid_frame *frame, const phy_aabb *bounds, double headroom, const region *box) {
    const vec center = frame_local_point(frame, box->center);
    const vec half = {vec_dot(vec_abs(frame->x), box->half), vec_dot(vec_abs(frame->y), box->half),
                      vec_dot(vec_abs(frame->z), box->half)};
    const vec lower = vec_sub(center, half), upper = vec_add(center, half);
    return lower.y < bounds->upper.y + headroom && upper.y > bounds->lower.y && lower.x < bounds->upper.x &&
           upper.x > bounds->lower.x && lower.z < bounds->upper.z && upper.z > bounds->lower.z;
}

void phyi_water_wake(phy_world *world, const phy_body *bodies, size_t count, const phy_water_settings *settings,
                     phy_pose pose) {
    const rigid_frame frame = frame_from(pose);
    for (size_t i = 0; i < count; i++) {
        if (phy_body_type_of(world, bodies[i]) == PHY_DYNAMIC &&
            phyi_water_may_reach(&frame, &settings->bounds, STEEPEST_WAVE * settings->wavelength,
                                 (region[]){region_from(phy_body_bounds(world, bodies[i]))})) {
            phy_body_wake(world, bodies[i]);
        }
    }
}
