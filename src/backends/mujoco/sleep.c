#include "backends/mujoco/sleep.h"

#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/control.h"
#include "backends/mujoco/collision/narrow_phase.h"
#include "backends/mujoco/collision/narrow_results.h"

static void wake(uint32_t body, void *context) {
    pmj_world *world = context;
    pmj_set_awake(world, body, true);
    world->bodies.items[body].rest = (phyi_rest){0};
}

void pmj_wake_touched(pmj_world *world, uint32_t collider) {
    pmj_worker *worker = world->workers[0];
    pmj_find_neighbours(world, worker, pmj_proxy(world, collider)->bounds, 0);
    pmj_choose_candidates(world, worker, collider, pmj_proxy(world, collider)->bounds, 0);
    for (uint32_t i = 0; i < worker->candidates.count; i++) {
        const uint32_t other = worker->candidates.items[i], body = pmj_proxy(world, other)->body;
        if (!pmj_is_awake(world, body) && pmj_add_contacts(world, worker, &world->results, collider, other)) {
            pmj_control_contacts(world, 0);
        }
        if (world->results.manifolds.count > 0) {
            wake(body, world);
        }
        pmj_clear_results(&world->results);
    }
}

static bool is_awake(uint32_t body, const void *world) {
    return pmj_is_awake(world, body);
}

static void wake_if_forced(uint32_t body, void *context) {
    const pmj_world *world = context;
    if (world->bodies.items[body].dynamic && !pmj_is_awake(world, body) && !world->bodies.items[body].rest.at_rest) {
        wake(body, context);
    }
}

void pmj_wake_unsupported(pmj_world *world, const phy_changes *changes) {
    phyi_disturb_around_edits(&world->broad_phase, world->scene, changes, is_awake, wake_if_forced, world);
}

void pmj_wake_neighbours(pmj_world *world, const phy_changes *changes) {
    phyi_wake_touched_by_edits(&world->broad_phase, world->scene, changes, wake, world);
}

static vec spin_of(const pmj_world *world, uint32_t body) {
    return body == PHY_NO_SLOT ? PMJ_ZERO : world->bodies.items[body].velocity.angular;
}

static vec relative_spin(const pmj_world *world, const phy_scene_joint *joint) {
    return vec_sub(spin_of(world, joint->body_b), spin_of(world, joint->body_a));
}

static bool keeps_awake(const pmj_world *world, uint32_t joint) {
    for (uint32_t end = 0; end < phyi_joint_end_count(&world->joint_graph, joint); end++) {
        if (world->bodies.items[phyi_joint_body(&world->joint_graph, joint, end)].kinematic_moves) {
            return true;
        }
    }
    const phy_scene_joint *record = phy_scene_joint_at(world->scene, joint);
    vec spin = relative_spin(world, record);
    for (uint32_t i = 0; i < record->term_count; i++) {
        const vec own = relative_spin(world, phy_scene_joint_at(world->scene, record->terms[i].joint));
        spin = vec_square(own) > vec_square(spin) ? own : spin;
    }
    return phyi_drive_is_at_work(record, vec_rounded(spin));
}

static void update_rest(pmj_world *world, uint32_t slot) {
    pmj_body *body = &world->bodies.items[slot];
    const pmj_quat turn = quat_multiply(body->frame.rotation, quat_inverse(body->start.rotation));
    const phyi_step_motion motion = {
        vec_rounded(vec_sub(body->frame.position, body->start.position)),
        vec_rounded(vec_scale(turn.v, turn.w < 0 ? -2 : 2)), /* exact for a body that is slow */
        vec_rounded(body->velocity.linear), vec_rounded(body->velocity.angular), body->reach};
    phyi_rest_update(&body->rest, &world->scene->sleep_thresholds, phy_scene_body_at(world->scene, slot), &motion,
                     (float)world->dt);
}

bool pmj_stays_awake(pmj_world *world, const pmj_island *island, bool keep_awake) {
    bool awake = keep_awake || !world->scene->allow_sleep;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        const uint32_t slot = world->groups.bodies.items[island->bodies.first + i];
        update_rest(world, slot);
        awake = awake || !world->bodies.items[slot].rest.at_rest;
    }
    for (uint32_t i = 0; i < island->joints.count && !awake; i++) {
        awake = keeps_awake(world, world->groups.joints.items[island->joints.first + i]);
    }
    return awake;
}
