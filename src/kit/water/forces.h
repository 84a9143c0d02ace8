/* Buoyancy and drag on a body's wet parts, made stable for one step.
 *
 * With v the body's velocity in the water, the force is f - A v: f is buoyancy and weight, and A holds the drag, and dt
 * times the hydrostatic stiffness. Such a force, held for a step, is stable while dt A <= M, the mass matrix. So it is
 * applied as it is wherever that holds. Along an axis where it does not, M is raised to Gershgorin's bound on dt A,
 * which scales down the net force and leaves every draft and terminal speed as it was. */
#ifndef PHYSICS_KIT_WATER_FORCES_H
#define PHYSICS_KIT_WATER_FORCES_H

#include "kit/dynamics.h"
#include "kit/water/immerse.h"

/* All is in the body's principal axes, about its centre of mass. */
typedef struct phyi_floater {
    const phy_world *world;
    phy_body body;
    double mass;
    vec inertia;
    spatial velocity;
    vec gravity;
    uint32_t locks;
    rigid_frame frame; /* those axes, in the world */
} phyi_floater;

typedef struct phyi_buoyant_load {
    phy_body body;
    phy_vec3 force, torque; /* in world axes */
    bool wakes;             /* the body cannot be at rest */
} phyi_buoyant_load;

/* It may change the parts. */
phyi_buoyant_load phyi_buoy(const phyi_floater *floater, phyi_wet_part *parts, size_t count, double dt);

#endif
