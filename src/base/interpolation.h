/* The pose to draw part of the way through a step. */
#ifndef PHYSICS_BASE_INTERPOLATION_H
#define PHYSICS_BASE_INTERPOLATION_H

#include <physics/math.h>

/* How a body turned in a step. Its two poses alone do not tell that. */
typedef struct phyi_turning {
    phy_vec3 pivot; /* the point of the body that moved in a straight line, in its frame */
    phy_vec3 spin;  /* its angular velocity times the step */
} phyi_turning;

/* `blend` goes from 0, which gives exactly `start`, to 1. */
phy_pose phyi_interpolate_pose(phy_pose start, phy_pose end, phyi_turning turning, float blend);

#endif
