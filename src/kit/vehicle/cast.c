#include "kit/vehicle/cast.h"

#include "kit/vehicle/wheel.h"

#include <physics/backend/scene.h>

/* The cosine of the steepest ground that a wheel stands on, from the vehicle's up: 72 degrees. More is a wall. */
static const double STEEPEST = 0.3;

/* Of the radius: how far above its bump stop a cast starts, so that it can tell how far past that the wheel is. */
static const double HEADROOM = 0.25;

/* Of the radius: a tyre does not feel a bump that is lower than this. */
static const double GIVE = 0.01;

/* Of the radius: a rise in one step that is worth a second cast. */
static const double NOTABLE_RISE = 0.05;

enum {
    MAX_PASSED_PLATFORMS = 4
};

typedef struct wheel_path {
    const phy_wheel *wheel;
    vec start, axle; /* the start is its centre at `top` */
    double top, length;
    const phy_collider *passed; /* one-way colliders that do not hold it */
    size_t passed_count;
    const phyi_caster *caster;
} wheel_path;

static bool is_joined(const phy_world *world, phy_body own, phy_body other) {
    phy_joint joints[16];
    const size_t count = phy_body_joints(world, own, joints, sizeof joints / sizeof joints[0]);
    for (size_t i = 0; i < count && i < sizeof joints / sizeof joints[0]; i++) {
        const phy_joint_def def = phy_joint_definition(world, joints[i]);
        if ((def.body_a.id == other.id || def.body_b.id == other.id) && def.enabled && !def.collide_connected) {
            return true;
        }
    }
    return false;
}

/* A wheel passes through what its body does. */
static bool is_solid(const phy_world *world, phy_collider collider, void *context) {
    const wheel_path *path = context;
    for (size_t i = 0; i < path->passed_count; i++) {
        if (path->passed[i].id == collider.id) {
            return false;
        }
    }
    const phy_body own = path->caster->head->body, other = phy_collider_body(world, collider);
    return !phy_body_is_pair_excluded(world, own, other) && !is_joined(world, own, other);
}

static wheel_path path_of(const phyi_caster *caster, const phy_wheel *wheel) {
    const double top = wheel->travel + HEADROOM * wheel->radius;
    const vec heading = frame_direction(caster->frame, phyi_wheel_heading(caster->head, wheel));
    return (wheel_path){.wheel = wheel,
                        .start = vec_along(frame_point(caster->frame, vec_from(wheel->position)), caster->up, top),
                        .axle = vec_cross(heading, caster->up),
                        .top = top,
                        .length = top + phyi_wheel_sag(caster->head, wheel),
                        .caster = caster};
}

static bool note_miss(phyi_caster *caster) {
    caster->status = caster->status == PHY_OK ? phy_last_error().status : caster->status;
    return false;
}

/* The part of a normal that lies in the wheel's plane. */
static vec in_plane(const wheel_path *path, vec normal) {
    return vec_along(normal, path->axle, -vec_dot(normal, path->axle));
}

/* Takes the ground for the plane that a ray down from the wheel's centre finds, and stands the wheel on that. */
static bool cast_ray(phyi_caster *caster, const wheel_path *path, const phy_query_filter *filter, phy_hit *hit) {
    const phy_wheel *wheel = path->wheel;
    if (!phy_query_ray(caster->world, vec_rounded(path->start), vec_rounded(vec_negate(caster->up)),
                       (float)(path->length + 2.0 * wheel->radius), filter, hit)) {
        return note_miss(caster);
    }
    const vec normal = vec_from(hit->normal);
    const double cosine = vec_dot(normal, caster->up);
    const double height =
        wheel->radius * vec_length(in_plane(path, normal)) + wheel->width / 2.0 * fabs(vec_dot(normal, path->axle));
    const double distance = hit->distance - height / greater(cosine, STEEPEST);
    hit->distance = (float)greater(distance, 0);
    return cosine >= STEEPEST && distance <= path->length;
}

/* The hit's distance is how far the wheel's centre comes down. A sweep costs many rays, so it is made only if something
 * stands in the wheel where the ray would put it. If it meets a wall or a roof, the ray's ground is kept. */
static bool cast(phyi_caster *caster, wheel_path *path, phy_hit *hit) {
    const phy_vehicle_settings *settings = &caster->head->settings;
    const phy_query_filter filter = {.size = sizeof filter,
                                     .filter = settings->filter,
                                     .exclude = caster->head->body,
                                     .accept = is_solid,
                                     .context = path,
                                     .wide_filter = settings->wide_filter,
                                     .group = settings->group};
    const bool has_plane = cast_ray(caster, path, &filter, hit);
    if (settings->cast == PHY_CAST_RAY || caster->status != PHY_OK) {
        return has_plane;
    }
    const phy_shape shape = phy_shape_cylinder(path->wheel->radius, path->wheel->width / 2);
    const phy_quat rotation = phyi_cylinder_rotation(path->axle);
    if (has_plane) {
        const vec place = vec_along(path->start, caster->up, GIVE * path->wheel->radius - hit->distance);
        if (phy_query_overlap(caster->world, shape, phy_pose_make(vec_rounded(place), rotation), &filter, NULL, 0) ==
            0) {
            return true;
        }
    }
    phy_hit swept;
    if (!phy_query_sweep(caster->world, shape, phy_pose_make(vec_rounded(path->start), rotation),
                         vec_rounded(vec_negate(caster->up)), (float)path->length, &filter, &swept)) {
        return note_miss(caster) || has_plane;
    }
    const bool is_ground = vec_dot(vec_from(swept.normal), caster->up) >= STEEPEST &&
                           vec_height(vec_from(swept.point), path->start, caster->up) < 0;
    *hit = is_ground ? swept : *hit;
    return is_ground || has_plane;
}

