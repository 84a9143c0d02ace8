#include "shapes.h"

#include "expect.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PRISM_SIDES = 16
};

static void release_mesh(void *mesh) {
    phy_mesh_release(mesh);
}

void *allocate_for_trial(size_t count, size_t size) {
    void *memory = calloc(count, size);
    expect(memory != NULL);
    return release_later(free, memory);
}

phy_shape own_mesh(phy_mesh *mesh) {
    expect_ok(mesh ? PHY_OK : phy_last_error().status);
    return phy_shape_mesh(release_later(release_mesh, mesh));
}

phy_shape box(float half_x, float half_y, float half_z) {
    return phy_shape_box(phy_vec3_make(half_x, half_y, half_z));
}

phy_shape cube(float half_size) {
    return box(half_size, half_size, half_size);
}

phy_shape prism_hull(float radius, float half_height, unsigned sides) {
    phy_vec3 points[2 * MAX_PRISM_SIDES];
    expect(sides <= MAX_PRISM_SIDES);
    for (unsigned i = 0; i < sides; i++) {
        const float angle = 2 * PHY_PI * (float)i / (float)sides;
        points[2 * i] = phy_vec3_make(radius * cosf(angle), -half_height, radius * sinf(angle));
        points[2 * i + 1] = phy_vec3_make(radius * cosf(angle), half_height, radius * sinf(angle));
    }
    return own_mesh(phy_mesh_create_hull(points, 2 * sides));
}

phy_vec3 grid_corner(size_t cells, float cell_size) {
    const float half = 0.5f * (float)cells * cell_size;
    return phy_vec3_make(-half, 0, -half);
}

static phy_vec3 grid_vertex(size_t cells, float cell_size, float (*height)(float x, float z), size_t index) {
    const size_t column = index % (cells + 1);
    const size_t row = index / (cells + 1);
    phy_vec3 vertex =
        phy_vec3_add_scaled(grid_corner(cells, cell_size), phy_vec3_make((float)column, 0, (float)row), cell_size);
    vertex.y = height ? height(vertex.x, vertex.z) : 0;
    return vertex;
}

phy_mesh_def grid_mesh_def(size_t cells, float cell_size, float (*height)(float x, float z)) {
    const uint32_t side = (uint32_t)cells + 1;
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_TRIANGLES);
    def.vertex_count = side * side;
    def.triangle_count = 2 * cells * cells;
    phy_vec3 *vertices = allocate_for_trial(def.vertex_count, sizeof *vertices);
    uint32_t *indices = allocate_for_trial(3 * def.triangle_count, sizeof *indices);
    for (size_t i = 0; i < def.vertex_count; i++) {
        vertices[i] = grid_vertex(cells, cell_size, height, i);
    }
    for (size_t cell = 0; cell < cells * cells; cell++) { /* numbered as a heightfield's triangles are */
        const uint32_t first = (uint32_t)(cell / cells * side + cell % cells);
        const uint32_t halves[6] = {first, first + side, first + 1, first + 1, first + side, first + side + 1};
        memcpy(indices + 6 * cell, halves, sizeof halves);
    }
    def.vertices = vertices;
    def.indices = indices;
    return def;
}

phy_shape flat_mesh(size_t cells, float cell_size) {
    const phy_mesh_def def = grid_mesh_def(cells, cell_size, NULL);
    return own_mesh(phy_mesh_create(&def));
}

phy_mesh_def grid_heightfield_def(size_t cells, float cell_size, float (*height)(float x, float z)) {
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HEIGHTFIELD);
    def.columns = def.rows = cells + 1;
    def.column_spacing = def.row_spacing = cell_size;
    float *heights = allocate_for_trial(def.columns * def.rows, sizeof *heights);
    for (size_t i = 0; i < def.columns * def.rows; i++) {
        heights[i] = grid_vertex(cells, cell_size, height, i).y;
    }
    def.heights = heights;
    return def;
}
