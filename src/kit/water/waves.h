/* A water's surface, from the game's wave function. */
#ifndef PHYSICS_KIT_WATER_WAVES_H
#define PHYSICS_KIT_WATER_WAVES_H

#include "kit/water/record.h"

/* The waves during one step. */
typedef struct phyi_sea_state {
    const phy_waves *waves; /* NULL if there are none */
    double time, dt;
} phyi_sea_state;

/* A piece of the surface as a plane, in the water's axes. */
typedef struct phyi_surface {
    vec point, normal;
    double rise; /* m/s, over the step */
} phyi_surface;

phyi_sea_state phyi_sea_state_of(const phy_world *world, const phy_waves *waves);

/* The plane that best fits the surface over a box, which is given in the water's axes by its centre and its three half
 * axes. It records a wave whose height is not a number. */
bool phyi_fit_surface(const phyi_water *water, const phyi_sea_state *sea, const rigid_frame *box,
                      phyi_surface *surface);

/* The water's velocity at a world point that is `depth` under a surface which rises at `rise`. */
vec phyi_water_velocity(const phyi_water *water, vec point, double depth, double rise);

#endif
