#include "kit/character/surroundings.h"

#include "base/values.h"
#include "kit/character/query.h"

enum {
    MAX_LOADS = 6, /* light bodies in a stack on its head; one more is a ceiling */
    MAX_LOAD_COLLIDERS = 16
};

/* m/s. A faster body may be missed as a neighbor, and is then dealt with after it has arrived. */
static const float FASTEST_NEIGHBOR = 120;

/* What the filter callback that lists neighbors needs. */
typedef struct neighbor_search {
    phyi_mover_query query;
    phy_vec3 velocity;
    float speed; /* the most that it may reach */
    phyi_neighbors *found;
} neighbor_search;

/* Accepts nothing, so the query needs no output array. A resting body matters to a character that may run into it. */
static bool list_neighbor(const phy_world *world, phy_collider collider, void *context) {
    neighbor_search *search = context;
    const phyi_mover *mover = search->query.mover;
    const phy_body body = phy_collider_body(world, collider);
    const bool is_met = !phyi_is_zero(mover->velocity) &&
                        (phyi_mover_is_dynamic(mover, body) || phyi_character_is_movable(world, body));
    phy_hit hit;
    if ((!is_met && !phy_body_is_awake(world, body)) || !phyi_mover_accepts(world, collider, &search->query) ||
        !phy_collider_distance(world, collider, phyi_character_capsule(&mover->settings, 0),
                               phyi_mover_capsule_pose(mover), (search->speed + FASTEST_NEIGHBOR) * mover->dt, &hit)) {
        return false;
    }
    phyi_mover_flatten_normal(mover, &hit);
    const phyi_neighbor neighbor = {hit, phy_body_velocity_at(world, body, hit.point)};
    phyi_neighbors *found = search->found;
    if (phyi_mover_is_dynamic(mover, body)) {
        found->fastest = fmaxf(found->fastest, phy_vec3_distance(neighbor.velocity, search->velocity));
    }
    if (hit.distance <= (search->speed + phy_vec3_length(neighbor.velocity)) * mover->dt + mover->skin) {
        uint32_t place = found->count;
        for (; place > 0 && phyi_hit_is_nearer(&hit, &found->items[place - 1].nearest); place--) {
            if (place < PHYI_MAX_NEIGHBORS) {
                found->items[place] = found->items[place - 1];
            }
        }
        if (place < PHYI_MAX_NEIGHBORS) {
            found->items[place] = neighbor;
            found->count += found->count < PHYI_MAX_NEIGHBORS;
        }
    }
    return false;
}

void phyi_mover_find_neighbors(const phyi_mover *mover, phy_vec3 velocity, phyi_neighbors *found) {
    const float gain = phy_vec3_length(phy_world_gravity(mover->world)) * mover->settings.gravity_scale * mover->dt;
    neighbor_search search = {
        {.mover = mover}, velocity, fminf(phy_vec3_length(velocity) + gain, PHY_MAX_CHARACTER_SPEED), found};
    phy_query_filter filter = phyi_mover_filter(&search.query);
    filter.accept = list_neighbor;
    filter.context = &search;
    found->count = 0;
    found->fastest = 0;
    const float reach = (search.speed + FASTEST_NEIGHBOR) * mover->dt;
    phy_query_overlap(mover->world, phyi_character_capsule(&mover->settings, -reach), phyi_mover_capsule_pose(mover),
                      &filter, NULL, 0);
}

/* A cast that starts in overlap hits at 0. This makes that the depth, as a negative distance. */
static void add_depth(const phy_world *world, phy_shape shape, phy_pose pose, phy_hit *hit) {
    phy_hit overlap;
    if (hit->distance <= 0 && phy_collider_distance(world, hit->collider, shape, pose, 0, &overlap)) {
        hit->distance = fminf(overlap.distance, 0);
    }
}

/* The first thing above a body, which would stop it from being lifted by `reach`. */
static bool find_above(const phyi_mover *mover, phy_body load, float reach, phy_hit *nearest) {
    phy_collider colliders[MAX_LOAD_COLLIDERS];
    const size_t count = phy_body_colliders(mover->world, load, colliders, MAX_LOAD_COLLIDERS);
    bool found = false;
    for (size_t i = 0; i < count && i < MAX_LOAD_COLLIDERS; i++) {
        const phy_collider_def def = phy_collider_definition(mover->world, colliders[i]);
        const phy_pose pose = phy_collider_world_pose(mover->world, colliders[i]);
        phyi_mover_query query = {.mover = mover, .load = colliders[i]};
        phy_query_filter filter = phyi_mover_filter(&query);
        filter.filter = def.filter;
        filter.wide_filter = def.wide_filter;
        filter.group = def.group;
        phy_hit hit;
        while (!def.is_trigger && query.ignored_count < PHYI_MAX_IGNORED &&
               phy_query_sweep(mover->world, def.shape, pose, mover->up, reach, &filter, &hit)) {
            if (phyi_mover_is_overhead(mover, hit.normal) && !phyi_mover_is_let_through(mover, &hit, 0)) {
                add_depth(mover->world, def.shape, pose, &hit);
                *nearest = !found || hit.distance < nearest->distance ? hit : *nearest;
                reach = fmaxf(hit.distance, mover->skin);
                found = true;
                break;
            }
            query.ignored[query.ignored_count++] = hit.collider;
        }
    }
    return found;
}

void phyi_mover_measure_headroom(phyi_mover *mover) {
    const float reach = mover->settings.height + fabsf(phyi_mover_height(mover, mover->velocity)) * mover->dt;
    phy_hit above;
    mover->obstacles = PHYI_LIGHT_BODIES;
    const bool loaded = phyi_mover_cast(mover, mover->up, reach, &above) && phyi_mover_is_overhead(mover, above.normal);
    mover->obstacles = PHYI_ALL_BODIES;
    if (!loaded) {
        return;
    }
    add_depth(mover->world, phyi_character_capsule(&mover->settings, 0), phyi_mover_capsule_pose(mover), &above);
    float room = above.distance;
    for (int i = 1; find_above(mover, above.body, reach, &above); i++) {
        room += above.distance;
        if (i == MAX_LOADS || !phyi_mover_is_light(mover, above.body)) {
            above.normal = phy_vec3_negate(mover->up);
            mover->headroom = (phyi_headroom){above, phyi_mover_height(mover, mover->position) + room,
                                              phyi_mover_height(mover, phyi_mover_velocity_of(mover, &above))};
            break;
        }
    }
}
