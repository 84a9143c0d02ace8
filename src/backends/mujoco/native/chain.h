/* A joint as a chain of MuJoCo's slides, hinges and balls that leads from frame a to frame b.
 *
 * MuJoCo's ball has no twist or swing coordinates to limit or drive. Where those are needed, the swing is the three
 * hinges of a constant-velocity joint, Ry(a) Rz(c) Ry(a), with an equality between the two about Y. Their product has
 * no twist at any swing, so the hinge about X that follows is exactly RX. 2a and c are RY and RZ to third order. */
#ifndef PHYSICS_BACKENDS_MUJOCO_NATIVE_CHAIN_H
#define PHYSICS_BACKENDS_MUJOCO_NATIVE_CHAIN_H

#include "backends/mujoco/algebra.h"

#include <physics/backend/coordinates.h>

#include <mujoco/mujoco.h>

enum {
    PMJ_MAX_MOTIONS = 7,
    PMJ_SLIDES = 3 /* every chain starts with these */
};

typedef enum pmj_swing_form {
    PMJ_BALL, /* which includes the twist */
    PMJ_SWING_ABOUT_Y,
    PMJ_SWING_ABOUT_Z,
    PMJ_CONSTANT_VELOCITY
} pmj_swing_form;

/* Which coordinates a joint leaves free. */
typedef struct pmj_freedom {
    bool locked[PHY_DOF_COUNT];
    double held[PHY_DOF_COUNT]; /* the value of each that is locked */
    pmj_swing_form form;
} pmj_freedom;

typedef struct pmj_motion {
    mjtJoint type;
    phy_dof dof;
    bool free; /* if not, it is a fixed offset, and becomes no joint */
    vec axis;
    double value;
    pmj_quat turn; /* a ball's value */
} pmj_motion;

typedef struct pmj_chain {
    pmj_motion motions[PMJ_MAX_MOTIONS];
    int count;
} pmj_chain;

/* Whether a limit, friction or a drive acts on a coordinate. */
bool pmj_has_setting(const phy_scene_axis *axis);

pmj_freedom pmj_freedom_of(const phy_scene_joint *joint);

/* Sets the form that suits the locks. `has_angles` asks for hinges where a ball would do. */
void pmj_choose_form(pmj_freedom *freedom, bool has_angles);

/* The chain that comes nearest to `relative`, which is frame b in frame a. Angles lie within half a turn of 0. */
pmj_chain pmj_chain_at(const pmj_freedom *freedom, pmj_frame relative);

pmj_frame pmj_motion_frame(const pmj_motion *motion);

/* How far the end of the chain is from `relative`: the greater of a distance in m and an angle in rad. */
double pmj_chain_error(const pmj_chain *chain, pmj_frame relative);

/* The angles (0, 2a, c) at which a constant-velocity joint has this swing. */
vec pmj_swing_angles(pmj_quat swing);

#endif
