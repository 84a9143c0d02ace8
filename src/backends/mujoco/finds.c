#include "backends/mujoco/finds.h"

void pmj_clear_finds(pmj_finds *finds) {
    finds->patches.count = finds->points.count = finds->passages.count = finds->pair_count = 0;
    finds->abandoned = false;
}

void pmj_begin_batch_finds(pmj_world *world, uint32_t count) {
    PMJ_RESIZE(world->allocator, world->batch_finds, count);
    for (uint32_t i = 0; i < count; i++) {
        pmj_finds *finds = &world->batch_finds.items[i];
        pmj_clear_finds(finds);
        PMJ_RESERVE(world->allocator, finds->patches, 1); /* or a game's first missed contact would allocate */
        PMJ_RESERVE(world->allocator, finds->points, 1);
    }
}

static void append_finds(pmj_world *world, const pmj_finds *finds) {
    pmj_finds *all = &world->found;
    for (size_t i = 0; i < finds->patches.count; i++) {
        pmj_patch *patch = PMJ_APPEND(world->allocator, all->patches);
        *patch = finds->patches.items[i];
        patch->first_point += (uint32_t)all->points.count;
    }
    for (size_t i = 0; i < finds->points.count; i++) {
        *PMJ_APPEND(world->allocator, all->points) = finds->points.items[i];
    }
    for (size_t i = 0; i < finds->passages.count; i++) {
        *PMJ_APPEND(world->allocator, all->passages) = finds->passages.items[i];
    }
    all->pair_count += finds->pair_count;
}

void pmj_gather_batch_finds(pmj_world *world) {
    for (size_t i = 0; i < world->batch_finds.count; i++) {
        append_finds(world, &world->batch_finds.items[i]);
    }
}

static void release(pmj_finds *finds, const phy_allocator *allocator) {
    PMJ_RELEASE(allocator, finds->patches);
    PMJ_RELEASE(allocator, finds->points);
    PMJ_RELEASE(allocator, finds->passages);
}

void pmj_release_finds(pmj_world *world) {
    release(&world->found, world->allocator);
    for (size_t i = 0; i < world->batch_finds.capacity; i++) {
        release(&world->batch_finds.items[i], world->allocator);
    }
    PMJ_RELEASE(world->allocator, world->batch_finds);
}
