#include "kit/rig/record.h"

#include "base/check.h"
#include "kit/report.h"

#include <inttypes.h>

_Static_assert(sizeof(phyi_rig_header) == 144 && sizeof(phyi_rig_bone) == 280 && sizeof(phy_cross_link) == 12,
               "a new layout needs a new PHYI_RIG_TAG");

bool phyi_rig_check_settings(phy_rig_settings *settings) {
    return (settings->flags <= (PHY_RIG_LOCAL_GRAVITY | PHY_RIG_FLOOR) ||
            PHYI_REFUSE("flags is %" PRIu32 "; it must be made of PHY_RIG_LOCAL_GRAVITY and PHY_RIG_FLOOR",
                        settings->flags)) &&
           phyi_check_range("motion_share", settings->motion_share, 0, 1) &&
           phyi_check_positive_limit("max_jolt", settings->max_jolt) &&
           phyi_check_not_negative("drag", settings->drag) &&
           phyi_check_positive_limit("max_linear_speed", settings->max_linear_speed) &&
           phyi_check_positive_limit("max_angular_speed", settings->max_angular_speed) &&
           phyi_check_positive_limit("teleport_distance", settings->teleport_distance) &&
           phyi_check_positive_limit("teleport_angle", settings->teleport_angle) &&
           phyi_check_vector("gravity", settings->gravity) && phyi_check_pose("floor", &settings->floor);
}

static size_t record_size(uint32_t bone_count, uint32_t link_count) {
    return sizeof(phyi_rig_header) + bone_count * sizeof(phyi_rig_bone) + link_count * sizeof(phy_cross_link);
}

static phyi_rig view_of(phy_node node, phyi_rig_header *header) {
    phyi_rig_bone *bones = (phyi_rig_bone *)(header + 1);
    return (phyi_rig){node, header, bones, (phy_cross_link *)(bones + header->bone_count)};
}

phy_status phyi_rig_attach(phy_world *world, phy_node node, uint32_t bone_count, uint32_t link_count, phyi_rig *rig) {
    const phy_status status = phy_node_attach(world, node, PHYI_RIG_TAG, record_size(bone_count, link_count));
    if (status == PHY_OK) {
        phyi_rig_header *header = phy_node_attachment(world, node, PHYI_RIG_TAG, NULL);
        header->bone_count = bone_count;
        header->link_count = link_count;
        *rig = view_of(node, header);
    }
    return status;
}

static bool has_valid_header(const phyi_rig_header *header, size_t size) {
    if (size < sizeof *header) {
        return false;
    }
    phy_rig_settings settings = header->settings;
    return header->bone_count >= 1 && header->bone_count <= PHY_MAX_RIG_BONES &&
           header->link_count <= PHY_MAX_RIG_LINKS && size == record_size(header->bone_count, header->link_count) &&
           phyi_rig_check_settings(&settings);
}

/* Checks only the indices and enums. A damaged float is harmless, since the API refuses it. */
static bool has_valid_parts(const phyi_rig *rig) {
    const uint32_t count = rig->header->bone_count;
    bool valid = rig->bones[0].parent == 0 && !phyi_bone_is_cloth(&rig->bones[0]);
    for (uint32_t i = 0; i < count; i++) {
        valid &= rig->bones[i].mode <= PHY_BONE_PINNED && (i == 0 || rig->bones[i].parent < i);
    }
    for (uint32_t i = 0; i < rig->header->link_count; i++) {
        valid &= rig->links[i].bone_a < count && rig->links[i].bone_b < count;
    }
    return valid;
}

static bool has_its_objects(const phy_world *world, const phyi_rig_bone *bone) {
    return phy_node_is_valid(world, bone->node) &&
           (bone->mode == PHY_BONE_ANIMATED || phy_body_is_valid(world, bone->body)) &&
           (bone->mode != PHY_BONE_PINNED || phy_body_is_valid(world, bone->anchor));
}

static bool has_its_type(const phy_world *world, const phyi_rig_bone *bone) {
    return bone->mode == PHY_BONE_ANIMATED ||
           phy_body_type_of(world, bone->body) == (phyi_bone_is_cloth(bone) ? PHY_DYNAMIC : PHY_KINEMATIC);
}

