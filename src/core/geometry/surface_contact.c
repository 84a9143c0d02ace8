/* Contacts between a convex piece and a triangle mesh or heightfield.
 *
 * Each triangle, taken alone, gives a contact on its face or at an edge. An edge's contact is real only if the surface
 * ends or falls away there. Where a neighbour rises through the contact's plane, the edge is a seam, and the triangle
 * acts with its face alone. Neighbours are found by position, so the mesh need not be welded or wound consistently. */
#include "mesh_data.h"
#include "patches.h"
#include "simplex.h"

#include <float.h>

enum {
    BATCH = 48, /* triangles held at once; with more in reach, neighbours are looked up in the mesh */
    DOUBTS = 32 /* deep seams held until the other contacts are known */
};

/* Triangles this close (m) are neighbours, which bridges cracks; or this share of a thinner body. */
static const double CRACK = 1e-3;
static const double CRACK_SHARE = 0.05;

/* A neighbour must rise by this slope to make a seam. What passes for level turns 8 m/s into 4 mm/s of hop. */
static const double LEVEL_SLOPE = 5e-4;

/* A normal within 2 mrad of a face's is the face's. */
static const double FACE_COSINE = 1 - 2e-6;

/* A hollow that turns more than 45 degrees is a corner of the level, where a wall meets a floor, and not a seam. */
static const double CORNER_COSINE = 0.7;

typedef struct facet {
    phyi_triangle triangle;
    vec facing;       /* the normal on the body's side */
    vec lowest;       /* the point of the body's core that is lowest over the plane */
    double clearance; /* of the body over the plane */
} facet;

typedef struct survey {
    const phy_mesh *mesh;
    const phyi_convex *body;
    vec center;
    double margin;
    double crack;
    double resolution; /* what rounding to floats may have moved a vertex by */
    uint32_t piece;
    phyi_patches *patches;
    facet batch[BATCH];
    uint32_t count;
    bool holds_all;
    facet doubts[DOUBTS];
    uint32_t doubt_count;
} survey;

static double height_over(const facet *base, vec point) {
    return vec_height(point, base->triangle.corners[0], base->facing);
}

/* Whether a corner of a facet is above a plane, by more than rounding and the level slope. */
static bool rises(const survey *scene, const facet *other, vec base, vec normal) {
    for (int i = 0; i < 3; i++) {
        const vec offset = vec_sub(other->triangle.corners[i], base);
        const double rise = vec_dot(offset, normal) - scene->resolution;
        if (rise > 0 && rise * rise > LEVEL_SLOPE * LEVEL_SLOPE * vec_square(offset)) {
            return true;
        }
    }
    return false;
}

static bool rises_over(const survey *scene, const facet *other, const facet *base) {
    return rises(scene, other, base->triangle.corners[0], base->facing);
}

/* How far a point is outside the prism over an edge, times the edge's length. */
static double outside_edge(const phyi_triangle *triangle, int edge, vec point) {
    const vec from = triangle->corners[edge];
    return vec_height(point, from,
                      vec_cross(vec_sub(triangle->corners[edge == 2 ? 0 : edge + 1], from), triangle->normal));
}

static bool covers(const phyi_triangle *triangle, vec point) {
    return greater(greater(outside_edge(triangle, 0, point), outside_edge(triangle, 1, point)),
                   outside_edge(triangle, 2, point)) <= 0;
}

static bool passes_near(const survey *scene, const facet *other, vec point, vec *nearest) {
    if (fabs(height_over(other, point)) > scene->crack) {
        return false;
    }
    const vec *corners = other->triangle.corners;
    double weights[3];
    const vec offset = phyi_triangle_nearest(vec_sub(corners[0], point), vec_sub(corners[1], point),
                                             vec_sub(corners[2], point), weights);
    *nearest = vec_add(point, offset);
    return vec_square(offset) <= scene->crack * scene->crack;
}

