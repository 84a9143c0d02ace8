/* A simple polygon has a diagonal from each of its reflex corners. It is cut along the best one from its first such
 * corner, and so are the halves, until none is left. The cost is at most cubic in the number of points. */
#include "geometry/shapes/polygon.h"

#include "base/check.h"

#include <string.h>

static const double PI = 3.14159265358979323846;

/* rad: a corner that is this near to straight is so only by rounding, and is not cut. */
static const double STRAIGHT = 1e-5;

/* rad: a cut that leaves no sharper angle than this makes no sliver, whose contacts would be fragile. */
static const double BLUNT = 0.5;

/* A closed outline, as indices of points. */
typedef struct ring {
    const phy_vec2 *points;
    uint32_t count;
    uint32_t corners[PHY_MAX_POLYGON_POINTS];
} ring;

static phy_vec2 at(const ring *outline, uint32_t corner) {
    return outline->points[outline->corners[corner % outline->count]];
}

/* The cross and dot products of a - origin and b - origin. */
static double cross_at(phy_vec2 origin, phy_vec2 a, phy_vec2 b) {
    return ((double)a.x - origin.x) * ((double)b.y - origin.y) - ((double)a.y - origin.y) * ((double)b.x - origin.x);
}

static double dot_at(phy_vec2 origin, phy_vec2 a, phy_vec2 b) {
    return ((double)a.x - origin.x) * ((double)b.x - origin.x) + ((double)a.y - origin.y) * ((double)b.y - origin.y);
}

static bool is_on_segment(phy_vec2 point, phy_vec2 from, phy_vec2 to) {
    return cross_at(point, from, to) == 0 && dot_at(point, from, to) <= 0;
}

static bool segments_meet(phy_vec2 a, phy_vec2 b, phy_vec2 c, phy_vec2 d) {
    return (cross_at(a, b, c) * cross_at(a, b, d) < 0 && cross_at(c, d, a) * cross_at(c, d, b) < 0) ||
           is_on_segment(c, a, b) || is_on_segment(d, a, b) || is_on_segment(a, c, d) || is_on_segment(b, c, d);
}

/* Anticlockwise from the edge that leaves a corner to the line toward a point, from 0 to 2 pi. */
static double angle_to(const ring *outline, uint32_t corner, phy_vec2 point) {
    const phy_vec2 origin = at(outline, corner), next = at(outline, corner + 1);
    const double angle = atan2(cross_at(origin, next, point), dot_at(origin, next, point));
    return angle < 0 ? angle + 2 * PI : angle;
}

static double inner_angle(const ring *outline, uint32_t corner) {
    return angle_to(outline, corner, at(outline, corner + outline->count - 1));
}

/* Leaves out each point that repeats the next, as a closing one does. */
static void list_corners(ring *outline, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const phy_vec2 point = outline->points[i], next = outline->points[(i + 1) % count];
        if (point.x != next.x || point.y != next.y) {
            outline->corners[outline->count++] = i;
        }
    }
}

static bool check_simple(const ring *outline) {
    for (uint32_t i = 0; i < outline->count; i++) {
        for (uint32_t k = i + 2; k < outline->count - (i == 0); k++) {
            if (segments_meet(at(outline, i), at(outline, i + 1), at(outline, k), at(outline, k + 1))) {
                return PHYI_REFUSE("mesh: the polygon's edges from points %u and %u cross or touch; its outline must "
                                   "not meet itself",
                                   outline->corners[i], outline->corners[k]);
            }
        }
    }
    return true;
}

/* Makes the outline anticlockwise. */
static bool orient(ring *outline) {
    double area = 0;
    for (uint32_t i = 2; i < outline->count; i++) {
        area += cross_at(at(outline, 0), at(outline, i - 1), at(outline, i));
    }
    for (uint32_t i = 0; area < 0 && i < outline->count / 2; i++) {
        const uint32_t corner = outline->corners[i];
        outline->corners[i] = outline->corners[outline->count - 1 - i];
        outline->corners[outline->count - 1 - i] = corner;
    }
    return (outline->count >= 3 && area != 0) ||
           PHYI_REFUSE("mesh: the polygon has no area; its points must not all be in one line");
}

static bool is_clear(const ring *outline, uint32_t from, uint32_t to) {
    for (uint32_t i = 0; i < outline->count; i++) {
        const uint32_t next = (i + 1) % outline->count;
        if (i != from && i != to && next != from && next != to &&
            segments_meet(at(outline, from), at(outline, to), at(outline, i), at(outline, next))) {
            return false;
        }
    }
    return true;
}

/* How good a cut is at one of its ends: more for blunt angles, and for making a reflex corner convex. It is 0 if the
 * cut does not start inside. */
static double merit_at(const ring *outline, uint32_t corner, uint32_t toward) {
    const double whole = inner_angle(outline, corner), first = angle_to(outline, corner, at(outline, toward));
    const double sharper = fmin(first, whole - first);
    const bool resolves = whole > PI + STRAIGHT && whole - sharper <= PI + STRAIGHT;
    return sharper > 0 ? fmin(sharper, BLUNT) * (resolves ? 2 : 1) : 0;
}

/* Returns the other end of the best cut from a corner, or that corner if rounding hides them all. */
static uint32_t best_cut(const ring *outline, uint32_t from) {
    uint32_t best = from;
    double most = 0;
    for (uint32_t step = 2; step + 1 < outline->count; step++) {
        const uint32_t to = (from + step) % outline->count;
        const double merit = merit_at(outline, from, to) * merit_at(outline, to, from);
        if (merit > most && is_clear(outline, from, to)) {
            best = to;
            most = merit;
        }
    }
    return best;
}

/* Adds the part of an outline from one corner round to another. */
static void push_piece(phyi_polygon_pieces *pieces, const ring *outline, uint32_t from, uint32_t to) {
    const uint32_t size = (to + outline->count - from) % outline->count + 1;
    for (uint32_t i = 0; i < size; i++) {
        pieces->corners[pieces->corner_count++] = outline->corners[(from + i) % outline->count];
    }
    pieces->sizes[pieces->count++] = size;
}

static void pop_piece(phyi_polygon_pieces *pieces, ring *outline) {
    outline->count = pieces->sizes[--pieces->count];
    pieces->corner_count -= outline->count;
    memcpy(outline->corners, pieces->corners + pieces->corner_count, outline->count * sizeof *outline->corners);
}

bool phyi_polygon_cut(const phy_vec2 *points, uint32_t count, phyi_polygon_pieces *pieces) {
    ring outline = {.points = points};
    list_corners(&outline, count);
    if (!check_simple(&outline) || !orient(&outline)) {
        return false;
    }
    phyi_polygon_pieces waiting = {0};
    pieces->count = pieces->corner_count = 0;
    push_piece(&waiting, &outline, 0, outline.count - 1);
    while (waiting.count > 0) {
        pop_piece(&waiting, &outline);
        uint32_t reflex = 0;
        while (reflex < outline.count && inner_angle(&outline, reflex) <= PI + STRAIGHT) {
            reflex++;
        }
        if (reflex == outline.count) {
            push_piece(pieces, &outline, 0, outline.count - 1);
            continue;
        }
        const uint32_t other = best_cut(&outline, reflex);
        if (other == reflex) {
            return PHYI_REFUSE("mesh: the polygon is too thin at point %u", outline.corners[reflex]);
        }
        push_piece(&waiting, &outline, reflex, other);
        push_piece(&waiting, &outline, other, reflex);
    }
    return true;
}
