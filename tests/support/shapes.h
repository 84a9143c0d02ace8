/* Shapes for trials. Their meshes are released when the trial ends. */
#ifndef SUPPORT_SHAPES_H
#define SUPPORT_SHAPES_H

#include "trial.h"

/* Takes over a new mesh, which must not be NULL. */
phy_shape own_mesh(phy_mesh *mesh);

phy_shape cube(float half_size);
phy_shape box(float half_x, float half_y, float half_z);

/* The hull of an upright prism with up to 16 sides, whose corners are `radius` from its axis. */
phy_shape prism_hull(float radius, float half_height, unsigned sides);

/* A square grid of cells by cells, centred on the origin, as triangles. `height` may be NULL for a flat one. */
phy_mesh_def grid_mesh_def(size_t cells, float cell_size, float (*height)(float x, float z));
phy_shape flat_mesh(size_t cells, float cell_size);

/* The same ground as a heightfield, whose origin is at its corner: place it at grid_corner(). */
phy_mesh_def grid_heightfield_def(size_t cells, float cell_size, float (*height)(float x, float z));
phy_vec3 grid_corner(size_t cells, float cell_size);

/* Zeroed memory that is freed when the trial ends. */
void *allocate_for_trial(size_t count, size_t size);

#endif
