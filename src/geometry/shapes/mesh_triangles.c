/* The midphase: finds the triangles of a triangle mesh or heightfield that are near a box or along a cast. A
 * heightfield stores no triangles; the two of each cell are made from its heights when asked for. */
#include "geometry/shapes/mesh.h"
#include "geometry/shapes/mesh_data.h"

static void cell_corners(const phy_mesh_def *def, uint32_t column, uint32_t row, uint32_t half, phy_vec3 corners[3]) {
    corners[0] = phyi_grid_point(def, column + half, row + half);
    corners[1] = phyi_grid_point(def, column + half, row + 1 - half);
    corners[2] = phyi_grid_point(def, column + 1 - half, row + half);
}

void phyi_mesh_corners(const phy_mesh_def *def, uint32_t index, phy_vec3 corners[3]) {
    if (def->type == PHY_MESH_HEIGHTFIELD) {
        const uint32_t across = (uint32_t)def->columns - 1;
        cell_corners(def, index / 2 % across, index / 2 / across, index % 2, corners);
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        corners[i] = def->vertices[def->indices[3 * (size_t)index + i]];
    }
}

/* Returns false for a degenerate triangle: one whose angle at the first corner has a sine lost in rounding. */
static inline bool make_triangle(const phy_vec3 corners[3], uint32_t index, phyi_triangle *triangle) {
    for (int i = 0; i < 3; i++) {
        triangle->corners[i] = vec_from(corners[i]);
    }
    const vec first = vec_sub(triangle->corners[1], triangle->corners[0]);
    const vec second = vec_sub(triangle->corners[2], triangle->corners[0]);
    const vec area = vec_cross(first, second);
    triangle->normal = vec_unit(area);
    triangle->index = index;
    return vec_square(area) > 1e-24 * vec_square(first) * vec_square(second);
}

typedef struct visitor {
    const phy_mesh *mesh;
    const phy_aabb *box; /* if not NULL, only triangles whose bounds overlap it are visited */
    phyi_triangle_fn visit;
    void *context;
} visitor;

static inline double visit_triangle(const visitor *caller, const phy_vec3 corners[3], uint32_t index, double limit) {
    if (caller->box) {
        const phy_aabb bounds = box_of_triangle(corners);
        if (!boxes_overlap(&bounds, caller->box)) {
            return limit;
        }
    }
    phyi_triangle triangle;
    return make_triangle(corners, index, &triangle) ? caller->visit(&triangle, limit, caller->context) : limit;
}

static double visit_cells(const visitor *caller, phyi_cells cells, double limit) {
    const phy_mesh_def *def = &caller->mesh->def;
    const uint32_t across = (uint32_t)def->columns - 1;
    for (uint32_t row = cells.first_row; row < cells.end_row && row + 1 < def->rows; row++) {
        for (uint32_t column = cells.first_column; column < cells.end_column && column < across; column++) {
            for (uint32_t half = 0; half < 2; half++) {
                phy_vec3 corners[3];
                cell_corners(def, column, row, half, corners);
                limit = visit_triangle(caller, corners, 2 * (row * across + column) + half, limit);
                if (limit < 0) {
                    return limit;
                }
            }
        }
    }
    return limit;
}

static double visit_leaf(uint32_t tag, double limit, void *context) {
    const visitor *caller = context;
    const phy_mesh *mesh = caller->mesh;
    if (mesh->def.type == PHY_MESH_HEIGHTFIELD) {
        const uint32_t column = tag % (uint32_t)mesh->def.columns;
        const uint32_t row = tag / (uint32_t)mesh->def.columns;
        return visit_cells(caller, (phyi_cells){column, row, column + PHYI_TILE_CELLS, row + PHYI_TILE_CELLS}, limit);
    }
    for (uint32_t i = tag; i < tag + PHYI_LEAF_TRIANGLES && i < mesh->def.triangle_count && limit >= 0; i++) {
        limit = visit_triangle(caller, mesh->triangles[i].corners, mesh->triangles[i].index, limit);
    }
    return limit;
}

