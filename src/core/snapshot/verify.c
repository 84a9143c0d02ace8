#include "core/snapshot/verify.h"

#include "base/check.h"
#include "core/joints/axes.h"
#include "core/joints/validate.h"
#include "core/scene/joint_graph.h"
#include "core/snapshot/format.h"
#include "core/store/planar.h"
#include "core/store/validate.h"

#include <physics/backend/coordinates.h>

/* A derived value, such as the velocity toward a far target, may pass the API's limit of 1e12, but not this one. */
#define LARGEST_DERIVED 1e30f

static bool is_finite(phy_vec3 v) {
    return fabsf(v.x) + fabsf(v.y) + fabsf(v.z) <= 3 * LARGEST_DERIVED;
}

static bool is_positive(phy_vec3 v) {
    return v.x > 0 && v.y > 0 && v.z > 0;
}

static bool is_rotation(phy_quat rotation) {
    return phyi_is_pose((phy_pose){.rotation = rotation});
}

static bool is_pose(phy_pose pose) {
    return is_finite(pose.position) && is_rotation(pose.rotation);
}

static bool is_state(const phy_body_state *state) {
    return is_pose(state->pose) && is_finite(state->linear_velocity) && is_finite(state->angular_velocity);
}

static bool is_wrench(phyi_wrench wrench) {
    return phyi_is_vector(wrench.force) && phyi_is_vector(wrench.torque);
}

static bool is_mass(const phy_mass_properties *mass) {
    return mass->mass >= 1 / LARGEST_DERIVED && mass->mass <= LARGEST_DERIVED && is_finite(mass->center) &&
           is_positive(mass->inertia) && is_rotation(mass->inertia_rotation);
}

static bool exists(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    return phyi_store_id(store, kind, slot) != 0;
}

static bool verify_node(phyi_store *store, uint32_t slot) {
    const phyi_node *node = &store->nodes.items[slot];
    return ((node->parent == PHY_NO_SLOT || exists(store, PHYI_NODE, node->parent)) && is_pose(node->local) &&
            is_pose(node->initial) && is_pose(node->world.pose) && is_finite(node->scale) && is_positive(node->scale) &&
            is_finite(node->world.scale) && is_positive(node->world.scale)) ||
           PHYI_REFUSE("its parent, pose or scale is impossible");
}

static bool verify_body(phyi_store *store, uint32_t slot) {
    phy_scene_body *body = &store->scene_bodies.items[slot];
    const phyi_body *own = &store->bodies.items[slot];
    if (!exists(store, PHYI_NODE, own->node) || store->nodes.items[own->node].body != PHY_NO_SLOT) {
        return PHYI_REFUSE("it has no node of its own");
    }
    store->nodes.items[own->node].body = slot;
    body->locks = phyi_effective_locks(store, own->locks);
    const bool moves_as_its_type = (!body->awake || (body->active && body->type == PHY_DYNAMIC)) &&
                                   (body->type != PHY_STATIC || !phyi_body_is_moving(body)) &&
                                   (own->kinematic_mode == PHYI_AT_REST ||
                                    (body->type == PHY_KINEMATIC && (uint32_t)own->kinematic_mode <= PHYI_ARRIVED));
    return phyi_body_check(body, own) &&
           ((moves_as_its_type && is_state(&body->state) && is_state(&own->initial) &&
             is_pose(store->histories.items[slot].previous) &&
             store->histories.items[slot].moved_step <= store->step_count && is_mass(&body->mass) &&
             is_finite(own->given_linear_velocity) && is_finite(own->given_angular_velocity) &&
             is_wrench(own->call_load) && is_wrench(own->step_load)) ||
            PHYI_REFUSE("its motion, mass or load is impossible"));
}

