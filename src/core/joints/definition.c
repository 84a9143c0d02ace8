#include "core/joints/definition.h"

#include "base/check.h"
#include "core/joints/axes.h"
#include "core/joints/validate.h"
#include "core/scene/report.h"
#include "core/store/hierarchy.h"

#include <stdio.h>

static const phy_range free_range = {-INFINITY, INFINITY};

void phy_joint_def_init(phy_joint_def *def, size_t size, phy_joint_type type) {
    phy_joint_def full = {.type = type,
                          .frame_a = phy_pose_identity(),
                          .frame_b = phy_pose_identity(),
                          .swing_limit = INFINITY,
                          .ratio = 1,
                          .break_force = INFINITY,
                          .break_torque = INFINITY,
                          .enabled = true};
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        full.limits[dof] = type == PHY_GENERIC && dof != PHY_DOF_MAIN ? (phy_range){0, 0} : free_range;
    }
    phyi_write_def(def, size, &full, sizeof full);
}

static bool find_body(const phyi_store *store, const char *field, phy_body body, bool may_be_none, uint32_t *slot) {
    *slot = phyi_store_find(store, PHYI_BODY, body.id);
    if (body.id == 0) {
        return may_be_none || PHYI_REFUSE("%s is none; only body_a may be, to stand for the world", field);
    }
    if (*slot == PHY_NO_SLOT) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "%s was destroyed, or this world never issued it", field);
    }
    return *slot != PHY_NO_SLOT;
}

/* Where a body is, with its node's scale. */
static phyi_frame body_frame(const phyi_store *store, uint32_t body) {
    phyi_frame frame = phyi_node_frame(store, body == PHY_NO_SLOT ? PHY_NO_SLOT : store->bodies.items[body].node);
    if (body != PHY_NO_SLOT) {
        frame.pose = store->scene_bodies.items[body].state.pose;
    }
    return frame;
}

/* Sets a def's bodies, and its frames from world poses. After a failure frame_a is NaN, so that phy_joint_create
 * refuses the def. */
static void set_world_frames(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b, phy_pose at_a,
                             phy_pose at_b, bool good) {
    if (!def || def->size < offsetof(phy_joint_def, swing_limit)) {
        phy_report_error(world, PHY_ERROR_INVALID, "joint: the def must start from phy_joint_def_default");
        return;
    }
    uint32_t slot_a, slot_b;
    def->body_a = a;
    def->body_b = b;
    if (!good || !phyi_world_exists(world) || !find_body(&world->store, "body_a", a, true, &slot_a) ||
        !find_body(&world->store, "body_b", b, false, &slot_b)) {
        def->frame_a.position.x = NAN;
        phyi_report_about(world, "joint", NULL);
        return;
    }
    const phyi_frame frame_a = body_frame(&world->store, slot_a), frame_b = body_frame(&world->store, slot_b);
    def->frame_a = phyi_frame_local(&frame_a, at_a);
    def->frame_b = phyi_frame_local(&frame_b, at_b);
}

void phy_joint_def_set_frame(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b, phy_pose frame) {
    const bool good = phyi_check_pose("the frame", &frame);
    set_world_frames(def, world, a, b, frame, frame, good);
}

void phy_joint_def_set_axis(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor,
                            phy_vec3 axis) {
    const bool good = phyi_check_vector("the anchor", anchor) && phyi_check_direction("the axis", &axis);
    const phy_pose frame = {anchor, phy_quat_between((phy_vec3){1, 0, 0}, axis)};
    set_world_frames(def, world, a, b, frame, frame, good);
}

void phy_joint_def_set_anchors(phy_joint_def *def, const phy_world *world, phy_body a, phy_body b, phy_vec3 anchor_a,
                               phy_vec3 anchor_b) {
    set_world_frames(def, world, a, b, (phy_pose){anchor_a, phy_quat_identity()},
                     (phy_pose){anchor_b, phy_quat_identity()},
                     phyi_check_vector("anchor_a", anchor_a) && phyi_check_vector("anchor_b", anchor_b));
    if (!def || def->size < offsetof(phy_joint_def, break_force)) {
        return;
    }
    if (def->type == PHY_DISTANCE) {
        const float length = phy_vec3_distance(anchor_a, anchor_b);
        def->limits[PHY_DOF_MAIN] = (phy_range){length, length};
    } else if (def->type == PHY_PULLEY) {
        def->limits[PHY_DOF_MAIN] = (phy_range){0, phy_vec3_distance(anchor_a, def->wheel_a) +
                                                       def->ratio * phy_vec3_distance(anchor_b, def->wheel_b)};
    }
}

