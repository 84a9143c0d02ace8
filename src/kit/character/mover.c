#include "kit/character/mover.h"

#include "base/values.h"
#include "kit/character/query.h"

#include <float.h>

/* The skin width, as a fraction of the radius: 2.3 mm for a person, far above the error of a sweep and too little to
 * see. */
static const float SKIN_SHARE = 1.0f / 128;

/* Far from the origin the skin grows to this many roundings of the position. */
static const float SKIN_ROUNDINGS = 4;

/* In clearances. A cast looks this far past its end, to see a wall that it would brush at 3 degrees or more. */
static const float LOOK_AHEAD = 20;

/* Lets ground of exactly the steepest slope be stood on, whatever the rounding of its normal. */
static const float COSINE_SLACK = 1e-5f;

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
    const phy_collider_def capsule = phy_collider_is_valid(world, record->capsule)
                                         ? phy_collider_definition(world, record->capsule)
                                         : (phy_collider_def){0};
    const phy_world_def own_world = phy_world_definition(world);
    return (phyi_mover){.world = world,
                        .contact_callbacks = own_world.contact_callbacks,
                        .body = character->body,
                        .capsule = record->capsule,
                        .settings = record->settings,
                        .wide_filter = capsule.wide_filter,
                        .group = capsule.group,
                        .rotation = pose.rotation,
                        .up = phy_vec3_normalize(phy_quat_rotate(pose.rotation, phy_vec3_make(0, 1, 0))),
                        .planar = own_world.dimension == PHY_2D,
                        .dt = dt,
                        .floor_cosine = cosf(record->settings.max_slope) - COSINE_SLACK,
                        .skin = skin,
                        .clearance = skin,
                        .origin = pose.position,
                        .position = pose.position,
                        .velocity = record->free_velocity,
                        .skidding = record->flags & PHYI_CHARACTER_SKIDDING,
                        .ground = phyi_character_hit_of(&record->ground)};
}

void phyi_mover_shift(phyi_mover *mover, phy_vec3 displacement) {
    if (mover->planar) {
        displacement.z = 0;
    }
    mover->position = phy_vec3_add(mover->position, displacement);
}

static bool is_beside_character(const phyi_mover *mover, const phy_hit *hit) {
    return phy_body_character(mover->world, hit->body).id != 0 &&
           fabsf(phyi_mover_height(mover, hit->normal)) < mover->floor_cosine;
}

/* How far the full capsule may move toward a hit of the thinner one. Two characters move in the same step, and each
 * sees only where the other was, so each takes half of the gap between them. */
static float free_distance(const phyi_mover *mover, const phy_hit *hit, phy_vec3 direction) {
    const float closing = fmaxf(-phy_vec3_dot(hit->normal, direction), PHYI_LEAST_CLOSING);
    const float room = hit->distance - mover->clearance / closing;
    const float taken = phy_vec3_dot(hit->normal, phy_vec3_sub(mover->origin, mover->position)) / closing;
    return fmaxf(is_beside_character(mover, hit) ? fminf(room, (room - taken) / 2) : room, 0);
}

bool phyi_mover_is_let_through(const phyi_mover *mover, const phy_hit *hit, float separation) {
    const phy_vec3 one_way = phy_collider_definition(mover->world, hit->collider).one_way;
    if (phy_vec3_dot(one_way, one_way) == 0) {
        return false;
    }
    const phy_quat rotation = phy_collider_world_pose(mover->world, hit->collider).rotation;
    const phy_vec3 side = phy_vec3_normalize(phy_quat_rotate(rotation, one_way));
    const float rise = phy_vec3_dot(side, phy_body_velocity_at(mover->world, hit->body, hit->point)) * mover->dt;
    return !phy_one_way_stops(side, hit->normal, separation + fmaxf(rise, 0));
}

/* Whether a hit is on the side of something that could not carry it along. */
static bool gives_way(const phyi_mover *mover, const phy_hit *hit) {
    return !phyi_mover_can_stand(mover, hit->normal) &&
           (phyi_mover_is_light(mover, hit->body) || is_beside_character(mover, hit));
}

/* Hits that do not stop it: a one-way collider from behind, a convex collider that it is inside and leaving (a mesh may
 * have more of itself ahead), what a skid shoves but not what it drops on, and a light body on its head, which the
 * solver will lift. */
