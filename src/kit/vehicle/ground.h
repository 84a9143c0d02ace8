/* The dynamic bodies that a vehicle's wheels stand on.
 *
 * The vehicle's solver cannot see what holds such a body: a plank may lie on the road or float free. Taken as free, a
 * light one would give no grip. Taken as fixed, a free one would be thrown about. So if it touches or is joined to
 * anything, its mobility along the ground is measured: it is how far the body answered the tyres' last push, from 0 for
 * not at all to 1 for as a free body does.
 */
#ifndef PHYSICS_KIT_VEHICLE_GROUND_H
#define PHYSICS_KIT_VEHICLE_GROUND_H

#include "kit/vehicle/body.h"
#include "kit/vehicle/record.h"

typedef struct phyi_ground {
    phyi_rigid_body body;
    double mobility;
    uint32_t wheel_count;
    spatial change; /* of its velocity, by the tyres in the solver */
    spatial push;   /* the tyres' impulse on it, once solved */
    vec force;      /* of the wheels, in all */
} phyi_ground;

typedef struct phyi_grounds {
    phyi_ground items[PHY_MAX_WHEELS];
    uint32_t count;
} phyi_grounds;

/* Counts one more wheel on a dynamic body. */
phyi_ground *phyi_grounds_add(phyi_grounds *grounds, const phy_world *world, const phyi_vehicle *vehicle, phy_body body,
                              bool is_planar);

/* Notes in a tread what the next step needs to measure the mobility, and the force that the ground gets from it. */
void phyi_ground_note(const phyi_ground *ground, vec reaction, vec up, double radius, phyi_tread_state *tread);

/* Applies each wheel's noted reaction. */
phy_status phyi_press_ground(phy_world *world, const phyi_vehicle *vehicle, bool wakes);

/* Wakes what a wheel stood on, if that still exists and is dynamic. */
void phyi_wake_ground(phy_world *world, phy_body ground);

#endif
