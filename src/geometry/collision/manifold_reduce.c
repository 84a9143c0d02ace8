/* Greedy manifold reduction. It takes the deepest point, then the point farthest from that, then twice the point
 * that adds the most area. Ties are broken the same way in every step, so that a resting body keeps its points and
 * their warm-start impulses. */
#include "geometry/collision/manifold_reduce.h"

#include <string.h>

/* In metres. Points closer than this are one point, found by the triangles on both sides of an edge. */
static const double SAME_POINT = 1e-4;

/* In metres. A manifold is planar if its separations fit a plane to within PLANAR_TOLERANCE. If it is not, the
 * points within LOAD_BEARING_DISTANCE of touching are chosen first. */
static const double PLANAR_TOLERANCE = 3e-4;
static const double LOAD_BEARING_DISTANCE = 1e-3;

/* The first point is the deepest as if the manifold were tilted by this slope, so that a level one starts at the
 * same corner in every step. The direction is arbitrary, and unlike any that a scene is built along. */
static const vec TIE_BREAK_SLOPE = {0.00137, 0.00059, 0.00101};

/* A point must beat an earlier one by this factor, or by this depth in metres, so that rounding does not choose
 * between equal corners. */
static const double TIE_BREAK_FACTOR = 1.001;
static const double SAME_DEPTH = 1e-6;

enum {
    PRUNE_DIRECTIONS = 8 /* pruning keeps the farthest point in each of this many directions */
};

const phyi_manifold_point *phyi_manifold_deepest(const phyi_manifold *manifold) {
    const phyi_manifold_point *deepest = &manifold->points[0];
    for (uint32_t i = 1; i < manifold->count; i++) {
        deepest = manifold->points[i].separation < deepest->separation ? &manifold->points[i] : deepest;
    }
    return deepest;
}

/* This and the functions below consider only the points whose separation is at most `limit`. */

static uint32_t starting_point(const phyi_manifold *manifold, double limit) {
    uint32_t best = 0;
    double best_depth = -INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) {
        const double depth = vec_dot(manifold->points[i].on_a, TIE_BREAK_SLOPE) - manifold->points[i].separation;
        if (depth > best_depth + SAME_DEPTH && manifold->points[i].separation <= limit) {
            best = i;
            best_depth = depth;
        }
    }
    return best;
}

/* The point that lies farthest beyond the line from `from` to `to`, on its right; or the count, if none does. */
static uint32_t farthest_beyond(const phyi_manifold *manifold, double limit, vec from, vec to, double *best_area) {
    const vec outward = vec_cross(vec_sub(to, from), manifold->normal);
    const double least = SAME_POINT * vec_length(outward);
    uint32_t best = manifold->count;
    for (uint32_t i = 0; i < manifold->count; i++) {
        const double area = vec_height(manifold->points[i].on_a, from, outward);
        if (area > least && area > *best_area * TIE_BREAK_FACTOR && manifold->points[i].separation <= limit) {
            best = i;
            *best_area = area;
        }
    }
    return best;
}

static uint32_t farthest_from(const phyi_manifold *manifold, double limit, vec from) {
    uint32_t best = manifold->count;
    double best_square = SAME_POINT * SAME_POINT;
    for (uint32_t i = 0; i < manifold->count; i++) {
        const double square = vec_square(vec_sub(manifold->points[i].on_a, from));
        if (square > best_square * TIE_BREAK_FACTOR && manifold->points[i].separation <= limit) {
            best = i;
            best_square = square;
        }
    }
    return best;
}

/* Inserts into an anticlockwise polygon the point that adds the most area. Returns false if none adds any. */
static bool add_max_area_point(const phyi_manifold *manifold, double limit, phyi_manifold_point *kept_points,
                               uint32_t count) {
    uint32_t best = manifold->count;
    uint32_t insert_at = 0;
    double best_area = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t found =
            farthest_beyond(manifold, limit, kept_points[i].on_a, kept_points[(i + 1) % count].on_a, &best_area);
        if (found < manifold->count) {
            best = found;
            insert_at = i + 1;
        }
    }
    if (best == manifold->count) {
        return false;
    }
    for (uint32_t i = count; i > insert_at; i--) {
        kept_points[i] = kept_points[i - 1];
    }
    kept_points[insert_at] = manifold->points[best];
    return true;
}

/* If a point that was left out is clearly deeper than all that were kept, it is added, or replaces the kept point
 * nearest to it. */
static uint32_t keep_deepest(const phyi_manifold *manifold, phyi_manifold_point *kept_points, uint32_t count) {
    const phyi_manifold_point *deepest = phyi_manifold_deepest(manifold);
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept_points[i].separation < deepest->separation + SAME_POINT) {
            return count;
        }
        if (vec_square(vec_sub(kept_points[i].on_a, deepest->on_a)) <
            vec_square(vec_sub(kept_points[nearest].on_a, deepest->on_a))) {
            nearest = i;
        }
    }
    const bool has_room = count < PHY_MANIFOLD_POINTS;
    kept_points[has_room ? count : nearest] = *deepest;
    return count + has_room;
}