static bool is_ignored(const phyi_mover *mover, const phy_hit *hit, phy_vec3 direction) {
    if (phyi_mover_is_let_through(mover, hit, hit->distance > 0 ? 0 : -INFINITY)) {
        return true;
    }
    const bool is_skid =
        mover->obstacles == PHYI_FIRM_BODIES && phyi_mover_height(mover, direction) > -mover->floor_cosine;
    if (is_skid && !phyi_mover_can_stand(mover, hit->normal) &&
        (phyi_mover_is_dynamic(mover, hit->body) || phyi_character_is_movable(mover->world, hit->body))) {
        return true;
    }
    if (hit->distance <= 0 && phy_vec3_dot(hit->normal, direction) > -PHYI_LEAST_CLOSING) {
        const phy_shape shape = phy_collider_definition(mover->world, hit->collider).shape;
        return shape.type != PHY_MESH || phyi_mover_is_dynamic(mover, hit->body) ||
               phy_mesh_definition(shape.mesh).type == PHY_MESH_HULL;
    }
    return mover->obstacles != PHYI_LIGHT_BODIES && phyi_mover_is_overhead(mover, hit->normal) &&
           phyi_mover_is_light(mover, hit->body);
}

/* A sweep gives one hit on a collider, and a one-way mesh that its head is passing through may have another ledge under
 * its feet. So such a mesh is swept again with the ball at the capsule's bottom alone. */
static bool sweep_feet(const phyi_mover *mover, phy_vec3 direction, float reach, phy_hit *hit) {
    const phy_collider_def collider = phy_collider_definition(mover->world, hit->collider);
    if (collider.shape.type != PHY_MESH || phyi_is_zero(collider.one_way)) {
        return false;
    }
    phyi_mover_query query = {.mover = mover, .only = hit->collider};
    const phy_query_filter filter = phyi_mover_filter(&query);
    const float radius = mover->settings.radius;
    const phy_pose ball = phy_pose_make(phy_vec3_add_scaled(mover->position, mover->up, radius), mover->rotation);
    return phy_query_sweep(mover->world, phy_shape_sphere(radius - mover->clearance), ball, direction, reach, &filter,
                           hit) &&
           !is_ignored(mover, hit, direction);
}

/* A cast against one collider or, if that is none, against all that are not neighbors. */
static bool sweep(const phyi_mover *mover, phy_collider only, phy_vec3 direction, float length, phy_hit *hit) {
    phyi_mover_query query = {.mover = mover, .only = only};
    const phy_query_filter filter = phyi_mover_filter(&query);
    const float whole_way = length + phy_vec3_distance(mover->origin, mover->position);
    float reach = length + whole_way + LOOK_AHEAD * mover->clearance; /* another character may come as far */
    bool found = false;
    phy_hit next;
    while (phy_query_sweep(mover->world, phyi_character_capsule(&mover->settings, mover->clearance),
                           phyi_mover_capsule_pose(mover), direction, reach, &filter, &next)) {
        if (query.ignored_count == PHYI_MAX_IGNORED || !is_ignored(mover, &next, direction)) {
            *hit = next;
            found = true;
            break;
        }
        query.ignored[query.ignored_count++] = next.collider;
        if (sweep_feet(mover, direction, reach, &next)) {
            *hit = next;
            found = true;
            reach = next.distance;
        }
    }
    if (found) {
        hit->distance = free_distance(mover, hit, direction);
        phyi_mover_flatten_normal(mover, hit);
    }
    return found && hit->distance < length;
}

bool phyi_mover_cast_at(const phyi_mover *mover, const phyi_neighbor *neighbor, phy_vec3 displacement, phy_hit *hit) {
    const phy_vec3 relative = phy_vec3_add_scaled(displacement, neighbor->velocity, -mover->span);
    const float length = phy_vec3_length(relative);
    phyi_mover seen = *mover; /* from the neighbor */
    seen.position = phy_vec3_add_scaled(mover->position, neighbor->velocity, -mover->time);
    if (!(length > 0) || !sweep(&seen, neighbor->nearest.collider, phy_vec3_normalize(relative), length, hit)) {
        return false;
    }
    hit->distance /= length;
    return phy_vec3_dot(relative, hit->normal) <
           -PHYI_LEAST_CLOSING * phy_vec3_length(displacement); /* not mere rounding */
}