bool phy_rig_is_valid(const phy_world *world, phy_rig rig) {
    const phy_node node = {rig.id};
    return phy_node_is_valid(world, node) && phy_node_attachment(world, node, PHYI_RIG_TAG, NULL);
}

static phy_status check_handle(const phy_world *world, phy_rig handle) {
    return phyi_kit_check_handle(world, "rig", handle.id, phy_rig_is_valid(world, handle));
}

static void report_damage(const phy_world *world, phy_node node) {
    phyi_fail(PHY_ERROR_FORMAT, "its saved state is damaged; destroy it and create it again");
    phyi_rig_report(world, &(phyi_rig){.node = node});
}

phy_status phyi_rig_open(const phy_world *world, phy_rig handle, phyi_rig *rig) {
    *rig = (phyi_rig){.node = {handle.id}};
    const phy_status status = check_handle(world, handle);
    if (status != PHY_OK) {
        return status;
    }
    size_t size = 0;
    phyi_rig_header *header = phy_node_attachment(world, rig->node, PHYI_RIG_TAG, &size);
    if (has_valid_header(header, size)) {
        *rig = view_of(rig->node, header);
    }
    if (!rig->header || !has_valid_parts(rig)) {
        report_damage(world, rig->node);
        return PHY_ERROR_FORMAT;
    }
    for (uint32_t i = 0; i < header->bone_count; i++) {
        if (!has_its_objects(world, &rig->bones[i])) {
            phyi_fail(PHY_ERROR_STALE_HANDLE, "the node or body of bone %" PRIu32 " was destroyed; destroy the rig", i);
            return phyi_rig_report(world, rig);
        }
        if (!has_its_type(world, &rig->bones[i])) {
            phyi_fail(PHY_ERROR_INVALID,
                      "the body of bone %" PRIu32 " was given another type; change it back with phy_body_set_type", i);
            return phyi_rig_report(world, rig);
        }
    }
    return PHY_OK;
}

phy_status phyi_rig_report(const phy_world *world, const phyi_rig *rig) {
    return phyi_kit_report(world, "rig", phy_node_name(world, rig->node));
}

phy_quat phyi_bone_joint_axes(const phyi_rig_bone *bone) {
    return phyi_is_zero(bone->center) ? phy_quat_identity()
                                      : phy_quat_between(phy_vec3_make(1, 0, 0), phy_vec3_normalize(bone->center));
}

phy_status phy_rig_destroy(phy_world *world, phy_rig rig) {
    const phy_status status = check_handle(world, rig);
    return status == PHY_OK ? phy_node_destroy(world, (phy_node){rig.id}) : status;
}

phy_status phy_rig_set_settings(phy_world *world, phy_rig handle, phy_rig_settings settings) {
    phyi_rig rig;
    const phy_status status = phyi_rig_open_to_edit(world, handle, &rig);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_rig_check_settings(&settings)) {
        return phyi_rig_report(world, &rig);
    }
    rig.header->settings = settings;
    return PHY_OK;
}

phy_rig_settings phy_rig_settings_of(const phy_world *world, phy_rig handle) {
    phyi_rig rig;
    return phyi_rig_open(world, handle, &rig) == PHY_OK ? rig.header->settings : (phy_rig_settings){0};
}

phy_body phy_rig_body(const phy_world *world, phy_rig handle, size_t bone) {
    size_t size = 0;
    const phy_node node = {handle.id};
    if (check_handle(world, handle) != PHY_OK) {
        return (phy_body){0};
    }
    /* Games call this for each bone in turn, so it does not check the others. */
    phyi_rig_header *header = phy_node_attachment(world, node, PHYI_RIG_TAG, &size);
    if (!has_valid_header(header, size)) {
        report_damage(world, node);
        return (phy_body){0};
    }
    const phyi_rig rig = view_of(node, header);
    if (bone >= header->bone_count) {
        phyi_fail(PHY_ERROR_INVALID, "there is no bone %zu; it has %" PRIu32, bone, header->bone_count);
        phyi_rig_report(world, &rig);
        return (phy_body){0};
    }
    return rig.bones[bone].body;
}
