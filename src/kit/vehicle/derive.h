/* Working out what a vehicle's def leaves to the library. */
#ifndef PHYSICS_KIT_VEHICLE_DERIVE_H
#define PHYSICS_KIT_VEHICLE_DERIVE_H

#include "kit/vehicle/record.h"

/* Gives a vehicle whose body and axes are set the wheels that fit its colliders. It records its failure. */
bool phyi_vehicle_fit_wheels(const phy_world *world, phyi_vehicle *vehicle);

/* Checks the settings and wheels as they were given, fills in all that is derived, and checks the result. It records
 * its failure. */
bool phyi_vehicle_derive(const phy_world *world, phyi_vehicle *vehicle);

#endif
