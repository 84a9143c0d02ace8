#include "backends/mujoco/collision/continuous.h"

#include "backends/mujoco/collision/colliders.h"
#include "backends/support/continuous.h"

static phyi_path solved_path(uint32_t slot, const void *context) {
    const pmj_world *world = context;
    const pmj_body *body = &world->bodies.items[slot];
    const bool simulated = body->order != PHY_NO_SLOT;
    const pmj_frame start = simulated ? body->start : body->frame;
    const pmj_spatial velocity = simulated ? frame_velocity_between(start, body->frame, world->dt) : body->velocity;
    return (phyi_path){{start.position.x, start.position.y, start.position.z},
                       frame_rounded(pmj_body_origin(body, start), PMJ_ZERO).rotation,
                       vec_rounded(body->principal.position),
                       vec_rounded(vec_scale(velocity.linear, world->dt)),
                       vec_rounded(vec_scale(velocity.angular, world->dt))};
}

/* A joint that this opens is held by rows in the next step, which close it again. */
static void take_path(pmj_world *world, uint32_t slot, const phyi_path *path) {
    pmj_body *body = &world->bodies.items[slot];
    const phy_quat solved = frame_rounded(pmj_body_origin(body, body->frame), PMJ_ZERO).rotation;
    body->frame = frame_advance(body->start, (pmj_spatial){vec_from(path->travel), vec_from(path->turn)}, 1);
    const phy_quat stopped = frame_rounded(pmj_body_origin(body, body->frame), PMJ_ZERO).rotation;
    body->velocity.angular = vec_from(
        phyi_carry_spin(phy_scene_body_at(world->scene, slot), solved, stopped, vec_rounded(body->velocity.angular)));
}

static void guard(pmj_world *world, const phyi_surroundings *around, uint32_t slot, phyi_path path) {
    pmj_body *body = &world->bodies.items[slot];
    phy_vec3 velocity = vec_rounded(body->velocity.linear);
    if (phyi_guard_level(around, slot, phyi_has_joints(&world->joint_graph, slot), &path, &velocity)) {
        take_path(world, slot, &path);
        body->velocity.linear = vec_from(velocity);
    }
}

static void measure_depths(pmj_world *world) {
    for (uint32_t i = 0; i < world->simulated.count; i++) {
        world->bodies.items[world->simulated.items[i]].depth = 0;
    }
    for (uint32_t i = 0; i < world->results.manifolds.count; i++) {
        const pmj_manifold *manifold = &world->results.manifolds.items[i];
        if (!world->bodies.items[manifold->bodies[1]].dynamic) {
            pmj_body *body = &world->bodies.items[manifold->bodies[0]];
            body->depth = (float)greater(body->depth, -manifold->gap);
        }
    }
}

static bool may_tunnel(const pmj_world *world, uint32_t slot, const phyi_path *path) {
    PHYI_EACH_ACTIVE_COLLIDER (collider, world->scene, slot) {
        const phyi_extent *extent = &pmj_proxy(world, collider)->extent;
        if (phyi_may_tunnel(extent->inner_radius, phy_vec3_length(path->travel) + phyi_extent_swing(extent, path->turn),
                            world->bodies.items[slot].depth)) {
            return true;
        }
    }
    return false;
}

static void clamp_if_deflected(pmj_world *world, const phyi_surroundings *around, uint32_t slot) {
    phyi_path path = solved_path(slot, world);
    /* A rebound shows in the velocity before it moves the body, so the path is taken to be straight. */
    const phy_vec3 velocity = phy_vec3_scale(path.travel, (float)(1 / world->dt));
    if (!phyi_has_joints(&world->joint_graph, slot) && phyi_is_deflected(around, slot, path.travel, (float)world->dt) &&
        phyi_clamp_deflected(around, slot, velocity, (float)world->dt, solved_path, world, &path)) {
        take_path(world, slot, &path);
        guard(world, around, slot, path);
    }
}

void pmj_solve_continuous(pmj_world *world) {
    const phyi_surroundings around = phyi_broad_phase_surroundings(&world->broad_phase, world->scene);
    measure_depths(world);
    for (uint32_t i = 0; i < world->simulated.count; i++) {
        const uint32_t slot = world->simulated.items[i];
        const phyi_path path = solved_path(slot, world);
        if (may_tunnel(world, slot, &path)) {
            guard(world, &around, slot, path);
        }
    }
    for (uint32_t i = 0; i < world->simulated.count; i++) {
        const uint32_t slot = world->simulated.items[i];
        clamp_if_deflected(world, &around, slot);
        if (phy_scene_body_at(world->scene, slot)->ccd) {
            phyi_path path = solved_path(slot, world);
            if (phyi_clamp_motion(&around, slot, solved_path, world, &path)) {
                take_path(world, slot, &path);
                guard(world, &around, slot, path);
            }
        }
    }
}
