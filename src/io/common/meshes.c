#include "io/common/meshes.h"

#include "io/common/memory.h"
#include "io/common/notes.h"

enum {
    /* A chord of a 32-gon lies within 1 - cos(pi / 32) = 0.5% of the radius. */
    RING_CORNERS = 32,
    SPHERE_BANDS = RING_CORNERS / 2
};

/* What a flat shape is thickened by on each side, as a share of its size: unseen, yet far above rounding. */
static const float flat_padding = 0.002f;

/* How far a mesh's area and volume may be from its hull's, as a share, for it to count as convex. */
static const double convex_tolerance = 0.002;

void import_soup_clear(import_soup *soup) {
    soup->vertices.count = soup->indices.count = 0;
    soup->serial_before_soup = soup->last_serial;
}

void import_soup_begin_source(import_job *job, import_soup *soup, size_t vertex_count) {
    if (vertex_count > soup->serials.count) {
        import_extend(job, &soup->serials, vertex_count - soup->serials.count, sizeof(size_t));
    }
    soup->serial_before_source = soup->last_serial;
}

phy_vec3 *import_soup_add_corner(import_job *job, import_soup *soup, size_t source_index) {
    size_t *serial = (size_t *)soup->serials.items + source_index;
    const bool is_new = *serial <= soup->serial_before_source;
    if (is_new) {
        *serial = ++soup->last_serial;
    }
    *IMPORT_APPEND(job, &soup->indices, uint32_t) = (uint32_t)(*serial - soup->serial_before_soup - 1);
    return is_new ? IMPORT_APPEND(job, &soup->vertices, phy_vec3) : NULL;
}

void import_soup_add_ring(import_job *job, import_soup *soup, float radius, float height) {
    const int corners = radius > 0 ? RING_CORNERS : 1;
    import_charge_triangles(job, 2 * (size_t)corners);
    for (int i = 0; i < corners; i++) {
        const float angle = 2 * PHY_PI * (float)i / RING_CORNERS;
        *IMPORT_APPEND(job, &soup->vertices, phy_vec3) =
            phy_vec3_make(radius * cosf(angle), height, radius * sinf(angle));
    }
}

void import_soup_add_sphere(import_job *job, import_soup *soup, float radius, float height) {
    for (int band = 0; band <= SPHERE_BANDS; band++) {
        const float angle = PHY_PI * (float)band / SPHERE_BANDS;
        const bool is_pole = band == 0 || band == SPHERE_BANDS;
        import_soup_add_ring(job, soup, is_pole ? 0 : radius * sinf(angle), height + radius * cosf(angle));
    }
}

/* The list grows before the mesh is made, so that running out of memory cannot leak it. */
static phy_mesh *try_mesh(import_job *job, phy_mesh_def def) {
    phy_mesh **slot = IMPORT_APPEND(job, &job->meshes, phy_mesh *);
    def.allocator = &job->scratch.allocator;
    *slot = phy_mesh_create(&def);
    return *slot;
}

phy_mesh *import_mesh(import_job *job, phy_mesh_def def) {
    phy_mesh *mesh = try_mesh(job, def);
    import_require(job, mesh != NULL);
    return mesh;
}

static phy_mesh_def def_of(const import_soup *soup, phy_mesh_type type) {
    phy_mesh_def def = phy_mesh_def_default(type);
    def.vertices = soup->vertices.items;
    def.vertex_count = soup->vertices.count;
    def.indices = soup->indices.items;
    def.triangle_count = soup->indices.count / 3;
    return def;
}

phy_mesh *import_surface(import_job *job, const import_soup *soup) {
    return import_mesh(job, def_of(soup, PHY_MESH_TRIANGLES));
}

typedef struct mesh_measures {
    double area, volume;
} mesh_measures;

static mesh_measures measure(const phy_mesh_def *mesh, phy_vec3 origin) {
    mesh_measures sum = {0, 0};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const phy_vec3 a = mesh->vertices[mesh->indices[3 * i]];
        const phy_vec3 normal = phy_vec3_cross(phy_vec3_sub(mesh->vertices[mesh->indices[3 * i + 1]], a),
                                               phy_vec3_sub(mesh->vertices[mesh->indices[3 * i + 2]], a));
        sum.area += phy_vec3_length(normal) / 2;
        sum.volume += phy_vec3_dot(phy_vec3_sub(a, origin), normal) / 6;
    }
    sum.volume = fabs(sum.volume);
    return sum;
}

static bool is_surface_of(const phy_mesh_def *triangles, const phy_mesh *hull) {
    const phy_mesh_def corners = phy_mesh_definition(hull);
    const mesh_measures own = measure(triangles, corners.vertices[0]), outer = measure(&corners, corners.vertices[0]);
    return fabs(own.area - outer.area) <= convex_tolerance * outer.area &&
           fabs(own.volume - outer.volume) <= convex_tolerance * outer.volume;
}

/* Each point becomes a small octahedron, which needs no normal and serves for a line too. */
static phy_mesh *thicken(import_job *job, phy_mesh_def def) {
    static const phy_vec3 directions[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    const size_t copies = IMPORT_COUNT_OF(directions);
    float size = 0;
    for (size_t i = 0; i < def.vertex_count; i++) {
        size = fmaxf(size, phy_vec3_distance(def.vertices[i], def.vertices[0]));
    }
    phy_vec3 *points = import_allocate(job, def.vertex_count, copies * sizeof *points);
    for (size_t i = 0; i < def.vertex_count * copies; i++) {
        points[i] = phy_vec3_add_scaled(def.vertices[i / copies], directions[i % copies], flat_padding * size);
    }
    def.vertices = points;
    def.vertex_count *= copies;
    phy_mesh *hull = import_mesh(job, def);
    import_note(job, PHY_IMPORT_APPROXIMATED, "a flat shape that must be solid is thickened by %g%% of its size",
                200 * flat_padding);
    return hull;
}

phy_mesh *import_hull(import_job *job, const import_soup *soup, bool *exact) {
    const phy_mesh_def def = def_of(soup, PHY_MESH_HULL);
    phy_mesh *hull = try_mesh(job, def);
    import_require(job, hull || phy_last_error().status == PHY_ERROR_INVALID);
    if (exact) {
        *exact = !hull || is_surface_of(&def, hull);
    }
    return hull ? hull : thicken(job, def);
}

phy_mesh *import_convex_parts(import_job *job, const import_soup *soup) {
    bool exact;
    phy_mesh *hull = import_hull(job, soup, &exact);
    if (exact) {
        return hull;
    }
    if (!job->options.decompose) {
        import_note(job, PHY_IMPORT_APPROXIMATED,
                    "a concave mesh that must be solid became its hull, since no decomposition was given");
        return hull;
    }
    import_note(job, PHY_IMPORT_APPROXIMATED, "a concave mesh that must be solid is decomposed into hulls");
    const phy_mesh *surface = import_surface(job, soup);
    phy_mesh **parts = IMPORT_APPEND(job, &job->meshes, phy_mesh *);
    *parts = job->options.decompose(surface, job->options.context);
    if (*parts) {
        return *parts;
    }
    import_require(job, phy_last_error().status != PHY_ERROR_OUT_OF_MEMORY);
    import_note(job, PHY_IMPORT_APPROXIMATED, "a mesh that cannot be decomposed became its hull: %s",
                phy_last_error().message);
    return hull;
}
