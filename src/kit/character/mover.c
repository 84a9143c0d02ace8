#include "kit/character/mover.h"

#include <physics/backend/scene.h>

#include <float.h>

enum {
    MAX_IGNORED = 32 /* colliders that one cast may go through; any more stop it */
};

/* The skin width, as a fraction of the radius: 2.3 mm for a person, far above the error of a sweep and too little to
 * see. */
static const float SKIN_SHARE = 1.0f / 128;

/* Far from the origin the skin grows to this many roundings of the position. */
static const float SKIN_ROUNDINGS = 4;

/* In clearances. A cast looks this far past its end, to see a wall that it would brush at 3 degrees or more. */
static const float LOOK_AHEAD = 20;

/* A surface that closes in by less than this for each metre moved is slid along, not hit. */
static const float LEAST_CLOSING = 1e-4f;

/* Lets ground of exactly the steepest slope be stood on, whatever the rounding of its normal. */
static const float COSINE_SLACK = 1e-5f;

/* What the filter callbacks of one query need. */
typedef struct query_context {
    const phyi_mover *mover;
    phy_collider only;
    phy_collider ignored[MAX_IGNORED];
    int ignored_count;
    float tolerance;
    phyi_overlap_fn visit;
    void *context;
} query_context;

phy_status phyi_mover_prepare_queries(const phy_world *world, phy_vec3 position) {
    phy_query_point(world, position, NULL, NULL, 0);
    return phy_last_error().status;
}

phyi_mover phyi_mover_start(const phy_world *world, const phyi_character *character, float dt) {
    const phyi_character_record *record = &character->record;
    const phy_pose pose = character->pose;
    const float radius = record->settings.radius;
    const float rounding = SKIN_ROUNDINGS * FLT_EPSILON * phy_vec3_length(pose.position);
    const float skin = fminf(fmaxf(SKIN_SHARE * radius, rounding), radius / 8);
    return (phyi_mover){.world = world,
                        .body = character->body,
                        .settings = record->settings,
                        .rotation = pose.rotation,
                        .up = phy_vec3_normalize(phy_quat_rotate(pose.rotation, phy_vec3_make(0, 1, 0))),
                        .planar = phy_world_definition(world).dimension == PHY_2D,
                        .dt = dt,
                        .floor_cosine = cosf(record->settings.max_slope) - COSINE_SLACK,
                        .skin = skin,
                        .clearance = skin,
                        .origin = pose.position,
                        .position = pose.position,
                        .velocity = record->free_velocity,
                        .ground = phyi_character_hit_of(&record->ground)};
}

void phyi_mover_shift(phyi_mover *mover, phy_vec3 displacement) {
    if (mover->planar) {
        displacement.z = 0;
    }
    mover->position = phy_vec3_add(mover->position, displacement);
}

static phy_pose capsule_pose(const phyi_mover *mover) {
    return phy_pose_make(phy_vec3_add_scaled(mover->position, mover->up, mover->settings.height / 2), mover->rotation);
}

static bool is_dynamic(const phyi_mover *mover, phy_body body) {
    return phy_body_type_of(mover->world, body) == PHY_DYNAMIC;
}

static bool is_light(const phyi_mover *mover, phy_body body) {
    return is_dynamic(mover, body) && phy_body_mass(mover->world, body) <= mover->settings.mass;
}

static bool is_beside_character(const phyi_mover *mover, const phy_hit *hit) {
    return phy_body_character(mover->world, hit->body).id != 0 &&
           fabsf(phyi_mover_height(mover, hit->normal)) < mover->floor_cosine;
}

/* How far the full capsule may move toward a hit of the thinner one. Two characters move in the same step, and each
 * sees only where the other was, so each takes half of the gap between them. */
static float free_distance(const phyi_mover *mover, const phy_hit *hit, phy_vec3 direction) {
    const float closing = fmaxf(-phy_vec3_dot(hit->normal, direction), LEAST_CLOSING);
    const float room = hit->distance - mover->clearance / closing;
    const float taken = phy_vec3_dot(hit->normal, phy_vec3_sub(mover->origin, mover->position)) / closing;
    return fmaxf(is_beside_character(mover, hit) ? fminf(room, (room - taken) / 2) : room, 0);
}

static bool is_obstacle(const phyi_mover *mover, phy_body body) {
    const phy_body_type type = phy_body_type_of(mover->world, body);
    switch (mover->obstacles) {
    case PHYI_STATIC_BODIES:
        return type == PHY_STATIC;
    case PHYI_STILL_BODIES:
        return body.id != mover->ground.body.id && type != PHY_DYNAMIC && !phy_body_is_awake(mover->world, body);
    case PHYI_ALL_BODIES:
        break;
    }
    return true;
}

static bool accepts(const phy_world *world, phy_collider collider, void *context) {
    const query_context *query = context;
    for (int i = 0; i < query->ignored_count; i++) {
        if (query->ignored[i].id == collider.id) {
            return false;
        }
    }
    const phy_body body = phy_collider_body(world, collider);
    return (query->only.id == 0 || query->only.id == collider.id) && is_obstacle(query->mover, body) &&
           !phy_body_is_pair_excluded(world, query->mover->body, body);
}

static phy_query_filter filter_of(query_context *query) {
    phy_query_filter filter = phy_query_filter_default();
    filter.filter = query->mover->settings.filter;
    filter.exclude = query->mover->body;
    filter.accept = accepts;
    filter.context = query;
    return filter;
}

static void flatten_normal(const phyi_mover *mover, phy_hit *hit) {
    const phy_vec3 flat = phy_vec3_make(hit->normal.x, hit->normal.y, 0);
    if (mover->planar && phy_vec3_length(flat) > LEAST_CLOSING) {
        hit->normal = phy_vec3_normalize(flat);
    }
}

