/* The layout of a phy_mesh, the stages that build one, and the lookup of its triangles. Everything in a mesh is
 * derived from its def, so saving, hashing and scaling work on the def alone. For a 2D mesh that is `outline`, and
 * `def` is the solid that stands for it; see extrusion.c. */
#ifndef PHYSICS_GEOMETRY_SHAPES_MESH_DATA_H
#define PHYSICS_GEOMETRY_SHAPES_MESH_DATA_H

#include "geometry/shapes/mass_properties.h"
#include "geometry/tree/bvh.h"

#include <physics/backend/geometry.h>

#include <stdatomic.h>

typedef struct phyi_hull_solid {
    phyi_mass mass; /* at a density of 1 */
    double inner_radius;
} phyi_hull_solid;

typedef struct phyi_leaf_triangle {
    phy_vec3 corners[3];
    uint32_t index;
} phyi_leaf_triangle;

typedef struct phyi_mesh_block phyi_mesh_block;

struct phy_mesh {
    atomic_size_t references;
    phy_allocator allocator;
    phyi_mesh_block *blocks; /* owns every array below */
    phy_mesh_def def;        /* the fields that its type does not use are zero */
    phy_mesh_def outline;    /* all zero unless it is a polygon or a chain */
    phy_aabb bounds;
    uint64_t hash;

    phy_hull *hulls; /* def.hull_count of each */
    phyi_hull_solid *solids;

    /* The BVH, whose root is node 0. A leaf's tag is the index of a hull, of its first entry in `triangles`, or of
     * the first grid point of a heightfield's tile. */
    phyi_bvh_node *nodes;
    phyi_leaf_triangle *triangles; /* copies, in leaf order; going through the indices costs two cache misses */
};

/* A zeroed array that lasts as long as the mesh. Records the error when out of memory. */
void *phyi_mesh_array(phy_mesh *mesh, size_t count, size_t element_size);
/* Frees one of them early. NULL is ignored. */
void phyi_mesh_free_array(phy_mesh *mesh, const void *array);

/* Validation has two stages. The first checks a def's counts against the limits and reads no array. The second
 * checks the arrays' contents. */
phy_status phyi_mesh_check_counts(const phy_mesh_def *def);
phy_status phyi_mesh_check_contents(const phy_mesh_def *def);

phy_status phyi_mesh_check_allocator(const phy_allocator *allocator);

/* These complete a mesh whose def is valid. The first also replaces the def's arrays with the hulls' own. */
phy_status phyi_mesh_build_hulls(phy_mesh *mesh);
phy_status phyi_mesh_build_bvh(phy_mesh *mesh);

/* For a polygon or chain whose def has its own arrays: moves that def to `outline`, and makes the solid. */
phy_status phyi_mesh_extrude(phy_mesh *mesh);

static inline bool phyi_mesh_type_is_2d(phy_mesh_type type) {
    return type == PHY_MESH_POLYGON || type == PHY_MESH_CHAIN;
}

static inline bool phyi_mesh_is_2d(const phy_mesh *mesh) {
    return phyi_mesh_type_is_2d(mesh->outline.type);
}

/* The def as the game knows it. */
static inline const phy_mesh_def *phyi_mesh_given_def(const phy_mesh *mesh) {
    return phyi_mesh_is_2d(mesh) ? &mesh->outline : &mesh->def;
}

uint64_t phyi_mesh_compute_hash(const phy_mesh *mesh);

static inline bool phyi_shape_is_mesh_of(const phy_shape *shape, phy_mesh_type type) {
    return shape->type == PHY_MESH && shape->mesh->def.type == type;
}

/* Whether a shape is a triangle mesh or a heightfield. */
static inline bool phyi_shape_is_concave(const phy_shape *shape) {
    return shape->type == PHY_MESH && shape->mesh->def.hull_count == 0;
}

/* Triangles, in the mesh's frame. */

typedef struct phyi_triangle {
    vec corners[3];
    vec normal; /* of unit length, by the right-hand rule; a heightfield's points up */
    uint32_t index;
} phyi_triangle;

enum {
    PHYI_LEAF_TRIANGLES = 4, /* more to a leaf slows searches, and fewer doubles the memory */
    PHYI_TILE_CELLS = 2      /* along each side of a heightfield's leaf */
};

/* A heightfield's cells from the first column and row up to, and not including, the end. */
typedef struct phyi_cells {
    uint32_t first_column, first_row, end_column, end_row;
} phyi_cells;

static inline phy_vec3 phyi_grid_point(const phy_mesh_def *def, uint32_t column, uint32_t row) {
    return (phy_vec3){(float)column * def->column_spacing, def->heights[row * def->columns + column],
                      (float)row * def->row_spacing};
}

void phyi_mesh_corners(const phy_mesh_def *def, uint32_t index, phy_vec3 corners[3]);

/* Returns the limit for the rest of the search, or a negative to stop. */
typedef double (*phyi_triangle_fn)(const phyi_triangle *triangle, double limit, void *context);

/* These visit the triangles of a concave mesh, skipping degenerate ones. The first takes those whose bounds overlap
 * a box, and passes a limit of 0. The second takes those in the BVH leaves that a probe reaches. */
void phyi_mesh_query(const phy_mesh *mesh, region box, phyi_triangle_fn visit, void *context);
void phyi_mesh_search(const phy_mesh *mesh, const phyi_probe *probe, double limit, phyi_triangle_fn visit,
                      void *context);

/* Whether the mesh is a heightfield and the point is on or under its surface. If so, stores the triangle above the
 * point. */
bool phyi_is_under_heightfield(const phy_mesh *mesh, vec point, phyi_triangle *above);

#endif
