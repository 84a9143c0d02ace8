/* A dynamic AABB tree, for broad phases and world queries. Leaves can be inserted, moved and removed one at a time,
 * or changed in bulk and the tree rebuilt. <physics/backend/geometry.h> describes the functions that backends also
 * get. */
#ifndef PHYSICS_GEOMETRY_TREE_DYNAMIC_TREE_H
#define PHYSICS_GEOMETRY_TREE_DYNAMIC_TREE_H

#include <physics/backend/geometry.h>

/* Out of memory, these two return NULL and false without calling phyi_fail. */
phy_tree *phyi_tree_create(const phy_allocator *allocator);
bool phyi_tree_reserve(phy_tree *tree, uint32_t leaf_count);
void phyi_tree_destroy(phy_tree *tree);

uint32_t phyi_tree_insert(phy_tree *tree, phy_aabb box, uint32_t tag);
void phyi_tree_remove(phy_tree *tree, uint32_t leaf);
void phyi_tree_move(phy_tree *tree, uint32_t leaf, phy_aabb box);
phy_aabb phyi_tree_box(const phy_tree *tree, uint32_t leaf);

/* Removes every leaf and keeps the memory. */
void phyi_tree_clear(phy_tree *tree);

/* Bulk changes. phyi_tree_add and phyi_tree_set_box leave the tree invalid until phyi_tree_rebuild; in between, only
 * those two may be called. */
uint32_t phyi_tree_add(phy_tree *tree, phy_aabb box, uint32_t tag);
void phyi_tree_set_box(phy_tree *tree, uint32_t leaf, phy_aabb box);
void phyi_tree_rebuild(phy_tree *tree);

void phyi_tree_query(const phy_tree *tree, phy_aabb box, phy_tree_fn visit, void *context);

/* Returns how far the cast still needs to go: `max_distance` to carry on, less after a hit, or a negative to stop. */
typedef float (*phyi_tree_cast_fn)(uint32_t tag, float max_distance, void *context);

/* Visits, roughly nearest first, the leaves that a box hits as it moves along a unit direction. For a ray, the box
 * is the ray's origin. max_distance may be infinite. */
void phyi_tree_cast(const phy_tree *tree, phy_aabb box, phy_vec3 direction, float max_distance, phyi_tree_cast_fn visit,
                    void *context);

#endif
