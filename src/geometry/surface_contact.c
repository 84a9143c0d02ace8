/* Contacts between a convex piece and a triangle mesh or heightfield.
 *
 * Each triangle, taken alone, gives a contact on its face or at an edge. An edge's contact is real only if the surface
 * ends or falls away there. Where a neighbour rises through the contact's plane, the edge is a seam, and the triangle
 * acts with its face alone. */
#include "geometry/facets.h"
#include "geometry/patches.h"

enum {
    DOUBTS = 32 /* deep seams held until the other contacts are known */
};

/* A normal within 2 mrad of a face's is the face's. */
static const double FACE_COSINE = 1 - 2e-6;

/* Up to this many cracks deep, the face is the way out. Any deeper, and an edge may be a much shorter one. */
static const double SHALLOW_CRACKS = 2;

/* A guessed gap may be short of the true one by these shares of a crack, and of the gap itself. */
static const double GUESS_CRACK_SHARE = 0.02;
static const double GUESS_GAP_SHARE = 0.25;

/* A normal stands in for a face's, or a face for it, only within 45 degrees. */
static const double ALIKE_COSINE = 0.7;

/* A ramp is felt ahead of time only if the body could otherwise sink into it by this share of its thickness. */
static const double RAMP_SHARE = 0.02;

/* The nearest contact so far. The whole body is above its plane. */
typedef struct bearing {
    vec normal, lowest;
    double separation;
} bearing;

typedef struct survey {
    phyi_facets nearby;
    const phyi_convex *body;
    uint32_t piece;
    phyi_patches *patches;
    phyi_facet doubts[DOUBTS];
    uint32_t doubt_count;
    bearing nearest;
} survey;

/* A facet, the side that the body turns to it, and the part of that side which is over it. */
typedef struct meeting {
    const phyi_facet *facet;
    phyi_convex triangle;
    phyi_side side;
    phyi_contact face;
} meeting;

static void keep(const survey *scene, uint32_t triangle, phyi_contact *contact) {
    for (uint32_t i = 0; i < contact->count; i++) {
        phyi_contact_point *point = &contact->points[i];
        point->triangle = triangle;
        /* A corner of the body keeps its name from triangle to triangle; a cut is named for its triangle too. */
        point->feature =
            phyi_feature_is_corner(point->feature) ? point->feature : phyi_feature_pair(point->feature, triangle);
    }
    phyi_patches_add(scene->patches, contact, phyi_mesh_material(scene->nearby.mesh, triangle), scene->piece);
}

static bool keep_face(const survey *scene, meeting *pair) {
    phyi_contact *face = &pair->face;
    vec sum = {0, 0, 0};
    for (uint32_t i = 0; i < face->count; i++) {
        sum = vec_add(sum, face->points[i].on_a);
    }
    if (face->count == 0 ||
        phyi_facets_hide(&scene->nearby, pair->facet, vec_scale(sum, 1.0 / face->count), face->normal)) {
        return false;
    }
    keep(scene, pair->facet->triangle.index, face);
    return true;
}

static void start_meeting(const survey *scene, const phyi_facet *facet, meeting *pair) {
    pair->facet = facet;
    pair->triangle = phyi_convex_triangle(facet->triangle.corners, facet->triangle.normal);
    pair->face.normal = facet->facing;
    pair->face.count = 0;
    phyi_convex_side(scene->body, vec_negate(facet->facing), true, &pair->side);
}

static void clip_face(const survey *scene, meeting *pair) {
    phyi_contact_with_side(&pair->triangle, scene->body, &pair->side, pair->facet->facing, scene->nearby.margin,
                           &pair->face);
}

static double least_separation(const phyi_contact *contact) {
    return contact->count > 0 ? phyi_contact_deepest(contact)->separation : INFINITY;
}

/* Whether a point is outside an edge of a triangle, and level with a part of it. */
static bool faces_an_edge(const phyi_triangle *triangle, vec point) {
    for (int edge = 0; edge < 3; edge++) {
        const vec along = phyi_triangle_edge(triangle, edge);
        const double foot = vec_height(point, triangle->corners[edge], along);
        if (foot >= 0 && foot <= vec_square(along) && phyi_triangle_outside(triangle, edge, point) > 0) {
            return true;
        }
    }
    return false;
}

