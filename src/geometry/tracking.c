/* The gap between two convex pieces that have moved little since it was last found.
 *
 * The search starts from the points that it ended on, and mostly ends at once. A shallow overlap needs no search for
 * depth: b is lifted clear along the old normal, and if the nearest points then lie along that same normal, it is a
 * locally shortest way out. */
#include "geometry/simplex.h"

/* Shares of the thinner piece. A distance is settled within the first, which leaves the normal on a curved side within
 * 0.005 rad. A piece is lifted to the second above touching, and by no more than the third. */
static const double TOLERANCE = 1e-5;
static const double CLEARANCE = 4e-3;
static const double MOST_LIFT = 0.1;

/* The cosines within which a lifted search has kept its direction (0.02 rad), and a triangle has kept its normal. */
static const double SAME_DIRECTION = 0.9998;
static const double SAME_TRIANGLE = 0.9;

enum {
    MOST_LIFTS = 3
};

/* The normal is kept in the frame of the larger piece, whose far corners an error in it would bring nearest. */
static const rigid_frame *larger_place(const phyi_convex *a, const phyi_convex *b) {
    return vec_largest(a->half) >= vec_largest(b->half) ? &a->place : &b->place;
}

static void recall(const phyi_convex *a, const phyi_convex *b, const phy_contact_hint *hint, phyi_simplex *simplex) {
    simplex->count = (int)hint->point_count;
    for (uint32_t i = 0; i < hint->point_count; i++) {
        const vec on_a = frame_point(&a->place, vec_from(hint->on_a[i]));
        simplex->vertices[i] = (phyi_difference){vec_sub(on_a, frame_point(&b->place, vec_from(hint->on_b[i]))), on_a};
    }
}

static void remember(const phyi_convex *a, const phyi_convex *b, const phyi_simplex *simplex, phy_contact_hint *hint) {
    hint->point_count = simplex->count < 4 ? (uint32_t)simplex->count : 0;
    for (uint32_t i = 0; i < hint->point_count; i++) {
        const phyi_difference *vertex = &simplex->vertices[i];
        hint->on_a[i] = vec_rounded(frame_local_point(&a->place, vertex->on_a));
        hint->on_b[i] = vec_rounded(frame_local_point(&b->place, vec_sub(vertex->on_a, vertex->point)));
    }
}

/* A face against a corner, or two crossed edges, give the new normal exactly. */
static vec likely_normal(const phyi_simplex *simplex, vec old_normal) {
    if (simplex->count < 3) {
        return old_normal;
    }
    const phyi_difference *vertices = simplex->vertices;
    const vec normal = vec_unit_or(vec_area(vertices[0].point, vertices[1].point, vertices[2].point), old_normal);
    const double cosine = vec_dot(normal, old_normal);
    return fabs(cosine) > SAME_TRIANGLE ? vec_scale(normal, copysign(1, cosine)) : old_normal;
}

static void shift_b(phyi_simplex *simplex, vec shift) {
    for (int i = 0; i < simplex->count; i++) {
        simplex->vertices[i].point = vec_sub(simplex->vertices[i].point, shift);
    }
}

/* Searches with b moved by `shift`, and leaves the simplex and the gap as they are without that. */
static bool search_lifted(const phyi_search *search, vec shift, phyi_simplex *simplex, phyi_gap *gap) {
    phyi_convex lifted = *search->b;
    lifted.place.origin = vec_add(lifted.place.origin, shift);
    shift_b(simplex, shift);
    if (phyi_simplex_search(&(phyi_search){search->a, &lifted, INFINITY, search->tolerance}, simplex, gap) !=
        PHYI_APART) {
        return false;
    }
    shift_b(simplex, vec_negate(shift));
    gap->separation -= vec_dot(shift, gap->normal);
    return true;
}

/* PHYI_OVERLAPPING here means that the hint has led nowhere. */
static phyi_verdict search_along(const phyi_search *search, vec normal, phyi_simplex *simplex, phyi_gap *gap) {
    const double thickness = lesser(search->a->thickness, search->b->thickness);
    const phyi_difference leading = phyi_difference_support(search->a, search->b, normal);
    *gap = (phyi_gap){normal, leading.on_a, -vec_dot(leading.point, normal)};
    if (gap->separation > search->max_separation) {
        return PHYI_BEYOND;
    }
    if (simplex->count == 0) {
        simplex->vertices[simplex->count++] = leading;
    }
    if (gap->separation > CLEARANCE * thickness / 2) {
        return phyi_simplex_search(search, simplex, gap);
    }
    for (int round = 0; round < MOST_LIFTS; round++) {
        const double lift = CLEARANCE * thickness - gap->separation;
        normal = gap->normal;
        if (lift > MOST_LIFT * thickness || !search_lifted(search, vec_scale(normal, greater(lift, 0)), simplex, gap)) {
            break;
        }
        if (lift <= 0 || vec_dot(gap->normal, normal) > SAME_DIRECTION) {
            return PHYI_APART;
        }
    }
    return PHYI_OVERLAPPING;
}

bool phyi_convex_track(const phyi_convex *a, const phyi_convex *b, double max_separation, phy_contact_hint *hint,
                       phyi_gap *gap) {
    if (!phyi_gap_needs_search(a, b)) {
        return phyi_convex_gap(a, b, max_separation, gap);
    }
    const phyi_search search = phyi_search_between(a, b, max_separation, TOLERANCE);
    const rigid_frame *place = larger_place(a, b);
    const vec old_normal = frame_direction(place, vec_from(hint->normal));
    const double square = vec_square(old_normal);
    phyi_simplex simplex;
    phyi_verdict verdict = PHYI_OVERLAPPING;
    if (square > 0.5 && square < 2 && hint->point_count < 4) {
        recall(a, b, hint, &simplex);
        const vec unit = vec_scale(old_normal, 1.5 - 0.5 * square); /* takes out a float's rounding */
        verdict = search_along(&search, likely_normal(&simplex, unit), &simplex, gap);
    }
    const bool near = verdict == PHYI_OVERLAPPING ? phyi_search_afresh(&search, &simplex, gap) : verdict == PHYI_APART;
    *hint = (phy_contact_hint){.normal = vec_rounded(frame_local_direction(place, gap->normal))};
    if (!near) {
        return false;
    }
    remember(a, b, &simplex, hint);
    phyi_gap_add_radii(a, b, gap);
    return gap->separation <= max_separation;
}
