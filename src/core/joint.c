/* Creating, destroying, enabling and disabling joints. */
#include "base/check.h"
#include "base/containers/sort.h"
#include "core/bodies.h"
#include "core/exclusions.h"
#include "core/joints.h"

#include <physics/backend/coordinates.h>

static bool body_is_active(const phyi_store *store, uint32_t body) {
    return body == PHY_NO_SLOT || store->scene_bodies.items[body].active;
}

static bool is_active_by_itself(const phyi_store *store, uint32_t slot) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    return store->joints.items[slot].enabled && body_is_active(store, joint->body_a) &&
           body_is_active(store, joint->body_b);
}

bool phyi_joint_is_active(const phyi_store *store, uint32_t joint) {
    const phy_scene_joint *record = &store->scene_joints.items[joint];
    return is_active_by_itself(store, joint) &&
           (record->type != PHY_GEAR ||
            (is_active_by_itself(store, record->joint_a) && is_active_by_itself(store, record->joint_b)));
}

/* Counts a joint for or against its bodies' exclusion, if it makes one. Returns whether that changes if they collide.
 */
static bool count_exclusion(phyi_store *store, uint32_t slot, int change) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    const phyi_joint *own = &store->joints.items[slot];
    return own->enabled && !own->collide_connected && joint->body_a != PHY_NO_SLOT && joint->body_a != joint->body_b &&
           phyi_exclusion_count_joints(store, joint->body_a, joint->body_b, change);
}

static void recount_exclusion(phy_world *world, uint32_t slot, int change) {
    if (count_exclusion(&world->store, slot, change)) {
        const phy_scene_joint *joint = &world->store.scene_joints.items[slot];
        phyi_exclusion_mark(world, joint->body_a, joint->body_b);
    }
}

bool phyi_joint_link(phyi_store *store, uint32_t joint) {
    const phy_scene_joint *record = &store->scene_joints.items[joint];
    phyi_graph_link(&store->joint_graph, joint, record->body_a, record->body_b);
    return count_exclusion(store, joint, 1);
}

void phyi_gear_engage(phyi_store *store, uint32_t gear) {
    phy_scene_joint *joint = &store->scene_joints.items[gear];
    const phyi_view view = phyi_store_view(store);
    const float value =
        fminf(fmaxf(phy_joint_coordinate(&view.scene, joint, PHY_DOF_MAIN), -PHYI_LARGEST), PHYI_LARGEST);
    joint->axes[PHY_DOF_MAIN].limits = (phy_range){value, value};
}

void phyi_joint_mark(phy_world *world, uint32_t joint, uint32_t what) {
    const phy_scene_joint *record = &world->store.scene_joints.items[joint];
    phyi_world_mark(world, PHYI_JOINT, joint, what);
    phyi_body_wake(world, record->body_a);
    phyi_body_wake(world, record->body_b);
}

/* Hands a joint to the backend anew, or takes it away. A gear that comes into action meshes where its joints are. */
static void refresh(phy_world *world, uint32_t slot) {
    phyi_store *store = &world->store;
    phy_scene_joint *joint = &store->scene_joints.items[slot];
    const bool was_active = joint->active;
    joint->active = phyi_joint_is_active(store, slot);
    if (joint->type == PHY_GEAR && !was_active) {
        phyi_gear_engage(store, slot);
    }
    if (!joint->active) {
        store->joints.items[slot].report = (phy_joint_report){0};
    }
    phyi_joint_mark(world, slot, PHYI_REPLACED);
}

static bool is_gear_on(const phyi_store *store, uint32_t gear, uint32_t joint) {
    const phy_scene_joint *record = &store->scene_joints.items[gear];
    return record->joint_a == joint || record->joint_b == joint;
}

static void refresh_with_gears(phy_world *world, uint32_t slot) {
    const phyi_store *store = &world->store;
    refresh(world, slot);
    const phy_joint_type type = store->scene_joints.items[slot].type;
    if (type == PHY_REVOLUTE || type == PHY_PRISMATIC) {
        PHYI_EACH_END (end, &store->joint_graph, store->scene_joints.items[slot].body_b) {
            if (is_gear_on(store, end / 2, slot)) {
                refresh(world, end / 2);
            }
        }
    }
}

void phyi_joints_refresh_all(phy_world *world, uint32_t body) {
    PHYI_EACH_END (end, &world->store.joint_graph, body) {
        refresh_with_gears(world, end / 2);
    }
}

/* A revolute joint starts on the turn that is nearest to its limits. */
static double initial_angle(const phyi_store *store, const phy_scene_joint *joint) {
    const phyi_view view = phyi_store_view(store);
    const phy_range limits = joint->axes[PHY_DOF_RX].limits;
    const double angle = phy_joint_unwrapped_twist(&view.scene, joint, 0);
    return phy_joint_unwrapped_twist(&view.scene, joint, fmin(fmax(angle, limits.lower), limits.upper));
}

