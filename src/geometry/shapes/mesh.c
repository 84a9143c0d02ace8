/* Creates, scales, shares and frees meshes. Creation validates the def (mesh_check.c), copies its arrays or builds
 * its hulls (hull.c), and then builds the BVH (mesh_bvh.c). */
#include "geometry/shapes/mesh.h"
#include "geometry/shapes/mesh_data.h"
#include "geometry/shapes/shape.h"

#include "base/check.h"
#include "base/memory.h"

#include <stdalign.h>
#include <string.h>

/* One of a mesh's allocations. They form a list, and are freed with the mesh. */
struct phyi_mesh_block {
    phyi_mesh_block *next;
    alignas(max_align_t) unsigned char bytes[];
};

void *phyi_mesh_array(phy_mesh *mesh, size_t count, size_t element_size) {
    /* The limits on counts keep every array under 2 GB. */
    phyi_mesh_block *block = phyi_allocate(&mesh->allocator, 1, sizeof *block + count * element_size);
    if (!block) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "mesh: out of memory for %zu bytes", count * element_size);
        return NULL;
    }
    block->next = mesh->blocks;
    mesh->blocks = block;
    return block->bytes;
}

void phyi_mesh_free_array(phy_mesh *mesh, const void *array) {
    for (phyi_mesh_block **link = &mesh->blocks; *link; link = &(*link)->next) {
        phyi_mesh_block *block = *link;
        if (block->bytes == array) {
            *link = block->next;
            phyi_free(&mesh->allocator, block);
            return;
        }
    }
}

void phy_mesh_def_init(phy_mesh_def *def, size_t size, phy_mesh_type type) {
    const phy_mesh_def full = {.type = type, .column_spacing = 1, .row_spacing = 1};
    phyi_write_def(def, size, &full, sizeof full);
}

/* The fields of a def that its type uses, and the counts that follow from them. */
static phy_mesh_def used_fields(const phy_mesh_def *given) {
    phy_mesh_def def = {.size = sizeof def, .type = given->type};
    if (def.type == PHY_MESH_HEIGHTFIELD) {
        def.heights = given->heights;
        def.columns = given->columns;
        def.rows = given->rows;
        def.column_spacing = given->column_spacing;
        def.row_spacing = given->row_spacing;
        def.triangle_count = 2 * (def.columns - 1) * (def.rows - 1);
    } else if (phyi_mesh_type_is_2d(def.type)) {
        def.points = given->points;
        def.point_count = given->point_count;
    } else {
        def.vertices = given->vertices;
        def.vertex_count = given->vertex_count;
    }
    if (def.type == PHY_MESH_TRIANGLES) {
        def.indices = given->indices;
        def.triangle_count = given->triangle_count;
    } else if (def.type == PHY_MESH_HULL_SET) {
        def.hull_sizes = given->hull_sizes;
        def.hull_count = given->hull_count;
    } else if (def.type == PHY_MESH_HULL) {
        def.hull_count = 1;
    } else if (def.type == PHY_MESH_CHAIN) {
        def.closed = given->closed;
        def.triangle_count = def.point_count - !def.closed;
    }
    if (def.hull_count == 0 && def.type != PHY_MESH_POLYGON && given->material_count > 0) {
        def.materials = given->materials;
        def.material_count = given->material_count;
        def.triangle_materials = given->triangle_materials;
    }
    return def;
}

static const void *own_copy(phy_mesh *mesh, const void *array, size_t count, size_t element_size, bool *complete) {
    if (!array || !*complete) {
        return NULL;
    }
    void *copy = phyi_mesh_array(mesh, count, element_size);
    *complete = copy != NULL;
    return copy ? memcpy(copy, array, count * element_size) : NULL;
}

static phy_status copy_arrays(phy_mesh *mesh) {
    phy_mesh_def *def = &mesh->def;
    bool complete = true;
    def->vertices = own_copy(mesh, def->vertices, def->vertex_count, sizeof *def->vertices, &complete);
    def->points = own_copy(mesh, def->points, def->point_count, sizeof *def->points, &complete);
    def->indices = own_copy(mesh, def->indices, 3 * def->triangle_count, sizeof *def->indices, &complete);
    def->heights = own_copy(mesh, def->heights, def->columns * def->rows, sizeof *def->heights, &complete);
    def->materials = own_copy(mesh, def->materials, def->material_count, sizeof *def->materials, &complete);
    def->triangle_materials =
        own_copy(mesh, def->triangle_materials, def->triangle_count, sizeof *def->triangle_materials, &complete);
    return complete ? PHY_OK : PHY_ERROR_OUT_OF_MEMORY;
}