/* Shortens a cast that would rise past its headroom. */
static bool meet_ceiling(const phyi_mover *mover, phy_vec3 direction, float length, phy_hit *hit) {
    const phyi_headroom *room = &mover->headroom;
    const float rise = phyi_mover_height(mover, direction) * length - room->rate * mover->span;
    const float left = fmaxf(room->height + room->rate * mover->time - phyi_mover_height(mover, mover->position), 0);
    if (room->ceiling.body.id == 0 || mover->obstacles == PHYI_STILL_BODIES ||
        rise <= left + PHYI_LEAST_CLOSING * length) {
        return false;
    }
    *hit = room->ceiling;
    hit->distance = length * left / rise;
    return true;
}

bool phyi_mover_cast(const phyi_mover *mover, phy_vec3 direction, float length, phy_hit *hit) {
    bool found = sweep(mover, (phy_collider){0}, direction, length, hit);
    phy_hit other;
    if (meet_ceiling(mover, direction, length, &other) && (!found || other.distance < hit->distance)) {
        *hit = other;
        found = true;
    }
    for (uint32_t i = 0; mover->neighbors && i < mover->neighbors->count; i++) {
        if (phyi_mover_cast_at(mover, &mover->neighbors->items[i], phy_vec3_scale(direction, length), &other) &&
            (phy_vec3_dot(other.normal, direction) < -PHYI_LEAST_CLOSING || !gives_way(mover, &other)) &&
            (!found || other.distance * length < hit->distance)) {
            *hit = other;
            hit->distance *= length;
            found = true;
        }
    }
    return found;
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
    phyi_mover_query query = {.mover = mover, .only = only};
    const phy_query_filter filter = phyi_mover_filter(&query);
    if (!phy_query_ray(mover->world, origin, phy_vec3_negate(mover->up), length, &filter, hit)) {
        return false;
    }
    phyi_mover_flatten_normal(mover, hit);
    return phyi_mover_can_stand(mover, hit->normal) && !phyi_mover_is_let_through(mover, hit, 0);
}

/* Overlaps with dynamic bodies are left to the solver, except for those that it stands on, and a character that it
 * skids into is about to move on. This is a filter callback that accepts nothing, so the query needs no
 * output array and has no limit. */
static bool measure_overlap(const phy_world *world, phy_collider collider, void *context) {
    const phyi_mover_query *query = context;
    const phyi_mover *mover = query->mover;
    phy_hit hit;
    if (phyi_mover_accepts(world, collider, context) &&
        phy_collider_distance(world, collider, phyi_character_capsule(&mover->settings, 0),
                              phyi_mover_capsule_pose(mover), 0, &hit) &&
        hit.distance < -query->tolerance && !phyi_mover_is_let_through(mover, &hit, hit.distance) &&
        (phyi_mover_can_stand(mover, hit.normal) ||
         !(phyi_mover_is_dynamic(mover, hit.body) ||
           (mover->skidding && phyi_character_is_movable(world, hit.body))))) {
        phyi_mover_flatten_normal(mover, &hit);
        query->visit(&hit, query->context);
    }
    return false;
}

void phyi_mover_overlaps(const phyi_mover *mover, float tolerance, phyi_overlap_fn visit, void *context) {
    phyi_mover_query query = {.mover = mover, .tolerance = tolerance, .visit = visit, .context = context};
    phy_query_filter filter = phyi_mover_filter(&query);
    filter.accept = measure_overlap;
    phy_query_overlap(mover->world, phyi_character_capsule(&mover->settings, 0), phyi_mover_capsule_pose(mover),
                      &filter, NULL, 0);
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

phy_material phyi_mover_ground_material(const phyi_mover *mover) {
    const phy_collider_def collider = phy_collider_definition(mover->world, mover->ground.collider);
    if (collider.shape.type == PHY_MESH) {
        const phy_mesh_def mesh = phy_mesh_definition(collider.shape.mesh);
        if (mesh.material_count > 0 && mover->ground.triangle < mesh.triangle_count) {
            return mesh.materials[mesh.triangle_materials[mover->ground.triangle]];
        }
    }
    return collider.material;
}

phy_vec3 phyi_mover_velocity_of(const phyi_mover *mover, const phy_hit *hit) {
    phy_vec3 velocity = phy_body_velocity_at(mover->world, hit->body, hit->point);
    for (uint32_t i = 0; mover->neighbors && i < mover->neighbors->count; i++) {
        const phyi_neighbor *neighbor = &mover->neighbors->items[i];
        velocity =
            neighbor->nearest.collider.id == hit->collider.id ? neighbor->velocity : velocity; /* as it was swept */
    }
    const float approach = phy_vec3_dot(velocity, hit->normal);
    return approach > 0 && gives_way(mover, hit) ? phy_vec3_add_scaled(velocity, hit->normal, -approach) : velocity;
}
