/* Builds a mesh's static BVH, top-down by median splits. That makes the number of nodes known in advance and the
 * height logarithmic. A leaf holds one hull, a few triangles, or a square tile of a heightfield's cells. */
#include "geometry/shapes/mesh_data.h"

static uint32_t leaf_count(uint32_t count, uint32_t per_leaf) {
    return (count + per_leaf - 1) / per_leaf;
}

/* About half of `count`, rounded down to whole leaves. */
static uint32_t half_in_leaves(uint32_t count, uint32_t per_leaf) {
    return leaf_count(count, per_leaf) / 2 * per_leaf;
}

static void join_nodes(phy_mesh *mesh, uint32_t node, uint32_t pair) {
    mesh->nodes[node] =
        (phyi_bvh_node){phy_aabb_union(mesh->nodes[pair].box, mesh->nodes[pair + 1].box), {pair, pair + 1}};
}

static phy_aabb element_bounds(const phy_mesh *mesh, uint32_t index) {
    if (mesh->hulls) {
        return mesh->hulls[index].bounds;
    }
    phy_vec3 corners[3];
    phyi_mesh_corners(&mesh->def, index, corners);
    return box_of_triangle(corners);
}

static uint32_t elements_per_leaf(const phy_mesh *mesh) {
    return mesh->hulls ? 1 : PHYI_LEAF_TRIANGLES;
}

static phyi_bvh_node make_leaf(phy_mesh *mesh, const phyi_bvh_item *items, uint32_t first, uint32_t count) {
    if (mesh->hulls) {
        return (phyi_bvh_node){mesh->hulls[items[first].id].bounds, {items[first].id, PHYI_NO_NODE}};
    }
    phy_aabb box = box_empty();
    for (uint32_t i = first; i < first + count; i++) {
        phyi_leaf_triangle *triangle = &mesh->triangles[i];
        triangle->index = items[i].id;
        phyi_mesh_corners(&mesh->def, triangle->index, triangle->corners);
        box = phy_aabb_union(box, box_of_triangle(triangle->corners));
    }
    return (phyi_bvh_node){box, {first, PHYI_NO_NODE}};
}

/* This and build_tiles fill in `node` and its subtree. Descendants take the nodes from `unused` on, with siblings
 * adjacent. Both return the next unused node. */
static uint32_t build_elements(phy_mesh *mesh, uint32_t node, uint32_t unused, phyi_bvh_item *items, uint32_t first,
                               uint32_t count) {
    if (count <= elements_per_leaf(mesh)) {
        mesh->nodes[node] = make_leaf(mesh, items, first, count);
        return unused;
    }
    const uint32_t split = half_in_leaves(count, elements_per_leaf(mesh));
    phyi_bvh_partition(items + first, count, split);
    uint32_t end = build_elements(mesh, unused, unused + 2, items, first, split);
    end = build_elements(mesh, unused + 1, end, items, first + split, count - split);
    join_nodes(mesh, node, unused);
    return end;
}

static uint32_t build_tiles(phy_mesh *mesh, uint32_t node, uint32_t unused, phyi_cells cells) {
    const uint32_t columns = cells.end_column - cells.first_column;
    const uint32_t rows = cells.end_row - cells.first_row;
    if (columns <= PHYI_TILE_CELLS && rows <= PHYI_TILE_CELLS) {
        phy_aabb box = box_empty();
        for (uint32_t row = cells.first_row; row <= cells.end_row; row++) {
            for (uint32_t column = cells.first_column; column <= cells.end_column; column++) {
                box = box_with(box, phyi_grid_point(&mesh->def, column, row));
            }
        }
        const uint32_t tag = cells.first_row * (uint32_t)mesh->def.columns + cells.first_column;
        mesh->nodes[node] = (phyi_bvh_node){box, {tag, PHYI_NO_NODE}};
        return unused;
    }
    phyi_cells low = cells;
    phyi_cells high = cells;
    if (columns > rows) {
        low.end_column = high.first_column = cells.first_column + half_in_leaves(columns, PHYI_TILE_CELLS);
    } else {
        low.end_row = high.first_row = cells.first_row + half_in_leaves(rows, PHYI_TILE_CELLS);
    }
    const uint32_t end = build_tiles(mesh, unused + 1, build_tiles(mesh, unused, unused + 2, low), high);
    join_nodes(mesh, node, unused);
    return end;
}

static bool build_heightfield_bvh(phy_mesh *mesh) {
    const phyi_cells all = {0, 0, (uint32_t)mesh->def.columns - 1, (uint32_t)mesh->def.rows - 1};
    const size_t tiles = (size_t)leaf_count(all.end_column, PHYI_TILE_CELLS) * leaf_count(all.end_row, PHYI_TILE_CELLS);
    mesh->nodes = phyi_mesh_array(mesh, 2 * tiles, sizeof *mesh->nodes);
    return mesh->nodes && build_tiles(mesh, 0, 1, all) > 0;
}

static bool build_element_bvh(phy_mesh *mesh) {
    const uint32_t count = (uint32_t)(mesh->hulls ? mesh->def.hull_count : mesh->def.triangle_count);
    mesh->nodes = phyi_mesh_array(mesh, 2 * (size_t)leaf_count(count, elements_per_leaf(mesh)), sizeof *mesh->nodes);
    mesh->triangles = mesh->nodes ? phyi_mesh_array(mesh, mesh->hulls ? 0 : count, sizeof *mesh->triangles) : NULL;
    phyi_bvh_item *items = mesh->triangles ? phyi_mesh_array(mesh, count, sizeof *items) : NULL;
    if (!items) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i] = phyi_bvh_item_of(element_bounds(mesh, i), i);
    }
    build_elements(mesh, 0, 1, items, 0, count);
    phyi_mesh_free_array(mesh, items);
    return true;
}

phy_status phyi_mesh_build_bvh(phy_mesh *mesh) {
    if (!(mesh->def.type == PHY_MESH_HEIGHTFIELD ? build_heightfield_bvh(mesh) : build_element_bvh(mesh))) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    mesh->bounds = mesh->nodes[0].box;
    return PHY_OK;
}
