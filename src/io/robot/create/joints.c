#include "io/robot/create/joints.h"

#include "io/common/notes.h"
#include "io/robot/create/drives.h"
#include "io/robot/create/mass.h"
#include "io/robot/create/self_collision.h"

#include <physics/backend/coordinates.h>

enum {
    MAX_COUPLING_DEPTH = 64 /* joints that follow one another in a row */
};

/* A body and where it stands, relative to the root node. */
typedef struct joint_end {
    phy_body body;
    phy_pose placed;
} joint_end;

/* A gear couples its joints from where they start, so each follower must start where its leader puts it. */
void robot_apply_couplings(robot_model *model) {
    const robot_coupling *couplings = model->couplings.items;
    for (int pass = 0;; pass++) {
        const robot_axis *moved = NULL;
        for (size_t i = 0; i < model->couplings.count; i++) {
            robot_axis *follower = robot_axis_at(model, couplings[i].follower);
            const float start =
                couplings[i].offset + couplings[i].multiplier * robot_axis_at(model, couplings[i].leader)->start;
            if (!(fabsf(start - follower->start) <= 1e-6f)) {
                follower->start = start;
                moved = follower;
            }
        }
        if (!moved) {
            return;
        }
        if (pass == MAX_COUPLING_DEPTH) {
            robot_at_axis(model, moved);
            import_fail(model->job, PHY_ERROR_FORMAT, "it follows other joints in a cycle, or in a row of more than %d",
                        MAX_COUPLING_DEPTH);
        }
    }
}

static joint_end end_on(const robot_model *model, size_t link) {
    const robot_link *host = robot_link_at(model, robot_link_at(model, link)->host);
    return (joint_end){host->body, host->placed};
}

static phy_joint create(const robot_model *model, const phy_joint_def *def) {
    const phy_joint joint = phy_joint_create(model->job->world, def);
    import_require(model->job, joint.id != 0);
    return joint;
}

/* The def's frames are given relative to the root node. */
static phy_joint join(const robot_model *model, phy_joint_def def, joint_end a, joint_end b) {
    def.body_a = a.body;
    def.body_b = b.body;
    def.frame_a = phy_pose_relative(a.placed, def.frame_a);
    def.frame_b = phy_pose_relative(b.placed, def.frame_b);
    return create(model, &def);
}

/* How far a joint is from what it holds rigidly, in metres or radians. */
static float rigid_error(const phy_world *world, phy_joint joint) {
    const phy_joint_def def = phy_joint_definition(world, joint);
    if (!def.enabled || def.type == PHY_GENERIC || phy_spring_is_set(def.limit_springs[PHY_DOF_MAIN])) {
        return 0;
    }
    if (def.type != PHY_FIXED && def.type != PHY_SPHERICAL) {
        const float value = phy_joint_position(world, joint, PHY_DOF_MAIN);
        return fmaxf(def.limits[PHY_DOF_MAIN].lower - value, value - def.limits[PHY_DOF_MAIN].upper);
    }
    const phy_pose error = phy_pose_relative(phy_pose_multiply(phy_body_pose(world, def.body_a), def.frame_a),
                                             phy_pose_multiply(phy_body_pose(world, def.body_b), def.frame_b));
    const float angle = 2 * phy_vec3_length(phy_vec3_make(error.rotation.x, error.rotation.y, error.rotation.z));
    return fmaxf(phy_vec3_length(error.position), def.type == PHY_FIXED ? angle : 0);
}

static void note_start_error(const robot_model *model, phy_joint joint) {
    const float rounding = 1e-3f;
    if (rigid_error(model->job->world, joint) > rounding) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "it starts past its limits or out of line, and is eased into place where MuJoCo would throw it");
    }
}

static void set_ball_resistance(const robot_model *model, const robot_axis *axis, phy_joint_def *def) {
    def->friction[PHY_DOF_RX] = def->friction[PHY_DOF_RY] = def->friction[PHY_DOF_RZ] = axis->friction;
    if (axis->stiffness > 0 || axis->damping > 0 || axis->friction > 0) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "its spring, damping and friction act on its twist and its swing apart");
    }
    if (axis->range.upper < PHY_PI) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "the limit on its whole angle became a cone and a twist limit");
        def->swing_limit = axis->range.upper;
        def->limits[PHY_DOF_RX] = (phy_range){-axis->range.upper, axis->range.upper};
        def->swing_spring = def->limit_springs[PHY_DOF_RX] = axis->limit_spring;
    }
}

static void set_resistance(const robot_model *model, const robot_axis *axis, phy_joint_def *def) {
    if (axis->type == PHY_SPHERICAL) {
        set_ball_resistance(model, axis, def);
        return;
    }
    def->limits[PHY_DOF_MAIN] = axis->range;
    def->limit_springs[PHY_DOF_MAIN] = axis->limit_spring;
    def->friction[PHY_DOF_MAIN] = axis->friction;
    if (axis->type != PHY_DISTANCE) {
        def->armature = axis->armature;
    } else if (axis->armature > 0) {
        import_note(model->job, PHY_IMPORT_LEFT_OUT, "a spatial tendon's armature has no effect");
    }
}

/* A new revolute joint counts its turns so as to be nearest to its limits. So it is made locked at its start, which may
 * be any number of turns from 0, and then given its range. */
static phy_joint join_at_start(const robot_model *model, const robot_axis *axis, phy_joint_def def, joint_end a,
                               joint_end b) {
    if (axis->type != PHY_REVOLUTE) {
        return join(model, def, a, b);
    }
    def.limits[PHY_DOF_MAIN] = (phy_range){axis->start, axis->start};
    const phy_joint joint = join(model, def, a, b);
    import_check(model->job, phy_joint_set_limits(model->job->world, joint, PHY_DOF_MAIN, axis->range));
    return joint;
}

