/* Checks a polygon's outline, and cuts it into convex pieces. */
#ifndef PHYSICS_GEOMETRY_SHAPES_POLYGON_H
#define PHYSICS_GEOMETRY_SHAPES_POLYGON_H

#include <physics/mesh.h>

/* Each cut adds a piece and two corners, and there are fewer cuts than points. */
typedef struct phyi_polygon_pieces {
    uint32_t count, corner_count;
    uint32_t sizes[PHY_MAX_POLYGON_POINTS];
    uint32_t corners[3 * PHY_MAX_POLYGON_POINTS]; /* indices of points, piece after piece, anticlockwise */
} phyi_polygon_pieces;

/* The points are finite, and from 3 to PHY_MAX_POLYGON_POINTS. Records why an outline is refused. */
bool phyi_polygon_cut(const phy_vec2 *points, uint32_t count, phyi_polygon_pieces *pieces);

#endif