static bool find_coupled(const phyi_store *store, const char *field, phy_joint joint, uint32_t *slot) {
    *slot = phyi_store_find(store, PHYI_JOINT, joint.id);
    if (*slot == PHY_NO_SLOT) {
        phyi_fail(PHY_ERROR_STALE_HANDLE, "%s is none, was destroyed, or was never issued by this world", field);
        return false;
    }
    const phy_joint_type type = store->scene_joints.items[*slot].type;
    return phyi_joint_type_is_axial(type) ||
           PHYI_REFUSE("%s is a %s joint; it must be revolute or prismatic", field, phy_joint_type_name(type));
}

static bool read_gear(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint) {
    if (!find_coupled(store, "the gear's joint_a", def->joint_a, &joint->joint_a) ||
        !find_coupled(store, "the gear's joint_b", def->joint_b, &joint->joint_b)) {
        return false;
    }
    joint->body_a = store->scene_joints.items[joint->joint_a].body_b;
    joint->body_b = store->scene_joints.items[joint->joint_b].body_b;
    return true;
}

static bool read_tendon(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint) {
    if (!phyi_joint_check_term_count(joint)) {
        return false;
    }
    for (uint32_t i = 0; i < def->term_count; i++) {
        char field[48];
        snprintf(field, sizeof field, "the tendon's terms[%u].joint", i);
        if (!find_coupled(store, field, def->terms[i].joint, &joint->terms[i].joint)) {
            return false;
        }
        joint->terms[i].coefficient = def->terms[i].coefficient;
    }
    joint->body_a = joint->body_b = store->scene_joints.items[joint->terms[0].joint].body_b;
    return true;
}

static bool scale_frame(const phyi_store *store, const char *field, uint32_t body, phy_pose given, phy_pose *frame) {
    const phyi_frame at = body_frame(store, body);
    if (isnan(given.position.x)) {
        return PHYI_REFUSE("%s is not a number; a phy_joint_def_ function leaves that after a zero axis, or an anchor "
                           "or axis that is not finite",
                           field);
    }
    if (!phyi_check_pose(field, &given)) {
        return false;
    }
    *frame = (phy_pose){phy_vec3_multiply(given.position, at.scale), given.rotation};
    return !at.sheared ||
           PHYI_REFUSE("the body of %s is sheared, being turned at an angle to an uneven scale above it", field);
}

bool phyi_joint_read_frames(const phyi_store *store, phy_pose frame_a, phy_pose frame_b, phy_scene_joint *joint) {
    return scale_frame(store, "frame_a", joint->body_a, frame_a, &joint->frame_a) &&
           scale_frame(store, "frame_b", joint->body_b, frame_b, &joint->frame_b);
}

static bool read_bodies(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint) {
    if (phyi_joint_type_couples(def->type)) {
        return def->type == PHY_GEAR ? read_gear(store, def, joint) : read_tendon(store, def, joint);
    }
    return find_body(store, "body_a", def->body_a, true, &joint->body_a) &&
           find_body(store, "body_b", def->body_b, false, &joint->body_b) &&
           phyi_joint_read_frames(store, def->frame_a, def->frame_b, joint);
}

/* Whether a def leaves a coordinate at some type's default: free or locked at 0, with no spring or friction. */
static bool is_unset(const phy_joint_def *def, phy_dof dof) {
    const phy_range limits = def->limits[dof];
    return ((limits.lower == -INFINITY && limits.upper == INFINITY) || (limits.lower == 0 && limits.upper == 0)) &&
           def->limit_springs[dof].stiffness == 0 && def->limit_springs[dof].damping == 0 && def->friction[dof] == 0;
}

