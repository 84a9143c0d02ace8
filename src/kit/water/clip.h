/* The volume, centre and surface of the part of a solid that lies behind some planes.
 *
 * Each face is clipped by each plane in turn (Sutherland and Hodgman), and the edge that a cut leaves adds a triangle
 * to that plane's cap. Every face that is left makes tetrahedra with one point, whose signed moments add up to the
 * solid's. That point lies on the water's surface, so the surface needs no cap. */
#ifndef PHYSICS_KIT_WATER_CLIP_H
#define PHYSICS_KIT_WATER_CLIP_H

#include "kit/water/moments.h"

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

/* Adds the moments of what is behind all the cuts, and under the surface unless that is NULL. `up` is the surface's
 * normal either way. */
void phyi_clip(const phyi_piece *piece, const phyi_cut *cuts, size_t cut_count, const phyi_cut *surface, vec up,
               phyi_moments *total);

#endif
