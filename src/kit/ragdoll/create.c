/* Checking a ragdoll's def, and building its bodies and joints. They are all beneath the ragdoll's own node, and go
 * with it. */
#include "base/check.h"
#include "kit/ragdoll/drives.h"
#include "kit/report.h"

/* A joint's torque by default: this many times what holds its limb out level, and what bears the whole body's weight at
 * the part's centre. */
static const float HOLDING_MARGIN = 3;

phy_ragdoll_part phy_ragdoll_part_default(phy_node bone, phy_shape shape, phy_pose shape_pose) {
    return (phy_ragdoll_part){bone, shape, shape_pose, .joint = PHY_SPHERICAL, .limits = {-0.5f, 0.5f}, .cone = 1};
}

void phy_ragdoll_def_init(phy_ragdoll_def *def, size_t size, const phy_node *bones, size_t bone_count,
                          const phy_ragdoll_part *parts, size_t part_count) {
    const phy_ragdoll_def full = {.bones = bones,
                                  .bone_count = bone_count,
                                  .parts = parts,
                                  .part_count = part_count,
                                  .material = phy_material_default(),
                                  .filter = {1, UINT32_MAX},
                                  .self_collision = true};
    phyi_write_def(def, size, &full, sizeof full);
}

static uint32_t bone_of(const phy_ragdoll_def *def, const phy_ragdoll_part *part) {
    return phyi_node_list_find(PHYI_NODE_LIST(def->bones), (uint32_t)def->bone_count, part->bone);
}

/* NULL if the node has none. */
static const phy_ragdoll_part *part_on(const phy_ragdoll_def *def, phy_node node) {
    const uint32_t index = phyi_node_list_find(PHYI_NODE_LIST(def->parts), (uint32_t)def->part_count, node);
    return index < def->part_count ? &def->parts[index] : NULL;
}

static bool check_joint(const phy_ragdoll_part *part) {
    return (part->joint == PHY_SPHERICAL || part->joint == PHY_REVOLUTE || part->joint == PHY_FIXED ||
            PHYI_REFUSE("joint is %d; it must be PHY_SPHERICAL, PHY_REVOLUTE or PHY_FIXED", (int)part->joint)) &&
           phyi_check_vector("axis", part->axis) && phyi_check_vector("cone_axis", part->cone_axis) &&
           (part->joint != PHY_REVOLUTE || !phyi_is_zero(part->axis) ||
            PHYI_REFUSE("axis is zero; a hinge needs one")) &&
           phyi_check_range("limits.lower, in radians,", part->limits.lower, -PHY_PI, PHY_PI) &&
           phyi_check_range("limits.upper, in radians,", part->limits.upper, part->limits.lower, PHY_PI) &&
           phyi_check_range("cone, in radians,", part->cone, 0.01f, 3) &&
           phyi_check_not_negative("max_torque", part->max_torque);
}

static bool check_part(const phy_world *world, const phy_ragdoll_def *def, uint32_t index) {
    const phy_ragdoll_part *part = &def->parts[index];
    phy_pose pose = part->shape_pose;
    return ((bone_of(def, part) < def->bone_count || PHYI_REFUSE("its bone is not in the list of bones")) &&
            (phyi_node_list_find(PHYI_NODE_LIST(def->parts), index, part->bone) == index ||
             PHYI_REFUSE("its bone has another part; add a collider to that one's body instead")) &&
            phyi_check_shape(&part->shape) && phyi_skeleton_check_shape(part->shape, &pose) &&
            phyi_check_not_negative("mass", part->mass) && check_joint(part)) ||
           phyi_skeleton_prefix(world, "part", index, part->bone);
}

static bool has_part_above(const phy_world *world, const phy_ragdoll_def *def, phy_node node) {
    while (node.id != def->bones[0].id) {
        node = phy_node_parent(world, node);
        if (part_on(def, node)) {
            return true;
        }
    }
    return false;
}