static bool read_axes(const phy_joint_def *def, phy_scene_joint *joint) {
    for (phy_dof axis = PHY_DOF_MAIN; axis < PHY_DOF_COUNT; axis++) {
        joint->axes[axis] = phyi_joint_default_axis(def->type, axis);
    }
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        phy_dof axis = phyi_joint_axis_of(def->type, dof);
        if ((axis == PHY_DOF_COUNT || def->type == PHY_GEAR) && is_unset(def, dof)) {
            continue;
        }
        if (!phyi_joint_find_axis(def->type, dof, true, &axis)) {
            return false;
        }
        joint->axes[axis].limits = def->limits[dof];
        joint->axes[axis].limit_spring = def->limit_springs[dof];
        joint->axes[axis].friction = def->friction[dof];
    }
    return true;
}

bool phyi_joint_from_def(const phyi_store *store, const phy_joint_def *def, phy_scene_joint *joint, phyi_joint *own) {
    const bool pulley = def->type == PHY_PULLEY;
    *joint = (phy_scene_joint){.type = def->type,
                               .body_a = PHY_NO_SLOT,
                               .body_b = PHY_NO_SLOT,
                               .frame_a = phy_pose_identity(),
                               .frame_b = phy_pose_identity(),
                               .swing_limit = def->swing_limit,
                               .swing_spring = def->swing_spring,
                               .wheel_a = pulley ? def->wheel_a : phy_vec3_zero(),
                               .wheel_b = pulley ? def->wheel_b : phy_vec3_zero(),
                               .joint_a = PHY_NO_SLOT,
                               .joint_b = PHY_NO_SLOT,
                               .ratio = pulley || def->type == PHY_GEAR ? def->ratio : 1,
                               .break_force = def->break_force,
                               .break_torque = def->break_torque,
                               .armature = def->armature,
                               .term_count = def->term_count};
    *own =
        (phyi_joint){.enabled = def->enabled, .collide_connected = def->collide_connected, .user_data = def->user_data};
    return phyi_check_enum("type", (int)def->type, PHY_TENDON) && read_bodies(store, def, joint) &&
           read_axes(def, joint);
}

static phy_joint_def def_from_joint(const phyi_store *store, uint32_t slot) {
    const phy_scene_joint *joint = &store->scene_joints.items[slot];
    const phyi_joint *own = &store->joints.items[slot];
    phy_joint_def def = {.type = joint->type,
                         .body_a = {phyi_store_id(store, PHYI_BODY, joint->body_a)},
                         .body_b = {phyi_store_id(store, PHYI_BODY, joint->body_b)},
                         .frame_a = joint->frame_a,
                         .frame_b = joint->frame_b,
                         .swing_limit = joint->swing_limit,
                         .wheel_a = joint->wheel_a,
                         .wheel_b = joint->wheel_b,
                         .joint_a = {phyi_store_id(store, PHYI_JOINT, joint->joint_a)},
                         .joint_b = {phyi_store_id(store, PHYI_JOINT, joint->joint_b)},
                         .ratio = joint->ratio,
                         .break_force = joint->break_force,
                         .break_torque = joint->break_torque,
                         .collide_connected = own->collide_connected,
                         .user_data = own->user_data,
                         .swing_spring = joint->swing_spring,
                         .enabled = own->enabled,
                         .armature = joint->armature,
                         .term_count = joint->term_count};
    for (uint32_t i = 0; i < joint->term_count; i++) {
        def.terms[i].joint.id = phyi_store_id(store, PHYI_JOINT, joint->terms[i].joint);
        def.terms[i].coefficient = joint->terms[i].coefficient;
    }
    for (phy_dof dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        const phy_dof axis = phyi_joint_axis_of(joint->type, dof);
        def.limits[dof] = free_range;
        if (axis != PHY_DOF_COUNT && joint->type != PHY_GEAR) {
            def.limits[dof] = joint->axes[axis].limits;
            def.limit_springs[dof] = joint->axes[axis].limit_spring;
            def.friction[dof] = joint->axes[axis].friction;
        }
    }
    return def;
}

void phy_joint_read_definition(const phy_world *world, phy_joint joint, phy_joint_def *def, size_t size) {
    const uint32_t slot = phyi_resolve(world, PHYI_JOINT, joint.id);
    const phy_joint_def full =
        slot == PHY_NO_SLOT ? phy_joint_def_default(PHY_FIXED) : def_from_joint(&world->store, slot);
    phyi_write_def(def, size, &full, sizeof full);
}
