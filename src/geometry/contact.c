/* One piece's side is clipped to the other's, as seen along the normal. */
#include "geometry/contact.h"

/* A corner may overhang by this share of the thinner piece without being cut, so that equal boxes in a stack keep their
 * four corners. */
static const double OVERHANG = 2e-3;

static const uint32_t CUT_EDGE = 0x80000000U; /* marks an edge that a cut made, beside those named for a corner */

enum {
    OUTLINE_CORNERS = PHYI_CONTACT_POINTS - 1
};

typedef struct outline_corner {
    vec point;
    uint32_t name;
    uint32_t edge; /* the name of the edge to the next corner */
} outline_corner;

typedef struct outline {
    outline_corner corners[OUTLINE_CORNERS];
    uint32_t count;
} outline;

typedef struct cut {
    vec base, outward;
    double allowance;
    uint32_t name;
} cut;

static void start_outline(outline *shape, const phyi_side *side) {
    shape->count = side->count;
    for (uint32_t i = 0; i < side->count; i++) {
        shape->corners[i] = (outline_corner){side->corners[i], side->names[i], side->names[i]};
    }
}

static void append(outline *shape, outline_corner corner) {
    if (shape->count < OUTLINE_CORNERS) {
        shape->corners[shape->count++] = corner;
    }
}

/* Returns the outline that holds the result: `shape` if the cut misses it, or else `spare`. */
static outline *apply_cut(outline *shape, outline *spare, const cut *plane, bool closed) {
    double beyond[OUTLINE_CORNERS];
    double most = -INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        beyond[i] = vec_height(shape->corners[i].point, plane->base, plane->outward);
        most = greater(beyond[i], most);
    }
    if (most <= plane->allowance) {
        return shape;
    }
    spare->count = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        const uint32_t next = i + 1 == shape->count ? 0 : i + 1;
        const outline_corner *from = &shape->corners[i];
        const bool inside = beyond[i] <= 0;
        if (inside) {
            append(spare, *from);
        }
        if (inside != (beyond[next] <= 0) && (closed || next != 0)) {
            const vec point = vec_mix(from->point, shape->corners[next].point, beyond[i] / (beyond[i] - beyond[next]));
            append(spare, (outline_corner){point, phyi_feature_pair(from->edge, plane->name),
                                           inside ? plane->name | CUT_EDGE : from->edge});
        }
    }
    return spare;
}

/* Clips a side to the prism that a flat side sweeps along `toward`. */
static const outline *clip_to_polygon(const phyi_side *flat, const phyi_side *other, vec toward, double overhang,
                                      outline buffers[2]) {
    outline *shape = &buffers[0];
    start_outline(shape, other);
    for (uint32_t i = 0; flat->count > 2 && i < flat->count && shape->count > 0; i++) {
        const vec edge = vec_sub(flat->corners[i + 1 == flat->count ? 0 : i + 1], flat->corners[i]);
        const vec outward = vec_cross(edge, toward);
        const cut plane = {flat->corners[i], outward, overhang > 0 ? overhang * vec_length(outward) : 0,
                           flat->names[i]};
        shape = apply_cut(shape, shape == buffers ? &buffers[1] : &buffers[0], &plane, other->count > 2);
    }
    return shape;
}

typedef struct pairing {
    const phyi_convex *a, *b;
    double thickness, margin;
    phyi_contact *contact;
} pairing;

static void add_point(const pairing *pair, vec core_a, double core_separation, uint32_t feature) {
    phyi_contact *contact = pair->contact;
    const double separation = core_separation - pair->a->radius - pair->b->radius;
    if (separation <= pair->margin) {
        contact->points[contact->count++] =
            (phyi_contact_point){vec_along(core_a, contact->normal, pair->a->radius), separation, feature, 0};
    }
}

static void meet_flat_side(const pairing *pair, const phyi_side *flat, const phyi_side *other, bool flat_is_a) {
    const vec toward = flat_is_a ? pair->contact->normal : vec_negate(pair->contact->normal);
    /* A triangle's neighbour takes over at its edge, so nothing overhangs it. */
    const double overhang = pair->a->kind == PHYI_TRIANGLE && flat_is_a ? 0 : OVERHANG * pair->thickness;
    outline buffers[2];
    const outline *shape = clip_to_polygon(flat, other, toward, overhang, buffers);
    const vec slanted = vec_scale(flat->normal, 1 / vec_dot(flat->normal, toward));
    for (uint32_t i = 0; i < shape->count; i++) {
        const outline_corner *corner = &shape->corners[i];
        const double separation = vec_height(corner->point, flat->corners[0], slanted);
        if (flat_is_a) {
            add_point(pair, vec_along(corner->point, toward, -separation), separation, corner->name);
        } else {
            add_point(pair, corner->point, separation, ~corner->name);
        }
    }
}