/* A body that runs toward a ramp is not over it yet, but may reach it within the step. Where the ramp's plane goes on
 * under the floor, it can stand in for the ramp.  */
static bool may_be_a_ramp(const survey *scene, const phyi_facet *facet) {
    return facet->clearance >= 0 &&
           facet->clearance + RAMP_SHARE * scene->body->thickness < scene->nearby.margin * scene->nearby.spread;
}

static void meet_ramp_ahead(const survey *scene, const meeting *pair) {
    const phyi_facets *nearby = &scene->nearby;
    const phyi_facet *facet = pair->facet;
    if (!may_be_a_ramp(scene, facet)) {
        return;
    }
    phyi_contact ahead;
    ahead.normal = facet->facing;
    ahead.count = 0;
    for (uint32_t i = 0; i < pair->side.count; i++) {
        const double height = vec_height(pair->side.corners[i], facet->triangle.corners[0], facet->facing);
        const vec foot = vec_along(pair->side.corners[i], facet->facing, -height);
        const double separation = height - scene->body->radius;
        if (separation <= nearby->margin && faces_an_edge(&facet->triangle, foot) &&
            phyi_facets_bury(nearby, facet, foot)) {
            ahead.points[ahead.count++] = (phyi_contact_point){foot, separation, pair->side.names[i], 0};
        }
    }
    keep(scene, facet->triangle.index, &ahead);
}

/* A body that presses into a step's riser is also far below the plane of its tread, but the riser alone parts them. */
static bool is_parted_by(const survey *scene, const meeting *pair, vec normal, double separation) {
    return vec_dot(normal, pair->facet->facing) < FACE_COSINE &&
           phyi_convex_separation(&pair->triangle, scene->body, normal) >
               greater(lesser(separation, 0) - scene->nearby.crack, pair->facet->clearance);
}

