/* phy_rig_reset. To settle the cloth, it simulates a copy of the rig in a scratch world and takes the rotations from
 * that. */
#include "base/check.h"
#include "base/memory.h"
#include "kit/rig/animation.h"
#include "kit/rig/fit.h"
#include "kit/rig/snap.h"

enum {
    MAX_SETTLING_STEPS = 10000
};

/* Per second: thick air, in which cloth comes to rest in about half a second instead of swinging. */
static const float SETTLING_DRAG = 8;

/* Describes the rig's bones again, on a new skeleton in its rest pose. */
static bool copy_bones(const phy_world *world, const phyi_rig *rig, phy_world *scratch, phy_bone *bones,
                       phy_rig_def *def) {
    for (uint32_t i = 0; i < rig->header->bone_count; i++) {
        const phyi_rig_bone *bone = &rig->bones[i];
        phy_node_def node = phy_node_def_default();
        node.parent = i > 0 ? bones[bone->parent].node : (phy_node){0};
        node.pose = i > 0 ? bone->rest : phy_pose_identity();
        bones[i] = (phy_bone){
            phy_node_create(scratch, &node),      (phy_bone_mode)bone->mode, .mass = bone->mass, .hertz = bone->hertz,
            .damping_ratio = bone->damping_ratio, .cone = bone->cone};
        if (bones[i].node.id == 0) {
            return false;
        }
        if (bone->mode != PHY_BONE_ANIMATED) {
            const phy_collider_def collider = phy_collider_definition(world, phyi_bone_collider(world, bone));
            bones[i].shape = collider.shape;
            bones[i].shape_pose = collider.pose;
            *(phyi_bone_is_cloth(bone) ? &def->cloth_filter : &def->limb_filter) = collider.filter;
        }
    }
    return true;
}

/* A def has one filter for all its limbs and one for all its cloth, but the game may have changed any collider's. */
static bool copy_layers(const phy_world *world, const phyi_rig_bone *bone, phy_world *scratch,
                        const phyi_rig_bone *copy) {
    if (bone->mode == PHY_BONE_ANIMATED) {
        return true;
    }
    const phy_collider_def def = phy_collider_definition(world, phyi_bone_collider(world, bone));
    const phy_collider collider = phyi_bone_collider(scratch, copy);
    return phy_collider_set_wide_filter(scratch, collider, phy_filter_widen(def.filter, def.wide_filter)) == PHY_OK &&
           phy_collider_set_group(scratch, collider, def.group) == PHY_OK;
}

/* The copy's root stays at the origin, so the world's gravity is turned into its axes. */
static phy_rig_settings settling_settings(const phy_world *world, const phyi_rig *rig) {
    phy_rig_settings settings = rig->header->settings;
    if (!(settings.flags & PHY_RIG_LOCAL_GRAVITY)) {
        settings.gravity =
            phy_quat_unrotate(phy_node_world_pose(world, rig->bones[0].node).rotation, phy_world_gravity(world));
    }
    settings.flags |= PHY_RIG_LOCAL_GRAVITY;
    settings.drag = fmaxf(settings.drag, SETTLING_DRAG);
    return settings;
}

static bool copy_rig(const phy_world *world, const phyi_rig *rig, phy_world *scratch, phyi_rig *copy) {
    const phy_allocator allocator = phy_world_definition(world).allocator;
    phy_bone *bones = phyi_allocate(&allocator, rig->header->bone_count, sizeof *bones);
    if (!bones) {
        phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for a copy to settle");
        return false;
    }
    phy_rig_def def = phy_rig_def_default(bones, rig->header->bone_count);
    def.links = rig->links;
    def.link_count = rig->header->link_count;
    def.settings = settling_settings(world, rig);
    const phy_rig handle = copy_bones(world, rig, scratch, bones, &def) ? phy_rig_create(scratch, &def) : (phy_rig){0};
    phyi_free(&allocator, bones);
    bool good = handle.id != 0 && phyi_rig_open(scratch, handle, copy) == PHY_OK;
    for (uint32_t i = 1; good && i < def.bone_count; i++) {
        copy->bones[i].target = rig->bones[i].target;
        copy->bones[i].thickness = rig->bones[i].thickness;
        good = phy_node_set_local_pose(scratch, copy->bones[i].node, rig->bones[i].target) == PHY_OK;
    }
    for (uint32_t i = 0; good && i < def.bone_count; i++) {
        good = copy_layers(world, &rig->bones[i], scratch, &copy->bones[i]);
    }
    return good && phyi_rig_snap(scratch, copy, NULL) == PHY_OK;
}

static bool settle(const phy_world *world, const phyi_rig *rig, phy_world *scratch, int steps, phyi_rig *copy) {
    bool good = copy_rig(world, rig, scratch, copy);
    const phy_rig handle = {copy->node.id};
    for (int i = 0; good && i < steps; i++) {
        good = phy_rig_before_step(scratch, handle) == PHY_OK && phy_world_step(scratch) == PHY_OK &&
               phy_rig_after_step(scratch, handle) == PHY_OK;
    }
    return good;
}

static phy_world *create_scratch_world(const phy_world *world) {
    const phy_world_def own = phy_world_definition(world);
    phy_world_def def = phy_world_def_default(own.backend);
    def.backend_options = own.backend_options;
    def.fixed_dt = own.fixed_dt;
    def.allocator = own.allocator;
    return phy_world_create(&def);
}

phy_status phy_rig_reset(phy_world *world, phy_rig handle, int settling_steps) {
    phyi_rig rig;
    phy_status status = phyi_rig_open_to_edit(world, handle, &rig);
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_enum("settling_steps", settling_steps, MAX_SETTLING_STEPS)) {
        return phyi_rig_report(world, &rig);
    }
    if (settling_steps == 0) {
        return phyi_rig_snap(world, &rig, NULL);
    }
    phyi_rig_read_targets(world, &rig);
    phy_world *scratch = create_scratch_world(world);
    phyi_rig copy = {0};
    status = scratch && settle(world, &rig, scratch, settling_steps, &copy) ? phyi_rig_snap(world, &rig, &copy)
                                                                            : phyi_rig_report(world, &rig);
    phy_world_destroy(scratch);
    return status;
}