static bool visit_leaf_in_box(uint32_t tag, void *context) {
    return visit_leaf(tag, 0, context) >= 0;
}

/* The cell that holds a coordinate, or the nearest one. */
static uint32_t cell_at(double coordinate, float spacing, size_t points) {
    return (uint32_t)clamped(coordinate / spacing, 0, (double)points - 2);
}

void phyi_mesh_query(const phy_mesh *mesh, region box, phyi_triangle_fn visit, void *context) {
    const phy_aabb bounds = region_rounded(box);
    visitor caller = {mesh, &bounds, visit, context};
    const phy_mesh_def *def = &mesh->def;
    /* For a box of a few cells, indexing the grid is quicker than the BVH. The factors allow for the rounding of the
     * grid lines to floats. */
    if (def->type == PHY_MESH_HEIGHTFIELD && box.half.x < 2 * def->column_spacing &&
        box.half.z < 2 * def->row_spacing) {
        const phyi_cells cells = {cell_at(bounds.lower.x * (1 - 2e-7), def->column_spacing, def->columns),
                                  cell_at(bounds.lower.z * (1 - 2e-7), def->row_spacing, def->rows),
                                  cell_at(bounds.upper.x * (1 + 2e-7), def->column_spacing, def->columns) + 1,
                                  cell_at(bounds.upper.z * (1 + 2e-7), def->row_spacing, def->rows) + 1};
        visit_cells(&caller, cells, 0);
    } else {
        phyi_bvh_query(mesh->nodes, 0, bounds, visit_leaf_in_box, &caller);
    }
}

void phyi_mesh_search(const phy_mesh *mesh, const phyi_probe *probe, double limit, phyi_triangle_fn visit,
                      void *context) {
    visitor caller = {mesh, NULL, visit, context};
    phyi_bvh_search(mesh->nodes, 0, probe, limit, visit_leaf, &caller);
}

bool phyi_is_under_heightfield(const phy_mesh *mesh, vec point, phyi_triangle *above) {
    const phy_mesh_def *def = &mesh->def;
    const phy_vec3 top = mesh->bounds.upper;
    if (def->type != PHY_MESH_HEIGHTFIELD || point.x < 0 || point.z < 0 || point.x > top.x || point.z > top.z ||
        point.y > top.y) {
        return false;
    }
    const uint32_t column = cell_at(point.x, def->column_spacing, def->columns);
    const uint32_t row = cell_at(point.z, def->row_spacing, def->rows);
    const uint32_t half = point.x / def->column_spacing - column + point.z / def->row_spacing - row > 1;
    phy_vec3 corners[3];
    cell_corners(def, column, row, half, corners);
    make_triangle(corners, 2 * (row * ((uint32_t)def->columns - 1) + column) + half, above);
    return vec_height(point, above->corners[0], above->normal) <= 0;
}

typedef struct backend_visitor {
    const phy_mesh *mesh;
    phy_triangle_fn visit;
    void *context;
} backend_visitor;

static double visit_for_backend(const phyi_triangle *triangle, double limit, void *context) {
    const backend_visitor *caller = context;
    const vec *corners = triangle->corners;
    const phy_triangle converted = {{vec_rounded(corners[0]), vec_rounded(corners[1]), vec_rounded(corners[2])},
                                    triangle->index,
                                    phyi_mesh_material(caller->mesh, triangle->index)};
    return caller->visit(&converted, caller->context) ? limit : -1;
}

void phyi_mesh_triangles(const phy_mesh *mesh, phy_aabb box, phy_triangle_fn visit, void *context) {
    if (!mesh->hulls && boxes_overlap(&box, &mesh->bounds)) {
        const region within = region_between(vec_max(vec_from(box.lower), vec_from(mesh->bounds.lower)),
                                             vec_min(vec_from(box.upper), vec_from(mesh->bounds.upper)));
        backend_visitor caller = {mesh, visit, context};
        phyi_mesh_query(mesh, within, visit_for_backend, &caller);
    }
}