static bool check_one_root(const phy_world *world, const phy_ragdoll_def *def) {
    bool has_root = false;
    for (uint32_t i = 0; i < def->part_count; i++) {
        const bool is_root = !has_part_above(world, def, def->parts[i].bone);
        if (is_root && has_root) {
            phyi_fail(PHY_ERROR_INVALID,
                      "it is the second with no part above it; give one to a bone that is above both");
            return phyi_skeleton_prefix(world, "part", i, def->parts[i].bone);
        }
        has_root |= is_root;
    }
    return true;
}

/* Drives and friction come and go later, so a backend that lacks them must be refused now. */
static bool check_backend(const phy_world *world) {
    const uint64_t needed = PHY_FEATURE_DRIVES | PHY_FEATURE_JOINT_FRICTION;
    const phy_world_def def = phy_world_definition(world);
    if (def.backend && (phy_backend_capabilities(def.backend, def.backend_options).features & needed) != needed) {
        phyi_fail(PHY_ERROR_UNSUPPORTED, "it needs drives and joint friction, and the backend \"%s\" lacks one",
                  phy_backend_name(def.backend));
        return false;
    }
    return true;
}

static bool check_def(const phy_world *world, const phy_ragdoll_def *def) {
    bool good = phyi_skeleton_check_world(world) && check_backend(world) &&
                (def->part_count > 0 || PHYI_REFUSE("part_count is 0; it needs at least one part")) &&
                phyi_skeleton_check_list("bones", def->bones, def->bone_count, PHY_MAX_RAGDOLL_BONES) &&
                phyi_skeleton_check_list("parts", def->parts, def->part_count, PHY_MAX_RAGDOLL_PARTS) &&
                phyi_check_enum("mode", (int)def->mode, PHY_RAGDOLL_ANIMATED);
    for (uint32_t i = 0; good && i < def->bone_count; i++) {
        good = phyi_skeleton_check_bone(world, PHYI_NODE_LIST(def->bones), i) ||
               phyi_skeleton_prefix(world, "bone", i, def->bones[i]);
    }
    for (uint32_t i = 0; good && i < def->part_count; i++) {
        good = check_part(world, def, i);
    }
    return good && check_one_root(world, def);
}

static void describe_bone(const phy_world *world, const phyi_ragdoll *ragdoll, const phy_ragdoll_def *def,
                          uint32_t index) {
    const phy_node node = def->bones[index];
    const uint32_t parent = phyi_skeleton_parent(world, PHYI_NODE_LIST(def->bones), index);
    const phyi_ragdoll_bone *above = &ragdoll->bones[parent];
    const uint32_t holder = above->body.id != 0 ? parent : above->holder;
    const float scale = phyi_skeleton_scale(world, node, index);
    const phy_pose local = phyi_pose_scaled(phy_node_local_pose(world, node), scale),
                   pose = phy_node_world_pose(world, node);
    ragdoll->bones[index] = (phyi_ragdoll_bone){.parent = parent,
                                                .holder = ragdoll->bones[holder].body.id != 0 ? holder : index,
                                                .scale = scale,
                                                .strength = 1,
                                                .target = local,
                                                .animated = local,
                                                .sample = pose,
                                                .unblended = pose,
                                                .goal = pose};
}

static bool add_body(phy_world *world, const phyi_ragdoll *ragdoll, const phy_ragdoll_def *def,
                     const phy_ragdoll_part *part, phyi_ragdoll_bone *bone) {
    phy_body_def body = phy_body_def_default(def->mode == PHY_RAGDOLL_ANIMATED ? PHY_KINEMATIC : PHY_DYNAMIC);
    body.parent = ragdoll->node;
    body.pose = bone->goal;
    body.mass = part->mass;
    body.name = phy_node_name(world, part->bone);
    body.user_data = phy_node_user_data(world, part->bone);
    bone->body = phy_body_create(world, &body);
    phy_collider_def collider = phy_collider_def_default(part->shape);
    collider.pose = part->shape_pose;
    collider.material = def->material;
    collider.filter = def->filter;
    collider.wide_filter = def->wide_filter;
    collider.group = def->group;
    return bone->body.id != 0 && phy_collider_create(world, bone->body, &collider).id != 0;
}

/* Sums in each max_torque the mass of the bone's limb times its distance from the joint, with the limb held straight.
 * A part's radius of gyration counts as distance, so that one which is centred on its joint has a size. */
