/* Builds convex hulls with Qhull (the Quickhull algorithm), with coplanar faces merged and each vertex linked to its
 * edges and faces. A hull is rebuilt from its own vertices until no input point is dropped. The result then depends
 * only on the points that it keeps, so saving those and loading them gives the same faces in the same order. */
#include "geometry/shapes/hull_faces.h"
#include "geometry/shapes/mass.h"
#include "geometry/shapes/mesh_data.h"

#include "base/fail.h"

#include <libqhull_r/qhull_ra.h>

#include <float.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define NULL_DEVICE "NUL"
#else
#define NULL_DEVICE "/dev/null"
#endif

/* Qhull gets the points in units of their rounding error as floats. It merges facets that are coplanar to within two
 * such units (C-2), even if that makes them wide (Q12). */
#define QHULL_COMMAND "qhull C-2 Q12 Pp"

/* A hull that is thinner than this many of those units is flat. */
static const double MIN_THICKNESS = 16;

typedef struct hull_builder {
    phy_mesh *mesh;
    qhT *qhull;
    FILE *null_file; /* Qhull writes its warnings to stderr unless it is given a file */
    double *coordinates;
    phy_vec3 *points;
    uint32_t count;
    uint32_t index;
} hull_builder;

/* The longest offset from `base` to a point, once its components along the given unit axes are removed. */
static vec widest_offset(const hull_builder *builder, vec base, const vec *axes, int axis_count) {
    vec widest = {0, 0, 0};
    for (uint32_t i = 0; i < builder->count; i++) {
        vec offset = vec_sub(vec_from(builder->points[i]), base);
        for (int k = 0; k < axis_count; k++) {
            offset = vec_along(offset, axes[k], -vec_dot(offset, axes[k]));
        }
        widest = vec_square(offset) > vec_square(widest) ? offset : widest;
    }
    return widest;
}

static phy_status check_volume(const hull_builder *builder, double unit) {
    static const char *const degeneracies[3] = {"at one place", "on one line", "in one plane"};
    vec axes[3];
    for (int k = 0; k < 3; k++) {
        const vec offset = widest_offset(builder, vec_from(builder->points[0]), axes, k);
        if (!(vec_length(offset) > MIN_THICKNESS * unit)) {
            return phyi_fail(PHY_ERROR_INVALID,
                             "mesh: hull %u is flat: its %u points lie %s, to within %g m; a hull needs a volume",
                             builder->index, builder->count, degeneracies[k], MIN_THICKNESS * unit);
        }
        axes[k] = vec_unit(offset);
    }
    return PHY_OK;
}

static void release_qhull(qhT *qh) {
    int blocks_left = 0;
    int bytes_left = 0;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &blocks_left, &bytes_left);
}

/* After success, the caller releases Qhull. */
static phy_status run_qhull(hull_builder *builder, phy_aabb *bounds) {
    *bounds = box_empty();
    for (uint32_t i = 0; i < builder->count; i++) {
        *bounds = box_with(*bounds, builder->points[i]);
    }
    const region box = region_from(*bounds);
    const double unit = FLT_EPSILON * greater(vec_largest(vec_add(vec_abs(box.center), box.half)), 1e-6);
    const phy_status status = check_volume(builder, unit);
    if (status != PHY_OK) {
        return status;
    }
    for (size_t i = 0; i < builder->count; i++) {
        const vec point = vec_scale(vec_sub(vec_from(builder->points[i]), box.center), 1 / unit);
        builder->coordinates[3 * i] = point.x;
        builder->coordinates[3 * i + 1] = point.y;
        builder->coordinates[3 * i + 2] = point.z;
    }
    char command[] = QHULL_COMMAND;
    qh_zero(builder->qhull, builder->null_file);
    const int code = qh_new_qhull(builder->qhull, 3, (int)builder->count, builder->coordinates, False, command, NULL,
                                  builder->null_file);
    if (code == qh_ERRnone) {
        return PHY_OK;
    }
    release_qhull(builder->qhull);
    return code == qh_ERRmem
               ? phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "mesh: out of memory for hull %u", builder->index)
               : phyi_fail(PHY_ERROR_INVALID, "mesh: hull %u is too nearly flat to build (Qhull's error %d)",
                           builder->index, code);
}

/* Keeps the points that are vertices of the hull, in their order. `coordinates` is no longer needed, and is reused
 * to mark them. */
static void keep_corners(hull_builder *builder) {
    qhT *qh = builder->qhull;
    memset(builder->coordinates, 0, builder->count * sizeof *builder->coordinates);
    for (const vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next) {
        builder->coordinates[qh_pointid(qh, vertex->point)] = 1;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < builder->count; i++) {
        if (builder->coordinates[i] > 0) {
            builder->points[kept++] = builder->points[i];
        }
    }
    builder->count = kept;
}