static bool verify_collider(phyi_store *store, uint32_t slot) {
    phy_scene_collider *collider = &store->scene_colliders.items[slot];
    const phyi_collider *own = &store->colliders.items[slot];
    if (!exists(store, PHYI_BODY, collider->body)) {
        return PHYI_REFUSE("it has no body");
    }
    const phy_scene_body *body = &store->scene_bodies.items[collider->body];
    collider->active = body->active && !own->is_trigger;
    return phyi_collider_check(collider, own, body->type) && phyi_check_scale("scale", own->scale) &&
           (phyi_shape_extrude(own->given_shape).type == collider->shape.type ||
            PHYI_REFUSE("its two shapes differ in type")) &&
           phyi_check_dimension(store, &own->given_shape) && phyi_check_dimension(store, &collider->shape);
}

/* Whether the joints that a gear or tendon couples exist, and give it its bodies. */
static bool has_its_joints(const phyi_store *store, const phy_scene_joint *joint) {
    const phy_scene_joint *joints = store->scene_joints.items;
    for (uint32_t i = 0; i < phy_joint_term_count(joint); i++) {
        const uint32_t slot = phy_joint_term(joint, i).joint;
        if (!exists(store, PHYI_JOINT, slot) || !phyi_joint_type_is_axial(joints[slot].type)) {
            return false;
        }
    }
    if (joint->type == PHY_GEAR) {
        const phy_scene_axis *held = &joint->axes[PHY_DOF_MAIN];
        return joint->body_a == joints[joint->joint_a].body_b && joint->body_b == joints[joint->joint_b].body_b &&
               held->limits.lower == held->limits.upper && !held->driven;
    }
    return joint->joint_a == PHY_NO_SLOT && joint->joint_b == PHY_NO_SLOT &&
           (joint->type != PHY_TENDON ||
            (joint->body_a == joint->body_b && joint->body_b == joints[joint->terms[0].joint].body_b));
}

static bool verify_joint(phyi_store *store, uint32_t slot) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    const phyi_joint *own = &store->joints.items[slot];
    return phyi_check_enum("type", (int)joint->type, PHY_TENDON) && phyi_joint_check(joint) &&
           (((joint->body_a == PHY_NO_SLOT || exists(store, PHYI_BODY, joint->body_a)) &&
             exists(store, PHYI_BODY, joint->body_b) && has_its_joints(store, joint) &&
             fabs(joint->angle) + fabs(own->initial_angle) <= (double)LARGEST_DERIVED) ||
            PHYI_REFUSE("its bodies, joints or angle are impossible"));
}

bool phyi_snapshot_verify(phyi_store *store) {
    static bool (*const verifiers[PHYI_KIND_COUNT])(phyi_store *, uint32_t) = {verify_node, verify_body,
                                                                               verify_collider, verify_joint};
    if (!phyi_check_world_settings(store)) {
        return PHYI_MALFORMED("%s", phy_last_error().message);
    }
    if (!(store->remainder >= 0 && store->remainder <= store->dt && store->blend >= 0 && store->blend <= 1) ||
        store->last_serial > PHYI_LAST_SERIAL || store->step_count > UINT64_MAX / 2 ||
        store->dt_step > store->step_count || !(store->dt_time >= 0 && isfinite(store->dt_time))) {
        return PHYI_MALFORMED("its time or its count of ids is impossible");
    }
    for (phyi_kind kind = PHYI_NODE; kind < PHYI_KIND_COUNT; kind++) {
        for (uint32_t slot = 0; slot < store->slots[kind].count; slot++) {
            if (exists(store, kind, slot) && !verifiers[kind](store, slot)) {
                return PHYI_MALFORMED("%s %u: %s", phyi_kind_name(kind), slot, phy_last_error().message);
            }
        }
    }
    for (uint32_t slot = 0; slot < store->slots[PHYI_JOINT].count; slot++) {
        if (exists(store, PHYI_JOINT, slot)) {
            store->scene_joints.items[slot].active = phyi_joint_is_active(store, slot);
            phyi_joint_link(store, slot);
        }
    }
    return true;
}
