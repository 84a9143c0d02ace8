#include "core/image/shelf.h"

#include "geometry/geometry.h"

bool phyi_shelf_add(phyi_mesh_shelf *shelf, const phy_allocator *allocator, phy_mesh *mesh) {
    if (!mesh || phyi_shelf_find(shelf, phyi_mesh_hash(mesh))) {
        return true;
    }
    const size_t wanted = (size_t)shelf->meshes.count + 1;
    if (!phyi_table_reserve(&shelf->table, allocator, 1) || !PHYI_RESERVE(allocator, shelf->meshes, wanted)) {
        return false;
    }
    shelf->meshes.items[phyi_table_add(&shelf->table, phyi_mesh_hash(mesh), 0)].mesh = phy_mesh_retain(mesh);
    shelf->meshes.count++;
    return true;
}

phy_mesh *phyi_shelf_find(const phyi_mesh_shelf *shelf, uint64_t hash) {
    const uint32_t index = phyi_table_find(&shelf->table, hash, 0);
    return index == PHY_NO_SLOT ? NULL : shelf->meshes.items[index].mesh;
}

void phyi_shelf_clear(phyi_mesh_shelf *shelf) {
    for (uint32_t i = 0; i < shelf->meshes.count; i++) {
        phy_mesh_release(shelf->meshes.items[i].mesh);
    }
    shelf->meshes.count = 0;
    phyi_table_clear(&shelf->table);
}

void phyi_shelf_free(phyi_mesh_shelf *shelf, const phy_allocator *allocator) {
    phyi_shelf_clear(shelf);
    phyi_table_free(&shelf->table, allocator);
    phyi_free(allocator, shelf->meshes.items);
}
