#include "kit/character/walk.h"

#include "kit/character/planes.h"
#include "kit/character/slide.h"

enum {
    MAX_TURNS = 8,   /* of one stride */
    MAX_STRIDES = 64 /* of one walk; a faster one takes longer strides */
};

/* Of the radius: short enough to meet one stair at a time. */
static const float STRIDE_SHARE = 1.0f / 3;

/* The steepest descent, as a tangent, that a stride follows beyond the snap distance. */
static const float STEEPEST_DESCENT = 2;

/* In skins: how far over an edge the capsule must be to come down on it. */
static const float LEAST_OVERHANG = 2;

/* A wall whose lean has a smaller sine is upright. */
static const float LEAST_LEAN = 1e-4f;

/* What was in the way of a stride. */
typedef struct walls {
    phy_hit hits[MAX_TURNS];
    int count;
} walls;

/* The displacement along a floor whose level part is `level`. */
static phy_vec3 along_floor(const phyi_mover *mover, phy_vec3 level, phy_vec3 floor) {
    return phy_vec3_add_scaled(level, mover->up, -phy_vec3_dot(floor, level) / phyi_mover_height(mover, floor));
}

/* The upright plane through the line where a wall or a ceiling meets a floor. */
static phy_vec3 upright_wall(const phyi_mover *mover, phy_vec3 wall, phy_vec3 floor) {
    const float lean = phyi_mover_height(mover, wall) / phyi_mover_height(mover, floor);
    return phy_vec3_normalize(phyi_mover_horizontal(mover, phy_vec3_add_scaled(wall, floor, -lean)));
}

/* Goes up slopes and along walls, and never down: snapping to the ground does that. */
static walls move_horizontally(phyi_mover *mover, phy_vec3 desired, phy_vec3 floor) {
    walls met = {.count = 0};
    int first_touched = 0;
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        phyi_planes planes = {.count = 0};
        for (int i = first_touched; i < met.count; i++) {
            phyi_planes_add(&planes, upright_wall(mover, met.hits[i].normal, floor), 0);
        }
        phy_vec3 displacement = along_floor(mover, phyi_planes_clip(&planes, desired), floor);
        const float length = phy_vec3_length(displacement);
        phy_hit hit;
        if (!phyi_mover_advance(mover, &displacement, &hit)) {
            break;
        }
        desired = phy_vec3_scale(desired, 1 - hit.distance / length);
        if (hit.distance > mover->skin) {
            first_touched = met.count;
        }
        if (phyi_mover_can_stand(mover, hit.normal)) {
            floor = hit.normal;
        } else {
            met.hits[met.count++] = hit;
            phyi_mover_add_hit(mover, &hit);
        }
    }
    return met;
}

/* Lengthens a stride that is too short to get the capsule over the edge of an upright wall. */
static phy_vec3 over_the_edge(const phyi_mover *mover, phy_vec3 stride, const walls *met) {
    for (int i = 0; i < met->count; i++) {
        const phy_vec3 lean = phyi_mover_horizontal(mover, met->hits[i].normal);
        const phy_vec3 inward = phy_vec3_normalize(phy_vec3_negate(lean));
        const float overhang = mover->settings.radius * (1 - phy_vec3_length(lean)) + phy_vec3_dot(stride, inward);
        stride = phy_vec3_add_scaled(stride, inward, fmaxf(LEAST_OVERHANG * mover->skin - overhang, 0));
    }
    return stride;
}

/* How far below the start of a stride its ground may be. */
static float snap_depth(const phyi_mover *mover, phy_vec3 stride) {
    const float descent = fminf(tanf(mover->settings.max_slope), STEEPEST_DESCENT) * phy_vec3_length(stride);
    return fmaxf(mover->settings.snap_distance, descent) + mover->skin;
}

static bool snap_after(phyi_mover *mover, phy_vec3 start, phy_vec3 stride) {
    const float rise = fmaxf(phyi_mover_height(mover, phy_vec3_sub(mover->position, start)), 0);
    return phyi_mover_snap_to_ground(mover, rise + snap_depth(mover, stride), stride);
}

/* The way in which a step must gain on a stride that was blocked. What a wall leaning over it took is left out, since
 * climbing beside that wall only takes more. */
static phy_vec3 onward_of(const phyi_mover *mover, phy_vec3 lost, const walls *met) {
    phyi_planes planes = {.count = 0};
    for (int i = 0; i < met->count; i++) {
        const float rise = phyi_mover_height(mover, met->hits[i].normal);
        if (rise < -LEAST_LEAN && rise > -mover->floor_cosine) {
            phyi_planes_add(&planes, phy_vec3_normalize(phyi_mover_horizontal(mover, met->hits[i].normal)), 0);
        }
    }
    const phy_vec3 along = phyi_planes_clip(&planes, lost);
    return phy_vec3_length(along) > LEAST_LEAN * phy_vec3_length(lost) ? along : lost;
}

