/* A ragdoll's mode and strength, and the calls that act on all its bodies. */
#include "base/check.h"
#include "kit/ragdoll/drives.h"

static const float MAX_STRENGTH = 1000, MAX_BLEND_SECONDS = 1000;

phy_status phy_ragdoll_set_mode(phy_world *world, phy_ragdoll handle, phy_ragdoll_mode mode, float blend_seconds) {
    phyi_ragdoll ragdoll;
    phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_enum("the mode", (int)mode, PHY_RAGDOLL_ANIMATED) ||
        !phyi_check_range("blend_seconds", blend_seconds, 0, MAX_BLEND_SECONDS)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    phyi_ragdoll_header *header = ragdoll.header;
    if (mode == header->mode) {
        return PHY_OK;
    }
    const bool retyped = mode == PHY_RAGDOLL_ANIMATED || header->mode == PHY_RAGDOLL_ANIMATED;
    for (uint32_t i = 0; status == PHY_OK && retyped && i < header->bone_count; i++) {
        const phy_body body = ragdoll.bones[i].body;
        status = body.id != 0
                     ? phy_body_set_type(world, body, mode == PHY_RAGDOLL_ANIMATED ? PHY_KINEMATIC : PHY_DYNAMIC)
                     : PHY_OK;
    }
    if (status == PHY_OK && mode == PHY_RAGDOLL_POWERED) {
        status = phy_body_teleport(world, header->anchor, phy_body_pose(world, ragdoll.bones[header->root_part].body));
    }
    if (status != PHY_OK) {
        return status;
    }
    const bool blends = blend_seconds > 0 && (mode != PHY_RAGDOLL_LIMP || header->mode == PHY_RAGDOLL_POWERED);
    header->mode = mode;
    header->blend_seconds = header->blend_left = blends ? blend_seconds : 0;
    header->flags &= PHYI_RAGDOLL_POSED;
    if (blends) {
        header->flags |= mode == PHY_RAGDOLL_LIMP ? PHYI_RAGDOLL_FADING : PHYI_RAGDOLL_CAPTURING;
    }
    return phyi_ragdoll_set_gains(world, &ragdoll);
}

phy_status phy_ragdoll_set_strength(phy_world *world, phy_ragdoll handle, size_t bone, float strength) {
    phyi_ragdoll ragdoll;
    const phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_ragdoll_check_bone(&ragdoll, bone) || !phyi_check_range("the strength", strength, 0, MAX_STRENGTH)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    bool in_limb[PHY_MAX_RAGDOLL_BONES] = {false}, changed = false;
    for (size_t i = bone; i < ragdoll.header->bone_count; i++) {
        in_limb[i] = i == bone || in_limb[ragdoll.bones[i].parent];
        if (in_limb[i]) {
            changed |= ragdoll.bones[i].strength != strength;
            ragdoll.bones[i].strength = strength;
        }
    }
    return changed ? phyi_ragdoll_set_gains(world, &ragdoll) : PHY_OK;
}

phy_status phy_ragdoll_set_support(phy_world *world, phy_ragdoll handle, float support) {
    phyi_ragdoll ragdoll;
    const phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_range("the support", support, 0, MAX_STRENGTH)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    const bool changed = ragdoll.header->support != support;
    ragdoll.header->support = support;
    return changed ? phyi_ragdoll_set_gains(world, &ragdoll) : PHY_OK;
}

static bool is_dynamic(const phy_world *world, phy_body body) {
    return body.id != 0 && phy_body_type_of(world, body) == PHY_DYNAMIC;
}

static bool check_added_velocity(const phy_world *world, const phyi_ragdoll *ragdoll, phy_vec3 velocity) {
    bool good = phyi_check_vector("the velocity", velocity) &&
                (ragdoll->header->mode != PHY_RAGDOLL_ANIMATED ||
                 PHYI_REFUSE("it is animated, so nothing can push it; change that with phy_ragdoll_set_mode"));
    for (uint32_t i = 0; good && i < ragdoll->header->bone_count; i++) {
        const phy_body body = ragdoll->bones[i].body;
        good =
            !is_dynamic(world, body) ||
            phyi_check_vector("a body's new velocity", phy_vec3_add(phy_body_linear_velocity(world, body), velocity));
    }
    return good;
}

phy_status phy_ragdoll_add_velocity(phy_world *world, phy_ragdoll handle, phy_vec3 velocity) {
    phyi_ragdoll ragdoll;
    phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    if (status == PHY_OK && !check_added_velocity(world, &ragdoll, velocity)) {
        return phyi_ragdoll_report(world, &ragdoll);
    }
    for (uint32_t i = 0; status == PHY_OK && i < ragdoll.header->bone_count; i++) {
        const phy_body body = ragdoll.bones[i].body;
        if (is_dynamic(world, body)) {
            status = phy_body_set_linear_velocity(world, body,
                                                  phy_vec3_add(phy_body_linear_velocity(world, body), velocity));
        }
    }
    return status;
}

phy_status phy_ragdoll_set_enabled(phy_world *world, phy_ragdoll handle, bool enabled) {
    phyi_ragdoll ragdoll;
    phy_status status = phyi_ragdoll_open_to_edit(world, handle, &ragdoll);
    for (uint32_t i = 0; status == PHY_OK && i < ragdoll.header->bone_count; i++) {
        status = ragdoll.bones[i].body.id != 0 ? phy_body_set_enabled(world, ragdoll.bones[i].body, enabled) : PHY_OK;
    }
    return status;
}
