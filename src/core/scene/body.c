/* Creating bodies, and their settings. Poses and velocities are in motion.c, and destruction in destroy.c. */
#include "base/check.h"
#include "core/scene/joint_graph.h"
#include "core/scene/kinematic.h"
#include "core/scene/lists.h"
#include "core/scene/mass.h"
#include "core/scene/node.h"
#include "core/scene/overlap_user_data.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/scene/transform.h"
#include "core/store/contacts.h"
#include "core/store/hierarchy.h"
#include "core/store/validate.h"

void phy_body_def_init(phy_body_def *def, size_t size, phy_body_type type) {
    const phy_body_def full = {.type = type,
                               .pose = phy_pose_identity(),
                               .gravity_scale = 1,
                               .max_linear_speed = 500,
                               .max_angular_speed = 200,
                               .allow_sleep = true,
                               .enabled = true,
                               .awake = true,
                               .hit_speed = INFINITY};
    phyi_write_def(def, size, &full, sizeof full);
}

/* A copy of a body's two records. An edit is made on the copy, and stored only if it passes every check. */
typedef struct draft {
    uint32_t slot;
    phy_scene_body body;
    phyi_body own;
} draft;

static bool is_allowed(const phy_world *world, const draft *edit) {
    return phyi_body_check(&edit->body, &edit->own) &&
           phyi_caps_allow_body(phyi_binding_caps(world->binding), &edit->body, &edit->own);
}

static void store_draft(phy_world *world, const draft *edit) {
    world->store.scene_bodies.items[edit->slot] = edit->body;
    world->store.bodies.items[edit->slot] = edit->own;
    world->has_stay_or_hit_events =
        world->has_stay_or_hit_events || edit->own.stay_events || edit->own.hit_speed < INFINITY;
}

static draft draft_from_def(const phy_world *world, const phy_body_def *def) {
    draft made = {.body = {.state = {phy_pose_identity(), def->linear_velocity, def->angular_velocity},
                           .type = def->type,
                           .active = def->enabled,
                           .allow_sleep = def->allow_sleep,
                           .ccd = def->ccd,
                           .locks = phyi_effective_locks(&world->store, def->locks),
                           .linear_damping = def->linear_damping,
                           .angular_damping = def->angular_damping,
                           .gravity_scale = def->gravity_scale,
                           .max_linear_speed = def->max_linear_speed,
                           .max_angular_speed = def->max_angular_speed,
                           .first_collider = PHY_NO_SLOT},
                  .own = {.last_collider = PHY_NO_SLOT,
                          .locks = def->locks,
                          .stay_events = def->stay_events,
                          .hit_speed = def->hit_speed,
                          .mass = def->mass,
                          .initial = {.pose = phy_pose_identity()},
                          .user_data = def->user_data}};
    return made;
}

/* Wakes a body that has just been created, enabled or given a type, or for a kinematic one keeps its velocities. */
static void start_motion(phy_world *world, uint32_t slot) {
    phy_scene_body *body = &world->store.scene_bodies.items[slot];
    phyi_body_apply_locks(body);
    body->awake = body->active && body->type == PHY_DYNAMIC;
    phyi_world_mark_placed(world, slot);
    phyi_kinematic_keep_velocity(world, slot);
    phyi_world_mark(world, PHYI_BODY, slot, PHYI_REPLACED);
}

static phy_body add_body(phy_world *world, const phy_body_def *def) {
    phyi_store *store = &world->store;
    draft made = draft_from_def(world, def);
    const phy_node_def node = {sizeof node, def->parent, def->pose, {1, 1, 1}, def->name, def->user_data};
    if (!is_allowed(world, &made) ||
        !phyi_check_velocities(store, def->type, def->linear_velocity, def->angular_velocity) ||
        phyi_world_make_room(world, PHYI_BODY) != PHY_OK || phyi_node_add(world, &node, &made.own.node) != PHY_OK) {
        return (phy_body){0};
    }
    made.body.id = phyi_store_issue(store, PHYI_BODY);
    made.slot = phyi_id_slot(made.body.id);
    made.body.state.pose = store->nodes.items[made.own.node].world.pose;
    store->nodes.items[made.own.node].body = made.slot;
    store->nodes.items[made.own.node].initial = made.body.state.pose;
    store->histories.items[made.slot] = (phyi_body_history){.previous = made.body.state.pose};
    store_draft(world, &made);
    phyi_body_update_mass(world, made.slot, PHY_NO_SLOT);
    start_motion(world, made.slot);
    if (!def->awake && !phyi_body_is_moving(&made.body) && phyi_body_may_sleep(world, &made.body)) {
        store->scene_bodies.items[made.slot].awake = false;
    }
    phyi_set_add(&world->lists[PHYI_MOVED_BODIES], made.slot);
    return (phy_body){made.body.id};
}

