/* A set of meshes by the hash of their contents, which is how a snapshot refers to them. It retains each. */
#ifndef PHYSICS_CORE_STORE_MESH_TABLE_H
#define PHYSICS_CORE_STORE_MESH_TABLE_H

#include "core/store/store.h"

typedef struct phyi_mesh_entry {
    phy_mesh *mesh;
} phyi_mesh_entry;

typedef struct phyi_mesh_table {
    phyi_table table;
    PHYI_ARRAY(phyi_mesh_entry) meshes;
} phyi_mesh_table;

/* Does nothing for NULL, or for a hash that is already there. False if there is no memory. */
bool phyi_mesh_table_add(phyi_mesh_table *table, const phy_allocator *allocator, phy_mesh *mesh);

/* Adds the meshes of all the colliders, both scaled and unscaled. False if there is no memory. */
bool phyi_mesh_table_add_store(phyi_mesh_table *table, const phy_allocator *allocator, const phyi_store *store);

/* NULL if there is none. */
phy_mesh *phyi_mesh_table_find(const phyi_mesh_table *table, uint64_t hash);
void phyi_mesh_table_clear(phyi_mesh_table *table);
void phyi_mesh_table_free(phyi_mesh_table *table, const phy_allocator *allocator);

#endif