/* Adds to the `count` points already kept, up to four, and returns the new count. */
static uint32_t select_points(const phyi_manifold *manifold, double limit, phyi_manifold_point *kept_points,
                              uint32_t count) {
    if (count == 0) {
        kept_points[count++] = manifold->points[starting_point(manifold, limit)];
    }
    if (count == 1) {
        const uint32_t second = farthest_from(manifold, limit, kept_points[0].on_a);
        if (second == manifold->count) {
            return count;
        }
        kept_points[count++] = manifold->points[second];
    }
    while (count < PHY_MANIFOLD_POINTS && count < manifold->count &&
           add_max_area_point(manifold, limit, kept_points, count)) {
        count++;
    }
    return count;
}

/* Whether every point's separation lies on the plane through those of the first three kept points, as it does
 * between two flat faces. */
static bool is_planar(const phyi_manifold *manifold, const phyi_manifold_point *kept_points, uint32_t count) {
    const vec normal = manifold->normal;
    const vec first = vec_sub(kept_points[1].on_a, kept_points[0].on_a);
    const vec second = count > 2 ? vec_sub(kept_points[2].on_a, kept_points[0].on_a) : vec_cross(normal, first);
    const double first_rise = kept_points[1].separation - kept_points[0].separation;
    const double second_rise = count > 2 ? kept_points[2].separation - kept_points[0].separation : 0;
    const vec slope =
        vec_scale(vec_cross(vec_sub(vec_scale(second, first_rise), vec_scale(first, second_rise)), normal),
                  1 / vec_dot(vec_cross(first, second), normal));
    for (uint32_t i = 0; i < manifold->count; i++) {
        const phyi_manifold_point *point = &manifold->points[i];
        if (fabs(point->separation - kept_points[0].separation - vec_height(point->on_a, kept_points[0].on_a, slope)) >
            PLANAR_TOLERANCE) {
            return false;
        }
    }
    return true;
}

static double load_bearing_limit(const phyi_manifold *manifold) {
    return greater(phyi_manifold_deepest(manifold)->separation, 0) + LOAD_BEARING_DISTANCE;
}

/* Earlier points win ties. So the piece's own corner beats a clipped point just beside it, whose feature id would
 * change at the next triangle. */
static void put_corners_first(phyi_manifold *manifold) {
    uint32_t corners = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        if (phyi_feature_is_corner(manifold->points[i].feature)) {
            const phyi_manifold_point corner = manifold->points[i];
            manifold->points[i] = manifold->points[corners];
            manifold->points[corners++] = corner;
        }
    }
}

void phyi_manifold_reduce(phyi_manifold *manifold) {
    if (manifold->count < 2) {
        return;
    }
    put_corners_first(manifold);
    phyi_manifold_point kept_points[PHY_MANIFOLD_POINTS];
    uint32_t count = select_points(manifold, INFINITY, kept_points, 0);
    /* On uneven ground a body rests on the high spots, and the points of largest area may not touch at all. */
    if (count > 1 && count < manifold->count && !is_planar(manifold, kept_points, count)) {
        count = select_points(manifold, load_bearing_limit(manifold), kept_points, 0);
        count = select_points(manifold, INFINITY, kept_points, count);
    }
    manifold->count = keep_deepest(manifold, kept_points, count);
    memcpy(manifold->points, kept_points, manifold->count * sizeof *kept_points);
}

static void mark_extremes(const phyi_manifold *manifold, double limit, bool *marks) {
    const vec u = vec_unit(vec_perpendicular(manifold->normal));
    const vec v = vec_cross(manifold->normal, u);
    for (int k = 0; k < PRUNE_DIRECTIONS / 2; k++) {
        const vec direction = k == 0 ? u : vec_along(v, u, k - 2);
        uint32_t ends[2] = {0, 0};
        double least = INFINITY;
        double most = -INFINITY;
        for (uint32_t i = 0; i < manifold->count; i++) {
            if (manifold->points[i].separation <= limit) {
                const double reach = vec_dot(manifold->points[i].on_a, direction);
                ends[0] = reach < least ? i : ends[0];
                ends[1] = reach > most ? i : ends[1];
                least = lesser(reach, least);
                most = greater(reach, most);
            }
        }
        marks[ends[0]] = marks[ends[1]] = true;
    }
}

void phyi_manifold_prune(phyi_manifold *manifold) {
    bool marks[PHYI_MANIFOLD_CAPACITY] = {false};
    marks[phyi_manifold_deepest(manifold) - manifold->points] = true;
    mark_extremes(manifold, INFINITY, marks);
    mark_extremes(manifold, load_bearing_limit(manifold), marks);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        manifold->points[kept] = manifold->points[i];
        kept += marks[i];
    }
    manifold->count = kept;
}
