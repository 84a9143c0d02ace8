/* Meshes: convex hulls, sets of hulls, triangle meshes and heightfields, and the polygons and chains of 2D worlds.
 *
 * A mesh is immutable and reference-counted, so any number of colliders, worlds and threads may share one. Every
 * function that makes a mesh copies its input and returns one reference, or NULL with the reason in phy_last_error().
 * A collider holds a reference of its own. Lengths are in metres. */
#ifndef PHYSICS_MESH_H
#define PHYSICS_MESH_H

#include <physics/error.h>
#include <physics/math.h>
#include <physics/shape.h>
#include <physics/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Past one of these a mesh is refused with PHY_ERROR_LIMIT, before its data is read. */
enum {
    PHY_MAX_MESH_TRIANGLES = 1 << 25, /* of a triangle mesh or heightfield */
    PHY_MAX_MESH_VERTICES = 3 << 25,  /* of a triangle mesh */
    PHY_MAX_HULL_POINTS = 1 << 20,    /* given for a hull, or for all the hulls of a set */
    PHY_MAX_HULLS = 4096,             /* in a set */
    PHY_MAX_MESH_MATERIALS = 1 << 16,
    PHY_MAX_POLYGON_POINTS = 256,
    PHY_MAX_CHAIN_POINTS = 1 << 20
};

typedef enum phy_mesh_type {
    PHY_MESH_HULL = 0,    /* a convex solid; any body */
    PHY_MESH_HULL_SET,    /* the union of convex solids; any body */
    PHY_MESH_TRIANGLES,   /* a two-sided surface; static and kinematic bodies */
    PHY_MESH_HEIGHTFIELD, /* a grid that is solid below; static and kinematic bodies */
    PHY_MESH_POLYGON,     /* a 2D area, convex or not; any body */
    PHY_MESH_CHAIN        /* a two-sided 2D line; static and kinematic bodies */
} phy_mesh_type;

/* Fields that the type does not use are ignored. */
typedef struct phy_mesh_def {
    uint32_t size;
    phy_mesh_type type;

    const phy_vec3 *vertices; /* hull, hull set and triangles */
    size_t vertex_count;
    const uint32_t *hull_sizes; /* hull set: how many of the vertices each hull takes, in turn */
    size_t hull_count;
    const uint32_t *indices; /* triangles: three for each, in either winding */
    size_t triangle_count;

    const float *heights; /* heightfield: laid out as for phy_mesh_create_heightfield */
    size_t columns, rows;
    float column_spacing, row_spacing; /* along X and along Z; 1, 1 */

    /* Triangles and heightfield: triangle i is made of materials[triangle_materials[i]], in place of its collider's
     * material. With no materials, the default, the collider's applies everywhere. A chain has an entry for each
     * segment. */
    const phy_material *materials;
    size_t material_count;
    const uint16_t *triangle_materials;

    const phy_allocator *allocator; /* copied, and used until the last release; NULL: the C library's */

    const phy_vec2 *points; /* polygon and chain */
    size_t point_count;
    bool closed; /* chain: a last segment runs back to the first point */
} phy_mesh_def;

/* Fills the first `size` bytes of a def with its defaults. Call phy_mesh_def_default instead. */
PHY_API void phy_mesh_def_init(phy_mesh_def *def, size_t size, phy_mesh_type type);

/* An empty def of the given type. */
static inline phy_mesh_def phy_mesh_def_default(phy_mesh_type type) {
    phy_mesh_def def;
    phy_mesh_def_init(&def, sizeof def, type);
    return def;
}

/* Makes a mesh of any type. Errors: PHY_ERROR_INVALID, naming the element, for a number that is not finite, an index
 * out of range, a hull with no volume or an empty mesh; PHY_ERROR_LIMIT; PHY_ERROR_OUT_OF_MEMORY. */
PHY_API phy_mesh *phy_mesh_create(const phy_mesh_def *def);

