#include "kit/vehicle/wheel.h"

vec phyi_wheel_heading(const phyi_vehicle_head *head, const phy_wheel *wheel) {
    const vec forward = vec_from(head->forward), right = vec_cross(forward, vec_from(head->up));
    const double angle = (double)head->controls.steering * wheel->steering, square = angle * angle;
    if (angle == 0) {
        return forward;
    }
    /* Lambert's continued fraction for the tangent, as a ratio: within 2e-7 rad up to 1.5 rad, on any platform. */
    const double sine = angle * (10395 - square * (1260 - 21 * square));
    const double cosine = 10395 - square * (4725 - square * (210 - square));
    const vec place = vec_sub(vec_from(wheel->position), vec_from(head->pivot));
    const double ahead = vec_dot(place, forward);
    const double inward = fabs(ahead) > wheel->radius ? vec_dot(place, right) / ahead : 0;
    return vec_unit(vec_along(vec_scale(forward, greater(cosine - inward * sine, 0)), right, sine));
}

phy_quat phyi_cylinder_rotation(vec axle) {
    return phy_quat_between(phy_vec3_make(0, 1, 0), vec_rounded(axle.y < 0 ? vec_negate(axle) : axle));
}
