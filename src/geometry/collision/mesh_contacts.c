/* Collides a convex piece with each nearby triangle of a mesh or heightfield, and removes ghost collisions. Each
 * triangle's closest points with the piece fall into one of three cases (see classify_contact):
 *
 * - The normal is the triangle's own. This is a face contact.
 * - It is on an edge or vertex where the surface ends or falls away. This is a real edge contact.
 * - It is on an internal edge, where a neighbour continues the surface. That normal would snag a sliding body, so
 *   the triangle's face normal is used instead.
 *
 * Contacts that another triangle occludes are dropped. GJK is skipped wherever clipping, or the nearest contact so
 * far, already gives the answer. */
#include "geometry/collision/mesh_contacts.h"
#include "geometry/collision/convex_distance.h"
#include "geometry/collision/internal_edges.h"
#include "geometry/collision/manifold_reduce.h"
#include "geometry/shapes/mesh.h"

enum {
    MAX_DEFERRED = 32 /* deep contacts on internal edges, held until the others are known */
};

/* A normal within 2 mrad of a face's is the face's. */
static const double FACE_COSINE = 1 - 2e-6;

/* In weld distances. An overlap up to this deep is resolved along the face normal. In a deeper one, an edge may give
 * a much shorter way out. */
static const double SHALLOW_DEPTH = 2;

/* A guessed separation may fall short of the true one by these fractions of the weld distance and of the separation
 * itself. */
static const double GUESS_WELD_FRACTION = 0.02;
static const double GUESS_DISTANCE_FRACTION = 0.25;

/* Two normals are similar, so that one can replace the other, within 45 degrees. */
static const double SIMILAR_COSINE = 0.7;

/* A ramp gets speculative contacts only if the piece could otherwise sink into it by this fraction of its inner
 * radius. */
static const double RAMP_FRACTION = 0.02;

/* The nearest contact so far. The whole piece is above the plane through `lowest` with this normal. */
typedef struct nearest_contact {
    vec normal, lowest;
    double separation;
} nearest_contact;

typedef struct mesh_context {
    phyi_candidates nearby;
    const phyi_convex *convex;
    uint32_t piece;
    phyi_manifold_set *manifolds;
    phyi_candidate deferred[MAX_DEFERRED];
    uint32_t deferred_count;
    nearest_contact nearest;
} mesh_context;

/* One triangle, the piece's support face toward it, and that face clipped to the triangle. */
typedef struct triangle_pair {
    const phyi_candidate *candidate;
    phyi_convex triangle;
    phyi_support_face support;
    phyi_manifold clipped;
} triangle_pair;

static void add_manifold(const mesh_context *context, uint32_t triangle, phyi_manifold *manifold) {
    for (uint32_t i = 0; i < manifold->count; i++) {
        phyi_manifold_point *point = &manifold->points[i];
        point->triangle = triangle;
        /* A corner of the piece keeps its feature id from triangle to triangle. A clipped point's id includes the
         * triangle's index. */
        point->feature =
            phyi_feature_is_corner(point->feature) ? point->feature : phyi_feature_pair(point->feature, triangle);
    }
    phyi_manifold_set_add(context->manifolds, manifold, phyi_mesh_material(context->nearby.mesh, triangle),
                          context->piece);
}

/* Adds the clipped face, unless it is empty or occluded. Returns whether it did. */
static bool add_face_manifold(const mesh_context *context, triangle_pair *pair) {
    phyi_manifold *clipped = &pair->clipped;
    vec sum = {0, 0, 0};
    for (uint32_t i = 0; i < clipped->count; i++) {
        sum = vec_add(sum, clipped->points[i].on_a);
    }
    if (clipped->count == 0 ||
        phyi_is_occluded(&context->nearby, pair->candidate, vec_scale(sum, 1.0 / clipped->count), clipped->normal)) {
        return false;
    }
    add_manifold(context, pair->candidate->triangle.index, clipped);
    return true;
}

static void start_pair(const mesh_context *context, const phyi_candidate *candidate, triangle_pair *pair) {
    pair->candidate = candidate;
    pair->triangle = phyi_convex_triangle(candidate->triangle.corners, candidate->triangle.normal);
    pair->clipped.normal = candidate->facing;
    pair->clipped.count = 0;
    phyi_convex_support_face(context->convex, vec_negate(candidate->facing), true, &pair->support);
}

static void clip_face(const mesh_context *context, triangle_pair *pair) {
    phyi_clip_faces(&pair->triangle, context->convex, &pair->support, pair->candidate->facing, context->nearby.margin,
                    &pair->clipped);
}

static double least_separation(const phyi_manifold *manifold) {
    return manifold->count > 0 ? phyi_manifold_deepest(manifold)->separation : INFINITY;
}

