#include "core/store/error_prefix.h"

#include "base/fail.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LABEL_SIZE = 160
};

static void label(const phyi_store *store, phyi_kind kind, uint32_t slot, char text[LABEL_SIZE]) {
    if (slot == PHY_NO_SLOT) {
        snprintf(text, LABEL_SIZE, "the world");
        return;
    }
    const char *name = kind == PHYI_NODE ? phyi_node_name(&store->nodes.items[slot]) : phyi_body_name(store, slot);
    if (*name) {
        snprintf(text, LABEL_SIZE, "%s \"%.120s\"", phyi_kind_name(kind), name);
    } else {
        snprintf(text, LABEL_SIZE, "%s %" PRIu64, phyi_kind_name(kind), phyi_store_id(store, kind, slot));
    }
}

phy_status phyi_error_prefix_collider_on(const phyi_store *store, uint32_t body) {
    char text[LABEL_SIZE];
    label(store, PHYI_BODY, body, text);
    return phyi_fail(phyi_last_status(), "collider on %s: %s", text, phy_last_error().message);
}

phy_status phyi_error_prefix_joint_between(const phyi_store *store, uint32_t body_a, uint32_t body_b) {
    if (body_b == PHY_NO_SLOT) { /* a def whose bodies are not known */
        return phyi_fail(phyi_last_status(), "joint: %s", phy_last_error().message);
    }
    char a[LABEL_SIZE], b[LABEL_SIZE];
    label(store, PHYI_BODY, body_a, a);
    label(store, PHYI_BODY, body_b, b);
    return phyi_fail(phyi_last_status(), "joint from %s to %s: %s", a, b, phy_last_error().message);
}

phy_status phyi_error_prefix_object(const phyi_store *store, phyi_kind kind, uint32_t slot) {
    if (kind == PHYI_COLLIDER) {
        return phyi_error_prefix_collider_on(store, store->scene_colliders.items[slot].body);
    }
    if (kind == PHYI_JOINT) {
        const phy_scene_joint *joint = &store->scene_joints.items[slot];
        return phyi_error_prefix_joint_between(store, joint->body_a, joint->body_b);
    }
    char text[LABEL_SIZE];
    label(store, kind, slot, text);
    return phyi_fail(phyi_last_status(), "%s: %s", text, phy_last_error().message);
}
