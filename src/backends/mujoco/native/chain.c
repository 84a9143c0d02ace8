#include "backends/mujoco/native/chain.h"

bool pmj_has_setting(const phy_scene_axis *axis) {
    return isfinite(axis->limits.lower) || isfinite(axis->limits.upper) || axis->friction > 0 || axis->driven;
}

pmj_freedom pmj_freedom_of(const phy_scene_joint *joint) {
    pmj_freedom freedom = {0};
    bool has_angles = false;
    for (int dof = PHY_DOF_X; dof < PHY_DOF_COUNT; dof++) {
        freedom.locked[dof] = phy_axis_is_locked(&joint->axes[dof]);
        freedom.held[dof] = freedom.locked[dof] ? joint->axes[dof].limits.lower : 0;
        has_angles = has_angles || (dof >= PHY_DOF_RX && pmj_has_setting(&joint->axes[dof]));
    }
    pmj_choose_form(&freedom, has_angles);
    return freedom;
}

void pmj_choose_form(pmj_freedom *freedom, bool has_angles) {
    if (freedom->locked[PHY_DOF_RZ] && freedom->held[PHY_DOF_RZ] == 0) {
        freedom->form = PMJ_SWING_ABOUT_Y;
    } else if (freedom->locked[PHY_DOF_RY] && freedom->held[PHY_DOF_RY] == 0) {
        freedom->form = PMJ_SWING_ABOUT_Z;
    } else {
        freedom->form = has_angles ? PMJ_CONSTANT_VELOCITY : PMJ_BALL;
    }
}

pmj_frame pmj_motion_frame(const pmj_motion *motion) {
    const vec along = vec_scale(motion->axis, motion->value);
    if (motion->type == mjJNT_SLIDE) {
        return (pmj_frame){along, PMJ_NO_ROTATION};
    }
    return (pmj_frame){PMJ_ZERO, motion->type == mjJNT_BALL ? motion->turn : quat_from_rotation_vector(along)};
}

static double twist_of(pmj_quat rotation) {
    return 2 * atan2(rotation.w < 0 ? -rotation.v.x : rotation.v.x, fabs(rotation.w));
}

vec pmj_swing_angles(pmj_quat swing) {
    const double sign = swing.w < 0 ? -2 : 2;
    return (vec){0, sign * atan2(swing.v.y, fabs(swing.w)), sign * asin(clamped(swing.v.z, -1, 1))};
}

static pmj_motion *add_motion(pmj_chain *chain, const pmj_freedom *freedom, phy_dof dof, double value) {
    pmj_motion *motion = &chain->motions[chain->count++];
    *motion = (pmj_motion){.type = dof < PHY_DOF_RX ? mjJNT_SLIDE : mjJNT_HINGE,
                           .dof = dof,
                           .free = !freedom->locked[dof],
                           .axis = vec_axis(((int)dof - PHY_DOF_X) % 3),
                           .value = freedom->locked[dof] ? freedom->held[dof] : value};
    return motion;
}

static void add_constant_velocity(pmj_chain *chain, const pmj_freedom *freedom, pmj_quat rotation) {
    const double twist = twist_of(rotation);
    const vec angles = pmj_swing_angles(quat_multiply(rotation, quat_from_rotation_vector((vec){-twist, 0, 0})));
    add_motion(chain, freedom, PHY_DOF_RY, 0)->value = angles.y / 2;
    add_motion(chain, freedom, PHY_DOF_RZ, 0)->value = angles.z;
    add_motion(chain, freedom, PHY_DOF_RY, 0)->value = angles.y / 2;
    add_motion(chain, freedom, PHY_DOF_RX, twist);
}

pmj_chain pmj_chain_at(const pmj_freedom *freedom, pmj_frame relative) {
    pmj_chain chain = {0};
    for (int axis = 0; axis < PMJ_SLIDES; axis++) {
        add_motion(&chain, freedom, (phy_dof)(PHY_DOF_X + axis), vec_dot(relative.position, vec_axis(axis)));
    }
    if (freedom->form == PMJ_BALL) {
        chain.motions[chain.count++] = (pmj_motion){.type = mjJNT_BALL, .free = true, .turn = relative.rotation};
    } else if (freedom->form == PMJ_CONSTANT_VELOCITY) {
        add_constant_velocity(&chain, freedom, relative.rotation);
    } else {
        const bool about_y = freedom->form == PMJ_SWING_ABOUT_Y;
        const vec bone = quat_rotate(relative.rotation, vec_axis(0));
        const pmj_motion *swing =
            add_motion(&chain, freedom, about_y ? PHY_DOF_RY : PHY_DOF_RZ, atan2(about_y ? -bone.z : bone.y, bone.x));
        add_motion(&chain, freedom, PHY_DOF_RX,
                   twist_of(quat_multiply(quat_inverse(pmj_motion_frame(swing).rotation), relative.rotation)));
    }
    return chain;
}

double pmj_chain_error(const pmj_chain *chain, pmj_frame relative) {
    pmj_frame end = PMJ_IDENTITY;
    for (int i = 0; i < chain->count; i++) {
        end = frame_multiply(end, pmj_motion_frame(&chain->motions[i]));
    }
    const pmj_spatial error = frame_velocity_between(end, relative, 1);
    return greater(vec_length(error.linear), vec_length(error.angular));
}
