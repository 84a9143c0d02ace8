/* The internal accessors of a phy_mesh: a hull, a hull set, a triangle mesh or a heightfield. Meshes are immutable
 * and reference-counted. mesh_data.h has their layout, which only geometry sees. */
#ifndef PHYSICS_GEOMETRY_SHAPES_MESH_H
#define PHYSICS_GEOMETRY_SHAPES_MESH_H

#include <physics/backend/geometry.h>

phy_mesh_type phyi_mesh_type(const phy_mesh *mesh);
const phy_mesh_def *phyi_mesh_definition(const phy_mesh *mesh);
uint64_t phyi_mesh_hash(const phy_mesh *mesh);
const phy_hull *phyi_mesh_hulls(const phy_mesh *mesh, uint32_t *count);
void phyi_mesh_triangles(const phy_mesh *mesh, phy_aabb box, phy_triangle_fn visit, void *context);

/* A triangle's own material, or NULL where the collider's applies. */
const phy_material *phyi_mesh_material(const phy_mesh *mesh, uint32_t triangle);

/* A new mesh that is this one scaled by positive factors, or a new reference to this one if they are all 1. */
phy_mesh *phyi_mesh_scaled(phy_mesh *mesh, phy_vec3 scale);

/* The saved form of a mesh without its magic number and checksum, for embedding in a saved world. */
size_t phyi_mesh_encoded_size(const phy_mesh *mesh);
void phyi_mesh_encode(const phy_mesh *mesh, void *bytes);
/* Reads exactly `size` untrusted bytes. Fails with PHY_ERROR_FORMAT or PHY_ERROR_OUT_OF_MEMORY. */
phy_mesh *phyi_mesh_decode(const void *bytes, size_t size, const phy_allocator *allocator);

#endif
