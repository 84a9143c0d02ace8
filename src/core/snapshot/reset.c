/* phy_world_reset: returning each object to the state that it had at its first commit. */
#include "core/scene/joint_graph.h"
#include "core/scene/kinematic.h"
#include "core/scene/lists.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/hierarchy.h"

#include <physics/backend/coordinates.h>

static void reset_body(phy_world *world, uint32_t slot, bool committed) {
    phy_scene_body *body = &world->store.scene_bodies.items[slot];
    phyi_body *own = &world->store.bodies.items[slot];
    if (committed) {
        body->state = own->initial;
        body->awake =
            body->active && body->type == PHY_DYNAMIC && !(own->initially_asleep && phyi_body_may_sleep(world, body));
    }
    if (body->type == PHY_STATIC) {
        phyi_body_stop(body);
    }
    phyi_body_apply_locks(body);

    own->call_load = own->step_load = (phyi_wrench){0};
    own->supports = 0;
    world->store.histories.items[slot].previous = body->state.pose;
    world->store.histories.items[slot].moved_step = 0;
}

/* Parents come before their children. */
static void reset_node(phy_world *world, uint32_t slot) {
    phyi_store *store = &world->store;
    phyi_node *node = &store->nodes.items[slot];
    const phyi_frame parent = phyi_node_frame(store, node->parent);
    if (node->body == PHY_NO_SLOT) {
        node->local = node->committed ? node->initial : node->local;
        node->world = phyi_frame_child(&parent, node->local, node->scale);
    } else {
        reset_body(world, node->body, node->committed);
        const phy_scene_body *body = &store->scene_bodies.items[node->body];
        if (body->type != PHY_KINEMATIC || node->committed) { /* a kinematic body gets back the target that it had */
            node->world.pose = body->type == PHY_KINEMATIC && body->active ? node->initial : body->state.pose;
        }
        node->local = phyi_frame_local(&parent, node->world.pose);
        phyi_kinematic_resume(world, node->body);
    }
}

static void reset_joints(phyi_store *store) {
    const phyi_view view = phyi_store_view(store);
    for (uint32_t slot = 0; slot < view.scene.joint_slots; slot++) {
        phy_scene_joint *joint = &store->scene_joints.items[slot];
        phyi_joint *own = &store->joints.items[slot];
        own->report = (phy_joint_report){0};
        if (joint->id != 0 && joint->type == PHY_REVOLUTE) {
            joint->angle =
                phy_joint_unwrapped_twist(&view.scene, joint, own->committed ? own->initial_angle : joint->angle);
        }
    }
    for (uint32_t slot = 0; slot < view.scene.joint_slots; slot++) {
        if (store->scene_joints.items[slot].id != 0 && store->scene_joints.items[slot].type == PHY_GEAR) {
            phyi_gear_engage(store, slot);
        }
    }
}

phy_status phy_world_reset(phy_world *world) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_reset");
    if (status != PHY_OK) {
        return status;
    }
    phyi_store *store = &world->store;
    for (uint32_t node = store->roots.first; node != PHY_NO_SLOT;
         node = phyi_hierarchy_next(store, PHY_NO_SLOT, node, true)) {
        reset_node(world, node);
    }
    reset_joints(store);
    phyi_contacts_clear(&store->contacts);
    store->overlaps.count = 0;
    store->step_count = store->dt_step = 0;
    store->remainder = store->dt_time = 0;
    store->blend = 1;
    if (world->binding) {
        phyi_binding_discard_instance(
            world->binding); /* so that the run repeats, with no warm start left from this one */
    }
    phyi_world_rebuild_lists(world);
    return PHY_OK;
}
