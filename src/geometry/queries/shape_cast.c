/* Shape casts, by conservative advancement. With separation d and normal n from GJK, a piece that moves along the
 * unit direction u can safely advance by d / (-u . n), which takes it to the separating plane. Under translation the
 * distance between convex pieces is a convex function, so this is Newton's method on it, and never passes the first
 * hit. */
#include "geometry/collision/shape_pair.h"
#include "geometry/queries/queries.h"
#include "geometry/shapes/shape.h"

#include <float.h>

enum {
    MAX_ADVANCES = 40
};

/* Pieces touch within this fraction of the smaller inner radius, which is well above GJK's tolerance. */
static const double TOUCH_FRACTION = 1e-5;

/* An approach slower than this, in metres per metre moved, is rounding error in the normal. */
static const double MIN_CLOSING = 1e-6;

typedef struct shape_cast {
    const phyi_convex *convex;
    vec direction;
    double resolution; /* how far rounding to floats may have moved one shape against the other */
    phyi_closest closest;
    double distance;
    uint32_t index;
    bool found;
} shape_cast;

/* Whether the piece starts clear of a triangle's plane and does not move toward it. Without this test, a shape that
 * slides in exact touch over a flat mesh would hit the internal edge of the next triangle. */
static bool stays_clear_of_plane(const phyi_convex *triangle, const shape_cast *cast, double touch) {
    const rigid_frame *plane = &triangle->frame;
    const bool in_front = vec_height(phyi_convex_center(cast->convex), plane->origin, plane->y) >= 0;
    const vec facing = in_front ? plane->y : vec_negate(plane->y);
    return -vec_dot(cast->direction, facing) < MIN_CLOSING &&
           phyi_convex_separation(triangle, cast->convex, facing) >= -touch;
}

typedef struct face_slide {
    const phyi_convex *a, *b;
    vec direction; /* of b against a */
    double tolerance;
} face_slide;

static bool slides_on_face(vec normal, void *context) {
    const face_slide *slide = context;
    return -vec_dot(slide->direction, normal) < MIN_CLOSING &&
           phyi_convex_separation(slide->a, slide->b, normal) >= -slide->tolerance;
}

/* Whether pieces that touch only slide along a face of either, as a box on a floor does onto the next tile. */
static bool slides_past(const phyi_convex *piece, const phyi_convex *moved, const shape_cast *cast,
                        const phyi_closest *closest, double touch) {
    const double tolerance = touch + cast->resolution;
    face_slide on_piece = {piece, moved, cast->direction, tolerance};
    face_slide on_moved = {moved, piece, vec_negate(cast->direction), tolerance};
    return piece->kind != PHYI_HALF_SPACE &&
           (phyi_convex_any_face_near(piece, closest->point_a, 2 * tolerance, slides_on_face, &on_piece) ||
            phyi_convex_any_face_near(moved, closest->point_a, 2 * tolerance, slides_on_face, &on_moved));
}

static double cast_against_piece(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    shape_cast *cast = context;
    phyi_convex moved = *cast->convex;
    const double touch = TOUCH_FRACTION * lesser(piece->inner_radius, moved.inner_radius);
    if (piece->kind == PHYI_TRIANGLE && stays_clear_of_plane(piece, cast, touch + cast->resolution)) {
        return limit;
    }
    double distance = 0;
    phyi_closest closest;
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        if (!phyi_convex_distance(piece, &moved, limit - distance + touch, &closest)) {
            return limit;
        }
        if (advance == 0 && closest.separation < -touch) {
            break;
        }
        const double closing = -vec_dot(cast->direction, closest.normal);
        if (closing < MIN_CLOSING) {
            return limit;
        }
        /* Stopping short keeps the pieces apart, where the normal is best defined. */
        const bool touches = closest.separation <= touch;
        distance += greater(closest.separation - (touches ? 0 : touch / 2), 0) / closing;
        if (distance > limit) {
            return limit;
        }
        if (touches) {
            break;
        }
        moved.frame.origin = vec_along(cast->convex->frame.origin, cast->direction, distance);
    }
    if (slides_past(piece, &moved, cast, &closest, touch)) {
        return limit;
    }
    if (!cast->found || distance < cast->distance || closest.separation < cast->closest.separation) {
        *cast = (shape_cast){cast->convex, cast->direction, cast->resolution, closest, distance, index, true};
    }
    return distance;
}

bool phyi_shape_sweep(const phy_shape *target, phy_pose pose, const phy_shape *moving, phy_pose start,
                      phy_vec3 direction, float max_distance, phyi_cast_hit *hit) {
    phyi_pair pair;
    if (!phyi_shape_has_volume(moving) || !phyi_pair_init(&pair, target, pose, moving, start)) {
        return false;
    }
    const bool concave = phyi_shape_is_concave(target);
    shape_cast cast = {.direction = vec_unit(frame_local_direction(&pair.base, vec_from(direction))),
                       .resolution = 2 * FLT_EPSILON *
                                     (vec_length(vec_from(pose.position)) + vec_length(vec_from(start.position))),
                       .distance = max_distance};
    for (uint32_t i = 0; i < phyi_convex_count(moving); i++) {
        const phyi_convex convex = phyi_convex_piece(moving, i, &pair.frame_b);
        cast.convex = &convex;
        phyi_triangle above;
        if (concave && phyi_is_under_heightfield(target->mesh, phyi_convex_center(&convex), &above)) {
            const phyi_convex ground = phyi_convex_half_space(above.corners[0], above.normal);
            cast_against_piece(&ground, above.index, cast.distance, &cast);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&convex), cast.direction};
            phyi_shape_search(target, &pair.frame_a, &probe, cast.distance, cast_against_piece, &cast);
        }
    }
    if (cast.found) {
        *hit = (phyi_cast_hit){vec_rounded(frame_point(&pair.base, cast.closest.point_a)),
                               vec_rounded(frame_direction(&pair.base, cast.closest.normal)), (float)cast.distance,
                               concave ? cast.index : 0};
    }
    return cast.found;
}
