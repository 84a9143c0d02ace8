/* The side that a convex piece turns toward a direction. */
#ifndef PHYSICS_GEOMETRY_SIDE_H
#define PHYSICS_GEOMETRY_SIDE_H

#include "geometry/convex.h"

enum {
    PHYI_FACE_CORNERS = 16, /* a face with more is thinned; a circle drawn with these is 2% short between them */
    PHYI_AXIS_END = 2 * PHYI_FACE_CORNERS /* the name of the lower end of a line along an axis; the upper is next */
};

/* A point, an edge or a polygon of the core. A half-space has a normal and one point, and no bounds. */
typedef struct phyi_side {
    vec corners[PHYI_FACE_CORNERS]; /* a polygon's are anticlockwise about the normal */
    uint32_t names[PHYI_FACE_CORNERS];
    uint32_t count;
    bool is_flat; /* a polygon or half-space */
    vec normal;
} phyi_side;

/* Draws a cylinder's cap with half the corners if `coarse`. */
void phyi_convex_side(const phyi_convex *convex, vec direction, bool coarse, phyi_side *side);

#endif
