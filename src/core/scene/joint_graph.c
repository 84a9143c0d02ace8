#include "core/scene/joint_graph.h"

#include "core/scene/pair_filter.h"
#include "core/scene/sleep.h"
#include "core/store/exclusions.h"

#include <physics/backend/coordinates.h>

/* The gear or tendon that a link of phyi_joint's list belongs to. */
static uint32_t coupling_slot(uint32_t link) {
    return (link - 1) / PHY_MAX_TENDON_TERMS;
}

static uint32_t *next_coupling(phyi_store *store, uint32_t link) {
    return &store->joints.items[coupling_slot(link)].next_coupling[(link - 1) % PHY_MAX_TENDON_TERMS];
}

#define EACH_COUPLING(link, store, joint)                                                                              \
    for (uint32_t link = (store)->joints.items[joint].first_coupling; (link) != 0; (link) = *next_coupling(store, link))

static void link_terms(phyi_store *store, uint32_t slot) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    for (uint32_t i = 0; i < phy_joint_term_count(joint); i++) {
        uint32_t *first = &store->joints.items[phy_joint_term(joint, i).joint].first_coupling;
        store->joints.items[slot].next_coupling[i] = *first;
        *first = 1 + slot * PHY_MAX_TENDON_TERMS + i;
    }
}

static void unlink_terms(phyi_store *store, uint32_t slot) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    for (uint32_t i = 0; i < phy_joint_term_count(joint); i++) {
        uint32_t *link = &store->joints.items[phy_joint_term(joint, i).joint].first_coupling;
        while (coupling_slot(*link) != slot) {
            link = next_coupling(store, *link);
        }
        *link = store->joints.items[slot].next_coupling[i];
    }
}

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
    bool active = is_active_by_itself(store, joint);
    for (uint32_t i = 0; i < phy_joint_term_count(record) && active; i++) {
        active = is_active_by_itself(store, phy_joint_term(record, i).joint);
    }
    return active;
}

/* Adds `change` to the count of joints that keep its bodies from colliding, if this joint is one. Returns whether that
 * changes if they collide. */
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
    link_terms(store, joint);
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
    for (uint32_t i = 0; i < record->term_count; i++) {
        const phy_scene_joint *coupled = &world->store.scene_joints.items[record->terms[i].joint];
        phyi_body_wake(world, coupled->body_a);
        phyi_body_wake(world, coupled->body_b);
    }
}

/* A gear that becomes active engages at its joints' present positions. */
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

void phyi_joint_refresh(phy_world *world, uint32_t slot) {
    refresh(world, slot);
    EACH_COUPLING (link, &world->store, slot) {
        refresh(world, coupling_slot(link));
    }
}

void phyi_joint_move_frames(phy_world *world, uint32_t slot, phy_pose frame_a, phy_pose frame_b) {
    phyi_store *store = &world->store;
    phy_scene_joint *joint = &store->scene_joints.items[slot];
    joint->frame_a = frame_a;
    joint->frame_b = frame_b;
    if (joint->type == PHY_REVOLUTE) {
        const phyi_view view = phyi_store_view(store);
        joint->angle = phy_joint_unwrapped_twist(&view.scene, joint, joint->angle);
    }
    phyi_joint_refresh(world, slot);
    EACH_COUPLING (link, store, slot) {
        if (store->scene_joints.items[coupling_slot(link)].type == PHY_GEAR) {
            phyi_gear_engage(store, coupling_slot(link));
        }
    }
}

void phyi_joint_insert(phy_world *world, uint32_t joint) {
    const phy_scene_joint *record = &world->store.scene_joints.items[joint];
    if (phyi_joint_link(&world->store, joint)) {
        phyi_exclusion_mark(world, record->body_a, record->body_b);
    }
    refresh(world, joint);
    phyi_set_add(&world->lists[PHYI_NEW_JOINTS], joint);
}

void phyi_joints_refresh_all(phy_world *world, uint32_t body) {
    PHYI_EACH_END (end, &world->store.joint_graph, body) {
        phyi_joint_refresh(world, end / 2);
    }
}

static void remove_alone(phy_world *world, uint32_t slot) {
    phyi_store *store = &world->store;
    phyi_joint_mark(world, slot, PHYI_REPLACED);
    recount_exclusion(world, slot, -1);
    phyi_graph_unlink(&store->joint_graph, slot);
    unlink_terms(store, slot);
    store->scene_joints.items[slot] = (phy_scene_joint){0};
    phyi_slots_return(&store->slots[PHYI_JOINT], slot);
}

void phyi_joint_remove(phy_world *world, uint32_t joint) {
    const phyi_joint *own = &world->store.joints.items[joint];
    while (own->first_coupling != 0) {
        remove_alone(world, coupling_slot(own->first_coupling));
    }
    remove_alone(world, joint);
}

void phyi_joints_remove_all(phy_world *world, uint32_t body) {
    while (phyi_graph_first(&world->store.joint_graph, body) != PHY_NO_SLOT) {
        phyi_joint_remove(world, phyi_graph_first(&world->store.joint_graph, body) / 2);
    }
}

bool phyi_joint_set_flag(phy_world *world, uint32_t slot, bool *flag, bool value) {
    if (*flag == value) {
        return false;
    }
    recount_exclusion(world, slot, -1);
    *flag = value;
    recount_exclusion(world, slot, 1);
    return true;
}

void phyi_joints_unwrap_angles(phyi_store *store, uint32_t body) {
    const phyi_view view = phyi_store_view(store);
    PHYI_EACH_END (end, &store->joint_graph, body) {
        phy_scene_joint *joint = &store->scene_joints.items[end / 2];
        if (joint->type == PHY_REVOLUTE) {
            joint->angle = phy_joint_unwrapped_twist(&view.scene, joint, joint->angle);
        }
    }
}
