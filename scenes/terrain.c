/* Loose shapes on rolling ground made of triangles. */
#include "parts.h"

#include <math.h>
#include <stdlib.h>

#define CELL_SIZE 0.25f

enum {
    TRIANGLES_PER_BODY = 500
};

static uint32_t cells_per_side(const scene_instance *instance) {
    return (uint32_t)scene_grid_side(instance->size * TRIANGLES_PER_BODY / 2);
}

static float half_width(const scene_instance *instance) {
    return (float)cells_per_side(instance) * CELL_SIZE / 2;
}

/* Hills with small bumps, inside a rim that keeps round things from rolling off. Never below 0. */
static float ground_height(const scene_instance *instance, float x, float z) {
    const float rim = fmaxf(fabsf(x), fabsf(z)) / half_width(instance);
    const float rim_squared = rim * rim;
    return 1.5f + 1.2f * sinf(0.3f * x) * cosf(0.25f * z) + 0.1f * sinf(1.7f * x + 1.3f * z) +
           5 * rim_squared * rim_squared * rim_squared;
}

static phy_mesh *create_ground(const scene_instance *instance, phy_vec3 *vertices, uint32_t *indices) {
    const uint32_t cells = cells_per_side(instance);
    const uint32_t side = cells + 1;
    for (uint32_t index = 0; index < side * side; ++index) {
        vertices[index] = scene_grid_cell((int)index, (int)side, CELL_SIZE);
        vertices[index].y = ground_height(instance, vertices[index].x, vertices[index].z);
    }
    for (uint32_t cell = 0; cell < cells * cells; ++cell) {
        const uint32_t first = cell / cells * side + cell % cells;
        const uint32_t corners[6] = {first, first + side, first + 1, first + 1, first + side, first + side + 1};
        for (size_t corner = 0; corner < 6; ++corner) {
            indices[6 * (size_t)cell + corner] = corners[corner];
        }
    }
    return phy_mesh_create_triangles(vertices, (size_t)side * side, indices, 2 * (size_t)cells * cells);
}

static phy_vec3 place_above_ground(scene_instance *instance, int index) {
    const int side = scene_grid_side(instance->size);
    phy_vec3 position = scene_grid_cell(index, side, 1.4f * half_width(instance) / (float)side);
    position.y = ground_height(instance, position.x, position.z) + 1.5f;
    return position;
}

static void build(scene_instance *instance) {
    const size_t side = cells_per_side(instance) + 1;
    phy_vec3 *vertices = malloc(side * side * sizeof *vertices);
    uint32_t *indices = malloc(6 * side * side * sizeof *indices);
    /* Given no arrays, the library refuses the mesh, and that is recorded like any other failure. */
    phy_mesh *ground =
        vertices && indices ? create_ground(instance, vertices, indices) : phy_mesh_create_triangles(NULL, 0, NULL, 0);
    scene_expect(instance, ground != NULL);
    free(vertices);
    free(indices);

    scene_add_static(instance, "terrain", phy_shape_mesh(ground), phy_pose_identity());
    phy_mesh_release(ground);
    scene_add_loose(instance, SCENE_MIXED, place_above_ground);
}

/* All have come down from 1.5 m, and none has sunk: a centre rests 0.2 to 0.4 m up, or more on a slope or a neighbour.
 */
static bool check(const scene_instance *instance) {
    size_t count;
    phy_body *bodies = scene_list_bodies(instance->world, &count);
    float lowest = INFINITY;
    float sum = 0;
    for (size_t index = 0; index < count; ++index) {
        if (phy_body_type_of(instance->world, bodies[index]) == PHY_DYNAMIC) {
            const phy_vec3 position = phy_body_pose(instance->world, bodies[index]).position;
            const float height = position.y - ground_height(instance, position.x, position.z);
            lowest = fminf(lowest, height);
            sum += height;
        }
    }
    free(bodies);
    return count > 0 && lowest > 0.1f && sum < 0.75f * (float)instance->size;
}

const scene_type scene_terrain = {
    .name = "terrain",
    .description = "Size bodies of every convex shape on hills of 500 triangles for each",
    .default_size = 100,
    .seconds = 5,
    .camera = {{20, 24, 28}, {0, 1, 0}},
    .build = build,
    .check = check,
};
