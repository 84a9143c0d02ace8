#include "core/store/hierarchy.h"

/* A frame counts as sheared when the cosine between two of its scaled axes passes this. It is well above the rounding
 * error of a quarter turn. */
#define SHEAR_TOLERANCE 1e-4f

static phyi_children *children_of(phyi_store *store, uint32_t parent) {
    return parent == PHY_NO_SLOT ? &store->roots : &store->nodes.items[parent].children;
}

static void update_has_children(phyi_store *store, uint32_t parent) {
    if (parent != PHY_NO_SLOT && store->nodes.items[parent].body != PHY_NO_SLOT) {
        const phyi_node *node = &store->nodes.items[parent];
        store->histories.items[node->body].has_children = node->children.first != PHY_NO_SLOT;
    }
}

void phyi_hierarchy_link(phyi_store *store, uint32_t node, uint32_t parent) {
    phyi_node *nodes = store->nodes.items;
    phyi_children *siblings = children_of(store, parent);
    nodes[node].parent = parent;
    nodes[node].previous = siblings->last;
    nodes[node].next = PHY_NO_SLOT;
    *(siblings->last == PHY_NO_SLOT ? &siblings->first : &nodes[siblings->last].next) = node;
    siblings->last = node;
    update_has_children(store, parent);
}

void phyi_hierarchy_unlink(phyi_store *store, uint32_t node) {
    phyi_node *nodes = store->nodes.items;
    const uint32_t previous = nodes[node].previous, next = nodes[node].next;
    phyi_children *siblings = children_of(store, nodes[node].parent);
    *(previous == PHY_NO_SLOT ? &siblings->first : &nodes[previous].next) = next;
    *(next == PHY_NO_SLOT ? &siblings->last : &nodes[next].previous) = previous;
    update_has_children(store, nodes[node].parent);
}

uint32_t phyi_hierarchy_next(const phyi_store *store, uint32_t root, uint32_t node, bool descend) {
    const phyi_node *nodes = store->nodes.items;
    if (descend && nodes[node].children.first != PHY_NO_SLOT) {
        return nodes[node].children.first;
    }
    while (node != root && nodes[node].next == PHY_NO_SLOT) {
        node = nodes[node].parent;
    }
    return node == root ? PHY_NO_SLOT : nodes[node].next;
}

phyi_frame phyi_node_frame(const phyi_store *store, uint32_t node) {
    if (node == PHY_NO_SLOT) {
        return (phyi_frame){phy_pose_identity(), {1, 1, 1}, false};
    }
    const phyi_node *record = &store->nodes.items[node];
    phyi_frame frame = record->world;
    if (phyi_node_is_dynamic(store, node)) {
        frame.pose = store->scene_bodies.items[record->body].state.pose;
    }
    return frame;
}

phy_pose phyi_node_local(const phyi_store *store, uint32_t node) {
    const phyi_node *record = &store->nodes.items[node];
    if (!phyi_node_is_dynamic(store, node)) {
        return record->local;
    }
    const phyi_frame parent = phyi_node_frame(store, record->parent);
    return phyi_frame_local(&parent, store->scene_bodies.items[record->body].state.pose);
}

/* Renormalises only once the product has drifted. A deep chain would otherwise lose unit length, but an identity parent
 * must give back the same bits. */
static phy_quat compose(phy_quat a, phy_quat b) {
    const phy_quat product = phy_quat_multiply(a, b);
    return fabsf(phy_quat_dot(product, product) - 1) > 1e-6f ? phy_quat_normalize(product) : product;
}

phyi_frame phyi_frame_child(const phyi_frame *parent, phy_pose local, phy_vec3 scale) {
    const phy_vec3 outer = parent->scale;
    phyi_frame frame = {{phy_pose_transform(parent->pose, phy_vec3_multiply(outer, local.position)),
                         compose(parent->pose.rotation, local.rotation)},
                        outer,
                        parent->sheared};
    if (outer.x != outer.y || outer.y != outer.z) {
        const phy_vec3 x = phy_vec3_multiply(outer, phy_quat_rotate(local.rotation, (phy_vec3){1, 0, 0}));
        const phy_vec3 y = phy_vec3_multiply(outer, phy_quat_rotate(local.rotation, (phy_vec3){0, 1, 0}));
        const phy_vec3 z = phy_vec3_multiply(outer, phy_quat_rotate(local.rotation, (phy_vec3){0, 0, 1}));
        const phy_vec3 length = {phy_vec3_length(x), phy_vec3_length(y), phy_vec3_length(z)};
        frame.scale = length;
        frame.sheared = frame.sheared || fabsf(phy_vec3_dot(x, y)) > SHEAR_TOLERANCE * length.x * length.y ||
                        fabsf(phy_vec3_dot(y, z)) > SHEAR_TOLERANCE * length.y * length.z ||
                        fabsf(phy_vec3_dot(z, x)) > SHEAR_TOLERANCE * length.z * length.x;
    }
    frame.scale = phy_vec3_multiply(frame.scale, scale);
    return frame;
}

phy_pose phyi_frame_local(const phyi_frame *parent, phy_pose pose) {
    return (phy_pose){phyi_unscale(phy_pose_untransform(parent->pose, pose.position), parent->scale),
                      compose(phy_quat_inverse(parent->pose.rotation), pose.rotation)};
}

phyi_frame phyi_node_initial_frame(const phyi_store *store, uint32_t node) {
    phyi_frame frame = phyi_node_frame(store, node);
    frame.pose = phy_pose_identity();
    for (uint32_t at = node; at != PHY_NO_SLOT;) {
        const phyi_node *record = &store->nodes.items[at];
        at = record->body == PHY_NO_SLOT ? record->parent : PHY_NO_SLOT;
        const phy_vec3 offset = phy_vec3_multiply(record->initial.position, phyi_node_frame(store, at).scale);
        frame.pose = (phy_pose){phy_vec3_add(offset, phy_quat_rotate(record->initial.rotation, frame.pose.position)),
                                compose(record->initial.rotation, frame.pose.rotation)};
    }
    return frame;
}
