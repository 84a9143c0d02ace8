/* Saves, loads and hashes meshes. The format is a header of counts and then the arrays of the def, all
 * little-endian; docs/meshes.md describes it. Loading yields a def, which is validated as any caller's is. */
#include "base/buffer.h"
#include "geometry/shapes/mesh.h"
#include "geometry/shapes/mesh_data.h"

#include "base/fail.h"
#include "base/memory.h"

#include <xxhash.h>

#include <assert.h>
#include <string.h>

enum {
    VERSION = 2, /* the latest; a mesh is saved in the first that has its type */
    MAGIC_SIZE = 8,
    CHECKSUM_SIZE = 8,
    MATERIAL_WORDS = 10
};

static const unsigned char MAGIC[MAGIC_SIZE] = "PHYMESH";

typedef struct header {
    uint32_t version, type;
    uint32_t vertex_count, hull_count, triangle_count, columns, rows, material_count;
    float column_spacing, row_spacing;
} header;

static_assert(sizeof(phy_material) == MATERIAL_WORDS * sizeof(uint32_t), "a new material field needs a new VERSION");
static_assert(sizeof(phy_vec3) == 3 * sizeof(uint32_t) && sizeof(header) == 10 * sizeof(uint32_t), "no padding");

typedef enum section_name {
    VERTICES,
    HULL_SIZES,
    INDICES,
    HEIGHTS,
    MATERIALS,
    TRIANGLE_MATERIALS,
    SECTION_COUNT
} section_name;

/* An array of `count` numbers, each `width` bytes wide. */
typedef struct section {
    const void *data;
    size_t count, width;
} section;

static header header_of(const phy_mesh_def *def) {
    if (phyi_mesh_type_is_2d(def->type)) { /* a chain that is closed has as many segments as points */
        return (header){.version = 2,
                        .type = (uint32_t)def->type,
                        .vertex_count = (uint32_t)def->point_count,
                        .triangle_count = def->type == PHY_MESH_CHAIN ? (uint32_t)def->triangle_count : 0,
                        .material_count = (uint32_t)def->material_count};
    }
    return (header){1,
                    (uint32_t)def->type,
                    (uint32_t)def->vertex_count,
                    (uint32_t)def->hull_count,
                    def->hull_count > 0 ? 0 : (uint32_t)def->triangle_count,
                    (uint32_t)def->columns,
                    (uint32_t)def->rows,
                    (uint32_t)def->material_count,
                    def->column_spacing,
                    def->row_spacing};
}

/* Lists a def's arrays in the order in which they are saved, and returns their total size in bytes. */
static size_t list_sections(const phy_mesh_def *def, section sections[SECTION_COUNT]) {
    const bool is_grid = def->type == PHY_MESH_HEIGHTFIELD;
    sections[VERTICES] = phyi_mesh_type_is_2d(def->type)
                             ? (section){def->points, 2 * def->point_count, 4}
                             : (section){def->vertices, is_grid ? 0 : 3 * def->vertex_count, 4};
    sections[HULL_SIZES] = (section){def->hull_sizes, def->type == PHY_MESH_HULL_SET ? def->hull_count : 0, 4};
    sections[INDICES] = (section){def->indices, def->type == PHY_MESH_TRIANGLES ? 3 * def->triangle_count : 0, 4};
    sections[HEIGHTS] = (section){def->heights, is_grid ? def->columns * def->rows : 0, 4};
    sections[MATERIALS] = (section){def->materials, MATERIAL_WORDS * def->material_count, 4};
    sections[TRIANGLE_MATERIALS] =
        (section){def->triangle_materials, def->material_count > 0 ? def->triangle_count : 0, 2};
    size_t size = 0;
    for (int i = 0; i < SECTION_COUNT; i++) {
        size += sections[i].count * sections[i].width;
    }
    return size;
}

/* Copies numbers from native byte order to little-endian, or back. Returns their size in bytes. */
static size_t copy_little_endian(void *to, section from) {
    const uint16_t one = 1;
    const size_t size = from.count * from.width;
    const size_t flip = *(const unsigned char *)&one == 1 ? 0 : from.width - 1;
    for (size_t i = 0; i < size; i++) {
        ((unsigned char *)to)[i] = ((const unsigned char *)from.data)[i ^ flip];
    }
    return size;
}

uint64_t phyi_mesh_compute_hash(const phy_mesh *mesh) {
    const header counts = header_of(phyi_mesh_given_def(mesh));
    section sections[SECTION_COUNT];
    list_sections(phyi_mesh_given_def(mesh), sections);
    uint64_t hash = XXH3_64bits(&counts, sizeof counts);
    for (int i = 0; i < SECTION_COUNT; i++) {
        hash = XXH3_64bits_withSeed(sections[i].data, sections[i].count * sections[i].width, hash);
    }
    return hash;
}

size_t phyi_mesh_encoded_size(const phy_mesh *mesh) {
    section sections[SECTION_COUNT];
    return sizeof(header) + list_sections(phyi_mesh_given_def(mesh), sections);
}

void phyi_mesh_encode(const phy_mesh *mesh, void *bytes) {
    const header counts = header_of(phyi_mesh_given_def(mesh));
    section sections[SECTION_COUNT];
    list_sections(phyi_mesh_given_def(mesh), sections);
    unsigned char *next = bytes;
    next += copy_little_endian(next, (section){&counts, sizeof counts / 4, 4});
    for (int i = 0; i < SECTION_COUNT; i++) {
        next += copy_little_endian(next, sections[i]);
    }
}

static phy_status damaged(void) {
    return phyi_fail(PHY_ERROR_FORMAT, "saved mesh: it is damaged: %s", phy_last_error().message);
}

