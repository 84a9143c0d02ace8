#include "backends/support/sleep.h"

#include "base/values.h"

#include <stdlib.h>

/* The first window is the thresholds' time, and may double this many times. */
static const uint16_t most_failures = 3;

/* m: a smaller body counts as this large, since its spin is plain to see however slowly its surface moves. */
static const float least_reach = 0.1f;

/* rad/s: a servo that stopped at the speed at which a small body may sleep would be visibly short of its target. */
static const float servo_rest_rate = 0.02f;

void phyi_rest_update(phyi_rest *rest, const phy_sleep_thresholds *thresholds, const phy_scene_body *body,
                      const phyi_step_motion *motion, float dt) {
    const float reach = motion->reach > least_reach ? motion->reach : least_reach;
    const float spare_speed = thresholds->speed - phy_vec3_length(motion->angular_velocity) * reach;
    const float squared = spare_speed * spare_speed;
    if (!body->allow_sleep || !(spare_speed > 0) ||
        phy_vec3_dot(motion->linear_velocity, motion->linear_velocity) >= squared ||
        phy_vec3_dot(motion->travel, motion->travel) >= squared * dt * dt) {
        *rest = (phyi_rest){0};
        return;
    }
    const float wanted_steps = thresholds->time * (float)(1 << rest->failures) / dt;
    const uint32_t steps = wanted_steps > 2 ? (uint32_t)(wanted_steps + 0.5f) : 2;
    const float u = ((float)rest->steps + 0.5f) / (float)steps, weight = u * (1 - u) * (2 * u - 1);
    rest->travel = phy_vec3_add_scaled(rest->travel, motion->travel, weight);
    rest->turn = phy_vec3_add_scaled(rest->turn, motion->turn, weight);
    if (++rest->steps >= steps) {
        const float window = (float)steps * dt,
                    sum = phy_vec3_length(rest->travel) + phy_vec3_length(rest->turn) * reach;
        const bool steady = 60 * sum < thresholds->acceleration * window * window;
        *rest = (phyi_rest){.failures = (uint16_t)(rest->failures + (!steady && rest->failures < most_failures)),
                            .at_rest = steady};
    }
}

bool phyi_rest_is_sound(const phyi_rest *rest) {
    return phyi_is_vector(rest->travel) && phyi_is_vector(rest->turn) && rest->failures <= most_failures &&
           rest->at_rest <= 1;
}

bool phyi_drive_is_at_work(const phy_scene_joint *joint, phy_vec3 relative_spin) {
    const bool turns = phy_vec3_length(relative_spin) > servo_rest_rate;
    for (int dof = 0; dof < PHY_DOF_COUNT; dof++) {
        const phy_scene_axis *axis = &joint->axes[dof];
        if (axis->driven && ((axis->damping > 0 && axis->target.velocity != 0) || (axis->stiffness > 0 && turns))) {
            return true;
        }
    }
    return false;
}

static int compare_changes(const void *a, const void *b) {
    const uint32_t first = ((const phy_change *)a)->slot, second = ((const phy_change *)b)->slot;
    return (first > second) - (first < second);
}

static bool was_added(const phy_changes *changes, uint32_t body) {
    const phy_change key = {body, 0};
    const phy_change *found = changes->body_count > 0
                                  ? bsearch(&key, changes->bodies, changes->body_count, sizeof key, compare_changes)
                                  : NULL;
    return found && (found->what & PHY_CHANGE_ADDED);
}

typedef struct edit_search {
    const phyi_broad_phase *broad_phase;
    const phy_scene *scene;
    const phy_changes *changes;
    phyi_wake_fn wake;
    void *context;
    uint32_t collider; /* the one that was edited */
} edit_search;

static bool disturb_body(uint32_t slot, void *context) {
    const edit_search *search = context;
    const phyi_proxy *proxies = search->broad_phase->proxies.items;
    if (proxies[slot].body != proxies[search->collider].body) {
        search->wake(proxies[slot].body, search->context);
    }
    return true;
}

static void disturb_around(edit_search search, phyi_moves_fn moves, uint32_t collider) {
    const phyi_proxy *proxy = &search.broad_phase->proxies.items[collider];
    if (proxy->present && !moves(proxy->body, search.context)) {
        search.collider = collider;
        phyi_broad_phase_query(search.broad_phase, proxy->bounds, false, disturb_body, &search);
    }
}

void phyi_disturb_around_edits(const phyi_broad_phase *broad_phase, const phy_scene *scene, const phy_changes *changes,
                               phyi_moves_fn moves, phyi_wake_fn disturb, void *context) {
    const edit_search search = {broad_phase, scene, changes, disturb, context, PHY_NO_SLOT};
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        disturb_around(search, moves, changes->colliders[i].slot);
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        if (changes->bodies[i].what & (PHY_CHANGE_POSE | PHY_CHANGE_FILTER)) {
            PHYI_EACH_ACTIVE_COLLIDER (collider, scene, changes->bodies[i].slot) {
                disturb_around(search, moves, collider);
            }
        }
    }
}

static phy_pose stored_pose(const phy_scene *scene, const phy_scene_collider *collider) {
    return phy_pose_multiply(phy_scene_body_at(scene, collider->body)->state.pose, collider->pose);
}

static bool wake_if_touched(uint32_t slot, void *context) {
    const edit_search *search = context;
    const phy_scene *scene = search->scene;
    const phy_scene_collider *edited = phy_scene_collider_at(scene, search->collider),
                             *other = phy_scene_collider_at(scene, slot);
    const phy_scene_body *body = phy_scene_body_at(scene, other->body);
    phy_manifold manifold;
    if (body->type == PHY_DYNAMIC && !body->awake && !was_added(search->changes, other->body) &&
        phy_scene_collides(scene, search->collider, slot) &&
        search->broad_phase->host->geometry->collide(&edited->shape, stored_pose(scene, edited), &other->shape,
                                                     stored_pose(scene, other), PHY_PART_DISTANCE, &manifold, 1) > 0) {
        search->wake(other->body, search->context);
    }
    return true;
}

static void wake_touched(edit_search search, uint32_t collider) {
    const phyi_proxy *proxy = &search.broad_phase->proxies.items[collider];
    const phy_scene_body *body = phy_scene_body_at(search.scene, proxy->body);
    if (body->type != PHY_DYNAMIC || !(body->awake || was_added(search.changes, proxy->body))) {
        search.collider = collider;
        phyi_broad_phase_query(search.broad_phase, proxy->bounds, false, wake_if_touched, &search);
    }
}

void phyi_wake_touched_by_edits(const phyi_broad_phase *broad_phase, const phy_scene *scene, const phy_changes *changes,
                                phyi_wake_fn wake, void *context) {
    const edit_search search = {broad_phase, scene, changes, wake, context, PHY_NO_SLOT};
    for (uint32_t i = 0; i < changes->collider_count; i++) {
        if (changes->colliders[i].what != PHY_CHANGE_REMOVED) {
            wake_touched(search, changes->colliders[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->body_count; i++) {
        if (changes->bodies[i].what & (PHY_CHANGE_POSE | PHY_CHANGE_FILTER)) {
            PHYI_EACH_ACTIVE_COLLIDER (collider, scene, changes->bodies[i].slot) {
                wake_touched(search, collider);
            }
        }
    }
}
