/* Two shapes put in a standard order and seen from the first, which is the only one that may lack a volume. */
#ifndef PHYSICS_GEOMETRY_COLLISION_SHAPE_PAIR_H
#define PHYSICS_GEOMETRY_COLLISION_SHAPE_PAIR_H

#include "geometry/collision/convex_distance.h"
#include "geometry/shapes/mesh_data.h"

typedef struct phyi_pair {
    const phy_shape *a, *b;
    rigid_frame base;    /* the frame that the work is done in: a mesh's own, or else the given axes at a's position */
    rigid_frame frame_a; /* both within that frame */
    rigid_frame frame_b;
    bool swapped;
} phyi_pair;

/* False if neither shape has a volume. */
bool phyi_pair_init(phyi_pair *pair, const phy_shape *a, phy_pose pose_a, const phy_shape *b, phy_pose pose_b);

/* Returns the limit for the rest of the search, or a negative to stop. `index` is a triangle's, or a hull's in its set.
 */
typedef double (*phyi_piece_fn)(const phyi_convex *piece, uint32_t index, double limit, void *context);

/* Visits the pieces of a shape that a probe may reach. A mesh must be placed at the identity. */
void phyi_shape_search(const phy_shape *shape, const rigid_frame *frame, const phyi_probe *probe, double limit,
                       phyi_piece_fn visit, void *context);

/* The nearest or deepest gap between the two, in the pair's frame and order. With `any`, the first within the limit. */
bool phyi_pair_distance(const phyi_pair *pair, double limit, bool any, phyi_closest *closest, uint32_t *triangle);

#endif
