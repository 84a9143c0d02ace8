/* Rays, in each shape's own frame. A convex solid narrows the stretch of the ray that lies inside it. */
#include "geometry/mesh_data.h"

/* A ray hits a triangle this far outside it, as a share of its size, so that none slips between neighbours. */
static const double EDGE_ALLOWANCE = 1e-9;

typedef struct ray {
    vec origin, direction;
} ray;

/* The stretch inside a solid, and the normal where it starts. It is empty once entry is past exit. */
typedef struct stretch {
    double entry, exit;
    vec normal;
} stretch;

static const stretch WHOLE_LINE = {-INFINITY, INFINITY, {0, 0, 0}};

static bool is_empty(const stretch *inside) {
    return inside->entry > inside->exit;
}

static inline void keep_below_plane(stretch *inside, const ray *line, vec normal, double offset) {
    const double height = vec_dot(normal, line->origin) - offset;
    const double climb = vec_dot(normal, line->direction);
    if (climb > 0) {
        inside->exit = lesser(-height / climb, inside->exit);
    } else if (climb < 0 && -height / climb > inside->entry) {
        inside->entry = -height / climb;
        inside->normal = normal;
    } else if (climb == 0 && height > 0) {
        inside->entry = INFINITY;
        inside->exit = -INFINITY;
    }
}

static inline void keep_in_slab(stretch *inside, const ray *line, vec axis, double half) {
    keep_below_plane(inside, line, axis, half);
    keep_below_plane(inside, line, vec_negate(axis), half);
}

/* Within `radius` of the origin; the direction need not have unit length. Working from the point of closest approach
 * keeps the precision of a far ray. */
static stretch within_radius(vec origin, vec direction, double radius) {
    const double speed_square = vec_square(direction);
    const double closest = speed_square > 0 ? -vec_dot(origin, direction) / speed_square : 0;
    const double room = radius * radius - vec_square(vec_along(origin, direction, closest));
    if (room < 0) {
        return (stretch){INFINITY, -INFINITY, {0, 0, 0}};
    }
    if (speed_square == 0) {
        return WHOLE_LINE;
    }
    const double half = sqrt(room / speed_square);
    return (stretch){closest - half, closest + half,
                     vec_scale(vec_along(origin, direction, closest - half), 1 / radius)};
}

static stretch in_cylinder(const ray *line, double radius, double half_height) {
    stretch inside =
        within_radius((vec){line->origin.x, 0, line->origin.z}, (vec){line->direction.x, 0, line->direction.z}, radius);
    keep_in_slab(&inside, line, (vec){0, 1, 0}, half_height);
    return inside;
}

static stretch in_capsule(const ray *line, double radius, double half_height) {
    stretch inside = {INFINITY, -INFINITY, {0, 0, 0}};
    const stretch parts[3] = {within_radius(vec_sub(line->origin, (vec){0, half_height, 0}), line->direction, radius),
                              within_radius(vec_add(line->origin, (vec){0, half_height, 0}), line->direction, radius),
                              in_cylinder(line, radius, half_height)};
    for (int i = 0; i < 3; i++) {
        if (!is_empty(&parts[i]) && parts[i].entry < inside.entry) {
            inside = parts[i];
        }
    }
    return inside;
}

static stretch in_primitive(const phy_shape *shape, const ray *line) {
    stretch inside = WHOLE_LINE;
    switch (shape->type) {
    case PHY_SPHERE:
        return within_radius(line->origin, line->direction, shape->radius);
    case PHY_CAPSULE:
        return in_capsule(line, shape->radius, shape->half_height);
    case PHY_CYLINDER:
        return in_cylinder(line, shape->radius, shape->half_height);
    case PHY_BOX:
        keep_in_slab(&inside, line, (vec){1, 0, 0}, shape->half_extents.x);
        keep_in_slab(&inside, line, (vec){0, 1, 0}, shape->half_extents.y);
        keep_in_slab(&inside, line, (vec){0, 0, 1}, shape->half_extents.z);
        return inside;
    default:
        keep_below_plane(&inside, line, (vec){0, 1, 0}, 0);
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

static double enter(ray_search *search, const stretch *inside, double limit) {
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
    stretch inside = WHOLE_LINE;
    for (uint32_t i = 0; i < hull->face_count && !is_empty(&inside); i++) {
        keep_below_plane(&inside, &search->line, vec_from(hull->faces[i].normal), hull->faces[i].offset);
    }
    if (inside.entry < 0 && inside.exit > 0) {
        search->found = false; /* inside one hull is inside the set */
        return -1;
    }
    return enter(search, &inside, limit);
}

static double hit_triangle(const phyi_triangle *triangle, double limit, void *context) {
    ray_search *search = context;
    const vec *corners = triangle->corners;
    const double climb = vec_dot(triangle->normal, search->line.direction);
    if (climb == 0 || (climb > 0 && search->mesh->def.type == PHY_MESH_HEIGHTFIELD)) {
        return limit;
    }
    const double distance = vec_height(corners[0], search->line.origin, triangle->normal) / climb;
    if (distance < 0 || distance > limit) {
        return limit;
    }
    const vec point = vec_along(search->line.origin, search->line.direction, distance);
    const double first = vec_dot(vec_area(point, corners[0], corners[1]), triangle->normal);
    const double second = vec_dot(vec_area(point, corners[1], corners[2]), triangle->normal);
    const double third = vec_dot(vec_area(point, corners[2], corners[0]), triangle->normal);
    if (lesser(first, lesser(second, third)) < -EDGE_ALLOWANCE * (first + second + third)) {
        return limit;
    }
    search->triangle = triangle->index;
    const stretch at = {distance, distance, climb < 0 ? triangle->normal : vec_negate(triangle->normal)};
    return enter(search, &at, limit);
}

static void hit_mesh(ray_search *search, double limit) {
    const phy_mesh *mesh = search->mesh;
    const phyi_probe probe = {{search->line.origin, {0, 0, 0}}, search->line.direction};
    phyi_triangle above;
    if (mesh->hulls) {
        phyi_box_nodes_search(mesh->nodes, 0, &probe, limit, hit_hull, search);
    } else if (!phyi_mesh_buries(mesh, search->line.origin, &above) ||
               vec_height(search->line.origin, above.corners[0], above.normal) == 0) {
        phyi_mesh_search(mesh, &probe, limit, hit_triangle, search);
    }
}

bool phyi_shape_ray(const phy_shape *target, phy_pose pose, phy_vec3 origin, phy_vec3 direction, float max_distance,
                    phyi_cast_hit *hit) {
    const rigid_frame place = frame_from(pose);
    ray_search search = {
        .mesh = target->mesh,
        .line = {frame_local_point(&place, vec_from(origin)), frame_local_direction(&place, vec_from(direction))}};
    if (target->type == PHY_MESH) {
        hit_mesh(&search, max_distance);
    } else {
        const stretch inside = in_primitive(target, &search.line);
        enter(&search, &inside, max_distance);
    }
    if (search.found) {
        *hit = (phyi_cast_hit){vec_rounded(vec_along(vec_from(origin), vec_from(direction), search.distance)),
                               vec_rounded(frame_direction(&place, search.normal)), (float)fabs(search.distance),
                               search.triangle};
    }
    return search.found;
}
