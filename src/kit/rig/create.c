/* Building a rig's bodies and joints. They are all beneath the rig's own node, and go with it. */
#include "base/check.h"
#include "kit/report.h"
#include "kit/rig/definition.h"
#include "kit/rig/fit.h"

/* A cross-link's anchor is this fraction of the way from a piece's centre to its edge. That leaves the link long enough
 * to have a steady direction. */
static const float ANCHOR_SHARE = 0.8f;

static void describe_bone(const phy_world *world, const phy_bone *bones, uint32_t index, phyi_rig_bone *bone) {
    const phy_bone *given = &bones[index];
    const float scale = phyi_skeleton_scale(world, given->node, index);
    const phy_pose rest = phyi_pose_scaled(phy_node_local_pose(world, given->node), scale);
    *bone = (phyi_rig_bone){.node = given->node,
                            .parent = phyi_skeleton_parent(world, PHYI_NODE_LIST(bones), index),
                            .mode = given->mode,
                            .scale = scale,
                            .rest = rest,
                            .target = rest,
                            .animated = rest,
                            .turn = rest.rotation,
                            .old_turn = rest.rotation};
    if (given->mode != PHY_BONE_ANIMATED) {
        bone->center = given->shape_pose.position;
    }
    if (phyi_bone_is_cloth(bone)) {
        bone->mass = given->mass;
        bone->hertz = given->hertz;
        bone->damping_ratio = given->damping_ratio;
        bone->cone = given->cone;
    }
}

/* The rig applies gravity and limits speeds itself, in the root's frame. */
static phy_body create_body(phy_world *world, const phyi_rig *rig, const phyi_rig_bone *bone, phy_body_type type) {
    phy_body_def def = phy_body_def_default(type);
    def.parent = rig->node;
    def.pose = phyi_pose_chain(rig->header->frame.pose, bone->model);
    def.mass = bone->mass;
    def.gravity_scale = 0;
    def.allow_sleep = false;
    def.name = phy_node_name(world, bone->node);
    def.user_data = phy_node_user_data(world, bone->node);
    return phy_body_create(world, &def);
}

/* A thin link has almost no inertia about its length, and the least error would spin it. Cloth gets its greatest moment
 * about every axis. */
static phy_status make_inertia_spherical(phy_world *world, const phyi_rig_bone *bone) {
    const phy_vec3 inertia = phy_body_mass_properties(world, bone->body).inertia;
    const float moment = fmaxf(inertia.x, fmaxf(inertia.y, inertia.z));
    const phy_mass_properties round = {bone->mass, bone->center, {moment, moment, moment}, phy_quat_identity()};
    return phy_body_set_mass_properties(world, bone->body, &round);
}

static bool add_bodies(phy_world *world, const phyi_rig *rig, const phy_rig_def *def, uint32_t index) {
    phyi_rig_bone *bone = &rig->bones[index];
    if (bone->mode == PHY_BONE_PINNED) {
        bone->anchor = create_body(world, rig, bone, PHY_KINEMATIC);
        if (bone->anchor.id == 0) {
            return false;
        }
    }
    const bool cloth = phyi_bone_is_cloth(bone);
    bone->body = create_body(world, rig, bone, cloth ? PHY_DYNAMIC : PHY_KINEMATIC);
    return bone->body.id != 0 &&
           phyi_rig_add_collider(world, bone->body, &def->bones[index], cloth ? -def->cloth_inset : def->limb_padding,
                                 cloth ? def->cloth_filter : def->limb_filter) == PHY_OK &&
           (!cloth || make_inertia_spherical(world, bone) == PHY_OK);
}

static bool hangs_from(const phyi_rig *rig, uint32_t piece, uint32_t holder) {
    while (piece > holder) {
        piece = rig->bones[piece].parent;
    }
    return piece == holder;
}

/* The moment of inertia, about a bone's origin, of the bone and all the cloth that hangs from it. */
static float hanging_inertia(const phy_world *world, const phyi_rig *rig, uint32_t index) {
    float inertia = 0;
    for (uint32_t i = index; i < rig->header->bone_count; i++) {
        const phyi_rig_bone *piece = &rig->bones[i];
        if (phyi_bone_is_cloth(piece) && hangs_from(rig, i, index)) {
            const float arm =
                phy_vec3_distance(phy_pose_transform(piece->model, piece->center), rig->bones[index].model.position);
            inertia += phy_body_mass_properties(world, piece->body).inertia.x + piece->mass * arm * arm;
        }
    }
    return inertia;
}