static void settle_doubt(const survey *scene, const phyi_facet *facet) {
    meeting pair;
    start_meeting(scene, facet, &pair);
    for (uint32_t i = 0; i < scene->patches->count; i++) {
        const phyi_patch *patch = &scene->patches->patches[i];
        if (is_parted_by(scene, &pair, patch->contact.normal, patch->deepest.separation)) {
            return;
        }
    }
    /* A patch's normal is only near those of the contacts in it, so the facet's own way out is tried too. */
    phyi_gap gap;
    if (phyi_convex_gap(&pair.triangle, scene->body, 0, &gap) && !isinf(scene->nearest.separation) &&
        vec_dot(gap.normal, scene->nearest.normal) > ALIKE_COSINE &&
        vec_dot(facet->facing, scene->nearest.normal) < ALIKE_COSINE) {
        return;
    }
    clip_face(scene, &pair);
    keep_face(scene, &pair);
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

static void meet_at_seam(survey *scene, meeting *pair, const phyi_gap *gap) {
    phyi_contact *face = &pair->face;
    const double least = least_separation(face);
    const double crack = scene->nearby.crack;
    if (gap->separation > 0) {
        drop_below(face, -scene->nearby.resolution);
        meet_ramp_ahead(scene, pair);
    } else if (least < gap->separation - SHALLOW_CRACKS * crack && scene->doubt_count < DOUBTS) {
        scene->doubts[scene->doubt_count++] = *pair->facet;
        return;
    } else if (least > gap->separation + crack && scene->body->radius == 0) {
        /* The overlap lies beside the side that was clipped, as between the corners that stand for a rim. */
        face->points[face->count++] = (phyi_contact_point){gap->point_a, gap->separation, UINT32_MAX, 0};
    }
    keep_face(scene, pair);
}

static void bear_on(survey *scene, const phyi_gap *gap) {
    if (gap->separation < scene->nearest.separation && gap->separation >= -SHALLOW_CRACKS * scene->nearby.crack) {
        const vec lowest = phyi_convex_support(scene->body, vec_negate(gap->normal));
        scene->nearest = (bearing){gap->normal, vec_along(lowest, gap->normal, -scene->body->radius), gap->separation};
    }
}

/* Whether a facet's edges need no search: it is behind the plane of the nearest contact, or on gentle ground, no
 * nearer. */
static bool is_outdone(const survey *scene, const phyi_facet *facet) {
    const bearing *nearest = &scene->nearest;
    if (isinf(nearest->separation)) {
        return false;
    }
    if (facet->clearance >= greater(nearest->separation, 0) && phyi_facets_are_gentle(&scene->nearby)) {
        return true;
    }
    const vec *corners = facet->triangle.corners;
    const double top = greater(greater(vec_dot(corners[0], nearest->normal), vec_dot(corners[1], nearest->normal)),
                               vec_dot(corners[2], nearest->normal));
    return vec_dot(facet->facing, nearest->normal) > ALIKE_COSINE &&
           vec_dot(nearest->lowest, nearest->normal) - top >= nearest->separation - scene->nearby.resolution;
}

static void meet_across(survey *scene, meeting *pair, const phyi_gap *gap) {
    const phyi_facet *facet = pair->facet;
    /* A heightfield has no underside: a facet that faces down belongs to a slope beyond a ridge. */
    const bool has_face = scene->nearby.mesh->def.type != PHY_MESH_HEIGHTFIELD || facet->facing.y > 0;
    if (fabs(vec_dot(gap->normal, facet->facing)) > FACE_COSINE) {
        if (has_face) {
            phyi_contact_include_gap(&pair->triangle, scene->body, gap, &pair->face);
            if (keep_face(scene, pair)) {
                bear_on(scene, gap);
            }
        }
    } else if (phyi_facets_have_seam(&scene->nearby, facet, gap->point_a, gap->normal)) {
        if (has_face) {
            meet_at_seam(scene, pair, gap);
        }
    } else if (!phyi_facets_hide(&scene->nearby, facet, gap->point_a, gap->normal)) {
        phyi_contact edge;
        phyi_contact_across(&pair->triangle, scene->body, gap, scene->nearby.margin, &edge);
        keep(scene, facet->triangle.index, &edge);
        bear_on(scene, gap);
    }
}

/* The edge of the body's side that passes nearest over a point. */
static vec edge_over(const phyi_side *side, vec point, vec facing) {
    vec nearest = {0, 0, 0};
    double least = INFINITY;
    for (uint32_t i = 0; i < side->count; i++) {
        const vec edge = vec_sub(side->corners[i + 1 == side->count ? 0 : i + 1], side->corners[i]);
        const double miss = fabs(vec_height(point, side->corners[i], vec_cross(edge, facing)));
        nearest = miss < least ? edge : nearest;
        least = lesser(miss, least);
    }
    return nearest;
}

/* Spares the search for the gap where the lowest point over the facet shows it: a corner of the facet meets the body's
 * side, or an edge of each cross. The guess stands if the two are as far apart along its normal as it implies. */
static bool guess_gap(const survey *scene, const meeting *pair, phyi_gap *gap) {
    const phyi_facet *facet = pair->facet;
    const phyi_contact_point *lowest = phyi_contact_deepest(&pair->face);
    const double tolerance = GUESS_CRACK_SHARE * scene->nearby.crack;
    int edges_met = 0;
    vec edge = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        const vec along = phyi_triangle_edge(&facet->triangle, i);
        const double outside = phyi_triangle_outside(&facet->triangle, i, lowest->on_a);
        if (outside * outside <= tolerance * tolerance * vec_square(along)) {
            edge = along;
            edges_met++;
        }
    }
    if (edges_met == 0 || (edges_met > 1 && !pair->side.is_flat)) {
        return false;
    }
    const vec axis =
        edges_met > 1 ? pair->side.normal
                      : vec_unit_or(vec_cross(edge, edge_over(&pair->side, lowest->on_a, facet->facing)), vec_splat(0));
    const double cosine = vec_dot(axis, facet->facing);
    const vec normal = cosine < 0 ? vec_negate(axis) : axis;
    *gap = (phyi_gap){normal, lowest->on_a, phyi_convex_separation(&pair->triangle, scene->body, normal)};
    const double implied = lowest->separation * fabs(cosine);
    return fabs(cosine) > ALIKE_COSINE &&
           gap->separation >= implied - tolerance - GUESS_GAP_SHARE * greater(implied, 0);
}

