#include "water.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 80,          /* across the surface */
    SIDE = CELLS + 1 + 2 /* corners: those of the surface, and a ring around them that hangs down as the sides */
};

/* Near the middle, the grid is as fine as an even one of this share of its reach would be. */
static const float even_share = 0.04f;

/* Where one of the grid's lines lies along an axis on which the water runs from `lower` to `upper`. */
static float line_at(int line, float lower, float upper, float middle, float reach) {
    const float share = fminf(fmaxf((float)(line - 1) / CELLS, 0), 1), signed_share = 2 * share - 1;
    const float center = fminf(fmaxf(middle, lower), upper);
    const float end = signed_share < 0 ? fmaxf(lower, center - reach) : fminf(upper, center + reach);
    const float out = fabsf(signed_share), even = fminf(even_share * reach / fmaxf(fabsf(end - center), 1e-6f), 1);
    return out == 1 ? end : center + (end - center) * (even * out + (1 - even) * powf(out, 7));
}

typedef struct grid {
    phy_vec3 corners[SIDE * SIDE];
    uint32_t indices[6 * (SIDE - 1) * (SIDE - 1)];
} grid;

/* The sides come first, so that the surface is blended over all of them alike. */
static void list_triangles(uint32_t *indices) {
    for (int on_top = 0; on_top < 2; on_top++) {
        for (uint32_t cell = 0; cell < (SIDE - 1) * (SIDE - 1); cell++) {
            const uint32_t row = cell / (SIDE - 1), column = cell % (SIDE - 1), corner = row * SIDE + column;
            const uint32_t both[] = {corner, corner + SIDE, corner + 1, corner + 1, corner + SIDE, corner + SIDE + 1};
            if ((row > 0 && column > 0 && row < SIDE - 2 && column < SIDE - 2) == on_top) {
                memcpy(indices, both, sizeof both);
                indices += COUNT_OF(both);
            }
        }
    }
}

phy_mesh *water_mesh(const phy_world *world, phy_water water, const phy_waves *waves, const camera *eye, float reach) {
    const phy_water_settings settings = phy_water_settings_of(world, water);
    const phy_aabb box = settings.bounds;
    const phy_pose pose = phy_body_pose(world, phy_water_body(world, water));
    const phy_vec3 middle = phy_pose_untransform(pose, eye->target);
    grid *mesh = malloc(sizeof *mesh);
    if (!mesh) {
        return NULL;
    }
    float xs[SIDE], zs[SIDE];
    for (int line = 0; line < SIDE; line++) {
        xs[line] = line_at(line, box.lower.x, box.upper.x, middle.x, reach);
        zs[line] = line_at(line, box.lower.z, box.upper.z, middle.z, reach);
    }
    for (uint32_t corner = 0; corner < SIDE * SIDE; corner++) {
        const uint32_t row = corner / SIDE, column = corner % SIDE;
        phy_vec3 point = {xs[column], box.upper.y, zs[row]};
        if (row == 0 || column == 0 || row == SIDE - 1 || column == SIDE - 1) {
            const bool is_side =
                point.x == box.lower.x || point.x == box.upper.x || point.z == box.lower.z || point.z == box.upper.z;
            point.y = is_side ? fmaxf(box.lower.y, box.upper.y - eye->distance) : point.y;
        } else if (waves) {
            /* Waves fade where the cells are too wide to show them. */
            const float cell = fmaxf(xs[column + 1] - xs[column - 1], zs[row + 1] - zs[row - 1]) / 2;
            const float height = phy_water_sample_at(world, water, phy_pose_transform(pose, point), waves).depth;
            point.y += height * fminf(fmaxf(2 - 3 * cell / settings.wavelength, 0), 1);
        }
        mesh->corners[corner] = point;
    }
    list_triangles(mesh->indices);
    phy_mesh *made =
        phy_mesh_create_triangles(mesh->corners, COUNT_OF(mesh->corners), mesh->indices, COUNT_OF(mesh->indices) / 3);
    free(mesh);
    return made;
}