static void weigh_limbs(const phy_world *world, const phyi_ragdoll *ragdoll) {
    phyi_ragdoll_header *header = ragdoll->header;
    for (uint32_t i = 0; i < header->bone_count; i++) {
        if (ragdoll->bones[i].body.id == 0) {
            continue;
        }
        const phy_mass_properties own = phy_body_mass_properties(world, ragdoll->bones[i].body);
        const float gyration = fmaxf(own.inertia.x, fmaxf(own.inertia.y, own.inertia.z)) / own.mass;
        float distance = sqrtf(phy_vec3_dot(own.center, own.center) + gyration);
        for (phyi_ragdoll_bone *bone = &ragdoll->bones[i], *last = NULL; bone != last;) {
            bone->max_torque += own.mass * distance;
            last = bone;
            bone = &ragdoll->bones[bone->holder];
            distance += phy_vec3_distance(last->goal.position, bone->goal.position);
        }
        header->mass += own.mass;
    }
    header->size = ragdoll->bones[header->root_part].max_torque / header->mass;
    header->gravity = phyi_ragdoll_gravity(world);
}

static phy_vec3 direction_or(phy_vec3 v, phy_vec3 fallback) {
    const phy_vec3 unit = phy_vec3_normalize(v);
    return phyi_is_zero(unit) ? fallback : unit;
}

/* The joint's X is the part's axis. On the holder it is swung to the middle of the cone, which adds no twist. */
static bool add_joint(phy_world *world, const phyi_ragdoll *ragdoll, const phy_ragdoll_part *part,
                      phyi_ragdoll_bone *bone) {
    const phyi_ragdoll_header *header = ragdoll->header;
    const phyi_ragdoll_bone *holder = &ragdoll->bones[bone->holder];
    const phy_vec3 x = {1, 0, 0}, axis = direction_or(part->axis, direction_or(part->shape_pose.position, x));
    const phy_vec3 middle = part->joint == PHY_SPHERICAL ? direction_or(part->cone_axis, axis) : axis;
    const float bearing = header->mass * phy_vec3_length(phy_body_mass_properties(world, bone->body).center);
    const float enough = fminf(header->gravity * (HOLDING_MARGIN * bone->max_torque + bearing), PHYI_LARGEST);
    bone->max_torque = part->max_torque > 0 ? part->max_torque : enough;
    bone->joint_type = part->joint;

    phy_joint_def def = phy_joint_def_default(part->joint);
    def.body_a = holder->body;
    def.body_b = bone->body;
    def.frame_b.rotation = phy_quat_between(x, axis);
    const phy_pose swung = {.rotation = phy_quat_multiply(phy_quat_between(axis, middle), def.frame_b.rotation)};
    def.frame_a = phyi_pose_chain(phy_pose_relative(holder->goal, bone->goal), swung);
    if (part->joint == PHY_SPHERICAL) {
        def.limits[PHY_DOF_RX] = part->limits;
        def.swing_limit = part->cone;
    } else if (part->joint == PHY_REVOLUTE) {
        def.limits[PHY_DOF_MAIN] = part->limits;
    }
    bone->frame_a = def.frame_a.rotation;
    bone->frame_b = def.frame_b.rotation;
    bone->angles = phyi_ragdoll_angles_at(bone, phy_pose_relative(holder->goal, bone->goal).rotation);
    bone->joint = phy_joint_create(world, &def);
    return bone->joint.id != 0 && phyi_ragdoll_aim_joint(world, bone, bone->angles, 1) == PHY_OK;
}

static bool add_tether(phy_world *world, const phyi_ragdoll *ragdoll) {
    phyi_ragdoll_header *header = ragdoll->header;
    phy_body_def anchor = phy_body_def_default(PHY_KINEMATIC);
    anchor.parent = ragdoll->node;
    anchor.pose = ragdoll->bones[header->root_part].goal;
    header->anchor = phy_body_create(world, &anchor);
    if (header->anchor.id == 0) {
        return false;
    }
    phy_joint_def def = phy_joint_def_default(PHY_GENERIC);
    def.body_a = header->anchor;
    def.body_b = ragdoll->bones[header->root_part].body;
    def.enabled = false;
    for (phy_dof dof = PHY_DOF_X; dof <= PHY_DOF_RZ; dof++) {
        def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    }
    header->tether = phy_joint_create(world, &def);
    return header->tether.id != 0;
}

