/* Turns shapes into convex pieces, bounds those, and finds a hull's support vertex: by a scan of a small hull, and
 * by hill climbing along the edges of a large one. */
#include "geometry/shapes/convex.h"

#include "geometry/shapes/mesh_data.h"

enum {
    SCAN_LIMIT = 32 /* up to this many vertices, trying each is faster than walking the edges */
};

uint32_t phyi_convex_count(const phy_shape *shape) {
    return shape->type == PHY_MESH ? (uint32_t)shape->mesh->def.hull_count : 1;
}

phyi_convex phyi_convex_piece(const phy_shape *shape, uint32_t index, const rigid_frame *frame) {
    phyi_convex convex;
    convex.radius = 0;
    convex.inner_radius = shape->radius;
    convex.half = vec_splat(0);
    convex.hull = NULL;
    convex.corners = NULL;
    convex.frame = *frame;
    switch (shape->type) {
    case PHY_SPHERE:
        convex.kind = PHYI_POINT;
        convex.radius = shape->radius;
        break;
    case PHY_CAPSULE:
        convex.kind = shape->half_height > 0 ? PHYI_SEGMENT : PHYI_POINT;
        convex.radius = shape->radius;
        convex.half.y = shape->half_height;
        break;
    case PHY_BOX:
        convex.kind = PHYI_BOX;
        convex.half = vec_from(shape->half_extents);
        convex.inner_radius = -vec_largest(vec_negate(convex.half));
        break;
    case PHY_CYLINDER:
        convex.kind = PHYI_CYLINDER;
        convex.half = (vec){shape->radius, shape->half_height, shape->radius};
        convex.inner_radius = lesser(shape->radius, shape->half_height);
        break;
    case PHY_MESH:
        convex.kind = PHYI_HULL;
        convex.hull = &shape->mesh->hulls[index];
        convex.half = region_from(convex.hull->bounds).half;
        convex.inner_radius = shape->mesh->solids[index].inner_radius;
        break;
    default:
        convex.kind = PHYI_HALF_SPACE;
        convex.inner_radius = INFINITY;
        break;
    }
    return convex;
}

vec phyi_convex_center(const phyi_convex *convex) {
    if (convex->kind == PHYI_HULL) {
        return frame_point(&convex->frame, vec_from(convex->hull->center));
    }
    if (convex->kind == PHYI_TRIANGLE) {
        return vec_scale(vec_add(vec_add(convex->corners[0], convex->corners[1]), convex->corners[2]), 1.0 / 3);
    }
    return convex->frame.origin;
}

static region hull_bounds(const phy_hull *hull, const rigid_frame *frame) {
    if (hull->vertex_count > SCAN_LIMIT) {
        const vec axes[3] = {{frame->x.x, frame->y.x, frame->z.x},
                             {frame->x.y, frame->y.y, frame->z.y},
                             {frame->x.z, frame->y.z, frame->z.z}};
        double lower[3];
        double upper[3];
        for (int i = 0; i < 3; i++) {
            lower[i] = vec_dot(axes[i], vec_from(hull->vertices[phyi_hull_support(hull, vec_negate(axes[i]))]));
            upper[i] = vec_dot(axes[i], vec_from(hull->vertices[phyi_hull_support(hull, axes[i])]));
        }
        return region_between(vec_add(frame->origin, (vec){lower[0], lower[1], lower[2]}),
                              vec_add(frame->origin, (vec){upper[0], upper[1], upper[2]}));
    }
    vec lower = vec_splat(INFINITY);
    vec upper = vec_splat(-INFINITY);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        const vec point = frame_point(frame, vec_from(hull->vertices[i]));
        lower = vec_min(lower, point);
        upper = vec_max(upper, point);
    }
    return region_between(lower, upper);
}

region phyi_convex_bounds(const phyi_convex *convex) {
    const rigid_frame *frame = &convex->frame;
    if (convex->kind == PHYI_HULL) {
        return hull_bounds(convex->hull, frame);
    }
    if (convex->kind == PHYI_HALF_SPACE) {
        return (region){frame->origin, vec_splat(INFINITY)};
    }
    if (convex->kind == PHYI_CYLINDER) {
        const vec u = frame->x;
        const vec v = frame->z;
        const vec rim = {sqrt(u.x * u.x + v.x * v.x), sqrt(u.y * u.y + v.y * v.y), sqrt(u.z * u.z + v.z * v.z)};
        return (region){frame->origin, vec_along(vec_scale(rim, convex->half.x), vec_abs(frame->y), convex->half.y)};
    }
    return region_padded(region_placed(frame, (region){{0, 0, 0}, convex->half}), convex->radius);
}

uint32_t phyi_hull_support(const phy_hull *hull, vec direction) {
    const uint32_t stride = hull->vertex_count > SCAN_LIMIT ? hull->vertex_count / 8 : 1;
    uint32_t best = 0;
    double best_reach = -INFINITY;
    for (uint32_t i = 0; i < hull->vertex_count; i += stride) {
        const double reach = vec_dot(vec_from(hull->vertices[i]), direction);
        best = reach > best_reach ? i : best;
        best_reach = greater(reach, best_reach);
    }
    /* Hill climbing, from the best of the sampled vertices. On a convex hull a local maximum is the global one. */
    for (uint32_t from = UINT32_MAX; stride > 1 && from != best;) {
        from = best;
        for (uint32_t link = hull->first_link[from]; link < hull->first_link[from + 1]; link++) {
            const double reach = vec_dot(vec_from(hull->vertices[hull->link_vertices[link]]), direction);
            best = reach > best_reach ? hull->link_vertices[link] : best;
            best_reach = greater(reach, best_reach);
        }
    }
    return best;
}

bool phyi_convex_any_face_near(const phyi_convex *convex, vec point, double distance, phyi_face_test test,
                               void *context) {
    const rigid_frame *frame = &convex->frame;
    const vec local = frame_local_point(frame, point);
    if (convex->kind == PHYI_HULL) {
        for (uint32_t i = 0; i < convex->hull->face_count; i++) {
            const phy_hull_face *face = &convex->hull->faces[i];
            if (fabs(vec_dot(vec_from(face->normal), local) - face->offset) <= distance &&
                test(frame_direction(frame, vec_from(face->normal)), context)) {
                return true;
            }
        }
        return false;
    }
    const vec axes[3] = {frame->y, frame->x, frame->z};
    const double heights[3] = {local.y, local.x, local.z}, half[3] = {convex->half.y, convex->half.x, convex->half.z};
    const bool has_caps = convex->kind == PHYI_CYLINDER;
    for (int face = 0; face < (convex->kind == PHYI_BOX ? 6 : 2 * has_caps); face++) {
        const double sign = face % 2 ? -1 : 1;
        if (fabs(sign * heights[face / 2] - half[face / 2]) <= distance &&
            test(vec_scale(axes[face / 2], sign), context)) {
            return true;
        }
    }
    return false;
}