/* Orders a facet's corners anticlockwise, and puts its plane through the outermost of them. */
static phy_hull_face read_face(const hull_builder *builder, facetT *facet, uint32_t *all_corners, uint32_t first) {
    qhT *qh = builder->qhull;
    uint32_t *corners = all_corners + first;
    setT *ordered = qh_facet3vertex(qh, facet);
    const uint32_t count = (uint32_t)qh_setsize(qh, ordered);
    vec area = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = (uint32_t)qh_pointid(qh, SETelemt_(ordered, i, vertexT)->point);
        if (i >= 2) {
            area =
                vec_add(area, vec_area(vec_from(builder->points[corners[0]]), vec_from(builder->points[corners[i - 1]]),
                                       vec_from(builder->points[corners[i]])));
        }
    }
    qh_settempfree(qh, &ordered);
    const phy_vec3 normal = vec_rounded((vec){facet->normal[0], facet->normal[1], facet->normal[2]});
    for (uint32_t i = 0; vec_dot(area, vec_from(normal)) < 0 && i < count / 2; i++) {
        const uint32_t other = corners[count - 1 - i];
        corners[count - 1 - i] = corners[i];
        corners[i] = other;
    }
    double offset = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        offset = greater(vec_dot(vec_from(builder->points[corners[i]]), vec_from(normal)), offset);
    }
    return (phy_hull_face){normal, (float)offset, first, count};
}

/* Qhull jumps back here if it fails while ordering corners. */
static bool read_faces(const hull_builder *builder, phy_hull_face *faces, uint32_t *corners) {
    qhT *qh = builder->qhull;
    if (setjmp(qh->errexit)) {
        qh->NOerrexit = True;
        return false;
    }
    qh->NOerrexit = False;
    uint32_t count = 0;
    uint32_t first = 0;
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        faces[count] = read_face(builder, facet, corners, first);
        first += faces[count++].corner_count;
    }
    qh->NOerrexit = True;
    return true;
}

/* Builds the adjacency lists of phy_hull by a counting sort of the faces' edges on their first vertex. */
static void link_vertices(phy_hull *hull, uint32_t corner_count, uint32_t *storage) {
    uint32_t *ends = storage;
    uint32_t *faces = ends + corner_count;
    uint32_t *first = faces + corner_count;
    memset(first, 0, (hull->vertex_count + 1) * sizeof *first);
    for (uint32_t i = 0; i < corner_count; i++) {
        first[hull->corners[i]]++;
    }
    for (uint32_t v = 0; v < hull->vertex_count; v++) {
        first[v + 1] += first[v];
    }
    /* Each entry now marks the end of its vertex's range, and steps back to the start as the range fills. */
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const uint32_t *corners = hull->corners + hull->faces[f].first_corner;
        const uint32_t count = hull->faces[f].corner_count;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t link = --first[corners[i]];
            ends[link] = corners[(i + 1) % count];
            faces[link] = f;
        }
    }
    hull->first_link = first;
    hull->link_vertices = ends;
    hull->link_faces = faces;
}

static phy_status read_hull(const hull_builder *builder, phy_hull *hull) {
    qhT *qh = builder->qhull;
    uint32_t corner_count = 0;
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        corner_count += (uint32_t)qh_setsize(qh, facet->vertices);
    }
    phy_hull_face *faces = phyi_mesh_array(builder->mesh, (size_t)qh->num_facets, sizeof *faces);
    uint32_t *corners =
        faces ? phyi_mesh_array(builder->mesh, 3 * (size_t)corner_count + builder->count + 1, sizeof *corners) : NULL;
    if (!corners) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    if (!read_faces(builder, faces, corners)) {
        return phyi_fail(PHY_ERROR_INVALID, "mesh: hull %u has a face too thin to build", builder->index);
    }
    hull->vertices = builder->points;
    hull->vertex_count = builder->count;
    hull->faces = faces;
    hull->face_count = (uint32_t)qh->num_facets;
    hull->corners = corners;
    link_vertices(hull, corner_count, corners + corner_count);
    return PHY_OK;
}

static phyi_hull_solid measure_solid(phy_hull *hull) {
    phyi_hull_solid solid = {phyi_hull_mass(hull), INFINITY};
    const vec center = {solid.mass.center[0], solid.mass.center[1], solid.mass.center[2]};
    hull->center = vec_rounded(center);
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const double depth = hull->faces[f].offset - vec_dot(vec_from(hull->faces[f].normal), center);
        solid.inner_radius = lesser(depth, solid.inner_radius);
    }
    return solid;
}

