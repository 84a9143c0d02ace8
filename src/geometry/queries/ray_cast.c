/* Ray casts, in each shape's own frame. For a convex solid, the ray's interval is clipped against each bounding
 * plane or quadric in turn; for a box this is the slab method. A triangle is hit where the ray crosses its plane, if
 * no barycentric coordinate there is negative. */
#include "geometry/queries/queries.h"
#include "geometry/shapes/mesh_data.h"

/* A barycentric coordinate may be this far below zero, so that no ray slips between neighbouring triangles. */
static const double EDGE_TOLERANCE = 1e-9;

typedef struct ray {
    vec origin, direction;
} ray;

/* The interval of the ray that is inside a solid, and the normal where it enters. It is empty if entry > exit. */
typedef struct interval {
    double entry, exit;
    vec normal;
} interval;

static const interval WHOLE_LINE = {-INFINITY, INFINITY, {0, 0, 0}};

static bool is_empty(const interval *inside) {
    return inside->entry > inside->exit;
}

static inline void clip_to_plane(interval *inside, const ray *line, vec normal, double offset) {
    const double height = vec_dot(normal, line->origin) - offset;
    const double slope = vec_dot(normal, line->direction);
    if (slope > 0) {
        inside->exit = lesser(-height / slope, inside->exit);
    } else if (slope < 0 && -height / slope > inside->entry) {
        inside->entry = -height / slope;
        inside->normal = normal;
    } else if (slope == 0 && height > 0) {
        inside->entry = INFINITY;
        inside->exit = -INFINITY;
    }
}

static inline void clip_to_slab(interval *inside, const ray *line, vec axis, double half) {
    clip_to_plane(inside, line, axis, half);
    clip_to_plane(inside, line, vec_negate(axis), half);
}

/* The interval where |origin + t direction| <= radius; the direction need not have unit length. Solving from the
 * point of closest approach avoids the cancellation that the quadratic formula suffers for a distant ray. */
static interval within_radius(vec origin, vec direction, double radius) {
    const double speed_square = vec_square(direction);
    const double closest = speed_square > 0 ? -vec_dot(origin, direction) / speed_square : 0;
    const double discriminant = radius * radius - vec_square(vec_along(origin, direction, closest));
    if (discriminant < 0) {
        return (interval){INFINITY, -INFINITY, {0, 0, 0}};
    }
    if (speed_square == 0) {
        return WHOLE_LINE;
    }
    const double half = sqrt(discriminant / speed_square);
    return (interval){closest - half, closest + half,
                      vec_scale(vec_along(origin, direction, closest - half), 1 / radius)};
}

static interval in_cylinder(const ray *line, double radius, double half_height) {
    interval inside =
        within_radius((vec){line->origin.x, 0, line->origin.z}, (vec){line->direction.x, 0, line->direction.z}, radius);
    clip_to_slab(&inside, line, (vec){0, 1, 0}, half_height);
    return inside;
}

static interval in_capsule(const ray *line, double radius, double half_height) {
    interval inside = {INFINITY, -INFINITY, {0, 0, 0}};
    const interval parts[3] = {within_radius(vec_sub(line->origin, (vec){0, half_height, 0}), line->direction, radius),
                               within_radius(vec_add(line->origin, (vec){0, half_height, 0}), line->direction, radius),
                               in_cylinder(line, radius, half_height)};
    for (int i = 0; i < 3; i++) {
        if (!is_empty(&parts[i]) && parts[i].entry < inside.entry) {
            inside = parts[i];
        }
    }
    return inside;
}

static interval in_primitive(const phy_shape *shape, const ray *line) {
    interval inside = WHOLE_LINE;
    switch (shape->type) {
    case PHY_SPHERE:
        return within_radius(line->origin, line->direction, shape->radius);
    case PHY_CAPSULE:
        return in_capsule(line, shape->radius, shape->half_height);
    case PHY_CYLINDER:
        return in_cylinder(line, shape->radius, shape->half_height);
    case PHY_BOX:
        clip_to_slab(&inside, line, (vec){1, 0, 0}, shape->half_extents.x);
        clip_to_slab(&inside, line, (vec){0, 1, 0}, shape->half_extents.y);
        clip_to_slab(&inside, line, (vec){0, 0, 1}, shape->half_extents.z);
        return inside;
    default:
        clip_to_plane(&inside, line, (vec){0, 1, 0}, 0);
        return inside;
    }
}