phy_body phy_body_create(phy_world *world, const phy_body_def *def) {
    phy_body_def full = phy_body_def_default(PHY_DYNAMIC);
    const bool readable =
        phyi_world_is_editable(world) && phyi_read_def(&full, sizeof full, def, "phy_body_def_default");
    const phy_body body = readable ? add_body(world, &full) : (phy_body){0};
    if (body.id == 0) {
        phyi_report_about(world, "body", full.name);
    }
    return body;
}

bool phy_body_is_valid(const phy_world *world, phy_body body) {
    return world && phyi_store_find(&world->store, PHYI_BODY, body.id) != PHY_NO_SLOT;
}

static draft draft_at(const phy_world *world, uint32_t slot) {
    return (draft){slot, world->store.scene_bodies.items[slot], world->store.bodies.items[slot]};
}

static bool begin_edit(const phy_world *world, phy_body body, draft *edit) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot != PHY_NO_SLOT) {
        *edit = draft_at(world, slot);
    }
    return slot != PHY_NO_SLOT;
}

/* `what` is 0 for a setting that only the core uses. */
static phy_status end_edit(phy_world *world, const draft *edit, uint32_t what) {
    if (!is_allowed(world, edit)) {
        return phyi_report_object(world, PHYI_BODY, edit->slot);
    }
    store_draft(world, edit);
    if (what != 0) {
        phyi_world_mark(world, PHYI_BODY, edit->slot, what);
        phyi_body_wake(world, edit->slot);
    }
    return PHY_OK;
}

void phy_body_read_definition(const phy_world *world, phy_body body, phy_body_def *def, size_t size) {
    phy_body_def full = {.pose = phy_pose_identity()};
    if (phyi_body_of(world, body)) {
        const draft now = draft_at(world, phyi_id_slot(body.id));
        const phyi_node *node = &world->store.nodes.items[now.own.node];
        const phyi_frame parent = phyi_node_frame(&world->store, node->parent);
        full = (phy_body_def){.type = now.body.type,
                              .parent = {phyi_store_id(&world->store, PHYI_NODE, node->parent)},
                              .pose = phyi_frame_local(&parent, now.body.state.pose),
                              .linear_velocity = now.body.state.linear_velocity,
                              .angular_velocity = now.body.state.angular_velocity,
                              .mass = now.own.mass_overridden ? now.body.mass.mass : now.own.mass,
                              .linear_damping = now.body.linear_damping,
                              .angular_damping = now.body.angular_damping,
                              .gravity_scale = now.body.gravity_scale,
                              .max_linear_speed = now.body.max_linear_speed,
                              .max_angular_speed = now.body.max_angular_speed,
                              .locks = now.own.locks,
                              .ccd = now.body.ccd,
                              .allow_sleep = now.body.allow_sleep,
                              .name = phyi_node_name(node),
                              .user_data = now.own.user_data,
                              .enabled = now.body.active,
                              .awake = now.body.awake || now.body.type != PHY_DYNAMIC,
                              .stay_events = now.own.stay_events,
                              .hit_speed = now.own.hit_speed};
    }
    phyi_write_def(def, size, &full, sizeof full);
}

phy_node phy_body_node(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    return (phy_node){slot == PHY_NO_SLOT ? 0 : world->store.nodes.items[world->store.bodies.items[slot].node].id};
}

const char *phy_body_name(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    return slot == PHY_NO_SLOT ? "" : phyi_body_name(&world->store, slot);
}

uint64_t phy_body_user_data(const phy_world *world, phy_body body) {
    const uint32_t slot = phyi_resolve(world, PHYI_BODY, body.id);
    return slot == PHY_NO_SLOT ? 0 : world->store.bodies.items[slot].user_data;
}

phy_body_type phy_body_type_of(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record ? record->type : PHY_DYNAMIC;
}

bool phy_body_is_enabled(const phy_world *world, phy_body body) {
    const phy_scene_body *record = phyi_body_of(world, body);
    return record && record->active;
}

size_t phy_world_bodies(const phy_world *world, phy_body *out, size_t capacity) {
    return phyi_world_list(world, PHYI_BODY, out, capacity);
}

