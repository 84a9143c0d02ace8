#include "kit/character/depenetrate.h"

#include "kit/character/planes.h"

enum {
    MAX_ROUNDS = 48 /* at half a radius each, enough to leave a solid that is many times its size */
};

/* In skins. Less is rounding, and leaving it alone keeps a resting character perfectly still. */
static const float RESTING_DEPTH = 0.125f;

/* In skins. It squeezes this far into the sides of a gap that is only just too narrow. */
static const float SQUEEZED_DEPTH = 0.75f;

/* It leaves a wedge along its axis by at most a radius and this many times the depth; beyond that it is crushed. */
static const float WEDGE_LEVERAGE = 4;

/* The deepest overlaps of one round. They are kept in an order of their own, because the order in which a query visits
 * colliders depends on the world's history, which a restore does not bring back. */
typedef struct overlaps {
    phy_hit hits[PHYI_MAX_PLANES];
    int count;
} overlaps;

static void keep_overlap(const phy_hit *overlap, void *context) {
    overlaps *found = context;
    int place = found->count;
    for (; place > 0 && phyi_hit_is_nearer(overlap, &found->hits[place - 1]); place--) {
        if (place < PHYI_MAX_PLANES) {
            found->hits[place] = found->hits[place - 1];
        }
    }
    if (place < PHYI_MAX_PLANES) {
        found->hits[place] = *overlap;
        found->count += found->count < PHYI_MAX_PLANES;
    }
}

static overlaps find_overlaps(const phyi_mover *mover, float tolerance) {
    overlaps found = {.count = 0};
    phyi_mover_overlaps(mover, tolerance, keep_overlap, &found);
    return found;
}

/* Moves at most half a radius in a round, so that it finds a thin wall before its axis crosses it. */
static bool escape(phyi_mover *mover, float allowed_depth, phy_hit *support) {
    const phy_vec3 start = mover->position;
    const float radius = mover->settings.radius;
    phyi_planes planes = {.count = 0};
    float deepest = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const overlaps found = find_overlaps(mover, allowed_depth + RESTING_DEPTH * mover->skin);
        if (found.count == 0) {
            return true;
        }
        const phy_vec3 moved = phy_vec3_sub(mover->position, start);
        deepest = fmaxf(deepest, -found.hits[0].distance);
        for (int i = found.count - 1; i >= 0; i--) {
            const phy_hit *hit = &found.hits[i];
            phyi_planes_add(&planes, hit->normal, phy_vec3_dot(hit->normal, moved) - hit->distance - allowed_depth);
            if (phyi_mover_can_stand(mover, hit->normal)) {
                *support = *hit;
            }
        }
        phy_vec3 goal;
        if (!phyi_planes_nearest(&planes, phy_vec3_zero(), &goal) ||
            phy_vec3_length(goal) > radius + WEDGE_LEVERAGE * deepest) {
            break;
        }
        const phy_vec3 rest = phy_vec3_sub(goal, moved);
        phyi_mover_shift(mover, phy_vec3_scale(rest, fminf(1, radius / 2 / fmaxf(phy_vec3_length(rest), radius / 2))));
    }
    mover->position = start;
    *support = (phy_hit){0};
    return false;
}

/* When crushed, it stays out of static bodies and lets moving ones pass through it. Its swept capsule shrinks by the
 * overlap that is left, so that it can still walk out. */
static void yield_to_crusher(phyi_mover *mover, phy_hit *support) {
    mover->crushed = true;
    mover->obstacles = PHYI_STATIC_BODIES;
    escape(mover, 0, support);
    mover->obstacles = PHYI_ALL_BODIES;
    const overlaps left = find_overlaps(mover, 0);
    const float depth = left.count > 0 ? -left.hits[0].distance : 0;
    mover->clearance = fminf(mover->skin + depth, 0.75f * mover->settings.radius);
}

phy_hit phyi_mover_depenetrate(phyi_mover *mover) {
    phy_hit support = {0};
    mover->crushed = false;
    mover->clearance = mover->skin;
    if (!escape(mover, 0, &support) && !escape(mover, SQUEEZED_DEPTH * mover->skin, &support)) {
        yield_to_crusher(mover, &support);
    }
    return support;
}