static bool overlaps(const phy_world *world, phy_body body, const phy_ragdoll_part *part, phy_pose pose) {
    phy_collider collider = {0};
    phy_body_colliders(world, body, &collider, 1);
    const phy_pose shape_pose = {part->shape_pose.position, phy_quat_normalize(part->shape_pose.rotation)};
    return phy_collider_distance(world, collider, part->shape, phyi_pose_chain(pose, shape_pose), 0, NULL);
}

static bool exclude_pairs(phy_world *world, const phyi_ragdoll *ragdoll, const phy_ragdoll_def *def,
                          const phy_ragdoll_part *part, uint32_t index) {
    const phyi_ragdoll_bone *bone = &ragdoll->bones[index];
    const phy_body carrier = phyi_skeleton_carrier(world, def->bones[0]);
    bool good = carrier.id == 0 || phy_body_set_pair_excluded(world, carrier, bone->body, true) == PHY_OK;
    for (uint32_t i = 0; good && i < index; i++) {
        const phy_body other = ragdoll->bones[i].body;
        if (other.id != 0 &&
            (!def->self_collision || (i != bone->holder && overlaps(world, other, part, bone->goal)))) {
            good = phy_body_set_pair_excluded(world, other, bone->body, true) == PHY_OK;
        }
    }
    return good;
}

static bool build(phy_world *world, const phyi_ragdoll *ragdoll, const phy_ragdoll_def *def) {
    phyi_ragdoll_header *header = ragdoll->header;
    header->root = def->bones[0];
    header->mode = def->mode;
    header->support = 1;
    for (uint32_t i = 0; i < def->bone_count; i++) {
        const phy_ragdoll_part *part = part_on(def, def->bones[i]);
        describe_bone(world, ragdoll, def, i);
        if (part &&
            !(add_body(world, ragdoll, def, part, &ragdoll->bones[i]) && exclude_pairs(world, ragdoll, def, part, i))) {
            return phyi_skeleton_prefix(world, "part", (uint32_t)(part - def->parts), part->bone);
        }
        header->root_part = part && ragdoll->bones[i].holder == i ? i : header->root_part;
    }
    weigh_limbs(world, ragdoll);
    for (uint32_t i = header->root_part + 1; i < def->bone_count; i++) {
        const phy_ragdoll_part *part = part_on(def, def->bones[i]);
        if (part && !add_joint(world, ragdoll, part, &ragdoll->bones[i])) {
            return phyi_skeleton_prefix(world, "part", (uint32_t)(part - def->parts), part->bone);
        }
    }
    return add_tether(world, ragdoll) && phyi_ragdoll_set_gains(world, ragdoll) == PHY_OK;
}

/* Leaves nothing behind if it fails. */
static phy_ragdoll add_ragdoll(phy_world *world, const phy_ragdoll_def *def) {
    phy_node_def node_def = phy_node_def_default();
    node_def.name = def->name;
    const phy_node node = phy_node_create(world, &node_def);
    phyi_ragdoll ragdoll;
    if (node.id != 0 && (phyi_ragdoll_attach(world, node, (uint32_t)def->bone_count, &ragdoll) != PHY_OK ||
                         !build(world, &ragdoll, def))) {
        phy_node_destroy(world, node);
        return (phy_ragdoll){0};
    }
    return (phy_ragdoll){node.id};
}

phy_ragdoll phy_ragdoll_create(phy_world *world, const phy_ragdoll_def *given) {
    phy_ragdoll_def def = phy_ragdoll_def_default(NULL, 0, NULL, 0);
    phyi_error_callbacks_suspend();
    const bool good = phyi_read_def(&def, sizeof def, given, "phy_ragdoll_def_default") && check_def(world, &def);
    const phy_ragdoll ragdoll = good ? add_ragdoll(world, &def) : (phy_ragdoll){0};
    phyi_error_callbacks_resume();
    if (ragdoll.id == 0) {
        phyi_kit_report(world, "ragdoll", def.name);
    }
    return ragdoll;
}