static phy_mesh *build(const phy_mesh_def *def, const phy_allocator *given_allocator) {
    const phy_allocator allocator = phyi_allocator_or_default(given_allocator);
    phy_mesh *mesh = phyi_allocate(&allocator, 1, sizeof *mesh);
    if (!mesh) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "mesh: out of memory");
        return NULL;
    }
    atomic_init(&mesh->references, 1);
    mesh->allocator = allocator;
    mesh->def = *def;
    mesh->def.allocator = &mesh->allocator;
    phy_status status = def->hull_count > 0 ? phyi_mesh_build_hulls(mesh) : copy_arrays(mesh);
    status = status == PHY_OK && phyi_mesh_type_is_2d(def->type) ? phyi_mesh_extrude(mesh) : status;
    if (status != PHY_OK || phyi_mesh_build_bvh(mesh) != PHY_OK) {
        phy_mesh_release(mesh);
        return NULL;
    }
    mesh->hash = phyi_mesh_compute_hash(mesh);
    return mesh;
}

phy_status phyi_mesh_check_allocator(const phy_allocator *allocator) {
    return allocator && !allocator->allocate != !allocator->free
               ? phyi_fail(PHY_ERROR_INVALID, "mesh: its allocator has one function; it must have both or neither")
               : PHY_OK;
}

phy_mesh *phy_mesh_create(const phy_mesh_def *def) {
    phy_mesh_def given = phy_mesh_def_default(PHY_MESH_HULL);
    if (!phyi_read_def(&given, sizeof given, def, "phy_mesh_def_default")) {
        phyi_fail(phy_last_error().status, "mesh: %s", phy_last_error().message);
        return NULL;
    }
    const phy_mesh_def used = used_fields(&given);
    const bool valid = phyi_mesh_check_allocator(given.allocator) == PHY_OK &&
                       phyi_mesh_check_counts(&used) == PHY_OK && phyi_mesh_check_contents(&used) == PHY_OK;
    return valid ? build(&used, given.allocator) : NULL;
}

phy_mesh *phy_mesh_create_hull(const phy_vec3 *points, size_t count) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HULL);
    def.vertices = points;
    def.vertex_count = count;
    return phy_mesh_create(&def);
}

phy_mesh *phy_mesh_create_hull_set(const phy_vec3 *points, const uint32_t *hull_sizes, size_t hull_count) {
    if (!hull_sizes) {
        phyi_fail(PHY_ERROR_INVALID, "mesh: hull_sizes is NULL");
        return NULL;
    }
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HULL_SET);
    def.vertices = points;
    def.hull_sizes = hull_sizes;
    def.hull_count = hull_count;
    for (size_t i = 0; hull_count <= PHY_MAX_HULLS && i < hull_count; i++) {
        def.vertex_count += hull_sizes[i];
    }
    return phy_mesh_create(&def);
}

phy_mesh *phy_mesh_create_triangles(const phy_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                                    size_t triangle_count) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_TRIANGLES);
    def.vertices = vertices;
    def.vertex_count = vertex_count;
    def.indices = indices;
    def.triangle_count = triangle_count;
    return phy_mesh_create(&def);
}

phy_mesh *phy_mesh_create_heightfield(const float *heights, size_t columns, size_t rows, float cell_size) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HEIGHTFIELD);
    def.heights = heights;
    def.columns = columns;
    def.rows = rows;
    def.column_spacing = def.row_spacing = cell_size;
    return phy_mesh_create(&def);
}

phy_mesh *phy_mesh_create_polygon(const phy_vec2 *points, size_t count) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_POLYGON);
    def.points = points;
    def.point_count = count;
    return phy_mesh_create(&def);
}

phy_mesh *phy_mesh_create_chain(const phy_vec2 *points, size_t count, bool closed) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_CHAIN);
    def.points = points;
    def.point_count = count;
    def.closed = closed;
    return phy_mesh_create(&def);
}