/* Two edges that lie side by side touch at both ends of the stretch that they share. */
static void meet_edges(const pairing *pair, const phyi_side *side_a, const phyi_side *side_b) {
    const vec normal = pair->contact->normal;
    const vec edge = vec_sub(side_a->corners[1], side_a->corners[0]);
    const vec level = vec_along(edge, normal, -vec_dot(edge, normal));
    if (vec_square(level) <= 0.25 * vec_square(edge)) {
        return; /* end-on */
    }
    outline buffers[2];
    start_outline(&buffers[0], side_b);
    const cut first = {side_a->corners[0], vec_negate(level), 0, side_a->names[0]};
    const cut second = {side_a->corners[1], level, 0, side_a->names[1]};
    outline *shape = apply_cut(&buffers[0], &buffers[1], &first, false);
    shape = apply_cut(shape, shape == buffers ? &buffers[1] : &buffers[0], &second, false);
    for (uint32_t i = 0; i < shape->count; i++) {
        const vec on_b = shape->corners[i].point;
        const vec on_a =
            vec_along(side_a->corners[0], edge, vec_height(on_b, side_a->corners[0], level) / vec_square(level));
        const double separation = vec_height(on_b, on_a, normal);
        if (vec_length(vec_along(vec_sub(on_b, on_a), normal, -separation)) <= PHYI_SIDE_BY_SIDE * pair->thickness) {
            add_point(pair, on_a, separation, shape->corners[i].name);
        }
    }
}

/* A cap needs all its corners only where something small may rest near its rim. */
static bool may_be_coarse(const phyi_convex *own, const phyi_convex *other) {
    return other->thickness > 2 * own->half.x;
}

void phyi_contact_with_side(const phyi_convex *a, const phyi_convex *b, const phyi_side *side_b, vec normal,
                            double margin, phyi_contact *contact) {
    const pairing pair = {a, b, lesser(a->thickness, b->thickness), margin, contact};
    phyi_side side_a;
    phyi_convex_side(a, normal, may_be_coarse(a, b), &side_a);
    contact->normal = normal;
    contact->count = 0;
    if (side_a.is_flat) {
        meet_flat_side(&pair, &side_a, side_b, true);
    } else if (side_b->is_flat) {
        meet_flat_side(&pair, side_b, &side_a, false);
    } else if (side_a.count == 2 && side_b->count == 2) {
        meet_edges(&pair, &side_a, side_b);
    }
}

void phyi_contact_include_gap(const phyi_convex *a, const phyi_convex *b, const phyi_gap *gap, phyi_contact *contact) {
    const double near_enough = gap->separation + PHYI_NEAR_ENOUGH * lesser(a->thickness, b->thickness);
    bool found = false;
    for (uint32_t i = 0; i < contact->count; i++) {
        /* An overhanging corner is measured to a plane that does not reach it. */
        contact->points[i].separation = greater(contact->points[i].separation, gap->separation);
        found = found || contact->points[i].separation <= near_enough;
    }
    if (!found) {
        const uint32_t feature = b->kind == PHYI_POINT ? 0 : PHYI_NEAREST_POINT_FEATURE;
        contact->points[contact->count++] = (phyi_contact_point){gap->point_a, gap->separation, feature, 0};
    }
}

void phyi_contact_across(const phyi_convex *a, const phyi_convex *b, const phyi_gap *gap, double margin,
                         phyi_contact *contact) {
    contact->normal = gap->normal;
    contact->count = 0;
    if (a->kind != PHYI_POINT && b->kind != PHYI_POINT) {
        phyi_side side_b;
        phyi_convex_side(b, vec_negate(gap->normal), may_be_coarse(b, a), &side_b);
        phyi_contact_with_side(a, b, &side_b, gap->normal, margin, contact);
    }
    phyi_contact_include_gap(a, b, gap, contact);
}
