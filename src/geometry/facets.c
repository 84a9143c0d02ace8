#include "geometry/facets.h"

#include "geometry/simplex.h"

#include <float.h>

/* Triangles this close (m) are neighbours, which bridges cracks; or this share of a thinner body. */
static const double CRACK = 1e-3;
static const double CRACK_SHARE = 0.05;

/* A neighbour must rise by this slope to make a seam. What passes for level turns 8 m/s into 4 mm/s of hop. */
static const double LEVEL_SLOPE = 5e-4;

/* A hollow that turns more than 45 degrees is a corner of the level, where a wall meets a floor, and not a seam. */
static const double CORNER_COSINE = 0.7;

/* Facets within this (rad) of the first are within 45 degrees of each other. */
static const double GENTLE_SPREAD = 0.39;

/* What hides a point is no farther from it than the body has sunk, which is taken to be this share of its thickness. */
static const double SUNK_SHARE = 0.25;

void phyi_facets_init(phyi_facets *nearby, const phy_mesh *mesh, const phyi_convex *body, double margin) {
    const region bounds = phyi_convex_bounds(body);
    const region local = body->hull ? region_from(body->hull->bounds) : (region){{0, 0, 0}, body->half};
    nearby->mesh = mesh;
    nearby->body = body;
    nearby->center = phyi_convex_center(body);
    nearby->margin = margin;
    nearby->resolution = FLT_EPSILON * (vec_largest(vec_add(vec_abs(bounds.center), bounds.half)) + margin);
    nearby->crack = lesser(CRACK, CRACK_SHARE * body->thickness) + nearby->resolution;
    nearby->reach = region_padded(bounds, margin + nearby->crack);
    nearby->local_reach = region_padded(local, body->radius + margin + nearby->crack);
    nearby->spread = 0;
    nearby->first_miss = INFINITY;
    nearby->count = 0;
    nearby->holds_all = true;
}

static bool is_beside_body(const phyi_facets *nearby, const vec corners[3]) {
    const vec first = frame_local_point(&nearby->body->place, corners[0]);
    const vec second = frame_local_point(&nearby->body->place, corners[1]);
    const vec third = frame_local_point(&nearby->body->place, corners[2]);
    const region box = region_between(vec_min(vec_min(first, second), third), vec_max(vec_max(first, second), third));
    return region_gap(box, nearby->local_reach) > 0;
}

/* False for a triangle that the body is clear of, or a sliver whose normal is rounding noise. */
static bool make_facet(const phyi_facets *nearby, const phyi_triangle *triangle, phyi_facet *facet) {
    const vec *corners = triangle->corners;
    const bool from_behind = vec_height(nearby->center, corners[0], triangle->normal) < 0;
    facet->facing = from_behind ? vec_negate(triangle->normal) : triangle->normal;
    facet->lowest = phyi_convex_support(nearby->body, vec_negate(facet->facing));
    facet->clearance = vec_height(facet->lowest, corners[0], facet->facing) - nearby->body->radius;
    if (facet->clearance > nearby->margin + nearby->crack ||
        (nearby->body->kind != PHYI_POINT && is_beside_body(nearby, corners))) {
        return false;
    }
    facet->triangle = *triangle;
    const vec first = vec_sub(corners[1], corners[0]);
    const vec second = vec_sub(corners[2], corners[0]);
    return vec_square(vec_cross(first, second)) >
           nearby->resolution * nearby->resolution * greater(vec_square(first), vec_square(second));
}

static double gather(const phyi_triangle *triangle, double limit, void *context) {
    phyi_facets *nearby = context;
    phyi_facet spare;
    phyi_facet *facet = nearby->count < PHYI_FACET_BATCH ? &nearby->batch[nearby->count] : &spare;
    if (make_facet(nearby, triangle, facet)) {
        nearby->spread = greater(vec_length(vec_sub(facet->facing, nearby->batch[0].facing)), nearby->spread);
        const double miss = greater(greater(phyi_triangle_outside(triangle, 0, facet->lowest),
                                            phyi_triangle_outside(triangle, 1, facet->lowest)),
                                    phyi_triangle_outside(triangle, 2, facet->lowest));
        if (miss < nearby->first_miss) {
            nearby->first = *facet;
            nearby->first_miss = miss;
        }
        nearby->holds_all = facet != &spare;
        nearby->count += nearby->holds_all;
    }
    return limit;
}

typedef struct facet_visitor {
    phyi_facets *nearby;
    phyi_facet_fn visit;
    void *context;
} facet_visitor;

static void visit_batch(const facet_visitor *guest) {
    for (uint32_t i = 0; i < guest->nearby->count; i++) {
        if (guest->nearby->batch[i].triangle.index != guest->nearby->first.triangle.index) {
            guest->visit(&guest->nearby->batch[i], guest->context);
        }
    }
}

static double gather_in_batches(const phyi_triangle *triangle, double limit, void *context) {
    const facet_visitor *guest = context;
    phyi_facets *nearby = guest->nearby;
    if (nearby->count == PHYI_FACET_BATCH) {
        visit_batch(guest);
        nearby->count = 0;
    }
    nearby->count += make_facet(nearby, triangle, &nearby->batch[nearby->count]);
    return limit;
}

void phyi_facets_visit(phyi_facets *nearby, phyi_facet_fn visit, void *context) {
    facet_visitor guest = {nearby, visit, context};
    phyi_mesh_query(nearby->mesh, nearby->reach, gather, nearby);
    if (nearby->count > 0) {
        visit(&nearby->first, context);
    }
    if (!nearby->holds_all) {
        nearby->count = 0;
        phyi_mesh_query(nearby->mesh, nearby->reach, gather_in_batches, &guest);
    }
    visit_batch(&guest);
}

