#include "kit/character/slide.h"

#include "kit/character/edge.h"
#include "kit/character/planes.h"

enum {
    MAX_SLIDES = 8 /* a corner takes three; the rest are for rounded and faceted surfaces */
};

/* A displacement under way, and the surfaces that the mover is up against. */
typedef struct slide {
    phy_vec3 desired; /* what is left of it */
    float share;      /* the fraction done so far */
    phyi_planes planes;
    phy_hit hit;
    int count;
} slide;

/* Goes as far as it can; true while there is a new hit to consider. */
static bool slide_on(phyi_mover *mover, slide *way) {
    phy_vec3 displacement = phyi_planes_clip(&way->planes, way->desired);
    const float length = phy_vec3_length(displacement);
    if (way->count++ == MAX_SLIDES || !phyi_mover_advance(mover, &displacement, &way->hit)) {
        way->share = 1;
        return false;
    }
    const float left = 1 - way->hit.distance / length;
    way->desired = phy_vec3_scale(way->desired, left);
    way->share = 1 - (1 - way->share) * left;
    if (way->hit.distance > mover->skin) {
        way->planes.count = 0; /* it may have left them behind */
    }
    phyi_planes_add(&way->planes, way->hit.normal, 0);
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
    const float speed = phyi_mover_height(mover, phy_vec3_sub(phyi_mover_velocity_of(mover, ground), mover->velocity));
    if (speed < 0 || mover->settings.gravity_scale == 0) {
        return false;
    }
    stand_on(mover, ground);
    mover->landing_speed = speed;
    mover->velocity = phy_vec3_zero();
    return true;
}

float phyi_mover_fall(phyi_mover *mover, phy_vec3 displacement) {
    slide way = {.desired = displacement};
    while (slide_on(mover, &way)) {
        phy_hit ground;
        if (find_support(mover, &way, &ground) && phyi_mover_land(mover, &ground)) {
            break;
        }
        const phy_vec3 surface = phyi_mover_velocity_of(mover, &way.hit);
        mover->velocity = phy_vec3_add(surface, phyi_planes_clip(&way.planes, phy_vec3_sub(mover->velocity, surface)));
        phyi_mover_add_hit(mover, &way.hit);
    }
    return way.share;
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
    }
    mover->position = start;
    return false;
}
