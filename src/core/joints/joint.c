/* Creating, destroying, enabling and listing joints. */
#include "base/check.h"
#include "base/containers/sort.h"
#include "core/joints/definition.h"
#include "core/joints/validate.h"
#include "core/scene/joint_graph.h"
#include "core/scene/lists.h"
#include "core/scene/report.h"
#include "core/store/error_prefix.h"

#include <physics/backend/coordinates.h>

/* A revolute joint's angle counts whole turns. It starts on the turn that is nearest to its limits. */
static double initial_angle(const phyi_store *store, const phy_scene_joint *joint) {
    const phyi_view view = phyi_store_view(store);
    const phy_range limits = joint->axes[PHY_DOF_RX].limits;
    const double angle = phy_joint_unwrapped_twist(&view.scene, joint, 0);
    return phy_joint_unwrapped_twist(&view.scene, joint, fmin(fmax(angle, limits.lower), limits.upper));
}

phy_joint phy_joint_create(phy_world *world, const phy_joint_def *def) {
    phy_joint_def full = phy_joint_def_default(PHY_FIXED);
    if (!phyi_world_is_editable(world) || !phyi_read_def(&full, sizeof full, def, "a phy_joint_def_ function")) {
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
    phyi_joint_insert(world, slot);
    return (phy_joint){joint.id};
}

phy_status phy_joint_destroy(phy_world *world, phy_joint joint) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_joint_remove(world, slot);
    return PHY_OK;
}

bool phy_joint_is_valid(const phy_world *world, phy_joint joint) {
    return world && phyi_store_find(&world->store, PHYI_JOINT, joint.id) != PHY_NO_SLOT;
}

phy_status phy_joint_set_enabled(phy_world *world, phy_joint joint, bool enabled) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (phyi_joint_set_flag(world, slot, &world->store.joints.items[slot].enabled, enabled)) {
        phyi_joint_refresh(world, slot);
    }
    return PHY_OK;
}

phy_status phy_joint_set_collide_connected(phy_world *world, phy_joint joint, bool collide) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_JOINT, joint.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_joint_set_flag(world, slot, &world->store.joints.items[slot].collide_connected, collide);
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
            phyi_ranking_add(&ranking, &joint->id);
        }
    }
    return phyi_ranking_finish(&ranking);
}