static void create_axes(robot_model *model, size_t index) {
    const robot_link *link = robot_link_at(model, index);
    joint_end base = end_on(model, link->parent);
    for (size_t i = 0; i < link->axis_count; i++) {
        robot_axis *axis = robot_axis_at(model, link->first_axis + i);
        joint_end moved = end_on(model, index);
        if (i + 1 < link->axis_count) {
            axis->intermediate = robot_create_intermediate_body(model, axis);
            moved = (joint_end){axis->intermediate, axis->after};
        }
        const phy_pose frame = {axis->anchor, phy_quat_between(phy_vec3_make(1, 0, 0), axis->direction)};
        phy_joint_def def = phy_joint_def_default(axis->type);
        def.frame_a = phy_pose_multiply(robot_move_along(axis->before, axis, -axis->reference), frame);
        def.frame_b = phy_pose_multiply(axis->after, frame);
        def.collide_connected = robot_collides_with_parent(model, index);
        robot_at_axis(model, axis);
        set_resistance(model, axis, &def);
        axis->joint = join_at_start(model, axis, def, base, moved);
        note_start_error(model, axis->joint);
        base = moved;
    }
}

static void weld_to_parent(const robot_model *model, size_t index) {
    const robot_link *link = robot_link_at(model, index);
    if (link->host != robot_link_at(model, link->parent)->host) {
        phy_joint_def def = phy_joint_def_default(PHY_FIXED);
        def.frame_a = def.frame_b = link->placed;
        robot_at_link(model, index);
        join(model, def, end_on(model, link->parent), end_on(model, index));
    }
}

static void create_coupling(const robot_model *model, const robot_coupling *coupling) {
    import_job *job = model->job;
    const robot_axis *follower = robot_axis_at(model, coupling->follower);
    robot_at_axis(model, follower);
    if (coupling->multiplier == 0) {
        const phy_range held = {coupling->offset, coupling->offset};
        import_check(job, phy_joint_set_limits(job->world, follower->joint, PHY_DOF_MAIN, held));
        return;
    }
    phy_joint_def def = phy_joint_def_gear(job->world, follower->joint, robot_axis_at(model, coupling->leader)->joint,
                                           -coupling->multiplier);
    def.collide_connected = true;
    create(model, &def);
}

/* `def` is the loop joint's, with any other settings. */
static phy_joint close_loop(const robot_model *model, const robot_loop_joint *loop, phy_joint_def def) {
    if (def.type == PHY_TENDON) {
        for (uint32_t i = 0; i < def.term_count; i++) {
            def.terms[i].joint = robot_axis_at(model, loop->term_axes[i])->joint;
        }
        return create(model, &def);
    }
    def.frame_a = phy_pose_multiply(robot_link_at(model, loop->link_a)->placed, def.frame_a);
    def.frame_b = phy_pose_multiply(robot_link_at(model, loop->link_b)->placed, def.frame_b);
    def.collide_connected = true;
    return join(model, def, end_on(model, loop->link_a), end_on(model, loop->link_b));
}

static void create_loop_joint(const robot_model *model, const robot_loop_joint *loop) {
    phy_joint_def def = loop->def;
    import_at(model->job, "%s", loop->name);
    robot_axis *axis = loop->axis == IMPORT_NONE ? NULL : robot_axis_at(model, loop->axis);
    if (axis) {
        set_resistance(model, axis, &def);
    }
    const phy_joint joint = close_loop(model, loop, def);
    if (axis) {
        axis->joint = joint;
    }
    note_start_error(model, joint);
    if (robot_is_dynamic(model, loop->link_a) && robot_is_dynamic(model, loop->link_b) &&
        robot_link_at(model, loop->link_a)->starts_asleep != robot_link_at(model, loop->link_b)->starts_asleep) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "it wakes its sleeping body at once, even while it is slack");
    }
}

/* Moves an axis's spring out of its drive, to a second joint with the same coordinate. */
static void create_spring(const robot_model *model, size_t index) {
    robot_axis *axis = robot_axis_at(model, index);
    robot_loop_joint twin = {.def = phy_joint_def_tendon(&(phy_tendon_term){axis->joint, 1}, 1), .term_axes = {index}};
    robot_at_axis(model, axis);
    if (axis->link == ROBOT_WORLD) {
        twin = *robot_loop_joint_at(model, axis->loop_joint);
    } else if (!robot_can_have_tendons(model)) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED, "its spring counts toward its actuator's force limit");
        return;
    }
    twin.def.limits[PHY_DOF_MAIN] = axis->rest;
    twin.def.limit_springs[PHY_DOF_MAIN].stiffness = axis->stiffness;
    close_loop(model, &twin, twin.def);
    axis->stiffness = 0;
}

void robot_create_joints(robot_model *model) {
    for (size_t i = 0; i + 1 < model->links.count; i++) {
        const size_t index = model->order[i];
        if (robot_link_at(model, index)->group == index) {
            create_axes(model, index);
        } else if (robot_is_dynamic(model, index)) {
            weld_to_parent(model, index);
        }
    }
    for (size_t i = 0; i < model->couplings.count; i++) {
        create_coupling(model, (const robot_coupling *)model->couplings.items + i);
    }
    for (size_t i = 0; i < model->loop_joints.count; i++) {
        create_loop_joint(model, robot_loop_joint_at(model, i));
    }
    for (size_t i = 0; i < model->axes.count; i++) {
        if (robot_spring_needs_joint(robot_axis_at(model, i))) {
            create_spring(model, i);
        }
    }
}
