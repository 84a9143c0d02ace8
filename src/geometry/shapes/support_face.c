/* The support face of each kind of convex piece. Boxes, hulls and triangles give one of their faces, or an edge if
 * no face is turned far enough toward the direction. A cylinder gives a cap or a line along its side. */
#include "geometry/shapes/support_face.h"

/* The cosine of 60 degrees. A face that is turned further from the direction projects too thinly to clip against, so
 * its foremost edge is used instead. */
static const double MIN_FACING = 0.5;

/* In radians. When a cap or a subsampled face tilts by more than this, one corner is moved to its true support
 * point. At a smaller tilt the corners stay fixed, so that a resting contact keeps its points. */
static const double FLAT_TILT = 1e-3;

/* In radians. A merged face of a hull that tilts by less than this is made flat. */
static const double RESTING_TILT = 5e-3;

/* cos(k * 22.5 degrees) */
static const double RIM_COSINES[PHYI_FACE_CORNERS] = {1,  0.9238795325112867,  0.7071067811865476,  0.3826834323650898,
                                                      0,  -0.3826834323650898, -0.7071067811865476, -0.9238795325112867,
                                                      -1, -0.9238795325112867, -0.7071067811865476, -0.3826834323650898,
                                                      0,  0.3826834323650898,  0.7071067811865476,  0.9238795325112867};

static void add_corner(phyi_support_face *support, vec point, uint32_t id) {
    support->corners[support->count] = point;
    support->ids[support->count++] = id;
}

static void add_axis(phyi_support_face *support, vec middle, const phyi_convex *convex) {
    add_corner(support, vec_along(middle, convex->frame.y, -convex->half.y), PHYI_AXIS_END);
    add_corner(support, vec_along(middle, convex->frame.y, convex->half.y), PHYI_AXIS_END + 1);
}

/* A corner's feature id has a bit for each axis on whose positive side it lies. */
static void box_face(const phyi_convex *box, vec direction, phyi_support_face *support) {
    const vec axes[3] = {box->frame.x, box->frame.y, box->frame.z};
    const double half[3] = {box->half.x, box->half.y, box->half.z};
    const double facing[3] = {vec_dot(direction, axes[0]), vec_dot(direction, axes[1]), vec_dot(direction, axes[2])};
    uint32_t out = fabs(facing[1]) > fabs(facing[0]) ? 1 : 0;
    out = fabs(facing[2]) > fabs(facing[out]) ? 2 : out;
    const bool positive = facing[out] > 0;
    const uint32_t first = (out + (positive ? 1 : 2)) % 3;
    const uint32_t second = (out + (positive ? 2 : 1)) % 3;
    support->has_plane = true;
    support->normal = positive ? axes[out] : vec_negate(axes[out]);
    const vec middle = vec_along(box->frame.origin, support->normal, half[out]);
    const vec u = vec_scale(axes[first], half[first]);
    const vec v = vec_scale(axes[second], half[second]);
    const uint32_t id = positive ? 1U << out : 0;
    add_corner(support, vec_sub(vec_sub(middle, u), v), id);
    add_corner(support, vec_sub(vec_add(middle, u), v), id | 1U << first);
    add_corner(support, vec_add(vec_add(middle, u), v), id | 1U << first | 1U << second);
    add_corner(support, vec_add(vec_sub(middle, u), v), id | 1U << second);
}

static void cylinder_face(const phyi_convex *cylinder, vec direction, bool coarse, phyi_support_face *support) {
    const rigid_frame *frame = &cylinder->frame;
    const double radius = cylinder->half.x;
    const vec local = frame_local_direction(frame, direction);
    const double tilt = sqrt(local.x * local.x + local.z * local.z);
    const vec extreme = frame_direction(frame, (vec){local.x, 0, local.z});
    /* The line along the side is used once the cylinder is tilted far enough to topple onto it. */
    if (fabs(local.y) < MIN_FACING || (tilt > MIN_FACING && tilt * cylinder->half.y > fabs(local.y) * radius)) {
        add_axis(support, vec_along(frame->origin, extreme, radius / tilt), cylinder);
        return;
    }
    const bool top = local.y > 0;
    support->has_plane = true;
    support->normal = top ? frame->y : vec_negate(frame->y);
    const vec middle = vec_along(frame->origin, support->normal, cylinder->half.y);
    const vec u = vec_scale(frame->x, radius);
    const vec v = vec_scale(frame->z, top ? -radius : radius);
    uint32_t nearest = 0;
    double nearest_reach = -INFINITY;
    for (uint32_t k = 0; k < PHYI_FACE_CORNERS; k += coarse ? 2 : 1) {
        const vec offset = vec_along(vec_scale(u, RIM_COSINES[k]), v, RIM_COSINES[(k + 12) % PHYI_FACE_CORNERS]);
        const double reach = vec_dot(offset, extreme);
        nearest = reach > nearest_reach ? support->count : nearest;
        nearest_reach = greater(reach, nearest_reach);
        add_corner(support, vec_add(middle, offset), top ? k : k + PHYI_FACE_CORNERS);
    }
    if (tilt > FLAT_TILT) {
        support->corners[nearest] = vec_along(middle, extreme, radius / tilt);
    }
}

