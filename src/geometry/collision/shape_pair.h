/* Prepares two shapes for a query, and walks the convex pieces of one of them. The pair is ordered so that only a
 * can be a plane or a concave mesh, and is moved into a frame at a, which keeps precision far from the origin. */
#ifndef PHYSICS_GEOMETRY_COLLISION_SHAPE_PAIR_H
#define PHYSICS_GEOMETRY_COLLISION_SHAPE_PAIR_H

#include "geometry/collision/convex_distance.h"
#include "geometry/shapes/mesh_data.h"

typedef struct phyi_pair {
    const phy_shape *a, *b;
    rigid_frame base;    /* the working frame: a's own if a is a mesh, or else the caller's axes at a's position */
    rigid_frame frame_a; /* this and frame_b are relative to `base` */
    rigid_frame frame_b;
    bool swapped;
} phyi_pair;

/* False if neither shape has a volume. */
bool phyi_pair_init(phyi_pair *pair, const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b);

/* Returns the limit for the rest of the search, or a negative to stop. `index` is a triangle's, or a hull's in its set.
 */
typedef double (*phyi_piece_fn)(const phyi_convex *piece, uint32_t index, double limit, void *context);

/* Visits the pieces of a shape that a probe may reach. For a mesh, `frame` must be the identity. */
void phyi_shape_search(const phy_shape *shape, const rigid_frame *frame, const phyi_probe *probe, double limit,
                       phyi_piece_fn visit, void *context);

/* The closest or deepest points over all pairs of pieces, in the pair's frame and order. With `any`, it stops at the
 * first pair within the limit. */
bool phyi_pair_distance(const phyi_pair *pair, double limit, bool any, phyi_closest *closest, uint32_t *triangle);

#endif
