#include "kit/character/slide.h"

#include "kit/character/edge.h"
#include "kit/character/planes.h"

enum {
    MAX_SLIDES = 8 /* a corner takes three; the rest are for rounded and faceted surfaces */
};

/* A normal that rises more than this is on a flank, and not on a side that it can drop past. */
static const float FLANK = 0.2f;

/* A displacement under way, and the surfaces that the mover is up against. */
typedef struct slide {
    phy_vec3 desired; /* what is left of it */
    phyi_planes planes;
    phy_hit hit;
    int count;
} slide;

/* Each plane's offset is the speed at which its surface comes on. Returns the velocity or, for a time other than 1 s,
 * the displacement that is nearest to `desired` and keeps ahead of them all. Between closing ones it stays put. */
static phy_vec3 keep_ahead(const phyi_planes *surfaces, phy_vec3 desired, float seconds) {
    phyi_planes planes = *surfaces;
    bool moving = false;
    for (int i = 0; i < planes.count; i++) {
        planes.offsets[i] *= seconds;
        moving |= planes.offsets[i] != 0;
    }
    phy_vec3 nearest;
    return moving && phyi_planes_nearest(&planes, desired, &nearest) ? nearest : phyi_planes_clip(surfaces, desired);
}

/* Goes as far as it can; true while there is a new hit to consider. */
static bool slide_on(phyi_mover *mover, slide *way) {
    phy_vec3 displacement = keep_ahead(&way->planes, way->desired, mover->span);
    const float length = phy_vec3_length(displacement);
    if (way->count++ == MAX_SLIDES || !phyi_mover_advance(mover, &displacement, &way->hit)) {
        mover->time += mover->span;
        return false;
    }
    const float left = 1 - way->hit.distance / length;
    way->desired = phy_vec3_scale(way->desired, left);
    mover->time += mover->span * (1 - left);
    mover->span *= left;
    if (way->hit.distance > mover->skin) {
        way->planes.count = 0; /* it may have left them behind */
    }
    const phy_vec3 surface = mover->neighbors ? phyi_mover_velocity_of(mover, &way->hit) : phy_vec3_zero();
    phyi_planes_add(&way->planes, way->hit.normal, phy_vec3_dot(surface, way->hit.normal));
    return true;
}

/* Whether the planes support it: one walkable floor, or steep ones that meet in a gutter or a pit. The ground's normal
 * is then that of their combined reaction. */
static bool find_support(const phyi_mover *mover, const slide *way, phy_hit *ground) {
    *ground = way->hit;
    if (phyi_mover_can_stand(mover, ground->normal)) {
        return true;
    }
    const phy_vec3 push = phy_vec3_add(phyi_planes_clip(&way->planes, phy_vec3_negate(mover->up)), mover->up);
    ground->normal = phy_vec3_normalize(push);
    return phy_vec3_length(push) >= mover->floor_cosine;
}

static void stand_on(phyi_mover *mover, const phy_hit *ground) {
    mover->ground = *ground;
    mover->step_base = phyi_mover_height(mover, ground->point);
    phyi_mover_find_top(mover, &mover->ground);
}

void phyi_mover_slide(phyi_mover *mover, phy_vec3 displacement) {
    slide way = {.desired = displacement};
    while (slide_on(mover, &way)) {
        phyi_mover_add_hit(mover, &way.hit);
    }
}

bool phyi_mover_land(phyi_mover *mover, const phy_hit *ground) {
    const phy_vec3 relative = phy_vec3_sub(mover->velocity, phyi_mover_velocity_of(mover, ground));
    const float speed = -phyi_mover_height(mover, relative);
    if (speed < 0 || mover->settings.gravity_scale == 0) {
        return false;
    }
    stand_on(mover, ground);
    mover->landing_speed = speed;
    mover->velocity = mover->skidding ? phyi_mover_horizontal(mover, relative) : phy_vec3_zero();
    return true;
}

float phyi_mover_fall(phyi_mover *mover, phy_vec3 displacement, const phyi_neighbors *neighbors) {
    slide way = {.desired = displacement};
    mover->neighbors = neighbors;
    mover->span = mover->dt;
    while (slide_on(mover, &way)) {
        phy_hit ground;
        if (find_support(mover, &way, &ground)) {
            const phy_vec3 carried = phy_vec3_scale(phyi_mover_velocity_of(mover, &way.hit), mover->time);
            phyi_mover landed = *mover;
            phyi_mover_shift(&landed, phy_vec3_negate(carried));
            if (phyi_mover_land(&landed, &ground)) {
                *mover = landed;
                break;
            }
        }
        mover->velocity = keep_ahead(&way.planes, mover->velocity, 1);
        phyi_mover_add_hit(mover, &way.hit);
    }
    const float airborne = mover->time;
    mover->time = mover->span = 0;
    mover->neighbors = phyi_mover_is_grounded(mover) ? NULL : neighbors;
    return airborne;
}

bool phyi_mover_snap_to_ground(phyi_mover *mover, float depth, phy_vec3 heading) {
    const phy_vec3 start = mover->position;
    slide way = {.desired = phy_vec3_scale(mover->up, -depth)};
    while (slide_on(mover, &way)) {
        phy_hit ground;
        if (find_support(mover, &way, &ground)) {
            stand_on(mover, &ground);
            return true;
        }
        if (phyi_mover_stand_on_edge(mover, &way.hit, heading)) {
            return true;
        }
        /* It falls off the flank of a loose body. Sliding down that here would cover the distance in no time. */
        if (phy_body_type_of(mover->world, way.hit.body) == PHY_DYNAMIC &&
            phyi_mover_height(mover, way.hit.normal) > FLANK) {
            break;
        }
    }
    mover->position = start;
    return false;
}
