/* What a scene did, worked out from poses and velocities and never from the solver's own report. */
#ifndef SUPPORT_OBSERVE_H
#define SUPPORT_OBSERVE_H

#include "scene.h"

/* The distance from a body with one convex collider to the nearest collider of another body, up to 1 m. In overlap it
 * is negative, so a body that rests on something has 0. */
float clearance_of(const phy_world *world, phy_body body);

float lowest_point_of(const phy_world *world, phy_body body);
float total_energy(const phy_world *world, const phy_body *bodies, size_t count);
float potential_energy(const phy_world *world, const phy_body *bodies, size_t count); /* from the origin */
float widest_gap(const phy_world *world, const phy_joint *joints, size_t count);

/* How far a quantity that should be conserved has risen above its first value, and fallen below it. */
typedef struct deviation {
    float start, gained, lost;
} deviation;

void track_deviation(deviation *tracked, float value);

/* For a few seconds of a swing with no friction. Like a pendulum, which may lose a tenth of its amplitude in 10 s, it
 * may be off by a tenth of the swing's energy. */
void measure_energy_gained(const deviation *energy, float swing_energy);
void measure_energy_lost(const deviation *energy, float swing_energy);

/* A frozen body stands as still as a supported one. This reverses gravity, and expects the body to leave its support in
 * free fall. */
void expect_to_lift_off(phy_world *world, phy_body body);

#endif
