/* The mesh triangles near a convex piece, and the tests that tell a real contact on one of them from a ghost
 * collision. A ghost collision is a contact with an internal edge, one that a neighbouring triangle continues; it
 * makes a body bump on a flat floor. Neighbours are found by position, so a mesh need not be welded or wound
 * consistently. */
#ifndef PHYSICS_GEOMETRY_COLLISION_INTERNAL_EDGES_H
#define PHYSICS_GEOMETRY_COLLISION_INTERNAL_EDGES_H

#include "geometry/shapes/convex.h"
#include "geometry/shapes/mesh_data.h"

enum {
    PHYI_CANDIDATE_BATCH = 128 /* cached at once; with more nearby, neighbours are looked up in the mesh's BVH */
};

/* A triangle that may touch the convex piece. */
typedef struct phyi_candidate {
    phyi_triangle triangle;
    vec facing;       /* the triangle's normal, flipped if need be to point toward the piece's centre */
    vec lowest;       /* the support point of the piece's core along -facing */
    double clearance; /* the signed distance from the triangle's plane to the piece */
} phyi_candidate;

typedef struct phyi_candidates {
    const phy_mesh *mesh;
    const phyi_convex *convex;
    vec center;
    region reach;       /* the piece's bounds plus the margin, in the mesh's frame */
    region local_reach; /* the same in the piece's own frame */
    double margin;
    double weld_distance; /* triangles this close count as neighbours */
    double resolution;    /* how far rounding to floats may have moved a vertex */
    double spread;        /* the largest difference of a `facing` from batch[0]'s; about the angle in radians */
    phyi_candidate first; /* the one whose `lowest` is most nearly over it; visited first */
    double first_miss;
    phyi_candidate batch[PHYI_CANDIDATE_BATCH];
    uint32_t count;
    bool holds_all;
} phyi_candidates;

typedef void (*phyi_candidate_fn)(const phyi_candidate *candidate, void *context);

/* The piece must be given in the mesh's frame. */
void phyi_candidates_init(phyi_candidates *nearby, const phy_mesh *mesh, const phyi_convex *convex, double margin);

/* Finds the candidates and visits each. The tests below may be used during a visit, and after the last. */
void phyi_candidates_visit(phyi_candidates *nearby, phyi_candidate_fn visit, void *context);

/* Whether all the candidates face roughly one way, so that there is no wall, cliff or sharp ridge among them. */
bool phyi_candidates_are_gentle(const phyi_candidates *nearby);

/* Whether a contact on the edge of `own` is on an internal edge. It is if a neighbour passes through the point and
 * rises above the contact's plane, since the surface then goes on there. */
bool phyi_is_internal_edge(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal);

/* Whether another triangle lies between a contact and the piece's centre. When a box has sunk into the top of a
 * cliff, the top occludes its contacts with the back of the cliff's face. */
bool phyi_is_occluded(const phyi_candidates *nearby, const phyi_candidate *own, vec point, vec normal);

/* Whether a point is under another triangle, from which `own` rises as a ramp does from a floor. */
bool phyi_is_under_floor(const phyi_candidates *nearby, const phyi_candidate *own, vec point);

static inline vec phyi_triangle_edge(const phyi_triangle *triangle, int edge) {
    return vec_sub(triangle->corners[edge == 2 ? 0 : edge + 1], triangle->corners[edge]);
}

/* The signed distance of a point outside an edge, within the triangle's plane, times the edge's length. */
static inline double phyi_triangle_outside(const phyi_triangle *triangle, int edge, vec point) {
    return vec_height(point, triangle->corners[edge], vec_cross(phyi_triangle_edge(triangle, edge), triangle->normal));
}

/* Whether a point projects into the triangle along its normal. */
static inline bool phyi_triangle_covers(const phyi_triangle *triangle, vec point) {
    return phyi_triangle_outside(triangle, 0, point) <= 0 && phyi_triangle_outside(triangle, 1, point) <= 0 &&
           phyi_triangle_outside(triangle, 2, point) <= 0;
}

#endif
