/* phy_world_explode: an overlap query, then one impulse for each dynamic body. All are checked before any
 * is applied. */
#include "base/check.h"
#include "base/memory.h"
#include "kit/report.h"

#include <physics/physics.h>

#include <stdlib.h>

/* The shielding ray covers this fraction of the way to a body, so that the floor under it does not shield it. */
static const float SHELTER_SHARE = 0.999f;

/* m. The ray starts this far from the centre, so that the surface under a grenade shields nothing. */
static const float SHELTER_START = 0.001f;

/* m/s and rad/s: half of the range of numbers, which leaves room for rounding. */
static const float GREATEST_SPEED = PHYI_LARGEST / 2;

/* A collider that the blast reaches. */
typedef struct target {
    phy_body body;
    phy_vec3 point;
    float distance;
    size_t order;     /* among the colliders, to settle ties */
    phy_vec3 impulse; /* zero except on each body's nearest collider */
} target;

void phy_explosion_def_init(phy_explosion_def *def, size_t size, phy_vec3 center, float radius, float impulse) {
    const phy_explosion_def full = {.center = center,
                                    .radius = radius,
                                    .impulse = impulse,
                                    .max_speed = INFINITY,
                                    .filter = {UINT32_MAX, UINT32_MAX}};
    phyi_write_def(def, size, &full, sizeof full);
}

static phy_query_filter filter_of(const phy_explosion_def *def) {
    phy_query_filter filter = phy_query_filter_default();
    filter.filter = def->filter;
    filter.wide_filter = def->wide_filter;
    filter.group = def->group;
    return filter;
}

static bool check_def(const phy_explosion_def *def) {
    return phyi_check_vector("center", def->center) && phyi_check_positive("radius", def->radius) &&
           phyi_check_number("impulse", def->impulse) && phyi_check_limit("max_speed", def->max_speed) &&
           phyi_check_not_negative("inner_radius", def->inner_radius) &&
           (def->inner_radius <= def->radius || PHYI_REFUSE("inner_radius is %g; it must be at most the radius, %g",
                                                            (double)def->inner_radius, (double)def->radius));
}

static bool is_dynamic(const phy_world *world, phy_collider collider, void *context) {
    (void)context;
    return phy_body_type_of(world, phy_collider_body(world, collider)) == PHY_DYNAMIC;
}

static bool is_shelter(const phy_world *world, phy_collider collider, void *context) {
    return !is_dynamic(world, collider, context);
}

static bool is_hidden(const phy_world *world, const phy_explosion_def *def, phy_vec3 point) {
    phy_query_filter filter = filter_of(def);
    filter.accept = is_shelter;
    const phy_vec3 way = phy_vec3_sub(point, def->center);
    const phy_vec3 direction = phy_vec3_normalize(way);
    const float length = SHELTER_SHARE * phy_vec3_length(way) - SHELTER_START;
    return length > 0 && phy_query_ray_any(world, phy_vec3_add_scaled(def->center, direction, SHELTER_START), direction,
                                           length, &filter);
}

/* A body is shielded only if both its nearest point and its centre of mass are hidden. */
static bool is_sheltered(const phy_world *world, const phy_explosion_def *def, const target *reached) {
    return def->shielded && is_hidden(world, def, reached->point) &&
           is_hidden(world, def, phy_body_center_of_mass(world, reached->body));
}

