#include "backends/mujoco/bodies.h"

static const pmj_spatial still = {{0, 0, 0}, {0, 0, 0}};

static void read_velocity(pmj_body *body, const phy_scene_body *record) {
    const pmj_spatial velocity = {vec_from(record->state.linear_velocity), vec_from(record->state.angular_velocity)};
    body->velocity = body->dynamic ? velocity : still;
    body->energy_error = (pmj_energy_error){0, 0};
    body->kick = still;
}

void pmj_read_state(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    const phy_scene_body *record = phy_scene_body_at(world->scene, body);
    own->frame = frame_multiply(frame_from(record->state.pose), own->principal);
    own->predicted = still;
    own->cache.count = 0;
    read_velocity(own, record);
}

void pmj_change_body(pmj_world *world, phy_change change) {
    pmj_body *body = &world->bodies.items[change.slot];
    const phy_scene_body *record = phy_scene_body_at(world->scene, change.slot);
    if (change.what & PHY_CHANGE_REMOVED) {
        body->active = false;
        pmj_set_awake(world, change.slot, false);
    }
    if (change.what & PHY_CHANGE_ADDED) {
        *body = (pmj_body){
            .active = true, .principal = PMJ_IDENTITY, .dynamic = record->type == PHY_DYNAMIC, .order = PHY_NO_SLOT};
    }
    if (!body->active) {
        return;
    }
    /* A static body's mass means nothing, so its frame is its origin. */
    if ((change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_MASS)) && record->type != PHY_STATIC) {
        body->principal = frame_from((phy_pose){record->mass.center, record->mass.inertia_rotation});
    }
    if (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_MASS | PHY_CHANGE_POSE)) {
        pmj_read_state(world, change.slot);
    } else if (change.what & (PHY_CHANGE_VELOCITY | PHY_CHANGE_LOCKS)) {
        const pmj_spatial before = spatial_along(body->velocity, body->kick, -1);
        read_velocity(body, record);
        if (!(change.what & (PHY_CHANGE_ASSIGNED | PHY_CHANGE_LOCKS))) {
            body->kick = spatial_along(body->velocity, before, -1);
        }
    }
    if (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_AWAKE)) {
        pmj_set_awake(world, change.slot, body->dynamic && record->awake);
        body->rest = (phyi_rest){0};
        body->velocity = record->awake ? body->velocity : still;
    }
}
