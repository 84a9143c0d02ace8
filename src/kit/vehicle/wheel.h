/* Where a wheel is and points, and what its spring is like. */
#ifndef PHYSICS_KIT_VEHICLE_WHEEL_H
#define PHYSICS_KIT_VEHICLE_WHEEL_H

#include "kit/tensor.h"
#include "kit/vehicle/record.h"

/* rad/s */
static inline double phyi_wheel_pulsation(const phy_wheel *wheel) {
    return 2 * (double)PHY_PI * wheel->frequency;
}

/* m: how far below its place at rest the spring goes slack, g / w^2. */
static inline double phyi_wheel_sag(const phyi_vehicle_head *head, const phy_wheel *wheel) {
    return head->gravity / (phyi_wheel_pulsation(wheel) * phyi_wheel_pulsation(wheel));
}

/* The way that it rolls, in the body's axes. By Ackermann's geometry the inner wheel turns further, so that all roll
 * about one point. */
vec phyi_wheel_heading(const phyi_vehicle_head *head, const phy_wheel *wheel);

/* A rotation that takes the Y axis, which is a cylinder's, to this axle or its opposite. */
phy_quat phyi_cylinder_rotation(vec axle);

#endif