typedef struct ray_search {
    const phy_mesh *mesh;
    ray line;
    double distance;
    vec normal;
    uint32_t triangle;
    bool found;
} ray_search;

static double record_hit(ray_search *search, const interval *inside, double limit) {
    if (is_empty(inside) || inside->entry < 0 || inside->entry > limit) {
        return limit;
    }
    search->distance = inside->entry;
    search->normal = inside->normal;
    search->found = true;
    return inside->entry;
}

static double hit_hull(uint32_t index, double limit, void *context) {
    ray_search *search = context;
    const phy_hull *hull = &search->mesh->hulls[index];
    interval inside = WHOLE_LINE;
    for (uint32_t i = 0; i < hull->face_count && !is_empty(&inside); i++) {
        clip_to_plane(&inside, &search->line, vec_from(hull->faces[i].normal), hull->faces[i].offset);
    }
    if (inside.entry < 0 && inside.exit > 0) {
        search->found = false; /* a ray that starts inside any hull misses the whole set */
        return -1;
    }
    return record_hit(search, &inside, limit);
}

static double hit_triangle(const phyi_triangle *triangle, double limit, void *context) {
    ray_search *search = context;
    const vec *corners = triangle->corners;
    const double slope = vec_dot(triangle->normal, search->line.direction);
    if (slope == 0 || (slope > 0 && search->mesh->def.type == PHY_MESH_HEIGHTFIELD)) {
        return limit;
    }
    const double distance = vec_height(corners[0], search->line.origin, triangle->normal) / slope;
    if (distance < 0 || distance > limit) {
        return limit;
    }
    const vec point = vec_along(search->line.origin, search->line.direction, distance);
    const double first = vec_dot(vec_area(point, corners[0], corners[1]), triangle->normal);
    const double second = vec_dot(vec_area(point, corners[1], corners[2]), triangle->normal);
    const double third = vec_dot(vec_area(point, corners[2], corners[0]), triangle->normal);
    if (lesser(first, lesser(second, third)) < -EDGE_TOLERANCE * (first + second + third)) {
        return limit;
    }
    search->triangle = triangle->index;
    const interval at = {distance, distance, slope < 0 ? triangle->normal : vec_negate(triangle->normal)};
    return record_hit(search, &at, limit);
}

static void hit_mesh(ray_search *search, double limit) {
    const phy_mesh *mesh = search->mesh;
    const phyi_probe probe = {{search->line.origin, {0, 0, 0}}, search->line.direction};
    phyi_triangle above;
    if (mesh->hulls) {
        phyi_bvh_search(mesh->nodes, 0, &probe, limit, hit_hull, search);
    } else if (!phyi_is_under_heightfield(mesh, search->line.origin, &above) ||
               vec_height(search->line.origin, above.corners[0], above.normal) == 0) {
        phyi_mesh_search(mesh, &probe, limit, hit_triangle, search);
    }
}

bool phyi_shape_ray(const phy_shape *target, phy_pose pose, phy_vec3 origin, phy_vec3 direction, float max_distance,
                    phyi_cast_hit *hit) {
    const rigid_frame frame = frame_from(pose);
    ray_search search = {
        .mesh = target->mesh,
        .line = {frame_local_point(&frame, vec_from(origin)), frame_local_direction(&frame, vec_from(direction))}};
    if (target->type == PHY_MESH) {
        hit_mesh(&search, max_distance);
    } else {
        const interval inside = in_primitive(target, &search.line);
        record_hit(&search, &inside, max_distance);
    }
    if (search.found) {
        *hit = (phyi_cast_hit){vec_rounded(vec_along(vec_from(origin), vec_from(direction), search.distance)),
                               vec_rounded(frame_direction(&frame, search.normal)), (float)fabs(search.distance),
                               search.triangle};
    }
    return search.found;
}