/* Whether a point is outside one of a triangle's edges, and between that edge's ends. */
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

/* A piece that slides toward a ramp is not over it yet, so clipping gives no points, but it may reach the ramp
 * within the step. It gets speculative contacts with the ramp's plane, extended under the floor. This is the quick
 * test for whether a triangle could be such a ramp. */
static bool may_be_a_ramp(const mesh_context *context, const phyi_candidate *candidate) {
    return candidate->clearance >= 0 && candidate->clearance + RAMP_FRACTION * context->convex->inner_radius <
                                            context->nearby.margin * context->nearby.spread;
}

static void add_speculative_ramp(const mesh_context *context, const triangle_pair *pair) {
    const phyi_candidates *nearby = &context->nearby;
    const phyi_candidate *candidate = pair->candidate;
    if (!may_be_a_ramp(context, candidate)) {
        return;
    }
    phyi_manifold ahead;
    ahead.normal = candidate->facing;
    ahead.count = 0;
    for (uint32_t i = 0; i < pair->support.count; i++) {
        const double height = vec_height(pair->support.corners[i], candidate->triangle.corners[0], candidate->facing);
        const vec foot = vec_along(pair->support.corners[i], candidate->facing, -height);
        const double separation = height - context->convex->radius;
        if (separation <= nearby->margin && faces_an_edge(&candidate->triangle, foot) &&
            phyi_is_under_floor(nearby, candidate, foot)) {
            ahead.points[ahead.count++] = (phyi_manifold_point){foot, separation, pair->support.ids[i], 0};
        }
    }
    add_manifold(context, candidate->triangle.index, &ahead);
}

/* Whether another contact's normal already separates the piece from this triangle. A piece that presses into the
 * riser of a step is also far below the plane of the tread, but the riser's contact alone resolves both. */
static bool is_separated_by(const mesh_context *context, const triangle_pair *pair, vec normal, double separation) {
    return vec_dot(normal, pair->candidate->facing) < FACE_COSINE &&
           phyi_convex_separation(&pair->triangle, context->convex, normal) >
               greater(lesser(separation, 0) - context->nearby.weld_distance, pair->candidate->clearance);
}

/* Adds a deferred triangle's face contact, unless the other contacts already push the piece clear of it. */
static void collide_deferred(const mesh_context *context, const phyi_candidate *candidate) {
    triangle_pair pair;
    start_pair(context, candidate, &pair);
    for (uint32_t i = 0; i < context->manifolds->count; i++) {
        const phyi_manifold_group *group = &context->manifolds->groups[i];
        if (is_separated_by(context, &pair, group->manifold.normal, group->deepest.separation)) {
            return;
        }
    }
    /* A group's normal only approximates those of the contacts in it, so the triangle's own minimum translation is
     * compared too. */
    phyi_closest closest;
    if (phyi_convex_distance(&pair.triangle, context->convex, 0, &closest) && !isinf(context->nearest.separation) &&
        vec_dot(closest.normal, context->nearest.normal) > SIMILAR_COSINE &&
        vec_dot(candidate->facing, context->nearest.normal) < SIMILAR_COSINE) {
        return;
    }
    clip_face(context, &pair);
    add_face_manifold(context, &pair);
}

static void drop_deeper_than(phyi_manifold *manifold, double separation) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        if (manifold->points[i].separation >= separation) {
            manifold->points[kept++] = manifold->points[i];
        }
    }
    manifold->count = kept;
}

/* Replaces a contact on an internal edge with the triangle's face contact. If the face contact is much deeper than
 * the true overlap, the decision is deferred. */
static void collide_internal_edge(mesh_context *context, triangle_pair *pair, const phyi_closest *closest) {
    phyi_manifold *clipped = &pair->clipped;
    const double least = least_separation(clipped);
    const double weld_distance = context->nearby.weld_distance;
    if (closest->separation > 0) {
        drop_deeper_than(clipped, -context->nearby.resolution);
        add_speculative_ramp(context, pair);
    } else if (least < closest->separation - SHALLOW_DEPTH * weld_distance && context->deferred_count < MAX_DEFERRED) {
        context->deferred[context->deferred_count++] = *pair->candidate;
        return;
    } else if (least > closest->separation + weld_distance && context->convex->radius == 0) {
        /* Clipping missed the deepest point, as it can between the corners of the polygon that stands for a
         * cylinder's cap. */
        clipped->points[clipped->count++] = (phyi_manifold_point){closest->point_a, closest->separation, UINT32_MAX, 0};
    }
    add_face_manifold(context, pair);
}

