/* What acts along joints' coordinates.
 *
 * A coordinate is one of MuJoCo's joints or tendons. A distance, a pulley's rope and a cone are spatial tendons. */
#include "backends/mujoco/native/copy.h"

/* MJCF has no limit on one side alone, so the other is this far away. */
static const double endless = 1e9;

/* A cone is a tendon between two points that are this far along the frames' axes, in m. Its length is the chord of the
 * swing. One point is set a little aside, so that the tendon has a direction even with no swing. */
static const double cone_arm = 0.1, cone_offset = 1e-5;

typedef struct coordinate {
    mjsJoint *joint; /* one of these two */
    mjsTendon *tendon;
    double reference; /* its value at qpos0 */
} coordinate;

static mjsTendon *add_tendon(const pmj_copy *copy, pmj_name name) {
    mjsTendon *tendon = mjs_addTendon(copy->spec, NULL);
    pmj_set_name(tendon->element, name);
    return tendon;
}

/* Holds first - its reference at offset + slope * (second - its reference). `second` may be NULL. */
static void add_equality(const pmj_copy *copy, pmj_name name, mjsElement *first, mjsElement *second, double offset,
                         double slope) {
    mjsEquality *equality = mjs_addEquality(copy->spec, NULL);
    pmj_set_name(equality->element, name);
    equality->type = first->elemtype == mjOBJ_JOINT ? mjEQ_JOINT : mjEQ_TENDON;
    equality->objtype = first->elemtype;
    mjs_setString(equality->name1, pmj_name_of(first));
    mjs_setString(equality->name2, second ? pmj_name_of(second) : "");
    equality->data[0] = offset;
    equality->data[1] = slope;
}

static void add_actuator(const pmj_copy *copy, pmj_copied_axis *axis, const phy_scene_axis *settings) {
    mjsElement *target = axis->joint ? axis->joint->element : axis->tendon->element;
    const pmj_name name = pmj_joint_name(copy, axis->slot);
    const phy_joint_type type = phy_scene_joint_at(copy->world->scene, axis->slot)->type;
    mjsActuator *actuator = axis->actuator = mjs_addActuator(copy->spec, NULL);
    pmj_set_name(actuator->element,
                 type == PHY_SPHERICAL || type == PHY_GENERIC ? pmj_part_name(name, pmj_dof_name(axis->dof)) : name);
    actuator->trntype = axis->joint ? mjTRN_JOINT : mjTRN_TENDON;
    mjs_setString(actuator->target, pmj_name_of(target));
    actuator->biastype = mjBIAS_AFFINE;
    if (isfinite(settings->max_force)) {
        actuator->forcelimited = mjLIMITED_TRUE;
        actuator->forcerange[0] = -settings->max_force;
        actuator->forcerange[1] = settings->max_force;
    }
}

static void set_axis(pmj_copy *copy, uint32_t slot, phy_dof dof, coordinate target, const phy_scene_axis *settings) {
    const phy_range limits = settings->limits;
    if (phy_axis_is_locked(settings)) {
        add_equality(copy, pmj_part_name(pmj_joint_name(copy, slot), "lock"), target.tendon->element, NULL,
                     limits.lower - target.reference, 1);
        return;
    }
    const bool has_limits = isfinite(limits.lower) || isfinite(limits.upper);
    if (has_limits && limits.lower < limits.upper) {
        double *range = target.joint ? target.joint->range : target.tendon->range;
        range[0] = greater(limits.lower, -endless);
        range[1] = lesser(limits.upper, endless);
        *(target.joint ? &target.joint->limited : &target.tendon->limited) = mjLIMITED_TRUE;
    }
    *(target.joint ? &target.joint->frictionloss : &target.tendon->frictionloss) = settings->friction;
    const phy_spring spring = has_limits ? settings->limit_spring : (phy_spring){0, 0};
    const bool is_driven = settings->driven && settings->max_force > 0;
    if (phy_spring_is_set(spring) || is_driven) {
        pmj_copied_axis *axis = PMJ_APPEND(copy->world->allocator, copy->axes);
        *axis = (pmj_copied_axis){
            .slot = slot, .dof = dof, .joint = target.joint, .tendon = target.tendon, .spring = spring};
        if (is_driven) {
            add_actuator(copy, axis, settings);
        }
    }
}

static bool acts(const phy_scene_axis *axis) {
    return !phy_axis_is_locked(axis) && pmj_has_setting(axis);
}

