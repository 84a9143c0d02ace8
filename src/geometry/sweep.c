/* A shape moved in a line. Along a line, the distance between two convex pieces is a convex function, so stepping to
 * where the plane between them is reached never passes the first touch, and closes in on it as Newton's method does. */
#include "geometry/pair.h"

enum {
    MAX_ADVANCES = 40
};

/* Pieces touch within this share of the thinner one's thickness: well above the error of their gap. */
static const double TOUCH = 1e-5;

/* A slower approach, per metre moved, is the rounding of a normal. */
static const double MIN_CLOSING = 1e-6;

typedef struct sweep {
    const phyi_convex *body;
    vec direction;
    phyi_gap gap;
    double distance;
    uint32_t index;
    bool found;
} sweep;

/* Without this, a shape that slides in exact touch over a flat mesh would hit the edge of the next triangle. */
static bool stays_clear_of_plane(const phyi_convex *triangle, const sweep *cast, double touch) {
    const rigid_frame *plane = &triangle->place;
    const bool in_front = vec_height(phyi_convex_center(cast->body), plane->origin, plane->y) >= 0;
    const vec facing = in_front ? plane->y : vec_negate(plane->y);
    return -vec_dot(cast->direction, facing) < MIN_CLOSING &&
           phyi_convex_separation(triangle, cast->body, facing) >= -touch;
}

static double sweep_piece(const phyi_convex *piece, uint32_t index, double limit, void *context) {
    sweep *cast = context;
    phyi_convex moved = *cast->body;
    const double touch = TOUCH * lesser(piece->thickness, moved.thickness);
    if (piece->kind == PHYI_TRIANGLE && stays_clear_of_plane(piece, cast, touch)) {
        return limit;
    }
    double distance = 0;
    phyi_gap gap;
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        if (!phyi_convex_gap(piece, &moved, limit - distance + touch, &gap)) {
            return limit;
        }
        if (advance == 0 && gap.separation < -touch) {
            break;
        }
        const double closing = -vec_dot(cast->direction, gap.normal);
        if (closing < MIN_CLOSING) {
            return limit;
        }
        /* Stopping short keeps the pieces apart, where the normal is best defined. */
        const bool touches = gap.separation <= touch;
        distance += greater(gap.separation - (touches ? 0 : touch / 2), 0) / closing;
        if (distance > limit) {
            return limit;
        }
        if (touches) {
            break;
        }
        moved.place.origin = vec_along(cast->body->place.origin, cast->direction, distance);
    }
    if (!cast->found || distance < cast->distance || gap.separation < cast->gap.separation) {
        *cast = (sweep){cast->body, cast->direction, gap, distance, index, true};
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
    sweep cast = {.direction = vec_unit(frame_local_direction(&pair.base, vec_from(direction))),
                  .distance = max_distance};
    for (uint32_t i = 0; i < phyi_convex_count(moving); i++) {
        const phyi_convex body = phyi_convex_piece(moving, i, &pair.place_b);
        cast.body = &body;
        phyi_triangle above;
        if (concave && phyi_mesh_buries(target->mesh, phyi_convex_center(&body), &above)) {
            const phyi_convex ground = phyi_convex_half_space(above.corners[0], above.normal);
            sweep_piece(&ground, above.index, cast.distance, &cast);
        } else {
            const phyi_probe probe = {phyi_convex_bounds(&body), cast.direction};
            phyi_shape_search(target, &pair.place_a, &probe, cast.distance, sweep_piece, &cast);
        }
    }
    if (cast.found) {
        *hit = (phyi_cast_hit){vec_rounded(frame_point(&pair.base, cast.gap.point_a)),
                               vec_rounded(frame_direction(&pair.base, cast.gap.normal)), (float)cast.distance,
                               concave ? cast.index : 0};
    }
    return cast.found;
}