static void update_nearest(mesh_context *context, const phyi_closest *closest) {
    if (closest->separation < context->nearest.separation &&
        closest->separation >= -SHALLOW_DEPTH * context->nearby.weld_distance) {
        const vec lowest = phyi_convex_support(context->convex, vec_negate(closest->normal));
        context->nearest = (nearest_contact){
            closest->normal, vec_along(lowest, closest->normal, -context->convex->radius), closest->separation};
    }
}

/* Whether a triangle's edges cannot matter, so that GJK can be skipped. That is so if the triangle is behind the
 * plane of the nearest contact, or on gentle ground, if its plane is no nearer than that contact. */
static bool can_skip_edges(const mesh_context *context, const phyi_candidate *candidate) {
    const nearest_contact *nearest = &context->nearest;
    if (isinf(nearest->separation)) {
        return false;
    }
    if (candidate->clearance >= greater(nearest->separation, 0) && phyi_candidates_are_gentle(&context->nearby)) {
        return true;
    }
    const vec *corners = candidate->triangle.corners;
    const double top = greater(greater(vec_dot(corners[0], nearest->normal), vec_dot(corners[1], nearest->normal)),
                               vec_dot(corners[2], nearest->normal));
    return vec_dot(candidate->facing, nearest->normal) > SIMILAR_COSINE &&
           vec_dot(nearest->lowest, nearest->normal) - top >= nearest->separation - context->nearby.resolution;
}

/* Handles the three cases at the top of this file: face, internal edge and real edge. */
static void classify_contact(mesh_context *context, triangle_pair *pair, const phyi_closest *closest) {
    const phyi_candidate *candidate = pair->candidate;
    /* A heightfield has no back faces. A triangle that the piece sees from below belongs to a slope beyond a ridge. */
    const bool has_face = context->nearby.mesh->def.type != PHY_MESH_HEIGHTFIELD || candidate->facing.y > 0;
    if (fabs(vec_dot(closest->normal, candidate->facing)) > FACE_COSINE) {
        if (has_face) {
            phyi_manifold_add_closest(&pair->triangle, context->convex, closest, &pair->clipped);
            if (add_face_manifold(context, pair)) {
                update_nearest(context, closest);
            }
        }
    } else if (phyi_is_internal_edge(&context->nearby, candidate, closest->point_a, closest->normal)) {
        if (has_face) {
            collide_internal_edge(context, pair, closest);
        }
    } else if (!phyi_is_occluded(&context->nearby, candidate, closest->point_a, closest->normal)) {
        phyi_manifold edge;
        phyi_build_manifold(&pair->triangle, context->convex, closest, context->nearby.margin, &edge);
        add_manifold(context, candidate->triangle.index, &edge);
        update_nearest(context, closest);
    }
}

/* The edge of the support face that passes most nearly over a point. */
static vec edge_over(const phyi_support_face *support, vec point, vec facing) {
    vec nearest = {0, 0, 0};
    double least = INFINITY;
    for (uint32_t i = 0; i < support->count; i++) {
        const vec edge = vec_sub(support->corners[i + 1 == support->count ? 0 : i + 1], support->corners[i]);
        const double miss = fabs(vec_height(point, support->corners[i], vec_cross(edge, facing)));
        nearest = miss < least ? edge : nearest;
        least = lesser(miss, least);
    }
    return nearest;
}

/* Avoids GJK by guessing the separating axis from the deepest clipped point. At a corner of the triangle the axis is
 * the support face's normal, and on an edge it is the cross product of the two edges that cross there, as in the
 * separating axis test (SAT). Returns true if the separation along that axis agrees with the point's. */
static bool guess_separating_axis(const mesh_context *context, const triangle_pair *pair, phyi_closest *closest) {
    const phyi_candidate *candidate = pair->candidate;
    const phyi_manifold_point *lowest = phyi_manifold_deepest(&pair->clipped);
    const double tolerance = GUESS_WELD_FRACTION * context->nearby.weld_distance;
    int edges_met = 0;
    vec edge = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        const vec along = phyi_triangle_edge(&candidate->triangle, i);
        const double outside = phyi_triangle_outside(&candidate->triangle, i, lowest->on_a);
        if (outside * outside <= tolerance * tolerance * vec_square(along)) {
            edge = along;
            edges_met++;
        }
    }
    if (edges_met == 0 || (edges_met > 1 && !pair->support.has_plane)) {
        return false;
    }
    const vec axis =
        edges_met > 1
            ? pair->support.normal
            : vec_unit_or(vec_cross(edge, edge_over(&pair->support, lowest->on_a, candidate->facing)), vec_splat(0));
    const double cosine = vec_dot(axis, candidate->facing);
    const vec normal = cosine < 0 ? vec_negate(axis) : axis;
    *closest = (phyi_closest){normal, lowest->on_a, phyi_convex_separation(&pair->triangle, context->convex, normal)};
    const double implied = lowest->separation * fabs(cosine);
    return fabs(cosine) > SIMILAR_COSINE &&
           closest->separation >= implied - tolerance - GUESS_DISTANCE_FRACTION * greater(implied, 0);
}

