/* GJK warm-started from the last step's simplex and normal, for two convex pieces that have moved little. It usually
 * ends in its first iteration.
 *
 * A shallow overlap avoids EPA. Piece b is lifted along the old normal until it is clear, and GJK runs on the lifted
 * pair. If it returns the same normal, that normal is a local minimum of the penetration depth, and the depth is the
 * lift less the distance. Otherwise the pair falls back to a cold start. */
#include "geometry/collision/convex_distance.h"
#include "geometry/collision/gjk.h"

/* Fractions of the smaller inner radius. TOLERANCE is GJK's, and leaves the normal of a curved surface within 0.005
 * rad. A piece is lifted until it is CLEARANCE clear, but by no more than MAX_LIFT. */
static const double TOLERANCE = 1e-5;
static const double CLEARANCE = 4e-3;
static const double MAX_LIFT = 0.1;

/* Cosines. Within SAME_DIRECTION (0.02 rad), a lifted search has kept its normal. Within SAME_TRIANGLE, the normal
 * of the cached simplex is trusted in place of the cached normal. */
static const double SAME_DIRECTION = 0.9998;
static const double SAME_TRIANGLE = 0.9;

enum {
    MAX_LIFTS = 3
};

/* The normal is cached in the frame of the larger piece, because a small tilt relative to that piece moves its far
 * corners the most. */
static const rigid_frame *larger_frame(const phyi_convex *a, const phyi_convex *b) {
    return vec_largest(a->half) >= vec_largest(b->half) ? &a->frame : &b->frame;
}

static void load_simplex(const phyi_convex *a, const phyi_convex *b, const phy_contact_hint *hint,
                         phyi_simplex *simplex) {
    simplex->count = (int)hint->point_count;
    for (uint32_t i = 0; i < hint->point_count; i++) {
        const vec on_a = frame_point(&a->frame, vec_from(hint->on_a[i]));
        simplex->vertices[i] =
            (phyi_simplex_vertex){vec_sub(on_a, frame_point(&b->frame, vec_from(hint->on_b[i]))), on_a};
    }
}

static void store_simplex(const phyi_convex *a, const phyi_convex *b, const phyi_simplex *simplex,
                          phy_contact_hint *hint) {
    hint->point_count = simplex->count < 4 ? (uint32_t)simplex->count : 0;
    for (uint32_t i = 0; i < hint->point_count; i++) {
        const phyi_simplex_vertex *vertex = &simplex->vertices[i];
        hint->on_a[i] = vec_rounded(frame_local_point(&a->frame, vertex->on_a));
        hint->on_b[i] = vec_rounded(frame_local_point(&b->frame, vec_sub(vertex->on_a, vertex->point)));
    }
}

/* A simplex of three vertices is a face against a vertex, or two crossed edges. At the new poses, its own normal is
 * then exactly the contact's. */
static vec likely_normal(const phyi_simplex *simplex, vec old_normal) {
    if (simplex->count < 3) {
        return old_normal;
    }
    const phyi_simplex_vertex *vertices = simplex->vertices;
    const vec normal = vec_unit_or(vec_area(vertices[0].point, vertices[1].point, vertices[2].point), old_normal);
    const double cosine = vec_dot(normal, old_normal);
    return fabs(cosine) > SAME_TRIANGLE ? vec_scale(normal, copysign(1, cosine)) : old_normal;
}

static void shift_b(phyi_simplex *simplex, vec shift) {
    for (int i = 0; i < simplex->count; i++) {
        simplex->vertices[i].point = vec_sub(simplex->vertices[i].point, shift);
    }
}

/* Runs GJK with b moved by `shift`, and converts the simplex and the result back. Returns false if the pieces still
 * overlap. */
static bool gjk_lifted(const phyi_gjk_input *input, vec shift, phyi_simplex *simplex, phyi_closest *closest) {
    phyi_convex lifted = *input->b;
    lifted.frame.origin = vec_add(lifted.frame.origin, shift);
    shift_b(simplex, shift);
    if (phyi_gjk(&(phyi_gjk_input){input->a, &lifted, INFINITY, input->tolerance}, simplex, closest) !=
        PHYI_GJK_SEPARATED) {
        return false;
    }
    shift_b(simplex, vec_negate(shift));
    closest->separation -= vec_dot(shift, closest->normal);
    return true;
}

/* PHYI_GJK_OVERLAPPING here means that the warm start failed, and the caller must start cold. */
static phyi_gjk_status gjk_from_normal(const phyi_gjk_input *input, vec normal, phyi_simplex *simplex,
                                       phyi_closest *closest) {
    const double inner_radius = lesser(input->a->inner_radius, input->b->inner_radius);
    const phyi_simplex_vertex leading = phyi_minkowski_support(input->a, input->b, normal);
    *closest = (phyi_closest){normal, leading.on_a, -vec_dot(leading.point, normal)};
    if (closest->separation > input->max_separation) {
        return PHYI_GJK_TOO_FAR;
    }
    if (simplex->count == 0) {
        simplex->vertices[simplex->count++] = leading;
    }
    if (closest->separation > CLEARANCE * inner_radius / 2) {
        return phyi_gjk(input, simplex, closest);
    }
    for (int round = 0; round < MAX_LIFTS; round++) {
        const double lift = CLEARANCE * inner_radius - closest->separation;
        normal = closest->normal;
        if (lift > MAX_LIFT * inner_radius ||
            !gjk_lifted(input, vec_scale(normal, greater(lift, 0)), simplex, closest)) {
            break;
        }
        if (lift <= 0 || vec_dot(closest->normal, normal) > SAME_DIRECTION) {
            return PHYI_GJK_SEPARATED;
        }
    }
    return PHYI_GJK_OVERLAPPING;
}

bool phyi_convex_distance_warm(const phyi_convex *a, const phyi_convex *b, double max_separation,
                               phy_contact_hint *hint, phyi_closest *closest) {
    if (!phyi_needs_gjk(a, b)) {
        return phyi_convex_distance(a, b, max_separation, closest);
    }
    const phyi_gjk_input input = phyi_gjk_input_of(a, b, max_separation, TOLERANCE);
    const rigid_frame *frame = larger_frame(a, b);
    const vec old_normal = frame_direction(frame, vec_from(hint->normal));
    const double square = vec_square(old_normal);
    phyi_simplex simplex;
    phyi_gjk_status status = PHYI_GJK_OVERLAPPING;
    if (square > 0.5 && square < 2 && hint->point_count < 4) {
        load_simplex(a, b, hint, &simplex);
        const vec unit = vec_scale(old_normal, 1.5 - 0.5 * square); /* one Newton step to unit length */
        status = gjk_from_normal(&input, likely_normal(&simplex, unit), &simplex, closest);
    }
    const bool near =
        status == PHYI_GJK_OVERLAPPING ? phyi_gjk_epa(&input, &simplex, closest) : status == PHYI_GJK_SEPARATED;
    *hint = (phy_contact_hint){.normal = vec_rounded(frame_local_direction(frame, closest->normal))};
    if (!near) {
        return false;
    }
    store_simplex(a, b, &simplex, hint);
    phyi_add_convex_radii(a, b, closest);
    return closest->separation <= max_separation;
}