/* RY is the sum of the two hinges about Y, which are held equal. */
static void set_constant_velocity(pmj_copy *copy, const pmj_attachment *attachment) {
    const uint32_t slot = attachment->joint;
    const mjsJoint *first = attachment->joints[PMJ_SLIDES], *second = attachment->joints[PMJ_SLIDES + 2];
    const pmj_name name = pmj_part_name(
        slot == PHY_NO_SLOT ? copy->bodies.items[attachment->bodies[1]].name : pmj_joint_name(copy, slot), "ry");
    if (first) {
        add_equality(copy, name, first->element, second->element, 0, 1);
    }
    if (slot == PHY_NO_SLOT) {
        return;
    }
    const phy_scene_axis *axes = phy_scene_joint_at(copy->world->scene, slot)->axes;
    if (first && acts(&axes[PHY_DOF_RY])) {
        mjsTendon *sum = add_tendon(copy, name);
        mjs_wrapJoint(sum, pmj_name_of(first->element), 1);
        mjs_wrapJoint(sum, pmj_name_of(second->element), 1);
        set_axis(copy, slot, PHY_DOF_RY, (coordinate){.tendon = sum}, &axes[PHY_DOF_RY]);
    }
    if (acts(&axes[PHY_DOF_RY]) || acts(&axes[PHY_DOF_RZ])) {
        pmj_add_note(copy, PMJ_NOTE_SWING_ANGLES, attachment->bodies[1]);
    }
}

static void set_attachment(pmj_copy *copy, const pmj_attachment *attachment) {
    const bool is_constant_velocity = attachment->freedom.form == PMJ_CONSTANT_VELOCITY;
    if (attachment->joint != PHY_NO_SLOT) {
        const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, attachment->joint);
        const pmj_chain chain = pmj_present_chain(copy, attachment);
        for (int i = 0; i < chain.count; i++) {
            const pmj_motion *motion = &chain.motions[i];
            if (motion->free && motion->type != mjJNT_BALL && !(is_constant_velocity && motion->dof == PHY_DOF_RY)) {
                attachment->joints[i]->armature += joint->armature;
                set_axis(copy, attachment->joint, motion->dof, (coordinate){.joint = attachment->joints[i]},
                         &joint->axes[motion->dof]);
            }
        }
    }
    if (is_constant_velocity) {
        set_constant_velocity(copy, attachment);
    }
}

static void wrap_point(mjsTendon *tendon, mjsBody *body, vec point, pmj_name name) {
    mjs_wrapSite(tendon, pmj_add_site(body, (pmj_frame){point, PMJ_NO_ROTATION}, name));
}

static void add_cone(pmj_copy *copy, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    const uint32_t attachment = copy->joints.items[slot].attachment;
    mjsBody *carrier = attachment == PHY_NO_SLOT ? NULL : copy->attachments.items[attachment].carrier;
    const pmj_name name = pmj_part_name(pmj_joint_name(copy, slot), "cone");
    const vec tip = {cone_arm, cone_offset, 0}, held = vec_load(pmj_freedom_of(joint).held + PHY_DOF_X);
    mjsTendon *chord = add_tendon(copy, name);
    chord->group = PMJ_HIDDEN_GROUP;
    wrap_point(chord, carrier ? carrier : pmj_copied_body_at(copy, joint->body_a),
               carrier ? tip : frame_apply(frame_from(joint->frame_a), vec_add(held, tip)), pmj_part_name(name, "a"));
    wrap_point(chord, pmj_copied_body_at(copy, joint->body_b),
               frame_apply(frame_from(joint->frame_b), (vec){cone_arm, 0, 0}), pmj_part_name(name, "b"));

    const double half_angle = joint->swing_limit / 2.0, lever = cone_arm * cos(half_angle);
    const phy_scene_axis settings = {.limits = {-INFINITY, (float)(2 * cone_arm * sin(half_angle) + cone_offset)},
                                     .limit_spring = {(float)(joint->swing_spring.stiffness / (lever * lever)),
                                                      (float)(joint->swing_spring.damping / (lever * lever))}};
    set_axis(copy, slot, PHY_DOF_MAIN, (coordinate){.tendon = chord}, &settings);
    if (phy_spring_is_set(joint->swing_spring)) {
        pmj_add_note(copy, PMJ_NOTE_SOFT_CONE, joint->body_b);
    }
}

static vec point_at_rest(const pmj_copy *copy, uint32_t body, phy_vec3 point) {
    return body == PHY_NO_SLOT ? vec_from(point) : frame_apply(copy->bodies.items[body].pose, vec_from(point));
}

/* Adds a straight run to a spatial tendon, and returns its length at qpos0. */
static double add_run(const pmj_copy *copy, mjsTendon *tendon, pmj_name name, uint32_t body_a, phy_vec3 on_a,
                      uint32_t body_b, phy_vec3 on_b) {
    wrap_point(tendon, pmj_copied_body_at(copy, body_a), vec_from(on_a), pmj_part_name(name, "a"));
    wrap_point(tendon, pmj_copied_body_at(copy, body_b), vec_from(on_b), pmj_part_name(name, "b"));
    return vec_length(vec_sub(point_at_rest(copy, body_a, on_a), point_at_rest(copy, body_b, on_b)));
}