/* For a piece with no convex radius. It is clipped first, since that usually gives the closest points without GJK. */
static void collide_sharp_convex(mesh_context *context, triangle_pair *pair) {
    const phyi_candidates *nearby = &context->nearby;
    const double clearance = pair->candidate->clearance;
    clip_face(context, pair);
    const double least = least_separation(&pair->clipped);
    const bool shallow = pair->clipped.count > 0 && least >= -SHALLOW_DEPTH * nearby->weld_distance;
    phyi_closest closest;
    if (shallow && least <= clearance + GUESS_WELD_FRACTION * nearby->weld_distance) {
        closest = (phyi_closest){pair->candidate->facing, phyi_manifold_deepest(&pair->clipped)->on_a, least};
    } else if (!(shallow && guess_separating_axis(context, pair, &closest)) &&
               !phyi_convex_distance(&pair->triangle, context->convex, nearby->margin, &closest)) {
        return;
    }
    classify_contact(context, pair, &closest);
}

/* For a sphere or a capsule. */
static void collide_rounded_convex(mesh_context *context, triangle_pair *pair) {
    const phyi_candidate *candidate = pair->candidate;
    const phyi_convex *convex = context->convex;
    phyi_closest closest = {candidate->facing,
                            vec_along(candidate->lowest, candidate->facing, -candidate->clearance - convex->radius),
                            candidate->clearance};
    const bool on_face =
        convex->kind == PHYI_SEGMENT && candidate->clearance >= -SHALLOW_DEPTH * context->nearby.weld_distance &&
        candidate->clearance <= context->nearby.margin && phyi_triangle_covers(&candidate->triangle, candidate->lowest);
    if (on_face || phyi_convex_distance(&pair->triangle, convex, context->nearby.margin, &closest)) {
        if (convex->kind == PHYI_SEGMENT) {
            clip_face(context, pair);
        }
        classify_contact(context, pair, &closest);
    }
}

static void collide_face_only(const mesh_context *context, triangle_pair *pair) {
    clip_face(context, pair);
    drop_deeper_than(&pair->clipped, context->nearest.separation - context->nearby.weld_distance);
    add_face_manifold(context, pair);
    add_speculative_ramp(context, pair);
}

static void collide_triangle(const phyi_candidate *candidate, void *argument) {
    mesh_context *context = argument;
    const bool skip_edges = can_skip_edges(context, candidate);
    if (skip_edges && context->convex->kind == PHYI_POINT && !may_be_a_ramp(context, candidate) &&
        !phyi_triangle_covers(&candidate->triangle, candidate->lowest)) {
        return;
    }
    triangle_pair pair;
    start_pair(context, candidate, &pair);
    if (skip_edges) {
        collide_face_only(context, &pair);
    } else if (context->convex->radius > 0) {
        collide_rounded_convex(context, &pair);
    } else {
        collide_sharp_convex(context, &pair);
    }
}

/* A piece whose centre is under a heightfield is pushed out through the plane of the triangle above it. */
static void collide_under_heightfield(const mesh_context *context, const phyi_triangle *above) {
    const phyi_convex ground = phyi_convex_half_space(above->corners[0], above->normal);
    phyi_closest closest;
    phyi_manifold manifold;
    phyi_convex_distance(&ground, context->convex, INFINITY, &closest);
    phyi_build_manifold(&ground, context->convex, &closest, context->nearby.margin, &manifold);
    add_manifold(context, above->index, &manifold);
}

void phyi_collide_mesh(const phy_mesh *mesh, const phyi_convex *convex, uint32_t piece, double margin,
                       phyi_manifold_set *set) {
    mesh_context context;
    phyi_candidates_init(&context.nearby, mesh, convex, margin);
    context.convex = convex;
    context.piece = piece;
    context.manifolds = set;
    context.deferred_count = 0;
    context.nearest.separation = INFINITY;
    phyi_triangle above;
    if (phyi_is_under_heightfield(mesh, context.nearby.center, &above)) {
        collide_under_heightfield(&context, &above);
        return;
    }
    phyi_candidates_visit(&context.nearby, collide_triangle, &context);
    for (uint32_t i = 0; i < context.deferred_count; i++) {
        collide_deferred(&context, &context.deferred[i]);
    }
}