/* The convex hull of at least four points that are not in one plane. Errors as phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_hull(const phy_vec3 *points, size_t count);

/* The union of `hull_count` hulls: the first is that of the first hull_sizes[0] points, and so on. Where hulls overlap,
 * their mass counts twice. Errors as phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_hull_set(const phy_vec3 *points, const uint32_t *hull_sizes, size_t hull_count);

/* A surface of triangles, three indices for each. It need not be welded, closed or wound consistently. Triangles with
 * no area keep their index and touch nothing. Errors as phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_triangles(const phy_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                                            size_t triangle_count);

/* A grid of at least 2 by 2 heights: heights[row * columns + column] stands at x = column * cell_size and
 * z = row * cell_size. Each cell is split along the diagonal from (column + 1, row) to (column, row + 1). The half at
 * (column, row) is triangle 2 * (row * (columns - 1) + column), and the other half is the next. Errors as
 * phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_heightfield(const float *heights, size_t columns, size_t rows, float cell_size);

/* A 2D shape: the area inside at least three points, in either winding. The outline may be concave, but must not cross
 * or touch itself. Errors as phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_polygon(const phy_vec2 *points, size_t count);

/* A 2D shape: a line through at least two points, or a hollow loop through at least three. Bodies slide over its joins
 * without catching. Where a hit or a contact has a `triangle`, it is the index of the segment that starts at the point
 * of that index. Errors as phy_mesh_create. */
PHY_API phy_mesh *phy_mesh_create_chain(const phy_vec2 *points, size_t count, bool closed);

/* Adds a reference and returns the mesh. Safe on any thread; NULL is passed through. */
PHY_API phy_mesh *phy_mesh_retain(phy_mesh *mesh);

/* Drops a reference, and frees the mesh with the last one. Safe on any thread; NULL is ignored. */
PHY_API void phy_mesh_release(phy_mesh *mesh);

/* Fills the first `size` bytes of a def from a mesh. Call phy_mesh_definition instead. */
PHY_API void phy_mesh_read_definition(const phy_mesh *mesh, phy_mesh_def *def, size_t size);

/* The def that makes this mesh again. Its arrays belong to the mesh and last as long as it does. Hulls keep only the
 * points that are corners, and give their surface in `indices`, anticlockwise from outside. `triangle_count` is set for
 * every type: a polygon's cover its area, and a chain's are its segments. For NULL: an empty def and PHY_ERROR_INVALID.
 */
static inline phy_mesh_def phy_mesh_definition(const phy_mesh *mesh) {
    phy_mesh_def def;
    phy_mesh_read_definition(mesh, &def, sizeof def);
    return def;
}

/* Stores the corners of one triangle of any type of mesh, in the mesh's frame. Errors: PHY_ERROR_INVALID for NULL or an
 * index past the definition's triangle_count. */
PHY_API phy_status phy_mesh_triangle(const phy_mesh *mesh, size_t index, phy_vec3 corners[3]);

/* The box around the mesh's vertices, in its own frame. For NULL: zero and PHY_ERROR_INVALID. */
PHY_API phy_aabb phy_mesh_bounds(const phy_mesh *mesh);

/* Replaces the contents of `out` with the mesh in a versioned, checksummed, little-endian format. Free it with
 * phy_buffer_free. Errors: PHY_ERROR_INVALID for NULL; PHY_ERROR_OUT_OF_MEMORY. */
PHY_API phy_status phy_mesh_save(const phy_mesh *mesh, phy_buffer *out);

/* Makes a mesh from bytes that phy_mesh_save wrote. They need not be trusted or aligned. `allocator` may be NULL.
 * Errors: PHY_ERROR_FORMAT if they are truncated, damaged or of a newer format; PHY_ERROR_OUT_OF_MEMORY. */
PHY_API phy_mesh *phy_mesh_load(const void *data, size_t size, const phy_allocator *allocator);

#ifdef __cplusplus
}
#endif
#endif
