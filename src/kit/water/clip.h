/* The volume, centre and surface of the part of a solid that lies behind some planes.
 *
 * Each face is clipped by each plane in turn (Sutherland and Hodgman), and the edge that a cut leaves adds a triangle
 * to that plane's cap. Every face that is left makes tetrahedra with one point, whose signed moments add up to the
 * solid's. That point lies on the water's surface, so the surface needs no cap. */
#ifndef PHYSICS_KIT_WATER_CLIP_H
#define PHYSICS_KIT_WATER_CLIP_H

#include "kit/tensor.h"

#include <physics/mesh.h>

enum {
    PHYI_MAX_CUTS = 64
};

/* What the face is that a plane leaves. */
typedef enum phyi_face_kind {
    PHYI_SKIN,     /* the solid's own, which the water drags on */
    PHYI_INTERIOR, /* where the water ends */
    PHYI_INTERFACE /* the surface of a denser water, beneath this one */
} phyi_face_kind;

/* It keeps the points p with normal . p <= offset. */
typedef struct phyi_cut {
    vec normal;
    double offset;
    phyi_face_kind kind;
} phyi_cut;

/* A collider, or one hull of a set. 2D shapes are 1 m thick, so that their volume is their area. */
typedef struct phyi_piece {
    phy_shape shape;
    const phy_mesh_def *mesh;
    size_t first_triangle, triangle_count;
    region box; /* around it, in its own axes */
} phyi_piece;

/* Integrals over a solid, in its own axes and with p measured from the centre of its box. They add up. */
typedef struct phyi_moments {
    double volume;
    vec first;         /* of p dV */
    tensor second;     /* of p p^T dV */
    tensor skin;       /* of n n^T dA, over its own faces */
    double waterplane; /* the area that the surface cuts from it, less that of any interface */
} phyi_moments;

/* Adds the moments of what is behind all the cuts, and under the surface unless that is NULL. `up` is the surface's
 * normal either way. */
void phyi_clip(const phyi_piece *piece, const phyi_cut *cuts, size_t cut_count, const phyi_cut *surface, vec up,
               phyi_moments *total);

#endif