/* False for a triangle that the body is clear of, or a sliver whose normal is rounding noise. */
static bool make_facet(const survey *scene, const phyi_triangle *triangle, facet *out) {
    const vec *corners = triangle->corners;
    const bool from_behind = vec_height(scene->center, corners[0], triangle->normal) < 0;
    out->facing = from_behind ? vec_negate(triangle->normal) : triangle->normal;
    out->lowest = phyi_convex_support(scene->body, vec_negate(out->facing));
    out->clearance = vec_height(out->lowest, corners[0], out->facing) - scene->body->radius;
    if (out->clearance > scene->margin + scene->crack) {
        return false;
    }
    out->triangle = *triangle;
    const vec first = vec_sub(corners[1], corners[0]);
    const vec second = vec_sub(corners[2], corners[0]);
    return vec_square(vec_cross(first, second)) >
           scene->resolution * scene->resolution * greater(vec_square(first), vec_square(second));
}

/* Questions put to the other triangles about one contact. */

typedef struct question question;
typedef bool (*question_fn)(question *asked, const facet *other);

struct question {
    const survey *scene;
    const facet *own;
    question_fn ask;
    vec point, normal;
    bool hollow;
    bool answered;
};

static double ask_triangle(const phyi_triangle *triangle, double limit, void *context) {
    question *asked = context;
    facet other;
    asked->answered = triangle->index != asked->own->triangle.index && make_facet(asked->scene, triangle, &other) &&
                      asked->ask(asked, &other);
    return asked->answered ? -1 : limit;
}

/* Whether any other triangle says yes. Those that can all meet the box. */
static bool any_other(question *asked, region box) {
    const survey *scene = asked->scene;
    if (!scene->holds_all) {
        phyi_mesh_query(scene->mesh, region_padded(box, scene->crack), ask_triangle, asked);
        return asked->answered;
    }
    for (uint32_t i = 0; i < scene->count; i++) {
        if (scene->batch[i].triangle.index != asked->own->triangle.index && asked->ask(asked, &scene->batch[i])) {
            return true;
        }
    }
    return false;
}

static bool makes_seam(question *asked, const facet *other) {
    const survey *scene = asked->scene;
    vec nearest;
    if (fabs(height_over(other, asked->point)) > scene->crack || !rises(scene, other, asked->point, asked->normal) ||
        !passes_near(scene, other, asked->point, &nearest) || !rises(scene, other, nearest, asked->normal)) {
        return false;
    }
    const bool hollow = rises_over(scene, other, asked->own) && rises_over(scene, asked->own, other);
    if (hollow && vec_dot(other->facing, asked->own->facing) < CORNER_COSINE) {
        return false;
    }
    asked->hollow = hollow;
    return true;
}

/* A body that has sunk a little into a floor meets what lies just under it, such as the back of a cliff's face. */
static bool hides(question *asked, const facet *other) {
    const survey *scene = asked->scene;
    const double under = -height_over(other, asked->point);
    if (under < -scene->resolution || rises_over(scene, asked->own, other) ||
        !rises(scene, other, asked->point, asked->normal)) {
        return false;
    }
    const double over = height_over(other, scene->center);
    const vec crossing = under > 0 ? vec_mix(asked->point, scene->center, under / (under + over)) : asked->point;
    vec nearest;
    return passes_near(scene, other, crossing, &nearest) && rises(scene, other, nearest, asked->normal);
}

static bool lies_over(question *asked, const facet *other) {
    return height_over(other, asked->point) <= asked->scene->resolution && covers(&other->triangle, asked->point);
}

static bool is_hidden(const survey *scene, const facet *own, vec point, vec normal) {
    if (scene->mesh->def.type == PHY_MESH_HEIGHTFIELD) {
        return false;
    }
    /* What hides a point is no farther from it than the body has sunk, which is taken to be a few cracks. */
    question asked = {.scene = scene, .own = own, .ask = hides, .point = point, .normal = normal};
    const vec toward = vec_unit(vec_sub(scene->center, point));
    const vec end = vec_along(point, toward, 0.25 * scene->body->thickness);
    return any_other(&asked, region_between(vec_min(point, end), vec_max(point, end)));
}

