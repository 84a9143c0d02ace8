/* The time of impact (TOI) of two shapes that translate and rotate, for continuous collision detection.
 *
 * It is conservative advancement with a root finder. Two convex pieces cannot touch while any one axis separates
 * them. So each iteration takes GJK's normal as a separating axis, finds the first time at which the separation
 * along it falls to zero, and starts again from there. Impacts that only graze are skipped, so that sliding is not
 * an impact. */
#include "geometry/collision/collide.h"
#include "geometry/collision/shape_pair.h"
#include "geometry/shapes/mesh.h"
#include "geometry/shapes/shape.h"

enum {
    MAX_ADVANCES = 32,
    MAX_SAMPLES = 64,
    KEPT_SAMPLES = 8,
    MAX_REFINEMENTS = 16
};

/* The rotation between samples of the separation, in radians. Between two samples, a corner can dip by 0.5% of its
 * distance from the pivot. */
static const double SAMPLE_ANGLE = 0.2;

/* Pieces touch within this fraction of the smaller inner radius, or within this many metres if that is less. */
static const double TOUCH_FRACTION = 2e-3;
static const double TOUCH_DISTANCE = 2e-4;

/* A piece that has sunk into a floor by up to this fraction of its inner radius is still sliding on it. */
static const double SUNK_FRACTION = 0.25;

/* A phy_motion in double precision. */
typedef struct sweep {
    rigid_frame start;
    vec pivot, translation, rotation;
    double angle;
} sweep;

typedef struct toi_search {
    sweep a, b;
    const phyi_convex *piece; /* of a, in a's frame, where all the work is done */
    phyi_convex convex;       /* of b, at the time last given to move_to */
    double graze;
    double sample_time;
    rigid_frame samples[KEPT_SAMPLES]; /* of b in a's frame, from time 0 to 1, if so few are enough */
    int sample_count;
    double time;
    phyi_closest closest;
    uint32_t index;
    bool found;
} toi_search;

static sweep sweep_of(const phy_motion *motion) {
    const vec rotation = vec_from(motion->rotation);
    return (sweep){frame_from(motion->start), vec_from(motion->pivot), vec_from(motion->translation), rotation,
                   vec_length(rotation)};
}

/* A body that diverges is only found at the end of the step, and until then must not stop the others. */
static bool is_finite(const sweep *motion) {
    return isfinite(vec_square(motion->start.origin) + vec_square(motion->translation) + motion->angle);
}

static rigid_frame frame_at_time(const sweep *motion, double time) {
    const rigid_frame *start = &motion->start;
    const vec shift = vec_scale(motion->translation, time);
    if (motion->angle == 0) {
        return (rigid_frame){start->x, start->y, start->z, vec_add(start->origin, shift)};
    }
    const double half = motion->angle * time / 2;
    const rigid_frame rotation = frame_of_rotation(vec_scale(motion->rotation, sin(half) / motion->angle), cos(half),
                                                   vec_add(motion->pivot, shift));
    return (rigid_frame){frame_direction(&rotation, start->x), frame_direction(&rotation, start->y),
                         frame_direction(&rotation, start->z),
                         frame_point(&rotation, vec_sub(start->origin, motion->pivot))};
}

/* Places b's piece in a's frame at a time, and returns a's frame. */
static rigid_frame move_to(toi_search *search, double time) {
    const rigid_frame base = frame_at_time(&search->a, time);
    const rigid_frame other = frame_at_time(&search->b, time);
    search->convex.frame = frame_relative(&base, &other);
    return base;
}

/* The axis rotates with a triangle or half-space, so that it stays that piece's normal. For other pieces it is fixed
 * in the world, since they may spin quickly. */
typedef struct separating_axis {
    vec local, world;
} separating_axis;

static double separation_at(toi_search *search, const separating_axis *along, double time) {
    const rigid_frame base = move_to(search, time);
    const bool turns = search->piece->kind == PHYI_TRIANGLE || search->piece->kind == PHYI_HALF_SPACE;
    return phyi_convex_separation(search->piece, &search->convex,
                                  turns ? along->local : frame_local_direction(&base, along->world));
}

/* The first time after `from` at which the separation along an axis falls to `target`; infinite if it never does. It
 * brackets the root by sampling, and then refines it. */
