#include "core/store/mesh_table.h"

bool phyi_mesh_table_add(phyi_mesh_table *table, const phy_allocator *allocator, phy_mesh *mesh) {
    if (!mesh || phyi_mesh_table_find(table, phyi_mesh_hash(mesh))) {
        return true;
    }
    const size_t wanted = (size_t)table->meshes.count + 1;
    if (!phyi_table_reserve(&table->table, allocator, 1) || !PHYI_RESERVE(allocator, table->meshes, wanted)) {
        return false;
    }
    table->meshes.items[phyi_table_add(&table->table, phyi_mesh_hash(mesh), 0)].mesh = phy_mesh_retain(mesh);
    table->meshes.count++;
    return true;
}

phy_mesh *phyi_mesh_table_find(const phyi_mesh_table *table, uint64_t hash) {
    const uint32_t index = phyi_table_find(&table->table, hash, 0);
    return index == PHY_NO_SLOT ? NULL : table->meshes.items[index].mesh;
}

void phyi_mesh_table_clear(phyi_mesh_table *table) {
    for (uint32_t i = 0; i < table->meshes.count; i++) {
        phy_mesh_release(table->meshes.items[i].mesh);
    }
    table->meshes.count = 0;
    phyi_table_clear(&table->table);
}

void phyi_mesh_table_free(phyi_mesh_table *table, const phy_allocator *allocator) {
    phyi_mesh_table_clear(table);
    phyi_table_free(&table->table, allocator);
    phyi_free(allocator, table->meshes.items);
}

bool phyi_mesh_table_add_store(phyi_mesh_table *table, const phy_allocator *allocator, const phyi_store *store) {
    for (uint32_t slot = 0; slot < store->slots[PHYI_COLLIDER].count; slot++) {
        phy_mesh *mesh = store->scene_colliders.items[slot].shape.mesh;
        if (mesh && (!phyi_mesh_table_add(table, allocator, mesh) ||
                     !phyi_mesh_table_add(table, allocator, store->colliders.items[slot].given_shape.mesh))) {
            return false;
        }
    }
    return true;
}