/* Step-up: tries the stride again as up by `raise`, across and down. It succeeds if it gets farther than `blocked`,
 * where the plain stride ended, and lands on ground no more than a step higher. */
static bool step_up(phyi_mover *mover, phy_vec3 stride, const walls *met, phy_vec3 blocked, float raise) {
    const phy_vec3 start = mover->position;
    const phy_vec3 lost =
        onward_of(mover, phy_vec3_sub(stride, phyi_mover_horizontal(mover, phy_vec3_sub(blocked, start))), met);
    const phy_vec3 onward = phy_vec3_normalize(lost);
    const float least_gain = fminf(phy_vec3_length(lost), mover->skin) / 4;
    const float highest = mover->step_base + mover->settings.step_height + mover->skin;

    const uint32_t hit_count = mover->hit_count;
    phyi_mover_slide(mover, phy_vec3_scale(mover->up, raise));
    mover->hit_count = hit_count;
    const phy_vec3 drift = phyi_mover_horizontal(mover, phy_vec3_sub(mover->position, start));
    move_horizontally(mover, phy_vec3_sub(over_the_edge(mover, stride, met), drift), mover->up);
    return phy_vec3_dot(phy_vec3_sub(mover->position, blocked), onward) > least_gain &&
           snap_after(mover, start, stride) && phyi_mover_height(mover, mover->ground.point) <= highest &&
           phy_vec3_dot(phy_vec3_sub(mover->position, blocked), onward) > least_gain;
}

/* How far above its feet is the highest top, within a step, of what it stands on and of what was in its way. */
static float least_raise(const phyi_mover *mover, const walls *met) {
    const float highest = mover->step_base + mover->settings.step_height + mover->skin;
    float top = mover->step_base;
    for (int i = 0; i < met->count; i++) {
        const phy_hit *hit = &met->hits[i];
        const float height = phyi_mover_height(mover, hit->point);
        const phy_vec3 outward = phy_vec3_normalize(phyi_mover_horizontal(mover, hit->normal));
        const phy_vec3 inside = phy_vec3_add_scaled(hit->point, outward, -LEAST_OVERHANG * mover->skin);
        phy_hit floor;
        if (height <= highest && phyi_mover_find_floor(mover, phy_vec3_add_scaled(inside, mover->up, highest - height),
                                                       highest - top, hit->collider, &floor)) {
            top = phyi_mover_height(mover, floor.point);
        } else if (height <= highest && phyi_mover_height(mover, hit->normal) > LEAST_LEAN) {
            top = fmaxf(top, height);
        }
    }
    return top - phyi_mover_height(mover, mover->position);
}

static float shortfall(const phyi_mover *mover, phy_vec3 goal) {
    return phy_vec3_length(phyi_mover_horizontal(mover, phy_vec3_sub(goal, mover->position)));
}

/* A whole step's height clears the most. If something is in the way up there, such as a lintel, it also tries the least
 * height that clears the ledge. */
static bool climb(phyi_mover *mover, phy_vec3 stride, const walls *met, phy_vec3 blocked) {
    const phy_vec3 goal = phy_vec3_add(mover->position, stride);
    const float most = mover->settings.step_height + mover->skin;
    phyi_mover low = *mover;
    const bool climbed = step_up(mover, stride, met, blocked, most);
    if (climbed && mover->hit_count == low.hit_count) {
        return true;
    }
    const float least = least_raise(&low, met);
    if (least > 0 && least < most && step_up(&low, stride, met, blocked, least) &&
        (!climbed || shortfall(&low, goal) <= shortfall(mover, goal))) {
        *mover = low;
        return true;
    }
    return climbed;
}

static void take_stride(phyi_mover *mover, phy_vec3 stride) {
    if (!phyi_mover_is_grounded(mover)) {
        move_horizontally(mover, stride, mover->up);
        return;
    }
    phyi_mover stepper = *mover;
    const phy_vec3 start = mover->position;
    const phy_vec3 slope = mover->ground.normal;
    const bool uphill = phy_vec3_dot(slope, stride) < 0 && phyi_mover_can_stand(mover, slope);
    const walls met = move_horizontally(mover, stride, uphill ? slope : mover->up);
    if (met.count > 0 && mover->settings.step_height > 0 && climb(&stepper, stride, &met, mover->position)) {
        *mover = stepper;
    } else if (!snap_after(mover, start, stride)) {
        mover->ground = (phy_hit){0};
    }
}

void phyi_mover_walk(phyi_mover *mover, phy_vec3 displacement) {
    const float wanted = ceilf(phy_vec3_length(displacement) / (STRIDE_SHARE * mover->settings.radius));
    const int count = phyi_mover_is_grounded(mover) ? (int)fminf(fmaxf(wanted, 1), MAX_STRIDES) : 1;
    for (int i = 0; i < count; i++) {
        take_stride(mover, phy_vec3_scale(displacement, 1 / (float)count));
    }
}
