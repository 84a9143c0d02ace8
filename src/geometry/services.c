/* The table of geometry functions that the core hands to every backend. */
#include "geometry/geometry.h"

const phy_geometry_services phyi_geometry_services = {
    .mesh_type = phyi_mesh_type,
    .mesh_hash = phyi_mesh_hash,
    .mesh_hulls = phyi_mesh_hulls,
    .mesh_triangles = phyi_mesh_triangles,
    .bounds = phyi_shape_bounds,
    .inner_radius = phyi_shape_inner_radius,
    .collide = phyi_collide,
    .time_of_impact = phyi_time_of_impact,
    .tree_create = phyi_tree_create,
    .tree_destroy = phyi_tree_destroy,
    .tree_reserve = phyi_tree_reserve,
    .tree_insert = phyi_tree_insert,
    .tree_remove = phyi_tree_remove,
    .tree_move = phyi_tree_move,
    .tree_set_box = phyi_tree_set_box,
    .tree_rebuild = phyi_tree_rebuild,
    .tree_box = phyi_tree_box,
    .tree_query = phyi_tree_query,
    .collide_again = phyi_collide_again,
    .mesh_definition = phyi_mesh_definition,
    .collide_in_plane = phyi_collide_in_plane,
};
