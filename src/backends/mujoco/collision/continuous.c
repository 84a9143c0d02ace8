#include "backends/mujoco/collision/continuous.h"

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

/* A kinematic tree cannot stretch, so putting one of its bodies back would only tear it from the rest. */
void pmj_solve_continuous(pmj_world *world) {
    for (uint32_t i = 0; i < world->simulated.count; i++) {
        const uint32_t slot = world->simulated.items[i];
        phyi_path path;
        if (phy_scene_body_at(world->scene, slot)->ccd && !phyi_has_joints(&world->joint_graph, slot) &&
            phyi_clamp_motion(&world->broad_phase, world->scene, slot, solved_path, world, &path)) {
            pmj_body *body = &world->bodies.items[slot];
            body->frame = frame_advance(body->start, (pmj_spatial){vec_from(path.travel), vec_from(path.turn)}, 1);
        }
    }
}
