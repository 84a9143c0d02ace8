/* The side that a convex piece turns toward a direction. */
#ifndef PHYSICS_GEOMETRY_SHAPES_SUPPORT_FACE_H
#define PHYSICS_GEOMETRY_SHAPES_SUPPORT_FACE_H

#include "geometry/shapes/convex.h"

enum {
    PHYI_FACE_CORNERS = 16, /* a face with more is thinned; a circle drawn with these is 2% short between them */
    PHYI_AXIS_END = 2 * PHYI_FACE_CORNERS /* the name of the lower end of a line along an axis; the upper is next */
};

/* A point, an edge or a polygon of the core. A half-space has a normal and one point, and no bounds. */
typedef struct phyi_support_face {
    vec corners[PHYI_FACE_CORNERS]; /* a polygon's are anticlockwise about the normal */
    uint32_t ids[PHYI_FACE_CORNERS];
    uint32_t count;
    bool has_plane; /* a polygon or half-space */
    vec normal;
} phyi_support_face;

/* Draws a cylinder's cap with half the corners if `coarse`. */
void phyi_convex_support_face(const phyi_convex *convex, vec direction, bool coarse, phyi_support_face *face);

#endif
