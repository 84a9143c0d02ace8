/* A file rounds a hull's vertices, which breaks each flat face into triangles. A body that stood on one of those at a
 * time would rock for ever. So faces are grouped, the largest first, with the neighbours that lie in their plane, and a
 * contact uses the outline of the group. The hull itself stays exact, and so do its def, its hash and its mass. */
#include "geometry/shapes/hull_faces.h"

#include "base/containers/sort.h"

#include <string.h>

/* A face joins a group if its corners are within the first fraction of the hull's size from the group's plane, or the
 * second of its inner radius if that is less, and if it faces the same way within a cosine. */
static const double FLAT_SIZE_FRACTION = 4e-3, FLAT_RADIUS_FRACTION = 0.02, FLAT_COSINE = 0.99;

typedef struct sized_face {
    double area;
    uint32_t index;
} sized_face;

typedef struct face_merger {
    const phy_hull *hull;
    double tolerance;
    phy_hull_face *merged; /* by face; no corners until the face has a group */
    uint32_t *corners, corner_count;
    uint32_t *members, member_count; /* of the group in hand */
} face_merger;

static vec corner_of(const phy_hull *hull, const phy_hull_face *face, uint32_t i) {
    return vec_from(hull->vertices[hull->corners[face->first_corner + i]]);
}

/* Twice the area, along the normal. */
static vec area_of(const phy_hull *hull, const phy_hull_face *face) {
    vec area = {0, 0, 0};
    for (uint32_t i = 2; i < face->corner_count; i++) {
        area =
            vec_add(area, vec_area(corner_of(hull, face, 0), corner_of(hull, face, i - 1), corner_of(hull, face, i)));
    }
    return area;
}

static bool is_larger(const void *left, const void *right) {
    const sized_face *a = left, *b = right;
    return a->area != b->area ? a->area > b->area : a->index < b->index;
}

static bool lies_in_plane(const face_merger *merger, const phy_hull_face *face, const phy_hull_face *plane) {
    bool is_flat = phy_vec3_dot(face->normal, plane->normal) > FLAT_COSINE;
    for (uint32_t i = 0; is_flat && i < face->corner_count; i++) {
        is_flat =
            plane->offset - vec_dot(corner_of(merger->hull, face, i), vec_from(plane->normal)) <= merger->tolerance;
    }
    return is_flat;
}

/* A flood fill through the faces that share a vertex. */
static void gather_group(face_merger *merger, uint32_t seed) {
    const phy_hull *hull = merger->hull;
    merger->members[0] = seed;
    merger->member_count = 1;
    merger->merged[seed] = hull->faces[seed];
    for (uint32_t next = 0; next < merger->member_count; next++) {
        const phy_hull_face *face = &hull->faces[merger->members[next]];
        for (uint32_t i = 0; i < face->corner_count; i++) {
            const uint32_t vertex = hull->corners[face->first_corner + i];
            for (uint32_t link = hull->first_link[vertex]; link < hull->first_link[vertex + 1]; link++) {
                const uint32_t other = hull->link_faces[link];
                if (merger->merged[other].corner_count == 0 &&
                    lies_in_plane(merger, &hull->faces[other], &hull->faces[seed])) {
                    merger->merged[other] = hull->faces[other];
                    merger->members[merger->member_count++] = other;
                }
            }
        }
    }
}

/* A step of gift wrapping: the group's vertex that leaves all the others on the left of the way to it from `from`.
 * With no such vertex given, it is the one farthest from the hull's centre, as seen along the normal. */
static uint32_t next_on_outline(const face_merger *merger, vec normal, uint32_t from) {
    const phy_hull *hull = merger->hull;
    const vec base = vec_from(from == UINT32_MAX ? hull->center : hull->vertices[from]);
    uint32_t best = from;
    vec best_way = {0, 0, 0};
    for (uint32_t m = 0; m < merger->member_count; m++) {
        const phy_hull_face *face = &hull->faces[merger->members[m]];
        for (uint32_t i = 0; i < face->corner_count; i++) {
            const vec way = vec_cross(normal, vec_sub(corner_of(hull, face, i), base));
            const double left = from == UINT32_MAX ? 0 : vec_dot(vec_cross(best_way, way), normal);
            if (left < 0 || (left == 0 && vec_square(way) > vec_square(best_way))) {
                best = hull->corners[face->first_corner + i];
                best_way = way;
            }
        }
    }
    return best;
}

static void outline_group(face_merger *merger) {
    const phy_hull *hull = merger->hull;
    vec area = {0, 0, 0};
    uint32_t room = 0;
    for (uint32_t m = 0; m < merger->member_count; m++) {
        area = vec_add(area, area_of(hull, &hull->faces[merger->members[m]]));
        room += hull->faces[merger->members[m]].corner_count;
    }
    phy_hull_face group = hull->faces[merger->members[0]];
    uint32_t *corners = merger->corners + merger->corner_count;
    if (merger->member_count == 1) {
        memcpy(corners, hull->corners + group.first_corner, room * sizeof *corners);
    } else {
        const vec normal = vec_unit_or(area, vec_from(group.normal));
        group = (phy_hull_face){.normal = vec_rounded(normal), .offset = -INFINITY};
        uint32_t vertex = next_on_outline(merger, normal, UINT32_MAX);
        do {
            corners[group.corner_count++] = vertex;
            group.offset = fmaxf(phy_vec3_dot(hull->vertices[vertex], group.normal), group.offset);
            vertex = next_on_outline(merger, normal, vertex);
        } while (vertex != corners[0] && group.corner_count < room);
    }
    group.first_corner = merger->corner_count;
    merger->corner_count += group.corner_count;
    for (uint32_t m = 0; m < merger->member_count; m++) {
        merger->merged[merger->members[m]] = group;
    }
}

phy_status phyi_hull_merge_faces(phy_mesh *mesh, phy_hull *hull, double inner_radius) {
    const uint32_t count = hull->face_count;
    const double size = vec_largest(region_from(hull->bounds).half);
    face_merger merger = {.hull = hull,
                          .tolerance = lesser(FLAT_SIZE_FRACTION * size, FLAT_RADIUS_FRACTION * inner_radius),
                          .merged = phyi_mesh_array(mesh, count, sizeof *merger.merged)};
    merger.corners =
        merger.merged ? phyi_mesh_array(mesh, hull->first_link[hull->vertex_count], sizeof *merger.corners) : NULL;
    merger.members = merger.corners ? phyi_mesh_array(mesh, count, sizeof *merger.members) : NULL;
    sized_face *order = merger.members ? phyi_mesh_array(mesh, count, sizeof *order) : NULL;
    if (!order) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    for (uint32_t f = 0; f < count; f++) {
        order[f] = (sized_face){vec_square(area_of(hull, &hull->faces[f])), f};
    }
    phyi_sort(order, count, sizeof *order, is_larger);
    bool has_merged = false;
    for (uint32_t i = 0; i < count; i++) {
        if (merger.merged[order[i].index].corner_count == 0) {
            gather_group(&merger, order[i].index);
            outline_group(&merger);
            has_merged = has_merged || merger.member_count > 1;
        }
    }
    hull->contact_faces = has_merged ? merger.merged : hull->faces;
    hull->contact_corners = has_merged ? merger.corners : hull->corners;
    phyi_mesh_free_array(mesh, order);
    phyi_mesh_free_array(mesh, merger.members);
    if (!has_merged) {
        phyi_mesh_free_array(mesh, merger.corners);
        phyi_mesh_free_array(mesh, merger.merged);
    }
    return PHY_OK;
}
