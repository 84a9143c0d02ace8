#include "core/scene/node.h"

#include "base/check.h"
#include "core/scene/kinematic.h"
#include "core/scene/lists.h"
#include "core/scene/report.h"
#include "core/scene/transform.h"
#include "core/store/hierarchy.h"

#include <string.h>

void phy_node_def_init(phy_node_def *def, size_t size) {
    const phy_node_def full = {.pose = phy_pose_identity(), .scale = {1, 1, 1}};
    phyi_write_def(def, size, &full, sizeof full);
}

static bool find_parent(const phyi_store *store, phy_node parent, uint32_t *slot) {
    *slot = phyi_store_find(store, PHYI_NODE, parent.id);
    if (parent.id != 0 && *slot == PHY_NO_SLOT) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "the parent node was destroyed, or this world never issued it");
        return false;
    }
    return true;
}

phy_status phyi_node_add(phy_world *world, const phy_node_def *def, uint32_t *slot) {
    phyi_store *store = &world->store;
    phy_pose local = def->pose;
    uint32_t parent;
    if (!find_parent(store, def->parent, &parent) || !phyi_check_pose("pose", &local) ||
        !phyi_check_scale("scale", def->scale) || !phyi_check_name(def->name)) {
        return phyi_last_status();
    }
    const phyi_frame parent_frame = phyi_node_frame(store, parent);
    const phyi_frame frame = phyi_frame_child(&parent_frame, local, def->scale);
    if (!phyi_transform_check(world, PHY_NO_SLOT, &frame) || phyi_world_make_room(world, PHYI_NODE) != PHY_OK) {
        return phyi_last_status();
    }
    /* A free slot keeps the memory of its last name, to use again. */
    phyi_node *node = &store->nodes.items[phyi_slots_next(&store->slots[PHYI_NODE])];
    if (!phyi_bytes_assign(&node->name, &world->allocator, def->name, def->name ? strlen(def->name) : 0)) {
        return phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the name");
    }
    node->attachment.count = 0;
    *node = (phyi_node){.id = phyi_store_issue(store, PHYI_NODE),
                        .children = {PHY_NO_SLOT, PHY_NO_SLOT},
                        .body = PHY_NO_SLOT,
                        .local = local,
                        .scale = def->scale,
                        .world = frame,
                        .initial = local,
                        .user_data = def->user_data,
                        .name = node->name,
                        .attachment = node->attachment};
    *slot = phyi_id_slot(node->id);
    phyi_hierarchy_link(store, *slot, parent);
    phyi_set_add(&world->lists[PHYI_NEW_NODES], *slot);
    return PHY_OK;
}

phy_node phy_node_create(phy_world *world, const phy_node_def *def) {
    phy_node_def full = phy_node_def_default();
    uint32_t slot = PHY_NO_SLOT;
    if (!phyi_world_is_editable(world) || !phyi_read_def(&full, sizeof full, def, "phy_node_def_default") ||
        phyi_node_add(world, &full, &slot) != PHY_OK) {
        phyi_report_about(world, "node", full.name);
        return (phy_node){0};
    }
    return (phy_node){world->store.nodes.items[slot].id};
}

bool phy_node_is_valid(const phy_world *world, phy_node node) {
    return world && phyi_store_find(&world->store, PHYI_NODE, node.id) != PHY_NO_SLOT;
}

/* NULL, with the failure reported, if there is no such node. */
static const phyi_node *node_of(const phy_world *world, phy_node node) {
    const uint32_t slot = phyi_resolve(world, PHYI_NODE, node.id);
    return world && slot != PHY_NO_SLOT ? &world->store.nodes.items[slot] : NULL;
}

static phy_node handle_at(const phy_world *world, uint32_t slot) {
    return (phy_node){phyi_store_id(&world->store, PHYI_NODE, slot)};
}

static phyi_frame parent_frame_of(const phy_world *world, uint32_t slot) {
    return phyi_node_frame(&world->store, world->store.nodes.items[slot].parent);
}

static bool can_move(phy_world *world, uint32_t slot, const phyi_frame *frame) {
    const uint32_t body = world->store.nodes.items[slot].body;
    return phyi_transform_check(world, slot, frame) &&
           (body == PHY_NO_SLOT || phyi_kinematic_can_reach(&world->store, body, frame->pose));
}