static double find_root(toi_search *search, const separating_axis *along, double from, double target,
                        double tolerance) {
    double above = separation_at(search, along, from) - target;
    double to = from;
    double below = above;
    while (below >= 0) {
        if (to >= 1) {
            return INFINITY;
        }
        from = to;
        above = below;
        to = lesser(to + search->sample_time, 1);
        below = separation_at(search, along, to) - target;
    }
    /* Alternates false position, which is exact without rotation, with bisection, which bounds the work with
     * rotation. */
    for (int i = 0; i < MAX_REFINEMENTS && above > tolerance; i++) {
        const double time = from + (to - from) * (i % 2 == 0 ? above / (above - below) : 0.5);
        const double excess = separation_at(search, along, time) - target;
        if (excess >= -tolerance) {
            from = time;
            above = excess;
        } else {
            to = time;
            below = excess;
        }
    }
    return from;
}

static bool grazes_plane(toi_search *search, const separating_axis *along, double time) {
    const double sunk = clamped(separation_at(search, along, time), -SUNK_FRACTION * search->convex.inner_radius, 0);
    return isinf(find_root(search, along, time, sunk - search->graze, INFINITY));
}

typedef struct face_graze {
    toi_search *search;
    rigid_frame base;
    double time;
} face_graze;

static bool grazes_face(vec normal, void *context) {
    const face_graze *at = context;
    const separating_axis along = {normal, frame_direction(&at->base, normal)};
    return separation_at(at->search, &along, at->time) >= -at->search->graze &&
           isinf(find_root(at->search, &along, at->time, -at->search->graze, INFINITY));
}

static bool grazes_own_face(vec normal, void *context) {
    return grazes_face(vec_negate(normal), context);
}

/* Whether the rest of the motion presses the pieces together by no more than `graze`. Where a piece slides onto the
 * next tile or triangle, the closest-point normal is that of the edge, so the faces that meet there are tried too. */
static bool is_grazing(toi_search *search, const separating_axis *along, const phyi_closest *closest, double time) {
    const double sunk = lesser(separation_at(search, along, time), 0);
    if (isinf(find_root(search, along, time, sunk - search->graze, INFINITY))) {
        return true;
    }
    if (search->piece->kind != PHYI_TRIANGLE) {
        face_graze at = {search, move_to(search, time), time};
        const phyi_convex moving = search->convex;
        const double near = search->graze + TOUCH_DISTANCE;
        return phyi_convex_any_face_near(search->piece, closest->point_a, near, grazes_face, &at) ||
               phyi_convex_any_face_near(&moving, closest->point_a, near, grazes_own_face, &at);
    }
    const rigid_frame *plane = &search->piece->frame;
    move_to(search, time);
    const bool in_front = vec_height(phyi_convex_center(&search->convex), plane->origin, plane->y) >= 0;
    const separating_axis face = {.local = in_front ? plane->y : vec_negate(plane->y)};
    return grazes_plane(search, &face, time);
}

static void keep_samples(toi_search *search) {
    const int count = 1 + (int)ceil(1 / search->sample_time);
    for (search->sample_count = 0; count <= KEPT_SAMPLES && search->sample_count < count; search->sample_count++) {
        move_to(search, (double)search->sample_count / (count - 1));
        search->samples[search->sample_count] = search->convex.frame;
    }
}

/* Whether the whole motion no more than grazes a triangle's plane. That rules out most of the ground under a body
 * without GJK. */
static bool stays_clear_of_plane(toi_search *search) {
    const rigid_frame *plane = &search->piece->frame;
    vec facing = plane->y;
    for (int i = 0; i < search->sample_count; i++) {
        search->convex.frame = search->samples[i];
        if (i == 0 && vec_height(phyi_convex_center(&search->convex), plane->origin, facing) < 0) {
            facing = vec_negate(facing);
        }
        const vec lowest = phyi_convex_support(&search->convex, vec_negate(facing));
        if (vec_height(lowest, plane->origin, facing) - search->convex.radius < -search->graze) {
            return false;
        }
    }
    return search->sample_count > 0;
}