/* Gives a body a new type or enabled state, which the backend sees as a new body with new colliders and joints. */
static void replace_body(phy_world *world, uint32_t slot, phy_body_type type, bool enabled) {
    phyi_store *store = &world->store;
    phy_scene_body *body = &store->scene_bodies.items[slot];
    phyi_body_wake_with_neighbors(world, slot);
    body->type = type;
    body->active = enabled;
    if (type == PHY_STATIC) {
        phyi_body_stop(body);
    }
    phyi_body_update_mass(world, slot, PHY_NO_SLOT);
    start_motion(world, slot);
    phyi_transform_follow_body(world, store->bodies.items[slot].node, body->state.pose, PHYI_TRAVEL);
    PHYI_EACH_COLLIDER (collider, store, slot) {
        store->scene_colliders.items[collider].active = enabled && !store->colliders.items[collider].is_trigger;
        phyi_world_mark(world, PHYI_COLLIDER, collider, PHYI_REPLACED);
    }
    phyi_joints_refresh_all(world, slot);
    phyi_contacts_remove_impossible(store, slot);
    phyi_world_mark_moved(world, slot);
}

static bool can_become(phy_world *world, uint32_t slot, phy_body_type type) {
    phyi_store *store = &world->store;
    if (!phyi_check_enum("type", (int)type, PHY_KINEMATIC)) {
        return false;
    }
    PHYI_EACH_COLLIDER (collider, store, slot) {
        if (!phyi_check_shape_on(&store->scene_colliders.items[collider].shape, type, false)) {
            return false;
        }
    }
    phy_scene_body *body = &store->scene_bodies.items[slot];
    const phy_body_type old = body->type;
    body->type = type;
    const bool allowed =
        phyi_caps_allow_loops(phyi_binding_caps(world->binding), store, &world->allocator, PHY_NO_SLOT, PHY_NO_SLOT);
    body->type = old;
    return allowed;
}

phy_status phy_body_set_type(phy_world *world, phy_body body, phy_body_type type) {
    const phy_scene_body *record = phyi_body_to_edit(world, body);
    if (!record) {
        return phyi_last_status();
    }
    if (!can_become(world, phyi_id_slot(body.id), type)) {
        return phyi_report_object(world, PHYI_BODY, phyi_id_slot(body.id));
    }
    if (record->type != type) {
        replace_body(world, phyi_id_slot(body.id), type, record->active);
    }
    return PHY_OK;
}

phy_status phy_body_set_enabled(phy_world *world, phy_body body, bool enabled) {
    const phy_scene_body *record = phyi_body_to_edit(world, body);
    if (!record) {
        return phyi_last_status();
    }
    const uint32_t slot = phyi_id_slot(body.id);
    if (record->active != enabled) {
        phyi_kinematic_drop_target(&world->store, slot);
        replace_body(world, slot, record->type, enabled);
    }
    return PHY_OK;
}

phy_status phy_body_set_damping(phy_world *world, phy_body body, float linear, float angular) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.body.linear_damping = linear;
    edit.body.angular_damping = angular;
    return end_edit(world, &edit, PHY_CHANGE_SETTINGS);
}

phy_status phy_body_set_gravity_scale(phy_world *world, phy_body body, float scale) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.body.gravity_scale = scale;
    return end_edit(world, &edit, PHY_CHANGE_SETTINGS);
}

phy_status phy_body_set_speed_limits(phy_world *world, phy_body body, float linear, float angular) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.body.max_linear_speed = linear;
    edit.body.max_angular_speed = angular;
    return end_edit(world, &edit, PHY_CHANGE_SETTINGS);
}

phy_status phy_body_set_locks(phy_world *world, phy_body body, uint32_t locks) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.own.locks = locks;
    edit.body.locks = phyi_effective_locks(&world->store, locks);
    phyi_body_apply_locks(&edit.body);
    return end_edit(world, &edit, PHY_CHANGE_LOCKS | (edit.body.type == PHY_DYNAMIC ? PHY_CHANGE_VELOCITY : 0u));
}

phy_status phy_body_set_ccd(phy_world *world, phy_body body, bool ccd) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.body.ccd = ccd;
    return end_edit(world, &edit, PHY_CHANGE_SETTINGS);
}

phy_status phy_body_set_allow_sleep(phy_world *world, phy_body body, bool allow) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.body.allow_sleep = allow;
    return end_edit(world, &edit, PHY_CHANGE_SETTINGS);
}

phy_status phy_body_set_stay_events(phy_world *world, phy_body body, bool report) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.own.stay_events = report;
    return end_edit(world, &edit, 0);
}

phy_status phy_body_set_hit_speed(phy_world *world, phy_body body, float speed) {
    draft edit;
    if (!begin_edit(world, body, &edit)) {
        return phyi_last_status();
    }
    edit.own.hit_speed = speed;
    return end_edit(world, &edit, 0);
}

phy_status phy_body_set_user_data(phy_world *world, phy_body body, uint64_t user_data) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_BODY, body.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    world->store.bodies.items[slot].user_data = user_data;
    phyi_overlaps_defer_user_data(world, body, user_data);
    return PHY_OK;
}
