#include "calls.h"

static phy_range limits(player *p) {
    const float lower = number(p, -1, 0.5f);
    return chance(p, 3) ? (phy_range){-INFINITY, INFINITY}
                        : (phy_range){lower, lower + (chance(p, 4) ? 0 : number(p, 0, 2))};
}

static phy_spring spring(player *p) {
    return chance(p, 2) ? (phy_spring){0, 0} : (phy_spring){number(p, 0, 1e4f), number(p, 0, 100)};
}

#define SETTERS(X)                                                                                                     \
    X(3, phy_joint_destroy, joint(p))                                                                                  \
    X(4, phy_joint_set_limits, joint(p), dof(p), limits(p))                                                            \
    X(2, phy_joint_set_limit_spring, joint(p), dof(p), spring(p))                                                      \
    X(2, phy_joint_set_swing_limit, joint(p), number(p, 0, 3), spring(p))                                              \
    X(2, phy_joint_set_friction, joint(p), dof(p), number(p, 0, 50))                                                   \
    X(2, phy_joint_set_armature, joint(p), number(p, 0, 10))                                                           \
    X(2, phy_joint_set_frames, joint(p), offset(p), offset(p))                                                         \
    X(1, phy_joint_set_break_thresholds, joint(p), number(p, 0, 1e4f), number(p, 0, 1e4f))                             \
    X(1, phy_joint_set_collide_connected, joint(p), chance(p, 2))                                                      \
    X(2, phy_joint_set_enabled, joint(p), !chance(p, 3))                                                               \
    X(1, phy_joint_set_user_data, joint(p), pick(p, 100))                                                              \
    X(3, phy_joint_set_target, joint(p), dof(p), target(p))                                                            \
    X(1, phy_joint_set_target_rotation, joint(p), pose(p).rotation)
SETTERS(DEFINE_CALL)

static phy_joint_def joint_def(player *p, phy_joint_type type) {
    const phy_world *w = world(p);
    if (type == PHY_GEAR) {
        return phy_joint_def_gear(w, joint(p), joint(p), number(p, -2, 2));
    }
    if (type == PHY_TENDON) {
        phy_tendon_term terms[3];
        for (size_t i = 0; i < COUNT(terms); i++) {
            terms[i].joint = joint(p);
            terms[i].coefficient = number(p, -2, 2);
        }
        return phy_joint_def_tendon(terms, (uint32_t)pick(p, COUNT(terms) + 1));
    }
    const phy_body a = chance(p, 4) ? (phy_body){0} : body(p), b = body(p);
    const phy_vec3 anchor = vector(p, 2);
    switch (type) {
    case PHY_FIXED:
        return phy_joint_def_fixed(w, a, b, anchor);
    case PHY_REVOLUTE:
        return phy_joint_def_revolute(w, a, b, anchor, spin(p));
    case PHY_PRISMATIC:
        return phy_joint_def_prismatic(w, a, b, anchor, vector(p, 1));
    case PHY_SPHERICAL:
        return phy_joint_def_spherical(w, a, b, anchor, vector(p, 1));
    case PHY_DISTANCE:
        return phy_joint_def_distance(w, a, b, anchor, vector(p, 2));
    case PHY_PULLEY:
        return phy_joint_def_pulley(w, a, b, anchor, vector(p, 2), vector(p, 4), vector(p, 4), number(p, 0.5f, 2));
    default:
        return phy_joint_def_generic(w, a, b, pose(p));
    }
}

static phy_status joint_create(player *p) {
    const phy_joint_type type = (phy_joint_type)choice(p, PHY_TENDON + 1);
    phy_joint_def def = joint_def(p, type);
    p->now.must_fail = recorded() != PHY_OK && type < PHY_GEAR; /* a def that was made badly is refused */
    def.type = type;
    def.frame_b = chance(p, 8) ? offset(p) : def.frame_b;
    def.collide_connected = chance(p, 4);
    def.enabled = !chance(p, 16);
    if (chance(p, 4)) {
        def.limits[pick(p, PHY_DOF_COUNT)] = limits(p);
    }
    player_get_set(p);
    return created(p, JOINT, phy_joint_create(world(p), given(p, &def)).id);
}

static phy_status joint_set_drive(player *p) {
    phy_drive_def def = phy_drive_def_default();
    def.model = (phy_drive_model)choice(p, 2);
    def.stiffness = chance(p, 2) ? number(p, 0, 1e4f) : 0;
    def.damping = number(p, 0, 100);
    def.max_force = chance(p, 2) ? number(p, 0, 1000) : INFINITY;
    def.max_velocity = chance(p, 4) ? number(p, 1, 10) : INFINITY;
    return phy_joint_set_drive(world(p), joint(p), dof(p), chance(p, 8) ? NULL : &def);
}

static phy_status joint_getters(player *p) {
    const phy_world *w = world(p);
    const phy_joint j = joint(p);
    const phy_dof along = dof(p);
    READ(phy_joint_definition(w, j));
    READ(phy_joint_armature(w, j));
    READ(phy_joint_force(w, j));
    READ(phy_joint_torque(w, j));
    READ(phy_joint_position(w, j, along));
    READ(phy_joint_velocity(w, j, along));
    READ(phy_joint_drive(w, j, along, NULL));
    READ(phy_joint_target(w, j, along));
    READ(phy_joint_drive_force(w, j, along));
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(12, joint_create, 0), CALL(4, joint_set_drive, 0),
                                    CALL(1, joint_getters, 0)};

const call_topic joint_calls = {calls, COUNT(calls), 1};