static phy_status build_hull(hull_builder *builder) {
    phy_hull *hull = &builder->mesh->hulls[builder->index];
    phy_status status = run_qhull(builder, &hull->bounds);
    while (status == PHY_OK && (uint32_t)builder->qhull->num_vertices < builder->count) {
        keep_corners(builder);
        release_qhull(builder->qhull);
        status = run_qhull(builder, &hull->bounds);
    }
    if (status != PHY_OK) {
        return status;
    }
    status = read_hull(builder, hull);
    release_qhull(builder->qhull);
    if (status == PHY_OK) {
        builder->mesh->solids[builder->index] = measure_solid(hull);
        status = phyi_hull_merge_faces(builder->mesh, hull, builder->mesh->solids[builder->index].inner_radius);
    }
    return status;
}

static phy_status build_each(hull_builder *builder) {
    const phy_mesh_def *def = &builder->mesh->def;
    phy_status status = PHY_OK;
    const phy_vec3 *given = def->vertices;
    for (builder->index = 0; builder->index < def->hull_count && status == PHY_OK; builder->index++) {
        builder->points += builder->count;
        builder->count = def->hull_sizes ? def->hull_sizes[builder->index] : (uint32_t)def->vertex_count;
        memcpy(builder->points, given, builder->count * sizeof *given);
        given += builder->count;
        status = build_hull(builder);
    }
    return status;
}

/* Rewrites the def to hold the vertices that were kept, with each face as a fan of triangles. */
static phy_status describe_hulls(phy_mesh *mesh) {
    phy_mesh_def *def = &mesh->def;
    def->vertex_count = def->triangle_count = 0;
    for (size_t h = 0; h < def->hull_count; h++) {
        const phy_hull *hull = &mesh->hulls[h];
        def->vertex_count += hull->vertex_count;
        def->triangle_count += hull->first_link[hull->vertex_count] - 2 * hull->face_count;
    }
    phy_vec3 *vertices = phyi_mesh_array(mesh, def->vertex_count, sizeof *vertices);
    uint32_t *sizes = vertices ? phyi_mesh_array(mesh, def->hull_count + 3 * def->triangle_count, sizeof *sizes) : NULL;
    if (!sizes) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    uint32_t *index = sizes + def->hull_count;
    def->vertices = vertices;
    def->hull_sizes = sizes;
    def->indices = index;
    uint32_t base = 0;
    for (size_t h = 0; h < def->hull_count; h++) {
        phy_hull *hull = &mesh->hulls[h];
        hull->vertices = memcpy(vertices + base, hull->vertices, hull->vertex_count * sizeof *vertices);
        for (uint32_t f = 0; f < hull->face_count; f++) {
            const uint32_t *corners = hull->corners + hull->faces[f].first_corner;
            for (uint32_t i = 2; i < hull->faces[f].corner_count; i++) {
                *index++ = base + corners[0];
                *index++ = base + corners[i - 1];
                *index++ = base + corners[i];
            }
        }
        sizes[h] = hull->vertex_count;
        base += hull->vertex_count;
    }
    return PHY_OK;
}

phy_status phyi_mesh_build_hulls(phy_mesh *mesh) {
    const phy_mesh_def *def = &mesh->def;
    mesh->hulls = phyi_mesh_array(mesh, def->hull_count, sizeof *mesh->hulls);
    mesh->solids = mesh->hulls ? phyi_mesh_array(mesh, def->hull_count, sizeof *mesh->solids) : NULL;
    qhT *qhull = mesh->solids ? phyi_mesh_array(mesh, 1, sizeof *qhull) : NULL;
    double *coordinates = qhull ? phyi_mesh_array(mesh, def->vertex_count, 3 * sizeof *coordinates) : NULL;
    phy_vec3 *points = coordinates ? phyi_mesh_array(mesh, def->vertex_count, sizeof *points) : NULL;
    if (!points) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    hull_builder builder = {.mesh = mesh,
                            .qhull = qhull,
                            .null_file = fopen(NULL_DEVICE, "r+"),
                            .coordinates = coordinates,
                            .points = points};
    if (!builder.null_file) {
        return phyi_fail(PHY_ERROR_LIMIT, "mesh: cannot open " NULL_DEVICE ", which keeps Qhull quiet");
    }
    phy_status status = build_each(&builder);
    fclose(builder.null_file);
    status = status == PHY_OK ? describe_hulls(mesh) : status;
    phyi_mesh_free_array(mesh, points);
    phyi_mesh_free_array(mesh, coordinates);
    phyi_mesh_free_array(mesh, qhull);
    return status;
}
