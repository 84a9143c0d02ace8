#include "backends/mujoco/sleep.h"

#include "backends/mujoco/collision/broad_phase.h"
#include "backends/mujoco/collision/narrow_phase.h"
#include "backends/mujoco/collision/narrow_results.h"

/* An island sleeps when no point of it has passed this speed for this long; m/s and s. */
static const double sleep_speed = 0.8 * PHY_SLEEP_SPEED, sleep_time = 0.5;

/* A small body's spin counts as if it were this large, in metres. */
static const double least_sleep_radius = 0.2;

void pmj_wake_touched(pmj_world *world, uint32_t collider) {
    const pmj_slots *candidates = pmj_find_candidates(world, collider, world->colliders.items[collider].box);
    for (size_t i = 0; i < candidates->count; i++) {
        const uint32_t other = candidates->items[i], body = phy_scene_collider_at(world->scene, other)->body;
        if (world->bodies.items[body].dynamic && !pmj_is_awake(world, body) &&
            pmj_add_contacts(world, world->workers[0], &world->results, collider, other)) {
            pmj_set_awake(world, body, true);
            world->bodies.items[body].rest_time = 0;
        }
        pmj_clear_results(&world->results);
    }
}

/* An awake body finds its neighbours when it steps. The others look for the sleepers that they have landed on now. */
void pmj_wake_neighbours(pmj_world *world, const phy_changes *changes) {
    const uint32_t arriving = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | PHY_CHANGE_SHAPE | PHY_CHANGE_FILTER;
    const phy_scene *scene = world->scene;
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        const phy_change change = changes->colliders[i];
        const phy_scene_collider *collider = phy_scene_collider_at(scene, change.slot);
        if ((change.what & arriving) && collider->active && !world->bodies.items[collider->body].dynamic) {
            pmj_wake_touched(world, change.slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        const phy_change change = changes->bodies[i];
        if ((change.what & (PHY_CHANGE_POSE | PHY_CHANGE_FILTER)) && world->bodies.items[change.slot].active &&
            !pmj_is_awake(world, change.slot)) {
            for (PMJ_EACH_COLLIDER(collider, scene, change.slot)) {
                pmj_wake_touched(world, collider);
            }
        }
    }
}

static bool is_joined_to_mover(const pmj_world *world, const pmj_island *island) {
    for (uint32_t i = 0; i < island->joints.count; i++) {
        const uint32_t *bodies = world->joints.items[world->island_joints.items[island->joints.first + i]].bodies;
        for (int end = 0; end < PMJ_JOINT_ENDS; end++) {
            if (bodies[end] != PHY_NO_SLOT && world->bodies.items[bodies[end]].kinematic_moves) {
                return true;
            }
        }
    }
    return false;
}

static bool is_slow(const pmj_body *body) {
    const double radius = greater(body->radius, least_sleep_radius);
    return vec_length(body->velocity.linear) + vec_length(body->velocity.angular) * radius <= sleep_speed;
}

bool pmj_stays_awake(pmj_world *world, const pmj_island *island, bool keep_awake) {
    const bool may_rest = !keep_awake && world->scene->allow_sleep && !is_joined_to_mover(world, island);
    bool awake = false;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        const uint32_t slot = world->island_bodies.items[island->bodies.first + i];
        pmj_body *body = &world->bodies.items[slot];
        const bool rests = may_rest && phy_scene_body_at(world->scene, slot)->allow_sleep && is_slow(body);
        body->rest_time = rests ? body->rest_time + world->dt : 0;
        awake |= body->rest_time < sleep_time;
    }
    return awake;
}
