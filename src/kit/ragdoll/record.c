#include "kit/ragdoll/record.h"

#include "base/check.h"
#include "kit/report.h"

#include <inttypes.h>

_Static_assert(sizeof(phyi_ragdoll_header) == 72 && sizeof(phyi_ragdoll_bone) == 280,
               "a new layout needs a new PHYI_RAGDOLL_TAG");

static size_t record_size(uint32_t bone_count) {
    return sizeof(phyi_ragdoll_header) + bone_count * sizeof(phyi_ragdoll_bone);
}

static phyi_ragdoll view_of(phy_node node, phyi_ragdoll_header *header) {
    return (phyi_ragdoll){node, header, (phyi_ragdoll_bone *)(header + 1)};
}

phy_status phyi_ragdoll_attach(phy_world *world, phy_node node, uint32_t bone_count, phyi_ragdoll *ragdoll) {
    const phy_status status = phy_node_attach(world, node, PHYI_RAGDOLL_TAG, record_size(bone_count));
    if (status == PHY_OK) {
        *ragdoll = view_of(node, phy_node_attachment(world, node, PHYI_RAGDOLL_TAG, NULL));
        ragdoll->header->bone_count = bone_count;
    }
    return status;
}

bool phy_ragdoll_is_valid(const phy_world *world, phy_ragdoll ragdoll) {
    const phy_node node = {ragdoll.id};
    return phy_node_is_valid(world, node) && phy_node_attachment(world, node, PHYI_RAGDOLL_TAG, NULL);
}

static phy_status check_handle(const phy_world *world, phy_ragdoll handle) {
    return phyi_kit_check_handle(world, "ragdoll", handle.id, phy_ragdoll_is_valid(world, handle));
}

phy_status phyi_ragdoll_report(const phy_world *world, const phyi_ragdoll *ragdoll) {
    return phyi_kit_report(world, "ragdoll", phy_node_name(world, ragdoll->node));
}

static void report_damage(const phy_world *world, const phyi_ragdoll *ragdoll) {
    phyi_fail(PHY_ERROR_FORMAT, "its saved state is damaged; destroy it and create it again");
    phyi_ragdoll_report(world, ragdoll);
}

/* Checks the header alone, for getters that a game calls for each bone in turn. */
static bool find_record(const phy_world *world, phy_ragdoll handle, phyi_ragdoll *ragdoll) {
    *ragdoll = (phyi_ragdoll){.node = {handle.id}};
    if (check_handle(world, handle) != PHY_OK) {
        return false;
    }
    size_t size = 0;
    phyi_ragdoll_header *header = phy_node_attachment(world, ragdoll->node, PHYI_RAGDOLL_TAG, &size);
    if (size < sizeof *header || header->bone_count > PHY_MAX_RAGDOLL_BONES ||
        header->root_part >= header->bone_count || size != record_size(header->bone_count) ||
        header->mode > PHY_RAGDOLL_ANIMATED) {
        report_damage(world, ragdoll);
        return false;
    }
    *ragdoll = view_of(ragdoll->node, header);
    return true;
}

/* It checks only the indices. A damaged float is harmless, since the API refuses it. */
phy_status phyi_ragdoll_open(const phy_world *world, phy_ragdoll handle, phyi_ragdoll *ragdoll) {
    if (!find_record(world, handle, ragdoll)) {
        return phyi_last_status();
    }
    for (uint32_t i = 0; i < ragdoll->header->bone_count; i++) {
        const phyi_ragdoll_bone *bone = &ragdoll->bones[i];
        if (bone->parent > i || bone->holder > i) {
            report_damage(world, ragdoll);
            return PHY_ERROR_FORMAT;
        }
        if (bone->body.id != 0 && !phy_body_is_valid(world, bone->body)) {
            phyi_fail(PHY_ERROR_STALE_HANDLE, "the body of bone %" PRIu32 " was destroyed; destroy the ragdoll", i);
            return phyi_ragdoll_report(world, ragdoll);
        }
    }
    if (!phy_node_is_valid(world, ragdoll->header->root) || !phy_body_is_valid(world, ragdoll->header->anchor)) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "its root bone or its anchor was destroyed; destroy the ragdoll");
        return phyi_ragdoll_report(world, ragdoll);
    }
    return PHY_OK;
}

phy_status phyi_ragdoll_open_to_edit(phy_world *world, phy_ragdoll handle, phyi_ragdoll *ragdoll) {
    const phy_status status = phyi_ragdoll_open(world, handle, ragdoll);
    return status == PHY_OK ? phy_world_check_editable(world) : status;
}

bool phyi_ragdoll_check_bone(const phyi_ragdoll *ragdoll, size_t bone) {
    return bone < ragdoll->header->bone_count ||
           PHYI_REFUSE("there is no bone %zu; it has %" PRIu32, bone, ragdoll->header->bone_count);
}

phy_status phy_ragdoll_destroy(phy_world *world, phy_ragdoll ragdoll) {
    const phy_status status = check_handle(world, ragdoll);
    return status == PHY_OK ? phy_node_destroy(world, (phy_node){ragdoll.id}) : status;
}

/* A zeroed one if there is none. */
static const phyi_ragdoll_bone *find_bone(const phy_world *world, phy_ragdoll handle, size_t bone) {
    static const phyi_ragdoll_bone none;
    phyi_ragdoll ragdoll;
    if (!find_record(world, handle, &ragdoll)) {
        return &none;
    }
    if (!phyi_ragdoll_check_bone(&ragdoll, bone)) {
        phyi_ragdoll_report(world, &ragdoll);
        return &none;
    }
    return &ragdoll.bones[bone];
}

phy_body phy_ragdoll_body(const phy_world *world, phy_ragdoll ragdoll, size_t bone) {
    return find_bone(world, ragdoll, bone)->body;
}

phy_joint phy_ragdoll_joint(const phy_world *world, phy_ragdoll ragdoll, size_t bone) {
    const phy_joint joint = find_bone(world, ragdoll, bone)->joint;
    return phy_joint_is_valid(world, joint) ? joint : (phy_joint){0};
}

float phy_ragdoll_strength(const phy_world *world, phy_ragdoll ragdoll, size_t bone) {
    return find_bone(world, ragdoll, bone)->strength;
}

phy_ragdoll_mode phy_ragdoll_mode_of(const phy_world *world, phy_ragdoll handle) {
    phyi_ragdoll ragdoll;
    return find_record(world, handle, &ragdoll) ? (phy_ragdoll_mode)ragdoll.header->mode : PHY_RAGDOLL_LIMP;
}

float phy_ragdoll_support(const phy_world *world, phy_ragdoll handle) {
    phyi_ragdoll ragdoll;
    return find_record(world, handle, &ragdoll) ? ragdoll.header->support : 0;
}

phy_ragdoll phy_body_ragdoll(const phy_world *world, phy_body body, size_t *bone) {
    const phy_node node = phy_body_node(world, body);
    const phy_ragdoll handle = {node.id != 0 ? phy_node_parent(world, node).id : 0};
    phyi_ragdoll ragdoll;
    if (phy_ragdoll_is_valid(world, handle) && find_record(world, handle, &ragdoll)) {
        for (size_t i = 0; i < ragdoll.header->bone_count; i++) {
            if (ragdoll.bones[i].body.id == body.id) {
                if (bone) {
                    *bone = i;
                }
                return handle;
            }
        }
    }
    return (phy_ragdoll){0};
}