/* A ball joint with a spring of stiffness I w^2 and damping 2 zeta I w, where w = 2 pi hertz. */
static bool add_joint(phy_world *world, const phyi_rig *rig, uint32_t index) {
    phyi_rig_bone *bone = &rig->bones[index];
    const bool pinned = bone->mode == PHY_BONE_PINNED;
    phy_joint_def def = phy_joint_def_default(PHY_SPHERICAL);
    def.body_a = pinned ? bone->anchor : rig->bones[bone->parent].body;
    def.body_b = bone->body;
    def.frame_b.rotation = phyi_bone_joint_axes(bone);
    def.frame_a = pinned ? def.frame_b : phyi_pose_chain(bone->rest, def.frame_b);
    def.swing_limit = bone->cone;
    bone->joint = phy_joint_create(world, &def);

    const float inertia = hanging_inertia(world, rig, index);
    const float rate = 2 * PHY_PI * bone->hertz;
    phy_drive_def spring = phy_drive_def_default();
    spring.stiffness = inertia * rate * rate;
    spring.damping = 2 * bone->damping_ratio * inertia * rate;
    bool good = bone->joint.id != 0;
    for (phy_dof dof = PHY_DOF_RX; good && dof <= PHY_DOF_RZ; dof++) {
        good = phy_joint_set_drive(world, bone->joint, dof, &spring) == PHY_OK;
    }
    return good;
}

/* The anchor of a cross-link, in a piece's own frame: near the edge that faces the other piece. A link between centres
 * would let two panels turn edge-on, and a leg slip between them. */
static phy_vec3 link_anchor(const phy_world *world, const phyi_rig_bone *piece, const phyi_rig_bone *other) {
    const phy_vec3 edge = phy_collider_closest_point(world, phyi_bone_collider(world, piece),
                                                     phy_body_center_of_mass(world, other->body));
    return phy_vec3_lerp(piece->center, phy_pose_untransform(phy_body_pose(world, piece->body), edge), ANCHOR_SHARE);
}

static bool add_link(phy_world *world, const phyi_rig *rig, const phy_cross_link *link) {
    const phyi_rig_bone *a = &rig->bones[link->bone_a], *b = &rig->bones[link->bone_b];
    phy_joint_def def = phy_joint_def_default(PHY_DISTANCE);
    def.body_a = a->body;
    def.body_b = b->body;
    def.frame_a.position = link_anchor(world, a, b);
    def.frame_b.position = link_anchor(world, b, a);
    const float span =
        phy_vec3_distance(phy_pose_transform(a->model, a->center), phy_pose_transform(b->model, b->center));
    const float taut = phy_vec3_distance(phy_pose_transform(a->model, def.frame_a.position),
                                         phy_pose_transform(b->model, def.frame_b.position));
    const float inset =
        phy_vec3_distance(a->center, def.frame_a.position) + phy_vec3_distance(b->center, def.frame_b.position);
    def.limits[PHY_DOF_MAIN] = (phy_range){0, fmaxf(span * (1 + link->slack) - inset, taut)};
    return phy_joint_create(world, &def).id != 0;
}

static bool build(phy_world *world, const phyi_rig *rig, const phy_rig_def *def) {
    rig->header->settings = def->settings;
    rig->header->frame.pose = phy_node_world_pose(world, def->bones[0].node);
    rig->header->step_count = phy_world_step_count(world);
    bool good = true;
    for (uint32_t i = 0; good && i < def->bone_count; i++) {
        phyi_rig_bone *bone = &rig->bones[i];
        describe_bone(world, def->bones, i, bone);
        bone->model = i > 0 ? phyi_pose_chain(rig->bones[bone->parent].model, bone->rest) : phy_pose_identity();
        bone->anchor_model = bone->model;
        good = bone->mode == PHY_BONE_ANIMATED || add_bodies(world, rig, def, i);
    }
    for (uint32_t i = 0; good && i < def->bone_count; i++) {
        good = !phyi_bone_is_cloth(&rig->bones[i]) || add_joint(world, rig, i);
    }
    for (uint32_t i = 0; good && i < def->link_count; i++) {
        rig->links[i] = def->links[i];
        good = add_link(world, rig, &def->links[i]);
    }
    return good && phyi_rig_fit(world, rig) == PHY_OK;
}

/* Leaves nothing behind if it fails. */
static phy_rig add_rig(phy_world *world, const phy_rig_def *def) {
    phy_node_def node_def = phy_node_def_default();
    node_def.name = def->name;
    const phy_node node = phy_node_create(world, &node_def);
    phyi_rig rig;
    if (node.id != 0 &&
        (phyi_rig_attach(world, node, (uint32_t)def->bone_count, (uint32_t)def->link_count, &rig) != PHY_OK ||
         !build(world, &rig, def))) {
        phy_node_destroy(world, node);
        return (phy_rig){0};
    }
    return (phy_rig){node.id};
}

phy_rig phy_rig_create(phy_world *world, const phy_rig_def *given) {
    phy_rig_def def = phy_rig_def_default(NULL, 0);
    phyi_error_callbacks_suspend();
    const bool good = phyi_read_def(&def, sizeof def, given, "phy_rig_def_default") && phyi_rig_check_def(world, &def);
    const phy_rig rig = good ? add_rig(world, &def) : (phy_rig){0};
    phyi_error_callbacks_resume();
    if (rig.id == 0) {
        phyi_kit_report(world, "rig", def.name);
    }
    return rig;
}
