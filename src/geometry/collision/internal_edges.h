/* The triangles within reach of a convex body, and what each one's neighbours say about a contact on it. Neighbours are
 * found by position, so a mesh need not be welded or wound consistently. */
#ifndef PHYSICS_GEOMETRY_COLLISION_INTERNAL_EDGES_H
#define PHYSICS_GEOMETRY_COLLISION_INTERNAL_EDGES_H

#include "geometry/shapes/convex.h"
#include "geometry/shapes/mesh_data.h"

enum {
    PHYI_CANDIDATE_BATCH = 128 /* held at once; with more in reach, neighbours are looked up in the mesh */
};

/* A triangle as the body sees it. */
typedef struct phyi_candidate {
    phyi_triangle triangle;
    vec facing;       /* the normal on the body's side */
    vec lowest;       /* the point of the body's core that is lowest over the plane */
    double clearance; /* of the body over the plane */
} phyi_candidate;

typedef struct phyi_candidates {
    const phy_mesh *mesh;
    const phyi_convex *convex;
    vec center;
    region reach;       /* in the mesh's frame */
    region local_reach; /* in the body's */
    double margin;
    double weld_distance; /* triangles this close are neighbours */
    double resolution;    /* what rounding to floats may have moved a vertex by */
    double spread;        /* the largest angle between the first facet and another, in radians while it is small */
    phyi_candidate first; /* the one most nearly under its own lowest point, which is visited first */
    double first_miss;
    phyi_candidate batch[PHYI_CANDIDATE_BATCH];
    uint32_t count;
    bool holds_all;
} phyi_candidates;

typedef void (*phyi_candidate_fn)(const phyi_candidate *candidate, void *context);

/* The body is placed in the mesh's frame. */
void phyi_candidates_init(phyi_candidates *nearby, const phy_mesh *mesh, const phyi_convex *convex, double margin);

/* The questions below may be asked during a visit, and after them all. */
void phyi_candidates_visit(phyi_candidates *nearby, phyi_candidate_fn visit, void *context);

/* Whether all the facets face roughly one way, so that there is no wall, cliff or sharp ridge among them. */
bool phyi_candidates_are_gentle(const phyi_candidates *nearby);

/* Whether a neighbour rises through the plane of a contact on a facet's edge, so that the surface goes on there. */
bool phyi_is_internal_edge(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal);

/* Whether a contact lies behind another facet, as the back of a cliff does for a body that has sunk into its top. */
bool phyi_is_occluded(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal);

/* Whether a point is under a floor that the facet rises from. */
bool phyi_is_under_floor(const phyi_candidates *nearby, const phyi_candidate *own, vec point);

static inline vec phyi_triangle_edge(const phyi_triangle *triangle, int edge) {
    return vec_sub(triangle->corners[edge == 2 ? 0 : edge + 1], triangle->corners[edge]);
}

/* How far a point is outside the prism over an edge, times the edge's length. */
static inline double phyi_triangle_outside(const phyi_triangle *triangle, int edge, vec point) {
    return vec_height(point, triangle->corners[edge], vec_cross(phyi_triangle_edge(triangle, edge), triangle->normal));
}

static inline bool phyi_triangle_covers(const phyi_triangle *triangle, vec point) {
    return phyi_triangle_outside(triangle, 0, point) <= 0 && phyi_triangle_outside(triangle, 1, point) <= 0 &&
           phyi_triangle_outside(triangle, 2, point) <= 0;
}

#endif