static phy_status set_pose(phy_world *world, phy_node node, phy_pose pose, bool in_world) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (!phyi_check_pose("pose", &pose)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    const phyi_frame parent = parent_frame_of(world, slot);
    const phy_pose local = in_world ? phyi_frame_local(&parent, pose) : pose;
    phyi_frame frame = phyi_frame_child(&parent, local, world->store.nodes.items[slot].scale);
    frame.pose = in_world ? pose : frame.pose;
    if (!can_move(world, slot, &frame)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    phyi_transform_set(world, slot, local, &frame);
    return PHY_OK;
}

phy_status phy_node_set_local_pose(phy_world *world, phy_node node, phy_pose pose) {
    return set_pose(world, node, pose, false);
}

phy_status phy_node_set_world_pose(phy_world *world, phy_node node, phy_pose pose) {
    return set_pose(world, node, pose, true);
}

phy_pose phy_node_local_pose(const phy_world *world, phy_node node) {
    return node_of(world, node) ? phyi_node_local(&world->store, phyi_id_slot(node.id)) : phy_pose_identity();
}

phy_pose phy_node_world_pose(const phy_world *world, phy_node node) {
    return node_of(world, node) ? phyi_node_frame(&world->store, phyi_id_slot(node.id)).pose : phy_pose_identity();
}

phy_pose phy_node_interpolated_pose(const phy_world *world, phy_node node) {
    const uint32_t slot = phyi_resolve(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phy_pose_identity();
    }
    const phyi_store *store = &world->store;
    uint32_t carrier = slot;
    while (carrier != PHY_NO_SLOT && store->nodes.items[carrier].body == PHY_NO_SLOT) {
        carrier = store->nodes.items[carrier].parent;
    }
    const phy_pose pose = phyi_node_frame(store, slot).pose;
    if (carrier == PHY_NO_SLOT) {
        return pose;
    }
    const phy_pose drawn = phyi_body_interpolated_pose(store, store->nodes.items[carrier].body);
    return carrier == slot ? drawn
                           : phy_pose_multiply(drawn, phy_pose_relative(phyi_node_frame(store, carrier).pose, pose));
}

phy_status phy_node_set_scale(phy_world *world, phy_node node, phy_vec3 scale) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    const phyi_frame parent = parent_frame_of(world, slot);
    const phy_pose local = phyi_node_local(&world->store, slot);
    phyi_frame frame = phyi_frame_child(&parent, local, scale);
    frame.pose = phyi_node_frame(&world->store, slot).pose;
    if (!phyi_check_scale("scale", scale) || !phyi_transform_check(world, slot, &frame)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    world->store.nodes.items[slot].scale = scale;
    phyi_transform_set(world, slot, local, &frame);
    return PHY_OK;
}

phy_vec3 phy_node_scale(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? record->scale : phy_vec3_zero();
}

phy_vec3 phy_node_world_scale(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? record->world.scale : phy_vec3_zero();
}

static bool check_not_beneath(const phyi_store *store, uint32_t node, uint32_t parent) {
    for (uint32_t at = parent; at != PHY_NO_SLOT; at = store->nodes.items[at].parent) {
        if (at == node) {
            return PHYI_REFUSE("the new parent is the node itself, or lies beneath it");
        }
    }
    return true;
}

phy_status phy_node_set_parent(phy_world *world, phy_node node, phy_node parent, phy_keep keep) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_store *store = &world->store;
    uint32_t parent_slot;
    if (!find_parent(store, parent, &parent_slot) || !phyi_check_enum("keep", (int)keep, PHY_KEEP_LOCAL) ||
        !check_not_beneath(store, slot, parent_slot)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    phyi_node *record = &store->nodes.items[slot];
    const phyi_frame above = phyi_node_frame(store, parent_slot), before = phyi_node_frame(store, slot);
    phy_pose local = phyi_node_local(store, slot);
    phy_vec3 scale = record->scale;
    if (keep == PHY_KEEP_WORLD) {
        local = phyi_frame_local(&above, before.pose);
        scale = phyi_unscale(before.scale, phyi_frame_child(&above, local, (phy_vec3){1, 1, 1}).scale);
    }
    phyi_frame frame = phyi_frame_child(&above, local, scale);
    frame.pose = keep == PHY_KEEP_WORLD ? before.pose : frame.pose;
    if (!phyi_check_scale("the local scale", scale) || !can_move(world, slot, &frame)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    if (keep == PHY_KEEP_WORLD && record->body == PHY_NO_SLOT) {
        const phyi_frame initial_parent = phyi_node_initial_frame(store, parent_slot);
        const phy_pose initial = phyi_frame_local(&initial_parent, phyi_node_initial_frame(store, slot).pose);
        record->initial = phyi_is_pose(initial) ? initial : local;
    }
    phyi_hierarchy_unlink(store, slot);
    phyi_hierarchy_link(store, slot, parent_slot);
    record->scale = scale;

    phyi_transform_set(world, slot, local, &frame);
    return PHY_OK;
}

phy_node phy_node_parent(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? handle_at(world, record->parent) : (phy_node){0};
}

phy_node phy_node_first_child(const phy_world *world, phy_node node) {
    if (world && node.id == 0) {
        return handle_at(world, world->store.roots.first);
    }
    const phyi_node *record = node_of(world, node);
    return record ? handle_at(world, record->children.first) : (phy_node){0};
}

phy_node phy_node_next_sibling(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? handle_at(world, record->next) : (phy_node){0};
}

phy_body phy_node_body(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return (phy_body){record ? phyi_store_id(&world->store, PHYI_BODY, record->body) : 0};
}

phy_status phy_node_set_name(phy_world *world, phy_node node, const char *name) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    if (!phyi_check_name(name)) {
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    if (!phyi_bytes_assign(&world->store.nodes.items[slot].name, &world->allocator, name, name ? strlen(name) : 0)) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the name");
        return phyi_report_object(world, PHYI_NODE, slot);
    }
    return PHY_OK;
}

const char *phy_node_name(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? phyi_node_name(record) : "";
}

static uint32_t find_named(const phy_world *world, uint32_t root, const char *name, bool body_only) {
    if (!name) {
        phy_report_error(world, PHY_ERROR_INVALID, "the name to find is NULL");
        return PHY_NO_SLOT;
    }
    const phyi_store *store = &world->store;
    uint32_t at = root == PHY_NO_SLOT ? store->roots.first : root;
    while (at != PHY_NO_SLOT && (strcmp(phyi_node_name(&store->nodes.items[at]), name) != 0 ||
                                 (body_only && store->nodes.items[at].body == PHY_NO_SLOT))) {
        at = phyi_hierarchy_next(store, root, at, true);
    }
    return at;
}

phy_node phy_node_find(const phy_world *world, phy_node root, const char *name) {
    if (!phyi_world_exists(world) || (root.id != 0 && !node_of(world, root))) {
        return (phy_node){0};
    }
    return handle_at(world, find_named(world, phyi_store_find(&world->store, PHYI_NODE, root.id), name, false));
}

phy_body phy_body_find(const phy_world *world, const char *name) {
    const uint32_t node = phyi_world_exists(world) ? find_named(world, PHY_NO_SLOT, name, true) : PHY_NO_SLOT;
    return node == PHY_NO_SLOT ? (phy_body){0} : phy_node_body(world, handle_at(world, node));
}

phy_status phy_node_set_user_data(phy_world *world, phy_node node, uint64_t user_data) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    world->store.nodes.items[slot].user_data = user_data;
    return PHY_OK;
}