phy_joint phy_joint_create(phy_world *world, const phy_joint_def *def) {
    phy_joint_def full = phy_joint_def_default(PHY_FIXED);
    if (!phyi_world_exists(world) || !phyi_read_def(&full, sizeof full, def, "a phy_joint_def_ function")) {
        phyi_report_about(world, "joint", NULL);
        return (phy_joint){0};
    }
    phyi_store *store = &world->store;
    const phyi_caps *caps = phyi_binding_caps(world->binding);
    phy_scene_joint joint;
    phyi_joint own;
    if (!phyi_joint_from_def(store, &full, &joint, &own) || !phyi_joint_check(&joint) ||
        !phyi_joint_check_plane(store, &joint) || !phyi_caps_allow_joint(caps, &joint) ||
        !phyi_caps_allow_loops(caps, store, &world->allocator, joint.body_a, joint.body_b) ||
        phyi_world_make_room(world, PHYI_JOINT) != PHY_OK) {
        phyi_error_prefix_joint_between(store, joint.body_a, joint.body_b);
        phyi_report(world);
        return (phy_joint){0};
    }
    joint.id = phyi_store_issue(store, PHYI_JOINT);
    joint.angle = joint.type == PHY_REVOLUTE ? initial_angle(store, &joint) : 0;
    const uint32_t slot = phyi_id_slot(joint.id);
    store->scene_joints.items[slot] = joint;
    store->joints.items[slot] = own;
    if (phyi_joint_link(store, slot)) {
        phyi_exclusion_mark(world, joint.body_a, joint.body_b);
    }
    refresh(world, slot);
    phyi_set_add(&world->lists[PHYI_NEW_JOINTS], slot);
    return (phy_joint){joint.id};
}

static void remove_alone(phy_world *world, uint32_t slot) {
    phyi_store *store = &world->store;
    phyi_joint_mark(world, slot, PHYI_REPLACED);
    recount_exclusion(world, slot, -1);
    phyi_graph_unlink(&store->joint_graph, slot);
    store->scene_joints.items[slot] = (phy_scene_joint){0};
    phyi_slots_return(&store->slots[PHYI_JOINT], slot);
}

void phyi_joint_remove(phy_world *world, uint32_t joint) {
    const phyi_store *store = &world->store;
    const uint32_t body = store->scene_joints.items[joint].body_b;
    const phy_joint_type type = store->scene_joints.items[joint].type;
    remove_alone(world, joint);
    uint32_t end =
        type == PHY_REVOLUTE || type == PHY_PRISMATIC ? phyi_graph_first(&store->joint_graph, body) : PHY_NO_SLOT;
    while (end != PHY_NO_SLOT) {
        if (is_gear_on(store, end / 2, joint)) {
            remove_alone(world, end / 2);
            end = phyi_graph_first(&store->joint_graph, body); /* both of a gear's ends may be in this list */
        } else {
            end = phyi_graph_next(&store->joint_graph, end);
        }
    }
}

void phyi_joints_remove_all(phy_world *world, uint32_t body) {
    while (phyi_graph_first(&world->store.joint_graph, body) != PHY_NO_SLOT) {
        phyi_joint_remove(world, phyi_graph_first(&world->store.joint_graph, body) / 2);
    }
}

phy_status phy_joint_destroy(phy_world *world, phy_joint joint) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_joint_remove(world, slot);
    return PHY_OK;
}

bool phy_joint_is_valid(const phy_world *world, phy_joint joint) {
    return world && phyi_store_find(&world->store, PHYI_JOINT, joint.id) != PHY_NO_SLOT;
}

/* Changes one of the two flags that decide whether a joint keeps its bodies from colliding. Returns whether it did. */
static bool set_collision_flag(phy_world *world, uint32_t slot, bool *flag, bool value) {
    if (*flag == value) {
        return false;
    }
    recount_exclusion(world, slot, -1);
    *flag = value;
    recount_exclusion(world, slot, 1);
    return true;
}

phy_status phy_joint_set_enabled(phy_world *world, phy_joint joint, bool enabled) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (set_collision_flag(world, slot, &world->store.joints.items[slot].enabled, enabled)) {
        refresh_with_gears(world, slot);
    }
    return PHY_OK;
}

phy_status phy_joint_set_collide_connected(phy_world *world, phy_joint joint, bool collide) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    set_collision_flag(world, slot, &world->store.joints.items[slot].collide_connected, collide);
    return PHY_OK;
}

size_t phy_world_joints(const phy_world *world, phy_joint *out, size_t capacity) {
    return phyi_world_list(world, PHYI_JOINT, out, capacity);
}

size_t phy_body_joints(const phy_world *world, phy_body body, phy_joint *out, size_t capacity) {
    if (!phyi_check_world_list(world, out, capacity) || !phyi_body_of(world, body)) {
        return 0;
    }
    phyi_ranking ranking = {out, capacity, sizeof *out, phyi_id_precedes, 0};
    PHYI_EACH_END (end, &world->store.joint_graph, phyi_id_slot(body.id)) {
        const phy_scene_joint *joint = &world->store.scene_joints.items[end / 2];
        if (joint->body_a != joint->body_b || end % 2 == 0) {
            phyi_ranking_offer(&ranking, &joint->id);
        }
    }
    return phyi_ranking_finish(&ranking);
}
