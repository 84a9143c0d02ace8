#include "geometry/patches.h"

#include <string.h>

/* Normals within 2 degrees share a patch: the square of that angle in radians. */
static const double SAME_NORMAL = 1.2e-3;

/* Parallel surfaces within this (m) are one; the treads of a stair are not. */
static const double SAME_LEVEL = 1e-3;

/* Points closer than this (m) are one, found from both sides of a seam. */
static const double SAME_POINT = 1e-4;

/* A patch is even if it is flat to within the first (m). If not, points within the second of touching come first. */
static const double EVEN = 3e-4;
static const double BEARING = 1e-3;

/* Reduction starts at the deepest point as if the patch leant by this slope, so that a level one starts at the same
 * corner each step. The direction is unlike any that a scene is built along. */
static const vec LEAN = {0.00137, 0.00059, 0.00101};

/* A point must beat an earlier one by this factor, or this depth (m), so that rounding does not choose between equal
 * corners. */
static const double CLEARLY_MORE = 1.001;
static const double SAME_DEPTH = 1e-6;

enum {
    HEADINGS = 8 /* a full patch keeps its farthest points in this many directions */
};

const phyi_contact_point *phyi_contact_deepest(const phyi_contact *contact) {
    const phyi_contact_point *deepest = &contact->points[0];
    for (uint32_t i = 1; i < contact->count; i++) {
        deepest = contact->points[i].separation < deepest->separation ? &contact->points[i] : deepest;
    }
    return deepest;
}

/* These consider only the points whose separation is at most `limit`. */

static uint32_t starting_point(const phyi_contact *contact, double limit) {
    uint32_t best = 0;
    double best_depth = -INFINITY;
    for (uint32_t i = 0; i < contact->count; i++) {
        const double depth = vec_dot(contact->points[i].on_a, LEAN) - contact->points[i].separation;
        if (depth > best_depth + SAME_DEPTH && contact->points[i].separation <= limit) {
            best = i;
            best_depth = depth;
        }
    }
    return best;
}

/* The point that lies farthest beyond the line from `from` to `to`, on its right; or the count, if none does. */
static uint32_t farthest_beyond(const phyi_contact *contact, double limit, vec from, vec to, double *best_area) {
    const vec outward = vec_cross(vec_sub(to, from), contact->normal);
    const double least = SAME_POINT * vec_length(outward);
    uint32_t best = contact->count;
    for (uint32_t i = 0; i < contact->count; i++) {
        const double area = vec_height(contact->points[i].on_a, from, outward);
        if (area > least && area > *best_area * CLEARLY_MORE && contact->points[i].separation <= limit) {
            best = i;
            *best_area = area;
        }
    }
    return best;
}

static uint32_t farthest_from(const phyi_contact *contact, double limit, vec from) {
    uint32_t best = contact->count;
    double best_square = SAME_POINT * SAME_POINT;
    for (uint32_t i = 0; i < contact->count; i++) {
        const double square = vec_square(vec_sub(contact->points[i].on_a, from));
        if (square > best_square * CLEARLY_MORE && contact->points[i].separation <= limit) {
            best = i;
            best_square = square;
        }
    }
    return best;
}

/* Adds to an anticlockwise outline the point that enlarges it most. */
static bool widen(const phyi_contact *contact, double limit, phyi_contact_point *outline, uint32_t count) {
    uint32_t best = contact->count;
    uint32_t place = 0;
    double best_area = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t found =
            farthest_beyond(contact, limit, outline[i].on_a, outline[(i + 1) % count].on_a, &best_area);
        if (found < contact->count) {
            best = found;
            place = i + 1;
        }
    }
    if (best == contact->count) {
        return false;
    }
    for (uint32_t i = count; i > place; i--) {
        outline[i] = outline[i - 1];
    }
    outline[place] = contact->points[best];
    return true;
}

/* If the outline leaves out a point that is clearly deeper than all of it, that one takes a place. */
static uint32_t keep_deepest(const phyi_contact *contact, phyi_contact_point *outline, uint32_t count) {
    const phyi_contact_point *deepest = phyi_contact_deepest(contact);
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (outline[i].separation < deepest->separation + SAME_POINT) {
            return count;
        }
        if (vec_square(vec_sub(outline[i].on_a, deepest->on_a)) <
            vec_square(vec_sub(outline[nearest].on_a, deepest->on_a))) {
            nearest = i;
        }
    }
    const bool has_room = count < PHY_MANIFOLD_POINTS;
    outline[has_room ? count : nearest] = *deepest;
    return count + has_room;
}

/* Grows an outline of `count` points as far as it can, and returns its new count. */
static uint32_t grow(const phyi_contact *contact, double limit, phyi_contact_point *outline, uint32_t count) {
    if (count == 0) {
        outline[count++] = contact->points[starting_point(contact, limit)];
    }
    if (count == 1) {
        const uint32_t second = farthest_from(contact, limit, outline[0].on_a);
        if (second == contact->count) {
            return count;
        }
        outline[count++] = contact->points[second];
    }
    while (count < PHY_MANIFOLD_POINTS && count < contact->count && widen(contact, limit, outline, count)) {
        count++;
    }
    return count;
}

