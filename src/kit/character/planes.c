/* Minimises |x - desired| subject to dot(normal, x) >= offset. At most three planes are active at the solution, so with
 * so few planes it enumerates the active sets, with Gram-Schmidt to project onto each. */
#include "kit/character/planes.h"

#include <string.h>

/* Normals nearer than this are one normal, rounded in two ways. */
static const float SAME_NORMAL = 1e-4f;

/* A normal with less than this outside the span of the others meets them nowhere that rounding can find. */
static const float LEAST_INDEPENDENCE = 1e-3f;

/* How far a candidate may be behind a plane, for each metre of the lengths involved: a few roundings. */
static const float ROUNDING = 2e-6f;

/* A point on some of the planes, and an orthonormal basis of their normals. */
typedef struct candidate {
    phy_vec3 point;
    phy_vec3 basis[3];
    int rank;
} candidate;

typedef struct search {
    const phyi_planes *planes;
    phy_vec3 desired, best;
    float best_distance;
} search;

void phyi_planes_add(phyi_planes *planes, phy_vec3 normal, float offset) {
    int place = 0;
    while (place < planes->count && phy_vec3_distance(planes->normals[place], normal) > SAME_NORMAL) {
        place++;
    }
    if (place == PHYI_MAX_PLANES) {
        place--;
        memmove(planes->normals, planes->normals + 1, (size_t)place * sizeof *planes->normals);
        memmove(planes->offsets, planes->offsets + 1, (size_t)place * sizeof *planes->offsets);
    } else if (place == planes->count) {
        planes->count++;
    }
    planes->normals[place] = normal;
    planes->offsets[place] = offset;
}

/* Moves a candidate onto one more plane without leaving those that it is on. */
static bool constrain(candidate *on, phy_vec3 normal, float offset) {
    phy_vec3 across = normal;
    for (int pass = 0; pass < 2; pass++) { /* the second takes out the rounding of the first */
        for (int i = 0; i < on->rank; i++) {
            across = phy_vec3_add_scaled(across, on->basis[i], -phy_vec3_dot(across, on->basis[i]));
        }
    }
    const float length = phy_vec3_length(across);
    if (length < LEAST_INDEPENDENCE) {
        return false;
    }
    across = phy_vec3_scale(across, 1 / length);
    on->point = phy_vec3_add_scaled(on->point, across, (offset - phy_vec3_dot(normal, on->point)) / length);
    on->basis[on->rank++] = across;
    return true;
}

static bool is_allowed(const search *state, phy_vec3 point) {
    const float slack = ROUNDING * (phy_vec3_length(point) + phy_vec3_length(state->desired));
    for (int i = 0; i < state->planes->count; i++) {
        if (phy_vec3_dot(state->planes->normals[i], point) < state->planes->offsets[i] - slack) {
            return false;
        }
    }
    return true;
}

/* Each further plane only takes a candidate farther from the desired point, so an allowed or a beaten one ends its
 * branch. */
static void try_from(search *state, const candidate *on, int first_plane) {
    const float distance = phy_vec3_distance(on->point, state->desired);
    if (distance >= state->best_distance) {
        return;
    }
    if (is_allowed(state, on->point)) {
        state->best = on->point;
        state->best_distance = distance;
        return;
    }
    for (int i = first_plane; i < state->planes->count && on->rank < 3; i++) {
        candidate next = *on;
        if (constrain(&next, state->planes->normals[i], state->planes->offsets[i])) {
            try_from(state, &next, i + 1);
        }
    }
}

bool phyi_planes_nearest(const phyi_planes *planes, phy_vec3 desired, phy_vec3 *nearest) {
    search state = {.planes = planes, .desired = desired, .best_distance = INFINITY};
    try_from(&state, &(candidate){.point = desired}, 0);
    *nearest = state.best;
    return state.best_distance < INFINITY;
}

phy_vec3 phyi_planes_clip(const phyi_planes *planes, phy_vec3 desired) {
    phyi_planes through_origin = *planes;
    memset(through_origin.offsets, 0, sizeof through_origin.offsets);
    phy_vec3 clipped;
    phyi_planes_nearest(&through_origin, desired, &clipped);
    return phy_vec3_length(clipped) > ROUNDING * phy_vec3_length(desired) ? clipped : phy_vec3_zero();
}
