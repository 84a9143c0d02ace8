/* Meshes by the hash of their contents. A shelf holds a reference to each. */
#ifndef PHYSICS_CORE_IMAGE_SHELF_H
#define PHYSICS_CORE_IMAGE_SHELF_H

#include "base/containers/table.h"

typedef struct phyi_shelved {
    phy_mesh *mesh;
} phyi_shelved;

typedef struct phyi_mesh_shelf {
    phyi_table table;
    PHYI_ARRAY(phyi_shelved) meshes;
} phyi_mesh_shelf;

/* Does nothing for NULL, or for a mesh like one that is there. False if there is no memory. */
bool phyi_shelf_add(phyi_mesh_shelf *shelf, const phy_allocator *allocator, phy_mesh *mesh);

/* NULL if there is none. */
phy_mesh *phyi_shelf_find(const phyi_mesh_shelf *shelf, uint64_t hash);
void phyi_shelf_clear(phyi_mesh_shelf *shelf);
void phyi_shelf_free(phyi_mesh_shelf *shelf, const phy_allocator *allocator);

#endif