static phy_status read_counts(const void *bytes, size_t size, phy_mesh_def *def) {
    header counts;
    if (size < sizeof counts) {
        return phyi_fail(PHY_ERROR_FORMAT, "saved mesh: it is truncated at %zu bytes", size);
    }
    copy_little_endian(&counts, (section){bytes, sizeof counts / 4, 4});
    if (counts.version < 1 || counts.version > VERSION) {
        return phyi_fail(PHY_ERROR_FORMAT, "saved mesh: its version is %u; this library reads 1 to %d", counts.version,
                         VERSION);
    }
    *def = (phy_mesh_def){.size = sizeof *def,
                          .type = (phy_mesh_type)counts.type,
                          .vertex_count = counts.vertex_count,
                          .hull_count = counts.hull_count,
                          .triangle_count = counts.triangle_count,
                          .columns = counts.columns,
                          .rows = counts.rows,
                          .column_spacing = counts.column_spacing,
                          .row_spacing = counts.row_spacing,
                          .material_count = counts.material_count,
                          .point_count = counts.vertex_count,
                          .closed = counts.triangle_count == counts.vertex_count};
    if (phyi_mesh_check_counts(def) != PHY_OK) {
        return damaged();
    }
    const size_t implied = def->type == PHY_MESH_HEIGHTFIELD ? 2 * (def->columns - 1) * (def->rows - 1)
                           : def->type == PHY_MESH_CHAIN     ? def->point_count - !def->closed
                                                             : 0;
    if (def->type != PHY_MESH_TRIANGLES && def->triangle_count != implied) {
        return phyi_fail(PHY_ERROR_FORMAT, "saved mesh: it claims %zu triangles, not %zu", def->triangle_count,
                         implied);
    }
    return PHY_OK;
}

phy_mesh *phyi_mesh_decode(const void *bytes, size_t size, const phy_allocator *allocator) {
    phy_mesh_def def = {0};
    if (read_counts(bytes, size, &def) != PHY_OK) {
        return NULL;
    }
    section sections[SECTION_COUNT];
    const size_t expected = sizeof(header) + list_sections(&def, sections);
    if (size != expected) {
        phyi_fail(PHY_ERROR_FORMAT, "saved mesh: its counts need %zu bytes, and it has %zu", expected, size);
        return NULL;
    }
    const phy_allocator chosen = phyi_allocator_or_default(allocator);
    unsigned char *aligned = phyi_allocate(&chosen, size, 1);
    if (!aligned) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "saved mesh: out of memory for %zu bytes", size);
        return NULL;
    }
    size_t offset = sizeof(header);
    for (int i = 0; i < SECTION_COUNT; i++) {
        sections[i].data = aligned + offset;
        offset += copy_little_endian(
            aligned + offset, (section){(const unsigned char *)bytes + offset, sections[i].count, sections[i].width});
    }
    def.vertices = sections[VERTICES].data;
    def.points = sections[VERTICES].data;
    def.hull_sizes = sections[HULL_SIZES].data;
    def.indices = sections[INDICES].data;
    def.heights = sections[HEIGHTS].data;
    def.materials = sections[MATERIALS].data;
    def.triangle_materials = sections[TRIANGLE_MATERIALS].data;
    def.allocator = &chosen;
    phy_mesh *mesh = phy_mesh_create(&def);
    phyi_free(&chosen, aligned);
    if (!mesh && phy_last_error().status != PHY_ERROR_OUT_OF_MEMORY) {
        damaged();
    }
    return mesh;
}

static void write_checksum(const unsigned char *saved, size_t size, unsigned char *checksum) {
    const uint64_t hash = XXH3_64bits(saved, size);
    copy_little_endian(checksum, (section){&hash, 1, CHECKSUM_SIZE});
}

phy_status phy_mesh_save(const phy_mesh *mesh, phy_buffer *out) {
    if (!mesh || !out) {
        return phyi_fail(PHY_ERROR_INVALID, "saved mesh: the %s is NULL", mesh ? "buffer" : "mesh");
    }
    const size_t size = MAGIC_SIZE + phyi_mesh_encoded_size(mesh);
    const phy_status status = phyi_buffer_reserve(out, size + CHECKSUM_SIZE);
    if (status != PHY_OK) {
        return status;
    }
    unsigned char *saved = memcpy(out->data, MAGIC, MAGIC_SIZE);
    phyi_mesh_encode(mesh, saved + MAGIC_SIZE);
    write_checksum(saved, size, saved + size);
    out->size = size + CHECKSUM_SIZE;
    return PHY_OK;
}

phy_mesh *phy_mesh_load(const void *data, size_t size, const phy_allocator *allocator) {
    const unsigned char *saved = data;
    if (phyi_mesh_check_allocator(allocator) != PHY_OK) {
        return NULL;
    }
    if (!saved || size < MAGIC_SIZE + CHECKSUM_SIZE || memcmp(saved, MAGIC, MAGIC_SIZE) != 0) {
        phyi_fail(PHY_ERROR_FORMAT, "saved mesh: these %zu bytes are not one that phy_mesh_save wrote",
                  saved ? size : 0);
        return NULL;
    }
    unsigned char checksum[CHECKSUM_SIZE];
    write_checksum(saved, size - CHECKSUM_SIZE, checksum);
    if (memcmp(checksum, saved + size - CHECKSUM_SIZE, CHECKSUM_SIZE) != 0) {
        phyi_fail(PHY_ERROR_FORMAT, "saved mesh: it is truncated or damaged: its checksum does not match");
        return NULL;
    }
    return phyi_mesh_decode(saved + MAGIC_SIZE, size - MAGIC_SIZE - CHECKSUM_SIZE, allocator);
}