/* Whether the separation of every point follows from those of an outline's first three, as between flat sides. */
static bool is_even(const phyi_contact *contact, const phyi_contact_point *outline, uint32_t count) {
    const vec normal = contact->normal;
    const vec first = vec_sub(outline[1].on_a, outline[0].on_a);
    const vec second = count > 2 ? vec_sub(outline[2].on_a, outline[0].on_a) : vec_cross(normal, first);
    const double first_rise = outline[1].separation - outline[0].separation;
    const double second_rise = count > 2 ? outline[2].separation - outline[0].separation : 0;
    const vec slope =
        vec_scale(vec_cross(vec_sub(vec_scale(second, first_rise), vec_scale(first, second_rise)), normal),
                  1 / vec_dot(vec_cross(first, second), normal));
    for (uint32_t i = 0; i < contact->count; i++) {
        const phyi_contact_point *point = &contact->points[i];
        if (fabs(point->separation - outline[0].separation - vec_height(point->on_a, outline[0].on_a, slope)) > EVEN) {
            return false;
        }
    }
    return true;
}

static double bearing_limit(const phyi_contact *contact) {
    return greater(phyi_contact_deepest(contact)->separation, 0) + BEARING;
}

/* A body's own corner then wins over a cut just beside it, whose name would last only until the next seam. */
static void put_corners_first(phyi_contact *contact) {
    uint32_t corners = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        if (phyi_feature_is_corner(contact->points[i].feature)) {
            const phyi_contact_point corner = contact->points[i];
            contact->points[i] = contact->points[corners];
            contact->points[corners++] = corner;
        }
    }
}

void phyi_contact_reduce(phyi_contact *contact) {
    if (contact->count < 2) {
        return;
    }
    put_corners_first(contact);
    phyi_contact_point outline[PHY_MANIFOLD_POINTS];
    uint32_t count = grow(contact, INFINITY, outline, 0);
    /* On uneven ground a body rests on high spots, which may lie within an outline that does not touch at all. */
    if (count > 1 && count < contact->count && !is_even(contact, outline, count)) {
        count = grow(contact, bearing_limit(contact), outline, 0);
        count = grow(contact, INFINITY, outline, count);
    }
    contact->count = keep_deepest(contact, outline, count);
    memcpy(contact->points, outline, contact->count * sizeof *outline);
}

static void mark_extremes(const phyi_contact *contact, double limit, bool *marks) {
    const vec u = vec_unit(vec_perpendicular(contact->normal));
    const vec v = vec_cross(contact->normal, u);
    for (int heading = 0; heading < HEADINGS / 2; heading++) {
        const vec direction = heading == 0 ? u : vec_along(v, u, heading - 2);
        uint32_t ends[2] = {0, 0};
        double least = INFINITY;
        double most = -INFINITY;
        for (uint32_t i = 0; i < contact->count; i++) {
            if (contact->points[i].separation <= limit) {
                const double reach = vec_dot(contact->points[i].on_a, direction);
                ends[0] = reach < least ? i : ends[0];
                ends[1] = reach > most ? i : ends[1];
                least = lesser(reach, least);
                most = greater(reach, most);
            }
        }
        marks[ends[0]] = marks[ends[1]] = true;
    }
}

/* Keeps what a later reduction may choose: the deepest point, and the outermost of all and of those that bear. */
static void make_room(phyi_contact *contact) {
    bool marks[PHYI_CONTACT_POINTS] = {false};
    marks[phyi_contact_deepest(contact) - contact->points] = true;
    mark_extremes(contact, INFINITY, marks);
    mark_extremes(contact, bearing_limit(contact), marks);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        contact->points[kept] = contact->points[i];
        kept += marks[i];
    }
    contact->count = kept;
}

static bool belongs(const phyi_patch *patch, vec normal, const phyi_contact_point *point, uint32_t piece) {
    const double turn = vec_square(vec_sub(normal, patch->contact.normal));
    if (turn > SAME_NORMAL) {
        return false;
    }
    const vec offset = vec_sub(point->on_a, patch->deepest.on_a);
    const double allowed = SAME_LEVEL + sqrt(turn * vec_square(offset));
    return fabs(vec_dot(offset, normal)) <= allowed &&
           (piece == patch->piece || fabs(point->separation - patch->deepest.separation) <= allowed);
}

/* A new patch, in place of the farthest if there is no room; NULL if all are nearer than `separation`. */
static phyi_patch *open_patch(phyi_patches *set, double separation) {
    if (set->count < set->capacity) {
        return &set->patches[set->count++];
    }
    phyi_patch *farthest = NULL;
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->patches[i].deepest.separation > separation) {
            farthest = &set->patches[i];
            separation = farthest->deepest.separation;
        }
    }
    return farthest;
}

void phyi_patches_add(phyi_patches *set, const phyi_contact *contact, const phy_material *material, uint32_t piece) {
    if (contact->count == 0) {
        return;
    }
    const phyi_contact_point *deepest = phyi_contact_deepest(contact);
    phyi_patch *patch = NULL;
    for (uint32_t i = 0; i < set->count && !patch; i++) {
        if (set->patches[i].material == material && belongs(&set->patches[i], contact->normal, deepest, piece)) {
            patch = &set->patches[i];
        }
    }
    if (!patch) {
        patch = open_patch(set, deepest->separation);
        if (!patch) {
            return;
        }
        patch->contact.count = 0;
        patch->material = material;
    }
    if (patch->contact.count == 0 || deepest->separation < patch->deepest.separation) {
        patch->contact.normal = contact->normal;
        patch->deepest = *deepest;
        patch->piece = piece;
    }
    for (uint32_t i = 0; i < contact->count; i++) {
        if (patch->contact.count == PHYI_CONTACT_POINTS) {
            make_room(&patch->contact);
        }
        phyi_contact_point *point = &patch->contact.points[patch->contact.count++];
        *point = contact->points[i];
        point->feature = piece > 0 ? phyi_feature_pair(piece, point->feature) : point->feature;
    }
}