static int by_body_then_distance(const void *left, const void *right) {
    const target *a = left, *b = right;
    if (a->body.id != b->body.id) {
        return a->body.id < b->body.id ? -1 : 1;
    }
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static void find_impulse(const phy_world *world, const phy_world_def *settings, const phy_explosion_def *def,
                         target *reached) {
    const phy_vec3 middle = phy_body_center_of_mass(world, reached->body);
    phy_vec3 away = phy_vec3_sub(middle, def->center);
    if (settings->dimension == PHY_2D) {
        away.z = 0;
        reached->point.z = middle.z;
    }
    const phy_vec3 direction = phy_vec3_normalize(phyi_is_zero(away) ? phy_vec3_negate(settings->gravity) : away);
    const float share = reached->distance <= def->inner_radius
                            ? 1
                            : (def->radius - reached->distance) / (def->radius - def->inner_radius);
    const float strength = fminf(share * fabsf(def->impulse), def->max_speed * phy_body_mass(world, reached->body));
    reached->impulse = phy_vec3_scale(direction, copysignf(fmaxf(strength, 0), def->impulse));
}

/* Whether the body is sure to take its impulse, so that either all do or none. */
static bool can_take(const phy_world *world, const target *reached) {
    const phy_mass_properties mass = phy_body_mass_properties(world, reached->body);
    const float impulse = phy_vec3_length(reached->impulse);
    const float arm = phy_vec3_distance(reached->point, phy_body_center_of_mass(world, reached->body));
    const float least_moment = fminf(mass.inertia.x, fminf(mass.inertia.y, mass.inertia.z));
    const float speed = phy_vec3_length(phy_body_linear_velocity(world, reached->body)) + impulse / mass.mass;
    const float spin = phy_vec3_length(phy_body_angular_velocity(world, reached->body)) + impulse * arm / least_moment;
    return (phyi_is_vector(reached->impulse) && phyi_is_vector(reached->point) && speed + spin <= GREATEST_SPEED) ||
           PHYI_REFUSE(
               "it could give body \"%.120s\", of %g kg, a speed of %g m/s and %g rad/s; they must stay under %g",
               phy_body_name(world, reached->body), (double)mass.mass, (double)speed, (double)spin,
               (double)GREATEST_SPEED);
}

static phy_status blast_all(phy_world *world, const phy_world_def *settings, const phy_explosion_def *def,
                            const phy_collider *colliders, target *targets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const phy_vec3 point = phy_collider_closest_point(world, colliders[i], def->center);
        targets[i] = (target){phy_collider_body(world, colliders[i]), point, phy_vec3_distance(point, def->center), i,
                              phy_vec3_zero()};
    }
    qsort(targets, count, sizeof *targets, by_body_then_distance);
    for (size_t i = 0; i < count; i++) {
        const bool nearest = i == 0 || targets[i].body.id != targets[i - 1].body.id;
        if (nearest && !is_sheltered(world, def, &targets[i])) {
            find_impulse(world, settings, def, &targets[i]);
            if (!can_take(world, &targets[i])) {
                return phyi_kit_report(world, "explosion", NULL);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!phyi_is_zero(targets[i].impulse)) {
            phy_body_apply_impulse_at(world, targets[i].body, targets[i].impulse, targets[i].point);
        }
    }
    return PHY_OK;
}

phy_status phy_world_explode(phy_world *world, const phy_explosion_def *given) {
    if (world && phy_world_check_editable(world) != PHY_OK) {
        return phyi_last_status();
    }
    phy_explosion_def def = phy_explosion_def_default(phy_vec3_zero(), 0, 0);
    if (!phyi_read_def(&def, sizeof def, given, "phy_explosion_def_default") || !check_def(&def)) {
        return phyi_kit_report(world, "explosion", NULL);
    }
    phy_query_filter filter = filter_of(&def);
    filter.accept = is_dynamic;
    const phy_shape reach = phy_shape_sphere(def.radius);
    const phy_pose pose = phy_pose_make(def.center, phy_quat_identity());
    const size_t count = phy_query_overlap(world, reach, pose, &filter, NULL, 0);
    if (count == 0) {
        return phy_last_error().status;
    }

    const phy_world_def settings = phy_world_definition(world);
    phy_collider *colliders = phyi_allocate(&settings.allocator, count, sizeof *colliders);
    target *targets = phyi_allocate(&settings.allocator, count, sizeof *targets);
    phy_status status = PHY_OK;
    if (colliders && targets) {
        phy_query_overlap(world, reach, pose, &filter, colliders, count);
        status = blast_all(world, &settings, &def, colliders, targets, count);
    } else {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to list %zu colliders", count);
        status = phyi_kit_report(world, "explosion", NULL);
    }
    phyi_free(&settings.allocator, targets);
    phyi_free(&settings.allocator, colliders);
    return status;
}