/* A body with flat sides and edges is clipped first, which usually shows the gap. */
static void meet_with_sharp_body(survey *scene, meeting *pair) {
    const phyi_facets *nearby = &scene->nearby;
    const double clearance = pair->facet->clearance;
    clip_face(scene, pair);
    const double least = least_separation(&pair->face);
    const bool shallow = pair->face.count > 0 && least >= -SHALLOW_CRACKS * nearby->crack;
    phyi_gap gap;
    if (shallow && least <= clearance + GUESS_CRACK_SHARE * nearby->crack) {
        gap = (phyi_gap){pair->facet->facing, phyi_contact_deepest(&pair->face)->on_a, least};
    } else if (!(shallow && guess_gap(scene, pair, &gap)) &&
               !phyi_convex_gap(&pair->triangle, scene->body, nearby->margin, &gap)) {
        return;
    }
    meet_across(scene, pair, &gap);
}

static void meet_with_round_body(survey *scene, meeting *pair) {
    const phyi_facet *facet = pair->facet;
    const phyi_convex *body = scene->body;
    phyi_gap gap = {facet->facing, vec_along(facet->lowest, facet->facing, -facet->clearance - body->radius),
                    facet->clearance};
    const bool on_face = body->kind == PHYI_SEGMENT && facet->clearance >= -SHALLOW_CRACKS * scene->nearby.crack &&
                         facet->clearance <= scene->nearby.margin &&
                         phyi_triangle_covers(&facet->triangle, facet->lowest);
    if (on_face || phyi_convex_gap(&pair->triangle, body, scene->nearby.margin, &gap)) {
        if (body->kind == PHYI_SEGMENT) {
            clip_face(scene, pair);
        }
        meet_across(scene, pair, &gap);
    }
}

static void meet_face_alone(const survey *scene, meeting *pair) {
    clip_face(scene, pair);
    drop_below(&pair->face, scene->nearest.separation - scene->nearby.crack);
    keep_face(scene, pair);
    meet_ramp_ahead(scene, pair);
}

static void meet_facet(const phyi_facet *facet, void *context) {
    survey *scene = context;
    const bool outdone = is_outdone(scene, facet);
    if (outdone && scene->body->kind == PHYI_POINT && !may_be_a_ramp(scene, facet) &&
        !phyi_triangle_covers(&facet->triangle, facet->lowest)) {
        return;
    }
    meeting pair;
    start_meeting(scene, facet, &pair);
    if (outdone) {
        meet_face_alone(scene, &pair);
    } else if (scene->body->radius > 0) {
        meet_with_round_body(scene, &pair);
    } else {
        meet_with_sharp_body(scene, &pair);
    }
}

/* A body whose centre is under a heightfield is lifted out through the triangle above. */
static void meet_from_inside(const survey *scene, const phyi_triangle *above) {
    const phyi_convex ground = phyi_convex_half_space(above->corners[0], above->normal);
    phyi_gap gap;
    phyi_contact contact;
    phyi_convex_gap(&ground, scene->body, INFINITY, &gap);
    phyi_contact_across(&ground, scene->body, &gap, scene->nearby.margin, &contact);
    keep(scene, above->index, &contact);
}

void phyi_collide_surface(const phy_mesh *mesh, const phyi_convex *body, uint32_t piece, double margin,
                          phyi_patches *set) {
    survey scene;
    phyi_facets_init(&scene.nearby, mesh, body, margin);
    scene.body = body;
    scene.piece = piece;
    scene.patches = set;
    scene.doubt_count = 0;
    scene.nearest.separation = INFINITY;
    phyi_triangle above;
    if (phyi_mesh_buries(mesh, scene.nearby.center, &above)) {
        meet_from_inside(&scene, &above);
        return;
    }
    phyi_facets_visit(&scene.nearby, meet_facet, &scene);
    for (uint32_t i = 0; i < scene.doubt_count; i++) {
        settle_doubt(&scene, &scene.doubts[i]);
    }
}
