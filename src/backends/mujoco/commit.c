#include "backends/mujoco/commit.h"

#include "backends/mujoco/bodies.h"
#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/joints.h"
#include "backends/mujoco/sleep.h"
#include "backends/mujoco/workers.h"

static void reserve(pmj_world *world) {
    const phy_scene *scene = world->scene;
    pmj_reserve_workers(world, 1);
    PMJ_RESIZE(world->allocator, world->bodies, scene->body_slots);
    PMJ_RESIZE(world->allocator, world->awake, scene->body_slots / 64 + 1);
    PMJ_RESIZE(world->allocator, world->collider_frames, scene->collider_slots);
    PMJ_RESIZE(world->allocator, world->joints, scene->joint_slots);
    pmj_check_memory(phyi_broad_phase_reserve(&world->broad_phase, scene));
}

static void change_colliders(pmj_world *world, const phy_changes *changes) {
    const uint32_t moving = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | PHY_CHANGE_SHAPE;
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        if (changes->colliders[i].what & PHY_CHANGE_REMOVED) {
            phyi_broad_phase_remove(&world->broad_phase, changes->colliders[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        const phy_change change = changes->colliders[i];
        if ((change.what & moving) && phy_scene_collider_at(world->scene, change.slot)->active) {
            pmj_set_proxy(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        const bool fell_asleep = (change.what & PHY_CHANGE_AWAKE) && !pmj_is_awake(world, change.slot);
        if (((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_MASS)) || fell_asleep) &&
            world->bodies.items[change.slot].active) {
            PHYI_EACH_ACTIVE_COLLIDER (collider, world->scene, change.slot) {
                pmj_set_proxy(world, collider);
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
    const uint32_t motion = PHY_CHANGE_POSE | PHY_CHANGE_VELOCITY | PHY_CHANGE_AWAKE;
    return changes->collider_count > 0 || changes->exclusion_count > 0 ||
           any_change(changes->bodies, changes->body_count, ~motion) ||
           any_change(changes->joints, changes->joint_count, ~(uint32_t)PHY_CHANGE_TARGET);
}

void pmj_commit(pmj_world *world, const phy_changes *changes) {
    reserve(world);
    pmj_wake_unsupported(world, changes);
    for (uint32_t i = 0; i < changes->body_count; i++) {
        pmj_change_body(world, changes->bodies[i]);
    }
    pmj_change_joints(world, changes);
    change_colliders(world, changes);
    pmj_wake_neighbours(world, changes);
    world->revision += changes_objects(changes);
    world->native_is_current = false;
}