bool phyi_facets_are_gentle(const phyi_facets *nearby) {
    return nearby->spread < GENTLE_SPREAD;
}

static double height_over(const phyi_facet *base, vec point) {
    return vec_height(point, base->triangle.corners[0], base->facing);
}

/* Whether a corner of a facet is above a plane, by more than rounding and the level slope. */
static inline bool rises(const phyi_facets *nearby, const phyi_facet *other, vec base, vec normal) {
    for (int i = 0; i < 3; i++) {
        const vec offset = vec_sub(other->triangle.corners[i], base);
        const double rise = vec_dot(offset, normal) - nearby->resolution;
        if (rise > 0 && rise * rise > LEVEL_SLOPE * LEVEL_SLOPE * vec_square(offset)) {
            return true;
        }
    }
    return false;
}

static bool rises_over(const phyi_facets *nearby, const phyi_facet *other, const phyi_facet *base) {
    return rises(nearby, other, base->triangle.corners[0], base->facing);
}

/* Whether a facet passes within a crack of a point, and rises from there above the plane with the given normal. */
static bool rises_from(const phyi_facets *nearby, const phyi_facet *other, vec point, vec normal) {
    const vec *corners = other->triangle.corners;
    const region bounds = region_between(vec_min(vec_min(corners[0], corners[1]), corners[2]),
                                         vec_max(vec_max(corners[0], corners[1]), corners[2]));
    if (region_gap(bounds, (region){point, {0, 0, 0}}) > nearby->crack) {
        return false;
    }
    double weights[3];
    const vec offset = phyi_triangle_nearest(vec_sub(corners[0], point), vec_sub(corners[1], point),
                                             vec_sub(corners[2], point), weights);
    return vec_square(offset) <= nearby->crack * nearby->crack && rises(nearby, other, vec_add(point, offset), normal);
}

/* A question about one contact, for each of the other facets. */
typedef struct question question;
typedef bool (*question_fn)(const question *asked, const phyi_facet *other);

struct question {
    const phyi_facets *nearby;
    const phyi_facet *own;
    question_fn ask;
    vec point, normal;
    bool answered;
};

static double ask_triangle(const phyi_triangle *triangle, double limit, void *context) {
    question *asked = context;
    phyi_facet other;
    asked->answered = triangle->index != asked->own->triangle.index && make_facet(asked->nearby, triangle, &other) &&
                      asked->ask(asked, &other);
    return asked->answered ? -1 : limit;
}

/* Whether any says yes. Those that can are within `distance` of the point. */
static inline bool any_other(const phyi_facets *nearby, const phyi_facet *own, question_fn ask, vec point, vec normal,
                             double distance) {
    question asked = {nearby, own, ask, point, normal, false};
    for (uint32_t i = 0; i < nearby->count; i++) {
        if (nearby->batch[i].triangle.index != own->triangle.index && ask(&asked, &nearby->batch[i])) {
            return true;
        }
    }
    if (!nearby->holds_all) {
        phyi_mesh_query(nearby->mesh, (region){point, vec_splat(distance + nearby->crack)}, ask_triangle, &asked);
    }
    return asked.answered;
}

static inline bool makes_seam(const question *asked, const phyi_facet *other) {
    const phyi_facets *nearby = asked->nearby;
    if (fabs(height_over(other, asked->point)) > nearby->crack || !rises(nearby, other, asked->point, asked->normal) ||
        !rises_from(nearby, other, asked->point, asked->normal)) {
        return false;
    }
    return vec_dot(other->facing, asked->own->facing) >= CORNER_COSINE || !rises_over(nearby, other, asked->own) ||
           !rises_over(nearby, asked->own, other);
}

bool phyi_facets_have_seam(const phyi_facets *nearby, const phyi_facet *own, vec point, vec normal) {
    return any_other(nearby, own, makes_seam, point, normal, 0);
}

/* The contact's own facet is wholly behind the other, which the line from the body's centre to the contact crosses. */
static inline bool hides(const question *asked, const phyi_facet *other) {
    const phyi_facets *nearby = asked->nearby;
    const double under = -height_over(other, asked->point);
    if (under < -nearby->resolution || !rises(nearby, other, asked->point, asked->normal) ||
        rises_over(nearby, asked->own, other)) {
        return false;
    }
    const double share = under > 0 ? under / (under + height_over(other, nearby->center)) : 0;
    return rises_from(nearby, other, vec_mix(asked->point, nearby->center, share), asked->normal);
}

bool phyi_facets_hide(const phyi_facets *nearby, const phyi_facet *own, vec point, vec normal) {
    /* On gentle ground, a hidden contact that faces the same way pushes as the one over it does. */
    const bool harmless = phyi_facets_are_gentle(nearby) && vec_dot(normal, own->facing) > CORNER_COSINE;
    return !harmless && nearby->mesh->def.type != PHY_MESH_HEIGHTFIELD &&
           any_other(nearby, own, hides, point, normal, SUNK_SHARE * nearby->body->thickness);
}

static inline bool buries(const question *asked, const phyi_facet *other) {
    return vec_dot(other->facing, asked->own->facing) >= CORNER_COSINE &&
           height_over(other, asked->point) < -asked->nearby->resolution &&
           phyi_triangle_covers(&other->triangle, asked->point) && rises_over(asked->nearby, asked->own, other);
}

bool phyi_facets_bury(const phyi_facets *nearby, const phyi_facet *own, vec point) {
    return any_other(nearby, own, buries, point, own->facing, nearby->margin);
}