/* Whether a hit, or an overlap, is on a one-way collider that lets it through. One that is moving may have come that
 * much farther into the character since its last move. */
static bool is_let_through(const phyi_mover *mover, const phy_hit *hit, float separation) {
    const phy_vec3 one_way = phy_collider_definition(mover->world, hit->collider).one_way;
    if (phy_vec3_dot(one_way, one_way) == 0) {
        return false;
    }
    const phy_quat rotation = phy_collider_world_pose(mover->world, hit->collider).rotation;
    const phy_vec3 side = phy_vec3_normalize(phy_quat_rotate(rotation, one_way));
    const float rise = phy_vec3_dot(side, phy_body_velocity_at(mover->world, hit->body, hit->point)) * mover->dt;
    return !phy_one_way_stops(side, hit->normal, separation + fmaxf(rise, 0));
}

/* Hits that do not stop it: a one-way collider from behind, a convex collider that it is inside and leaving (a mesh may
 * have more of itself ahead), and a light body on its head, which the solver will lift. */
static bool is_ignored(const phyi_mover *mover, const phy_hit *hit, phy_vec3 direction) {
    if (is_let_through(mover, hit, hit->distance > 0 ? 0 : -INFINITY)) {
        return true;
    }
    if (hit->distance <= 0 && phy_vec3_dot(hit->normal, direction) > -LEAST_CLOSING) {
        const phy_shape shape = phy_collider_definition(mover->world, hit->collider).shape;
        return shape.type != PHY_MESH || is_dynamic(mover, hit->body) ||
               phy_mesh_definition(shape.mesh).type == PHY_MESH_HULL;
    }
    return phyi_mover_height(mover, hit->normal) < -mover->floor_cosine && is_light(mover, hit->body);
}

bool phyi_mover_cast(const phyi_mover *mover, phy_vec3 direction, float length, phy_hit *hit) {
    query_context query = {.mover = mover};
    const phy_query_filter filter = filter_of(&query);
    const float whole_way = length + phy_vec3_distance(mover->origin, mover->position);
    const float reach = length + whole_way + LOOK_AHEAD * mover->clearance; /* another character may come as far */
    for (;;) {
        if (!phy_query_sweep(mover->world, phyi_character_capsule(&mover->settings, mover->clearance),
                             capsule_pose(mover), direction, reach, &filter, hit)) {
            return false;
        }
        if (query.ignored_count == MAX_IGNORED || !is_ignored(mover, hit, direction)) {
            break;
        }
        query.ignored[query.ignored_count++] = hit->collider;
    }
    hit->distance = free_distance(mover, hit, direction);
    flatten_normal(mover, hit);
    return hit->distance < length;
}

bool phyi_mover_advance(phyi_mover *mover, phy_vec3 *displacement, phy_hit *hit) {
    const float length = phy_vec3_length(*displacement);
    const bool stopped = length > 0 && phyi_mover_cast(mover, phy_vec3_normalize(*displacement), length, hit);
    const float share = stopped ? hit->distance / length : 1;
    phyi_mover_shift(mover, phy_vec3_scale(*displacement, share));
    *displacement = phy_vec3_scale(*displacement, 1 - share);
    return stopped;
}

bool phyi_mover_find_floor(const phyi_mover *mover, phy_vec3 origin, float length, phy_collider only, phy_hit *hit) {
    query_context query = {.mover = mover, .only = only};
    const phy_query_filter filter = filter_of(&query);
    if (!phy_query_ray(mover->world, origin, phy_vec3_negate(mover->up), length, &filter, hit)) {
        return false;
    }
    flatten_normal(mover, hit);
    return phyi_mover_can_stand(mover, hit->normal) && !is_let_through(mover, hit, 0);
}

/* Overlaps with dynamic bodies are left to the solver, except for those that it stands on. This is a filter callback
 * that accepts nothing, so the query needs no output array and has no limit. */
static bool measure_overlap(const phy_world *world, phy_collider collider, void *context) {
    const query_context *query = context;
    const phyi_mover *mover = query->mover;
    phy_hit hit;
    if (accepts(world, collider, context) &&
        phy_collider_distance(world, collider, phyi_character_capsule(&mover->settings, 0), capsule_pose(mover), 0,
                              &hit) &&
        hit.distance < -query->tolerance && !is_let_through(mover, &hit, hit.distance) &&
        (!is_dynamic(mover, hit.body) || phyi_mover_can_stand(mover, hit.normal))) {
        flatten_normal(mover, &hit);
        query->visit(&hit, query->context);
    }
    return false;
}

void phyi_mover_overlaps(const phyi_mover *mover, float tolerance, phyi_overlap_fn visit, void *context) {
    query_context query = {.mover = mover, .tolerance = tolerance, .visit = visit, .context = context};
    phy_query_filter filter = filter_of(&query);
    filter.accept = measure_overlap;
    phy_query_overlap(mover->world, phyi_character_capsule(&mover->settings, 0), capsule_pose(mover), &filter, NULL, 0);
}

void phyi_mover_add_hit(phyi_mover *mover, const phy_hit *hit) {
    for (uint32_t i = 0; i < mover->hit_count; i++) {
        const phy_hit *known = &mover->hits[i];
        if (known->collider.id == hit->collider.id && known->triangle == hit->triangle) {
            return;
        }
    }
    if (mover->hit_count < PHY_MAX_CHARACTER_HITS) {
        mover->hits[mover->hit_count++] = *hit;
    }
}

phy_vec3 phyi_mover_velocity_of(const phyi_mover *mover, const phy_hit *hit) {
    return is_light(mover, hit->body) ? phy_vec3_zero() : phy_body_velocity_at(mover->world, hit->body, hit->point);
}
