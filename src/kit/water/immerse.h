/* Finds what of a body is in which water: one wet part for each piece of the body in each water that it reaches. */
#ifndef PHYSICS_KIT_WATER_IMMERSE_H
#define PHYSICS_KIT_WATER_IMMERSE_H

#include "kit/scratch.h"
#include "kit/water/clip.h"
#include "kit/water/waves.h"

/* All is in the axes of the immersion's frame, and from its origin. */
typedef struct phyi_wet_part {
    const phy_water_settings *water;
    /* A band displaces nothing. It is the slice of a very light piece that the surface may cross within the step, and
     * stands in for the waterplane, which is too changeable there to tell how stiffly the piece floats. */
    bool is_band;
    double volume;
    vec center;
    tensor spread;     /* m^2: the covariance of its points */
    tensor area;       /* m^2: half the integral of n n^T dA all round it, which for a box is its frontal areas */
    double waterplane; /* m^2 */
    double stiff_area; /* m^2: the waterplane that its stiffness is to be taken from */
    vec up;            /* the surface's normal */
    spatial flow;      /* the water's velocity at its centre */
    bool is_stirred;   /* that is not zero */
    bool is_in_waves;  /* the surface cuts it, and is moving */
} phyi_wet_part;

/* A water that a body may reach, and how it cuts the piece in hand. */
typedef struct phyi_reach {
    const phyi_water *water;
    bool is_met;
    phyi_cut sides[5], surface; /* the sides are only those that cut it */
    size_t side_count;
    bool surface_cuts;
    double rise;
} phyi_reach;

typedef struct phyi_immersion {
    const phy_world *world;
    phyi_sea_state sea;
    phy_pose pose;        /* of its frame, on the body */
    rigid_frame frame;    /* the same, in the world */
    double mass, fall;    /* the body's, and g dt^2; a fall of 0 makes no bands */
    phyi_scratch reaches; /* of phyi_reach: the caller lists the waters, with the one that holds an overlap first */
    phyi_scratch colliders;
    phyi_scratch parts;  /* the result */
    bool measures_whole; /* if so, `whole_volume` gets that of all the pieces that the first water could act on */
    double whole_volume;
} phyi_immersion;

/* Room for the lists of an immersion, until they outgrow it. */
typedef struct phyi_immersion_room {
    phyi_reach reaches[8];
    phy_collider colliders[64];
    phyi_wet_part parts[64];
} phyi_immersion_room;

phyi_immersion phyi_immersion_start(const phy_world *world, const phy_waves *waves, phyi_immersion_room *room);
void phyi_immersion_free(phyi_immersion *immersion);

/* Replaces the parts with those of a body. It records its failure. */
bool phyi_immerse(phyi_immersion *immersion, phy_body body);

#endif