static double piece_time_of_impact(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    toi_search *search = context;
    search->piece = piece;
    if (piece->kind == PHYI_TRIANGLE && stays_clear_of_plane(search)) {
        return limit;
    }
    const double touch =
        lesser(TOUCH_FRACTION * lesser(piece->inner_radius, search->convex.inner_radius), TOUCH_DISTANCE);
    double time = 0;
    for (int advance = 0; time <= search->time; advance++) {
        const rigid_frame base = move_to(search, time);
        phyi_closest closest;
        phyi_convex_distance(piece, &search->convex, INFINITY, &closest);
        const separating_axis along = {closest.normal, frame_direction(&base, closest.normal)};
        if (closest.separation > touch && advance < MAX_ADVANCES) {
            time = find_root(search, &along, time, touch / 2, touch / 4);
            continue;
        }
        if (is_grazing(search, &along, &closest, time)) {
            break;
        }
        search->time = time;
        search->closest = (phyi_closest){along.world, frame_point(&base, closest.point_a), closest.separation};
        search->index = index;
        search->found = true;
        return time;
    }
    return limit;
}

/* A box cast in a's frame that contains b's piece throughout the motion, for finding the pieces of a that it may
 * hit. */
static phyi_probe swept_probe(toi_search *search) {
    const rigid_frame last = move_to(search, 1);
    const rigid_frame first = move_to(search, 0);
    const vec from = frame_local_point(&first, search->b.pivot);
    const vec to = frame_local_point(&last, vec_add(search->b.pivot, search->b.translation));
    const region bounds = phyi_convex_bounds(&search->convex);
    const double reach = vec_length(vec_add(vec_abs(vec_sub(bounds.center, from)), bounds.half));
    const double swing = lesser(search->a.angle + search->b.angle, 2) * reach;
    /* A path with acceleration k strays from its chord by k / 8. In a's rotating frame, the centrifugal and Coriolis
     * terms give k = angle^2 r + 2 angle v. */
    const double travel = vec_length(vec_sub(search->b.translation, search->a.translation));
    const double distance = vec_length(vec_sub(search->b.pivot, search->a.pivot)) + travel;
    const double bend = search->a.angle * (search->a.angle * distance + 2 * travel) / 8;
    const region turned = region_padded(bounds, swing);
    const region box = vec_largest(turned.half) < reach ? turned : (region){from, vec_splat(reach)};
    return (phyi_probe){region_padded(box, bend + TOUCH_DISTANCE), vec_sub(to, from)};
}

bool phyi_time_of_impact(const phy_shape *a, const phy_motion *motion_a, const phy_shape *b, const phy_motion *motion_b,
                         float graze, phy_impact *impact) {
    const bool swapped = !phyi_shape_has_volume(b);
    if (swapped && !phyi_shape_has_volume(a)) {
        return false;
    }
    const phy_shape *target = swapped ? b : a;
    const phy_shape *moving = swapped ? a : b;
    toi_search search = {.a = sweep_of(swapped ? motion_b : motion_a),
                         .b = sweep_of(swapped ? motion_a : motion_b),
                         .graze = graze,
                         .time = 1};
    if (!is_finite(&search.a) || !is_finite(&search.b)) {
        return false;
    }
    search.sample_time =
        clamped(SAMPLE_ANGLE / greater(search.a.angle + search.b.angle, SAMPLE_ANGLE), 1.0 / MAX_SAMPLES, 1);
    const rigid_frame identity = frame_at(vec_splat(0));
    if (phyi_shape_is_concave(target)) {
        keep_samples(&search);
    }
    for (uint32_t i = 0; i < phyi_convex_count(moving); i++) {
        search.convex = phyi_convex_piece(moving, i, &identity);
        const phyi_probe probe = swept_probe(&search);
        phyi_shape_search(target, &identity, &probe, search.time, piece_time_of_impact, &search);
    }
    if (search.found) {
        const bool concave = phyi_shape_is_concave(target);
        const vec normal = search.closest.normal;
        *impact = (phy_impact){(float)search.time,
                               vec_rounded(vec_along(search.closest.point_a, normal, search.closest.separation / 2)),
                               vec_rounded(swapped ? vec_negate(normal) : normal), concave ? search.index : 0,
                               concave ? phyi_mesh_material(target->mesh, search.index) : NULL};
    }
    return search.found;
}
