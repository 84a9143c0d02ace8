#include "kit/debug_draw/draw_joint.h"

enum {
    CIRCLE_SEGMENTS = 24,
    CONE_RIBS = 4
};

static const float TURN = 6.28318531f;
static const phy_vec3 AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static void limit_line(const phyi_pen *pen, phy_pose frame, phy_vec3 from, phy_vec3 to) {
    phyi_pen_line(pen, phy_pose_transform(frame, from), phy_pose_transform(frame, to), PHY_DRAW_LIMITS);
}

static phy_vec3 spoke(const phyi_pen *pen, int axis, float angle) {
    return phy_quat_rotate(phy_quat_from_axis_angle(AXES[axis], angle),
                           phy_vec3_scale(AXES[(axis + 1) % 3], pen->def.marker_size));
}

/* A locked or free coordinate has nothing to show. */
static bool is_limited(phy_range range) {
    return range.lower < range.upper && (isfinite(range.lower) || isfinite(range.upper));
}

/* An end that is missing is drawn `reach` beyond the other end and the present value. */
static phy_range shown_range(phy_range range, float now, float reach) {
    return (phy_range){isfinite(range.lower) ? range.lower : fminf(range.upper, now) - reach,
                       isfinite(range.upper) ? range.upper : fmaxf(range.lower, now) + reach};
}

static void draw_arc(const phyi_pen *pen, phy_pose frame, int axis, phy_range range, float now) {
    const phy_range shown = shown_range(range, now, TURN / 4);
    const float sweep = fminf(shown.upper - shown.lower, TURN);
    for (int i = 0; i < CIRCLE_SEGMENTS; i++) {
        limit_line(pen, frame, spoke(pen, axis, shown.lower + sweep * (float)i / CIRCLE_SEGMENTS),
                   spoke(pen, axis, shown.lower + sweep * (float)(i + 1) / CIRCLE_SEGMENTS));
    }
    const float ends[2] = {range.lower, range.upper};
    for (int i = 0; i < 2; i++) {
        if (isfinite(ends[i])) {
            limit_line(pen, frame, phy_vec3_zero(), spoke(pen, axis, ends[i]));
        }
    }
    limit_line(pen, frame, phy_vec3_zero(), phy_vec3_scale(spoke(pen, axis, now), 1.25f));
}

static void draw_track(const phyi_pen *pen, phy_pose frame, int axis, phy_range range, float now) {
    const phy_range shown = shown_range(range, now, pen->def.marker_size);
    limit_line(pen, frame, phy_vec3_scale(AXES[axis], shown.lower), phy_vec3_scale(AXES[axis], shown.upper));
    const phy_vec3 tick = phy_vec3_scale(spoke(pen, axis, 0), 0.5f);
    const float marks[3] = {range.lower, range.upper, now};
    for (int i = 0; i < 3; i++) {
        if (isfinite(marks[i])) {
            const phy_vec3 at = phy_vec3_scale(AXES[axis], marks[i]);
            limit_line(pen, frame, phy_vec3_sub(at, tick), phy_vec3_add(at, tick));
        }
    }
}

static void draw_cone(const phyi_pen *pen, phy_pose frame, phy_pose moving, float half_angle) {
    const phy_vec3 center = phy_vec3_scale(AXES[0], pen->def.marker_size * cosf(half_angle));
    for (int i = 0; i < CIRCLE_SEGMENTS; i++) {
        const phy_vec3 from =
            phy_vec3_add_scaled(center, spoke(pen, 0, TURN * (float)i / CIRCLE_SEGMENTS), sinf(half_angle));
        limit_line(
            pen, frame, from,
            phy_vec3_add_scaled(center, spoke(pen, 0, TURN * (float)(i + 1) / CIRCLE_SEGMENTS), sinf(half_angle)));
        if (i % (CIRCLE_SEGMENTS / CONE_RIBS) == 0) {
            limit_line(pen, frame, phy_vec3_zero(), from);
        }
    }
    limit_line(pen, moving, phy_vec3_zero(), phy_vec3_scale(AXES[0], 1.25f * pen->def.marker_size));
}

static void draw_limits(const phyi_pen *pen, phy_joint joint, const phy_joint_def *def, phy_pose a, phy_pose b) {
    const bool has_main_axis = def->type == PHY_REVOLUTE || def->type == PHY_PRISMATIC;
    const bool swings = def->type == PHY_SPHERICAL || def->type == PHY_GENERIC;
    for (int dof = PHY_DOF_MAIN; dof < PHY_DOF_COUNT; dof++) {
        if (is_limited(def->limits[dof]) && (dof == PHY_DOF_MAIN ? has_main_axis : swings)) {
            const bool turns = dof == PHY_DOF_MAIN ? def->type == PHY_REVOLUTE : dof >= PHY_DOF_RX;
            const int axis = dof == PHY_DOF_MAIN ? 0 : (dof - PHY_DOF_X) % 3;
            (turns ? draw_arc : draw_track)(pen, a, axis, def->limits[dof],
                                            phy_joint_position(pen->world, joint, (phy_dof)dof));
        }
    }
    if (swings && def->swing_limit < TURN / 2) {
        draw_cone(pen, a, b, def->swing_limit);
    }
}

void phyi_pen_joint(const phyi_pen *pen, phy_joint joint) {
    const phy_joint_def def = phy_joint_definition(pen->world, joint);
    if (!def.enabled || def.type == PHY_TENDON) { /* a fixed tendon has no place to be drawn at */
        return;
    }
    const phy_pose body_a = phyi_pen_pose(pen, def.body_a);
    const phy_pose body_b = phyi_pen_pose(pen, def.body_b);
    const phy_pose a = phy_pose_multiply(body_a, def.frame_a);
    const phy_pose b = phy_pose_multiply(body_b, def.frame_b);
    if (def.body_a.id) {
        phyi_pen_line(pen, body_a.position, a.position, PHY_DRAW_JOINTS);
    }
    phyi_pen_line(pen, b.position, body_b.position, PHY_DRAW_JOINTS);
    if (def.type == PHY_PULLEY) {
        phyi_pen_line(pen, a.position, def.wheel_a, PHY_DRAW_ROPES);
        phyi_pen_line(pen, def.wheel_a, def.wheel_b, PHY_DRAW_ROPES);
        phyi_pen_line(pen, def.wheel_b, b.position, PHY_DRAW_ROPES);
    } else if (def.type == PHY_DISTANCE || def.type == PHY_GEAR) {
        phyi_pen_line(pen, a.position, b.position, def.type == PHY_GEAR ? PHY_DRAW_JOINTS : PHY_DRAW_ROPES);
    } else {
        const phy_vec3 axis = phy_quat_rotate(a.rotation, phy_vec3_scale(AXES[0], pen->def.marker_size));
        phyi_pen_line(pen, phy_vec3_sub(a.position, axis), phy_vec3_add(a.position, axis), PHY_DRAW_JOINTS);
    }
    if (pen->def.layers & PHY_DRAW_LIMITS) {
        draw_limits(pen, joint, &def, a, b);
    }
}