phy_mesh *phyi_mesh_scaled(phy_mesh *mesh, phy_vec3 scale) {
    if (scale.x == 1 && scale.y == 1 && (scale.z == 1 || phyi_mesh_is_2d(mesh))) {
        return phy_mesh_retain(mesh);
    }
    phy_mesh_def def = *phyi_mesh_given_def(mesh);
    def.vertex_count = def.point_count > 0 ? 0 : def.vertex_count;
    const size_t height_count = def.columns * def.rows;
    void *scratch =
        phyi_allocate(&mesh->allocator, 3 * def.vertex_count + 2 * def.point_count + height_count, sizeof(float));
    if (!scratch) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "mesh: out of memory for a scaled copy");
        return NULL;
    }
    phy_vec3 *vertices = scratch;
    float *heights = scratch;
    phy_vec2 *points = scratch;
    for (size_t i = 0; i < def.point_count; i++) {
        points[i] = (phy_vec2){def.points[i].x * scale.x, def.points[i].y * scale.y};
    }
    for (size_t i = 0; i < def.vertex_count; i++) {
        vertices[i] = phy_vec3_multiply(def.vertices[i], scale);
    }
    for (size_t i = 0; i < height_count; i++) {
        heights[i] = def.heights[i] * scale.y;
    }
    def.vertices = vertices;
    def.heights = heights;
    def.column_spacing *= scale.x;
    def.row_spacing *= scale.z;
    def.points = points;
    phy_mesh *scaled = phy_mesh_create(&def);
    phyi_free(&mesh->allocator, scratch);
    return scaled;
}

phy_mesh *phy_mesh_retain(phy_mesh *mesh) {
    if (mesh) {
        atomic_fetch_add_explicit(&mesh->references, 1, memory_order_relaxed);
    }
    return mesh;
}

void phy_mesh_release(phy_mesh *mesh) {
    if (!mesh || atomic_fetch_sub_explicit(&mesh->references, 1, memory_order_acq_rel) != 1) {
        return;
    }
    const phy_allocator allocator = mesh->allocator;
    for (phyi_mesh_block *block = mesh->blocks; block;) {
        phyi_mesh_block *next = block->next;
        phyi_free(&allocator, block);
        block = next;
    }
    phyi_free(&allocator, mesh);
}

static phy_status no_mesh(void) {
    return phyi_fail(PHY_ERROR_INVALID, "mesh: it is NULL");
}

const phy_mesh_def *phyi_mesh_definition(const phy_mesh *mesh) {
    return &mesh->def;
}

void phy_mesh_read_definition(const phy_mesh *mesh, phy_mesh_def *def, size_t size) {
    if (!mesh) {
        no_mesh();
    }
    const phy_mesh_def full = mesh ? *phyi_mesh_given_def(mesh) : phy_mesh_def_default(PHY_MESH_HULL);
    phyi_write_def(def, size, &full, sizeof full);
}

phy_status phy_mesh_triangle(const phy_mesh *mesh, size_t index, phy_vec3 corners[3]) {
    if (!mesh) {
        return no_mesh();
    }
    if (!corners) {
        return phyi_fail(PHY_ERROR_INVALID, "mesh: corners is NULL");
    }
    const phy_mesh_def *def = phyi_mesh_given_def(mesh);
    if (index >= def->triangle_count) {
        return phyi_fail(PHY_ERROR_INVALID, "mesh: there is no triangle %zu; it has %zu", index, def->triangle_count);
    }
    phyi_mesh_corners(def, (uint32_t)index, corners);
    return PHY_OK;
}

phy_aabb phy_mesh_bounds(const phy_mesh *mesh) {
    if (!mesh) {
        no_mesh();
        return (phy_aabb){{0, 0, 0}, {0, 0, 0}};
    }
    return phyi_mesh_is_2d(mesh) ? phyi_box_flatten(mesh->bounds) : mesh->bounds;
}

phy_mesh_type phyi_mesh_type(const phy_mesh *mesh) {
    return mesh->def.type;
}

uint64_t phyi_mesh_hash(const phy_mesh *mesh) {
    return mesh->hash;
}

const phy_hull *phyi_mesh_hulls(const phy_mesh *mesh, uint32_t *count) {
    *count = (uint32_t)mesh->def.hull_count;
    return mesh->hulls;
}

const phy_material *phyi_mesh_material(const phy_mesh *mesh, uint32_t triangle) {
    const phy_mesh_def *def = &mesh->def;
    return def->materials && triangle < def->triangle_count ? &def->materials[def->triangle_materials[triangle]] : NULL;
}
