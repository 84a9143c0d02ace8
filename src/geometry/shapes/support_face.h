/* The support face of a convex piece: the polygon, edge or point of its core that faces most nearly in a direction.
 * A contact manifold is made by clipping two of these against each other. */
#ifndef PHYSICS_GEOMETRY_SHAPES_SUPPORT_FACE_H
#define PHYSICS_GEOMETRY_SHAPES_SUPPORT_FACE_H

#include "geometry/shapes/convex.h"

enum {
    PHYI_FACE_CORNERS = 16,               /* a larger face is subsampled; a 16-gon is at most 2% inside its circle */
    PHYI_AXIS_END = 2 * PHYI_FACE_CORNERS /* the feature id of a segment's lower end; the upper is next */
};

/* Each corner has a feature id, which stays the same as the piece moves. A half-space's face has a normal and one
 * point, and no boundary. */
typedef struct phyi_support_face {
    vec corners[PHYI_FACE_CORNERS]; /* a polygon's are anticlockwise about the normal */
    uint32_t ids[PHYI_FACE_CORNERS];
    uint32_t count;
    bool has_plane; /* true for a polygon or half-space; `normal` is then set */
    vec normal;
} phyi_support_face;

/* A cylinder's cap is approximated by a polygon of PHYI_FACE_CORNERS corners, or of half as many if `coarse`. */
void phyi_convex_support_face(const phyi_convex *convex, vec direction, bool coarse, phyi_support_face *support);

#endif