static void keep(const survey *scene, const facet *own, phyi_contact *contact) {
    const uint32_t index = own->triangle.index;
    for (uint32_t i = 0; i < contact->count; i++) {
        phyi_contact_point *point = &contact->points[i];
        point->triangle = index;
        /* A corner of the body keeps its name from triangle to triangle; a cut is named for its triangle too. */
        point->feature =
            point->feature < PHY_MAX_HULL_POINTS ? point->feature : phyi_feature_pair(point->feature, index);
    }
    phyi_patches_add(scene->patches, contact, phyi_mesh_material(scene->mesh, index), scene->piece);
}

static void keep_if_seen(const survey *scene, const facet *own, phyi_contact *contact) {
    vec sum = {0, 0, 0};
    for (uint32_t i = 0; i < contact->count; i++) {
        sum = vec_add(sum, contact->points[i].on_a);
    }
    if (contact->count > 0 && !is_hidden(scene, own, vec_scale(sum, 1.0 / contact->count), contact->normal)) {
        keep(scene, own, contact);
    }
}

static void drop_below(phyi_contact *contact, double separation) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        if (contact->points[i].separation >= separation) {
            contact->points[kept++] = contact->points[i];
        }
    }
    contact->count = kept;
}

/* Whether a point is outside just one edge of a triangle, and level with a part of it. */
static bool faces_an_edge(const phyi_triangle *triangle, vec point) {
    for (int edge = 0; edge < 3; edge++) {
        const vec along = vec_sub(triangle->corners[(edge + 1) % 3], triangle->corners[edge]);
        const double foot = vec_height(point, triangle->corners[edge], along);
        if (outside_edge(triangle, edge, point) > 0 && foot >= 0 && foot <= vec_square(along)) {
            return true;
        }
    }
    return false;
}

/* A body that runs toward a ramp is not over it yet, but may reach it within the step. Where the ramp's plane
 * goes on under the floor, it can stand in for the ramp. */
static void meet_ramp_ahead(const survey *scene, const facet *own, vec crease) {
    const phyi_convex plane = phyi_convex_half_space(own->triangle.corners[0], own->facing);
    phyi_contact contact;
    phyi_contact_along(&plane, scene->body, own->facing, scene->margin, &contact);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contact.count; i++) {
        question asked = {.scene = scene, .own = own, .ask = lies_over, .point = contact.points[i].on_a};
        if (faces_an_edge(&own->triangle, asked.point) &&
            any_other(&asked, (region){asked.point, vec_splat(scene->margin)})) {
            contact.points[kept++] = contact.points[i];
        }
    }
    contact.count = kept;
    if (kept > 0 && !is_hidden(scene, own, crease, own->facing)) {
        keep(scene, own, &contact);
    }
}

/* A body that presses into a step's riser is also far below the plane of its tread, but the riser alone parts them. */
static void settle_doubt(const survey *scene, const facet *own) {
    const phyi_convex triangle = phyi_convex_triangle(own->triangle.corners, own->triangle.normal);
    for (uint32_t i = 0; i < scene->patches->count; i++) {
        const phyi_patch *patch = &scene->patches->patches[i];
        const vec normal = patch->contact.normal;
        if (vec_dot(normal, own->facing) < FACE_COSINE &&
            phyi_convex_separation(&triangle, scene->body, normal) >
                greater(lesser(patch->deepest.separation, 0) - scene->crack, own->clearance)) {
            return;
        }
    }
    phyi_contact face;
    phyi_contact_along(&triangle, scene->body, own->facing, scene->margin, &face);
    keep_if_seen(scene, own, &face);
}

static void meet_at_seam(survey *scene, const facet *own, const phyi_gap *gap, bool hollow, phyi_contact *face) {
    const double least = face->count > 0 ? phyi_contact_deepest(face)->separation : INFINITY;
    if (gap->separation > 0) {
        drop_below(face, -scene->resolution);
        if (hollow && own->clearance >= 0) {
            meet_ramp_ahead(scene, own, gap->point_a);
        }
    } else if (least < gap->separation - 2 * scene->crack && scene->doubt_count < DOUBTS) {
        scene->doubts[scene->doubt_count++] = *own;
        return;
    } else if (least > gap->separation + scene->crack && scene->body->radius == 0) {
        /* The overlap lies beside the side that was clipped, as between the corners that stand for a rim. */
        face->points[face->count++] = (phyi_contact_point){gap->point_a, gap->separation, UINT32_MAX, 0};
    }
    keep_if_seen(scene, own, face);
}

