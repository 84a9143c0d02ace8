#include "backends/mujoco/commit.h"

#include "backends/mujoco/bodies.h"
#include "backends/mujoco/collision/broad_phase.h"
#include "backends/mujoco/joints.h"
#include "backends/mujoco/sleep.h"
#include "backends/mujoco/tasks.h"

static void reserve(pmj_world *world) {
    const phy_scene *scene = world->scene;
    pmj_reserve_workers(world, 1);
    PMJ_RESIZE(world->allocator, world->bodies, scene->body_slots);
    PMJ_RESIZE(world->allocator, world->awake, scene->body_slots / 64 + 1);
    PMJ_RESIZE(world->allocator, world->colliders, scene->collider_slots);
    PMJ_RESIZE(world->allocator, world->joints, scene->joint_slots);
    if (!world->host->geometry->tree_reserve(world->tree, (uint32_t)world->colliders.capacity)) {
        pmj_fail(PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}

static void change_colliders(pmj_world *world, const phy_changes *changes) {
    const uint32_t moving = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | PHY_CHANGE_SHAPE;
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        if (changes->colliders[i].what & PHY_CHANGE_REMOVED) {
            pmj_remove_collider(world, changes->colliders[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        const phy_change change = changes->colliders[i];
        if ((change.what & moving) && phy_scene_collider_at(world->scene, change.slot)->active) {
            pmj_measure_collider(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        const bool fell_asleep = (change.what & PHY_CHANGE_AWAKE) && !pmj_is_awake(world, change.slot);
        if (((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_MASS)) || fell_asleep) &&
            world->bodies.items[change.slot].active) {
            for (PMJ_EACH_COLLIDER(collider, world->scene, change.slot)) {
                pmj_measure_collider(world, collider);
            }
        }
    }
}

static bool any_change(const phy_change *changes, uint32_t count, uint32_t bits) {
    for (uint32_t i = 0; i < count; i++) {
        if (changes[i].what & bits) {
            return true;
        }
    }
    return false;
}

static bool changes_objects(const phy_changes *changes) {
    const uint32_t existence = PHY_CHANGE_ADDED | PHY_CHANGE_REMOVED;
    return changes->collider_count > 0 ||
           any_change(changes->bodies, changes->body_count, existence | PHY_CHANGE_MASS | PHY_CHANGE_LOCKS) ||
           any_change(changes->joints, changes->joint_count, existence | PHY_CHANGE_LIMITS);
}

void pmj_commit(pmj_world *world, const phy_changes *changes) {
    reserve(world);
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        if (changes->joints[i].what & PHY_CHANGE_REMOVED) {
            pmj_remove_joint(world, changes->joints[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        pmj_change_body(world, changes->bodies[i]);
    }
    pmj_change_joints(world, changes);
    change_colliders(world, changes);
    if (world->populated) {
        pmj_wake_neighbours(world, changes);
    }
    world->populated = true;
    world->revision += changes_objects(changes);
    world->native_is_current = false;
}
