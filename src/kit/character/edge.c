#include "kit/character/edge.h"

/* In skins: how far in from an edge its top is looked for. */
static const float INSET = 2;

/* In skins: how far above and below the edge that top may be. */
static const float TOP_RANGE = 8;

/* Of the radius: how far in front of an edge the next stair down is looked for. No tread is shallower. */
static const float TREAD_SHARE = 0.25f;

/* Ground whose slope has a smaller sine is level, so a hit on it is not on an edge. */
static const float LEVEL = 1e-3f;

bool phyi_mover_find_top(const phyi_mover *mover, phy_hit *hit) {
    const phy_vec3 lean = phyi_mover_horizontal(mover, hit->normal);
    if (phy_vec3_length(lean) < LEVEL) {
        return false;
    }
    const float range = TOP_RANGE * mover->skin;
    const phy_vec3 inside = phy_vec3_add_scaled(hit->point, phy_vec3_normalize(lean), -INSET * mover->skin);
    phy_hit top;
    if (!phyi_mover_find_floor(mover, phy_vec3_add_scaled(inside, mover->up, range), 2 * range, hit->collider, &top)) {
        return false;
    }
    top.point = hit->point;
    *hit = top;
    return true;
}

/* Whether what it touches stays below a step's height for as far as the steepest ground takes to rise that much: a log
 * or a rock does, and a steep slope does not. */
static bool is_low(const phyi_mover *mover, const phy_hit *hit) {
    const float step_height = mover->settings.step_height;
    const float raise = mover->step_base + step_height + mover->skin - phyi_mover_height(mover, mover->position);
    phyi_mover raised = *mover;
    phyi_mover_shift(&raised, phy_vec3_scale(mover->up, raise));
    const phy_vec3 toward = phy_vec3_normalize(phyi_mover_horizontal(mover, phy_vec3_negate(hit->normal)));
    phy_hit ahead;
    return phy_body_type_of(mover->world, hit->body) != PHY_DYNAMIC &&
           !phyi_mover_cast(&raised, toward, step_height / tanf(mover->settings.max_slope), &ahead);
}

/* Whether there is ground in front of an edge, near enough below it to be the next stair down. */
static bool has_stair_below(const phyi_mover *mover, const phy_hit *edge) {
    const phy_vec3 outward = phy_vec3_normalize(phyi_mover_horizontal(mover, edge->normal));
    const phy_vec3 origin = phy_vec3_add_scaled(edge->point, outward, TREAD_SHARE * mover->settings.radius);
    phy_hit floor;
    return phyi_mover_find_floor(mover, origin, mover->settings.snap_distance + mover->skin, (phy_collider){0}, &floor);
}

bool phyi_mover_stand_on_edge(phyi_mover *mover, const phy_hit *hit, phy_vec3 heading) {
    const float height = phyi_mover_height(mover, hit->point);
    const bool leaving = phy_vec3_dot(heading, hit->normal) > 0;
    if (phyi_mover_height(mover, hit->normal) < LEVEL ||
        height > mover->step_base + mover->settings.step_height + mover->skin ||
        (leaving && !has_stair_below(mover, hit))) {
        return false;
    }
    phy_hit ground = *hit;
    if (phyi_mover_find_top(mover, &ground)) {
        mover->step_base = height;
    } else if (is_low(mover, hit)) {
        ground.normal = mover->up;
        mover->step_base = fminf(mover->step_base, height); /* so that it cannot climb a steep surface in steps */
    } else {
        return false;
    }
    mover->ground = ground;
    return true;
}