static void meet_facet(survey *scene, const facet *own) {
    const phyi_convex *body = scene->body;
    const phyi_convex triangle = phyi_convex_triangle(own->triangle.corners, own->triangle.normal);
    const bool from_below = scene->mesh->def.type == PHY_MESH_HEIGHTFIELD && own->facing.y < 0;
    const bool under_lowest = !from_below && covers(&own->triangle, own->lowest);
    phyi_gap gap = {own->facing, vec_along(own->lowest, own->facing, -own->clearance - body->radius), own->clearance};
    phyi_contact contact;
    /* Any deeper, and an edge may be the shorter way out. */
    if (!under_lowest || own->clearance < -2 * scene->crack) {
        if (!phyi_convex_gap(&triangle, body, scene->margin, &gap)) {
            return;
        }
    } else if (own->clearance > scene->margin) {
        return;
    }
    if (fabs(vec_dot(gap.normal, own->facing)) > FACE_COSINE) {
        gap.normal = own->facing;
        if (!from_below) {
            phyi_contact_across(&triangle, body, &gap, scene->margin, &contact);
            keep_if_seen(scene, own, &contact);
        }
        return;
    }
    question asked = {.scene = scene, .own = own, .ask = makes_seam, .point = gap.point_a, .normal = gap.normal};
    if (!any_other(&asked, (region){gap.point_a, {0, 0, 0}})) {
        if (!is_hidden(scene, own, gap.point_a, gap.normal)) {
            phyi_contact_across(&triangle, body, &gap, scene->margin, &contact);
            keep(scene, own, &contact);
        }
    } else if (!from_below) {
        phyi_contact_along(&triangle, body, own->facing, scene->margin, &contact);
        meet_at_seam(scene, own, &gap, asked.hollow, &contact);
    }
}

static void meet_batch(survey *scene) {
    for (uint32_t i = 0; i < scene->count; i++) {
        meet_facet(scene, &scene->batch[i]);
    }
}

static double gather(const phyi_triangle *triangle, double limit, void *context) {
    survey *scene = context;
    if (scene->count == BATCH) {
        scene->holds_all = false;
        meet_batch(scene);
        scene->count = 0;
    }
    scene->count += make_facet(scene, triangle, &scene->batch[scene->count]);
    return limit;
}

/* A body whose centre is under a heightfield is lifted out through the triangle above. */
static void meet_from_inside(const survey *scene, const facet *above) {
    const phyi_convex ground = phyi_convex_half_space(above->triangle.corners[0], above->triangle.normal);
    phyi_gap gap;
    phyi_contact contact;
    phyi_convex_gap(&ground, scene->body, INFINITY, &gap);
    phyi_contact_across(&ground, scene->body, &gap, scene->margin, &contact);
    keep(scene, above, &contact);
}

void phyi_collide_surface(const phy_mesh *mesh, const phyi_convex *body, uint32_t piece, double margin,
                          phyi_patches *set) {
    const region bounds = phyi_convex_bounds(body);
    survey scene;
    scene.mesh = mesh;
    scene.body = body;
    scene.center = phyi_convex_center(body);
    scene.margin = margin;
    scene.resolution = FLT_EPSILON * (vec_largest(vec_add(vec_abs(bounds.center), bounds.half)) + margin);
    scene.crack = lesser(CRACK, CRACK_SHARE * body->thickness) + scene.resolution;
    scene.piece = piece;
    scene.patches = set;
    scene.count = 0;
    scene.holds_all = true;
    scene.doubt_count = 0;
    if (phyi_mesh_buries(mesh, scene.center, &scene.batch[0].triangle)) {
        meet_from_inside(&scene, &scene.batch[0]);
        return;
    }
    phyi_mesh_query(mesh, region_padded(bounds, margin + scene.crack), gather, &scene);
    meet_batch(&scene);
    for (uint32_t i = 0; i < scene.doubt_count; i++) {
        settle_doubt(&scene, &scene.doubts[i]);
    }
}
