/* A camera that orbits a point, with Y up. */
#ifndef PHYSICS_TOOL_VIEW_CAMERA_H
#define PHYSICS_TOOL_VIEW_CAMERA_H

#include "../stage.h"

typedef struct camera {
    phy_vec3 target;
    float yaw, pitch, distance;
} camera;

typedef struct ray {
    phy_vec3 origin, direction;
} ray;

/* A built-in scene's own view, or one of all the bodies of a file. */
camera camera_framing(const stage *loaded);

/* The camera looks along its -Z. */
phy_pose camera_pose(const camera *eye);

/* The tangents of half the angles of view, across and up. A narrow picture shows more above and below, not less to the
 * sides. */
void camera_spread(float aspect, float spread[2]);

/* Through a point of the picture, which runs from -1 to 1 rightward and upward. */
ray camera_ray(const camera *eye, float aspect, float x, float y);

/* Drags are in heights of the window, rightward and downward. */
void camera_orbit(camera *eye, float x, float y);
void camera_pan(camera *eye, float x, float y);
void camera_zoom(camera *eye, float notches);

#endif