static void add_rope(pmj_copy *copy, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    const pmj_name name = pmj_joint_name(copy, slot);
    const phy_vec3 on_a = joint->frame_a.position, on_b = joint->frame_b.position;
    coordinate length = {.tendon = add_tendon(copy, name)};
    if (joint->type == PHY_DISTANCE) {
        length.reference = add_run(copy, length.tendon, name, joint->body_a, on_a, joint->body_b, on_b);
    } else {
        length.reference = add_run(copy, length.tendon, name, joint->body_a, on_a, PHY_NO_SLOT, joint->wheel_a);
        mjs_wrapPulley(length.tendon, 1.0 / joint->ratio);
        length.reference += joint->ratio * add_run(copy, length.tendon, pmj_part_name(name, "far"), PHY_NO_SLOT,
                                                   joint->wheel_b, joint->body_b, on_b);
    }
    set_axis(copy, slot, PHY_DOF_MAIN, length, &joint->axes[PHY_DOF_MAIN]);
}

/* The hinge or slide of a revolute or prismatic joint; NULL if it cannot move. */
static mjsJoint *own_joint(const pmj_copy *copy, uint32_t slot) {
    const uint32_t attachment = copy->joints.items[slot].attachment;
    return attachment == PHY_NO_SLOT ? NULL : pmj_first_joint(&copy->attachments.items[attachment]);
}

/* MuJoCo leaves out the part of a tendon's armature that couples separate branches. A rotor that turns with the tendon
 * has it all. */
static void add_rotor(pmj_copy *copy, uint32_t slot, coordinate length, double inertia) {
    const pmj_name name = pmj_part_name(pmj_joint_name(copy, slot), "rotor");
    mjsBody *body = mjs_addBody(pmj_copied_body_at(copy, PHY_NO_SLOT), NULL);
    pmj_set_name(body->element, name);
    body->explicitinertial = 1;
    body->mass = 1e-6; /* it only turns */
    mju_zero3(body->ipos);
    mju_fill(body->inertia, inertia, 3);
    mjsJoint *hinge = copy->joints.items[slot].rotor = mjs_addJoint(body, NULL);
    pmj_set_name(hinge->element, name);
    hinge->ref = length.reference;
    mjsTendon *angle = add_tendon(copy, name);
    mjs_wrapJoint(angle, name.text, 1);
    add_equality(copy, name, length.tendon->element, angle->element, 0, 1);
}

/* A gear or a tendon. */
static void add_coupling(pmj_copy *copy, uint32_t slot) {
    const phy_scene_joint *joint = phy_scene_joint_at(copy->world->scene, slot);
    const pmj_name name = pmj_joint_name(copy, slot);
    const uint32_t count = phy_joint_term_count(joint);
    mjsJoint *terms[PHY_MAX_TENDON_TERMS] = {0};
    coordinate length = {0};
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = own_joint(copy, phy_joint_term(joint, i).joint);
        if (!terms[i]) {
            pmj_add_note(copy, PMJ_NOTE_STILL_COUPLING, joint->body_b);
            return;
        }
        length.reference += phy_joint_term(joint, i).coefficient * terms[i]->ref;
    }
    if (joint->type == PHY_GEAR) {
        add_equality(copy, name, terms[0]->element, terms[1]->element,
                     joint->axes[PHY_DOF_MAIN].limits.lower - length.reference, -joint->ratio);
        return;
    }
    length.tendon = add_tendon(copy, name);
    for (uint32_t i = 0; i < count; i++) {
        mjs_wrapJoint(length.tendon, pmj_name_of(terms[i]->element), joint->terms[i].coefficient);
    }
    if (count > 1 && joint->armature > 0) {
        add_rotor(copy, slot, length, joint->armature);
    } else {
        length.tendon->armature = joint->armature;
    }
    set_axis(copy, slot, PHY_DOF_MAIN, length, &joint->axes[PHY_DOF_MAIN]);
}

void pmj_add_coordinates(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, slot);
        if (!joint->active) {
            continue;
        }
        const bool moves = pmj_slot_is_dynamic(scene, joint->body_a) || pmj_slot_is_dynamic(scene, joint->body_b);
        if (phy_joint_term_count(joint) > 0) {
            add_coupling(copy, slot);
        } else if (moves && !pmj_has_frames(joint)) {
            add_rope(copy, slot);
        } else if (copy->joints.items[slot].attachment != PHY_NO_SLOT) {
            set_attachment(copy, &copy->attachments.items[copy->joints.items[slot].attachment]);
        }
        if (moves && pmj_has_frames(joint) && joint->swing_limit < PHY_PI) {
            add_cone(copy, slot);
        }
    }
    for (uint32_t i = 0; i < copy->attachments.count; i++) {
        if (copy->attachments.items[i].joint == PHY_NO_SLOT) {
            set_attachment(copy, &copy->attachments.items[i]);
        }
    }
}