static void add_hull_vertex(const phyi_convex *convex, uint32_t vertex, phyi_support_face *support) {
    add_corner(support, frame_point(&convex->frame, vec_from(convex->hull->vertices[vertex])), vertex);
}

/* A face with too many corners is subsampled evenly, keeping the vertex `extreme` if the face has it. */
static void add_hull_face(const phyi_convex *convex, const phy_hull_face *face, uint32_t extreme,
                          phyi_support_face *support) {
    const uint32_t *corners = convex->hull->contact_corners + face->first_corner;
    const uint32_t count = face->corner_count < PHYI_FACE_CORNERS ? face->corner_count : PHYI_FACE_CORNERS;
    support->has_plane = true;
    support->normal = frame_direction(&convex->frame, vec_from(face->normal));
    for (uint32_t i = 0, next = 0; i < count; i++) {
        uint32_t vertex = corners[next];
        const uint32_t end = count == face->corner_count ? i + 1 : (i + 1) * face->corner_count / count;
        for (; next < end; next++) {
            vertex = corners[next] == extreme ? extreme : vertex;
        }
        add_hull_vertex(convex, vertex, support);
    }
}

/* A body would rock on whichever corners of a merged face were lowest. */
static void flatten_face(const phyi_convex *convex, const phy_hull_face *face, phyi_support_face *support) {
    for (uint32_t i = 0; i < support->count; i++) {
        const double height = vec_height(support->corners[i], convex->frame.origin, support->normal);
        support->corners[i] = vec_along(support->corners[i], support->normal, face->offset - height);
    }
}

/* The edge from the support vertex that is most nearly perpendicular to the direction. */
static void add_hull_edge(const phyi_convex *convex, uint32_t extreme, vec local, phyi_support_face *support) {
    const phy_hull *hull = convex->hull;
    uint32_t other = extreme;
    double best_slope = -INFINITY;
    for (uint32_t link = hull->first_link[extreme]; link < hull->first_link[extreme + 1]; link++) {
        const uint32_t end = hull->link_vertices[link];
        const vec edge = vec_sub(vec_from(hull->vertices[end]), vec_from(hull->vertices[extreme]));
        const double slope = vec_dot(vec_unit(edge), local);
        other = slope > best_slope ? end : other;
        best_slope = greater(slope, best_slope);
    }
    add_hull_vertex(convex, extreme, support);
    add_hull_vertex(convex, other, support);
}

static void hull_face(const phyi_convex *convex, vec direction, phyi_support_face *support) {
    const phy_hull *hull = convex->hull;
    const vec local = frame_local_direction(&convex->frame, direction);
    const uint32_t extreme = phyi_hull_support(hull, local);
    const phy_hull_face *best = NULL;
    double best_facing = MIN_FACING;
    for (uint32_t link = hull->first_link[extreme]; link < hull->first_link[extreme + 1]; link++) {
        const phy_hull_face *face = &hull->contact_faces[hull->link_faces[link]];
        const double facing = vec_dot(vec_from(face->normal), local);
        best = facing > best_facing ? face : best;
        best_facing = greater(facing, best_facing);
    }
    if (best) {
        add_hull_face(convex, best, best_facing < 1 - FLAT_TILT * FLAT_TILT / 2 ? extreme : UINT32_MAX, support);
        if (hull->contact_faces != hull->faces && best_facing > 1 - RESTING_TILT * RESTING_TILT / 2) {
            flatten_face(convex, best, support);
        }
    } else {
        add_hull_edge(convex, extreme, local, support);
    }
}

static void triangle_face(const phyi_convex *triangle, vec direction, phyi_support_face *support) {
    const vec *corners = triangle->corners;
    const double facing = vec_dot(direction, triangle->frame.y);
    if (fabs(facing) > MIN_FACING) {
        support->has_plane = true;
        support->normal = facing > 0 ? triangle->frame.y : vec_negate(triangle->frame.y);
        const uint32_t second = facing > 0 ? 1 : 2;
        add_corner(support, corners[0], 0);
        add_corner(support, corners[second], second);
        add_corner(support, corners[3 - second], 3 - second);
        return;
    }
    uint32_t last = vec_height(corners[1], corners[0], direction) < 0 ? 1 : 0;
    last = vec_height(corners[2], corners[last], direction) < 0 ? 2 : last;
    add_corner(support, corners[(last + 1) % 3], (last + 1) % 3);
    add_corner(support, corners[(last + 2) % 3], (last + 2) % 3);
}

void phyi_convex_support_face(const phyi_convex *convex, vec direction, bool coarse, phyi_support_face *support) {
    support->count = 0;
    support->has_plane = convex->kind == PHYI_HALF_SPACE;
    support->normal = convex->frame.y;
    switch (convex->kind) {
    case PHYI_SEGMENT:
        add_axis(support, convex->frame.origin, convex);
        break;
    case PHYI_BOX:
        box_face(convex, direction, support);
        break;
    case PHYI_CYLINDER:
        cylinder_face(convex, direction, coarse, support);
        break;
    case PHYI_HULL:
        hull_face(convex, direction, support);
        break;
    case PHYI_TRIANGLE:
        triangle_face(convex, direction, support);
        break;
    default:
        add_corner(support, convex->frame.origin, 0);
        break;
    }
}