uint64_t phy_node_user_data(const phy_world *world, phy_node node) {
    const phyi_node *record = node_of(world, node);
    return record ? record->user_data : 0;
}

phy_status phy_node_attach(phy_world *world, phy_node node, uint32_t tag, size_t size) {
    const uint32_t slot = phyi_resolve_to_edit(world, PHYI_NODE, node.id);
    if (slot == PHY_NO_SLOT) {
        return phyi_last_status();
    }
    phyi_node *record = &world->store.nodes.items[slot];
    if (size > PHY_MAX_ATTACHMENT_SIZE) {
        phyi_fail(PHY_ERROR_LIMIT, "the attachment has %zu bytes; the limit is %d", size, PHY_MAX_ATTACHMENT_SIZE);
    } else if (!phyi_bytes_assign(&record->attachment, &world->allocator, NULL, size)) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for an attachment of %zu bytes", size);
    } else {
        record->attachment_tag = tag;
        return PHY_OK;
    }
    return phyi_report_object(world, PHYI_NODE, slot);
}

void *phy_node_attachment(const phy_world *world, phy_node node, uint32_t tag, size_t *size) {
    const phyi_node *record = node_of(world, node);
    const bool found = record && record->attachment.count > 0 && record->attachment_tag == tag;
    if (size) {
        *size = found ? record->attachment.count : 0;
    }
    return found ? record->attachment.items : NULL;
}

size_t phy_world_nodes(const phy_world *world, phy_node *out, size_t capacity) {
    return phyi_world_list(world, PHYI_NODE, out, capacity);
}