static phy_material material_at(const phy_collider_def *def, uint32_t triangle) {
    if (def->shape.type == PHY_MESH) {
        const phy_mesh_def mesh = phy_mesh_definition(def->shape.mesh);
        if (mesh.material_count > 0) {
            return mesh.materials[mesh.triangle_materials[triangle]];
        }
    }
    return def->material;
}

/* A one-way collider holds a wheel that stood on it already, or that comes down on it from the air. */
static bool holds(const phyi_caster *caster, const phyi_wheel_record *wheel, const phy_collider_def *def,
                  const phy_hit *hit, double compression) {
    if (phy_vec3_dot(def->one_way, def->one_way) == 0) {
        return true;
    }
    const phy_vec3 side = phy_quat_rotate(phy_collider_world_pose(caster->world, hit->collider).rotation, def->one_way);
    const phy_vec3 closing = phy_vec3_sub(phy_body_velocity_at(caster->world, hit->body, hit->point),
                                          phy_body_velocity_at(caster->world, caster->head->body, hit->point));
    const bool was_held = wheel->collider.id == hit->collider.id || caster->head->next_step == 0;
    const double reached = wheel->motion.next_compression + 0.25 * wheel->def.radius +
                           phy_vec3_dot(closing, hit->normal) * phy_world_definition(caster->world).fixed_dt;
    return phy_one_way_stops(phy_vec3_normalize(side), hit->normal, 0) && (was_held || compression <= reached);
}

static void read_surface(const phyi_caster *caster, const phy_wheel *wheel, const phy_collider_def *def,
                         phyi_footing *footing) {
    const phy_material ground = material_at(def, footing->hit.triangle), tire = {.friction = wheel->tire.friction};
    footing->friction = phy_pair_friction(&tire, &ground);
    footing->rolling_resistance = greater(wheel->tire.rolling_resistance, ground.rolling_resistance);
    if (phy_vec3_dot(ground.surface_velocity, ground.surface_velocity) > 0) {
        const phy_quat rotation = phy_collider_world_pose(caster->world, footing->hit.collider).rotation;
        const vec velocity = vec_from(phy_quat_rotate(rotation, ground.surface_velocity));
        footing->surface_velocity = vec_along(velocity, footing->normal, -vec_dot(velocity, footing->normal));
    }
}

static void place_tread(const phyi_caster *caster, const wheel_path *path, phyi_footing *footing) {
    const vec center = vec_along(path->start, caster->up, footing->compression - path->top);
    footing->point = vec_along(center, vec_unit_or(in_plane(path, footing->normal), caster->up), -path->wheel->radius);
}

phyi_footing phyi_cast_wheel(phyi_caster *caster, const phyi_wheel_record *wheel) {
    phy_collider passed[MAX_PASSED_PLATFORMS];
    wheel_path path = path_of(caster, &wheel->def);
    path.passed = passed;
    phyi_footing footing = {.compression = path.top - path.length, .axle = path.axle};
    for (phy_hit hit; path.passed_count < MAX_PASSED_PLATFORMS && cast(caster, &path, &hit);) {
        const phy_collider_def def = phy_collider_definition(caster->world, hit.collider);
        if (holds(caster, wheel, &def, &hit, path.top - hit.distance)) {
            footing.on_ground = true;
            footing.compression = path.top - hit.distance;
            footing.hit = hit;
            footing.normal = vec_unit(vec_from(hit.normal));
            place_tread(caster, &path, &footing);
            read_surface(caster, &wheel->def, &def, &footing);
            break;
        }
        passed[path.passed_count++] = hit.collider;
    }
    return footing;
}

void phyi_look_ahead(phyi_caster *caster, const phyi_wheel_record *wheel, vec travel, phyi_footing *footing) {
    const double cosine = vec_dot(footing->normal, caster->up), notable = NOTABLE_RISE * wheel->def.radius;
    const vec level = vec_along(travel, caster->up, -vec_dot(travel, caster->up));
    const double expected = -vec_dot(footing->normal, level) / cosine;
    if (expected < notable || -vec_dot(footing->normal, travel) < notable * cosine) {
        return;
    }
    wheel_path path = path_of(caster, &wheel->def);
    const vec start = path.start;
    path.start = vec_along(vec_add(start, level), caster->up, expected);
    path.length += expected;
    phy_hit hit;
    const double rise = cast(caster, &path, &hit) ? path.top + expected - hit.distance - footing->compression : 0;
    if (rise < expected) {
        footing->normal =
            vec_unit(vec_mix(vec_scale(caster->up, cosine), footing->normal, greater(rise, 0) / expected));
        path.start = start;
        place_tread(caster, &path, footing);
    }
}
