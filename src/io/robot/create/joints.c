#include "io/robot/create/joints.h"

#include "io/common/notes.h"
#include "io/robot/create/mass.h"
#include "io/robot/create/self_collision.h"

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

/* The def's frames are given relative to the root node. */
static phy_joint join(const robot_model *model, phy_joint_def def, joint_end a, joint_end b) {
    def.body_a = a.body;
    def.body_b = b.body;
    def.frame_a = phy_pose_relative(a.placed, def.frame_a);
    def.frame_b = phy_pose_relative(b.placed, def.frame_b);
    const phy_joint joint = phy_joint_create(model->job->world, &def);
    import_require(model->job, joint.id != 0);
    return joint;
}

static void set_resistance(const robot_model *model, const robot_axis *axis, phy_joint_def *def) {
    if (axis->type != PHY_SPHERICAL) {
        def->limits[PHY_DOF_MAIN] = axis->range;
        def->friction[PHY_DOF_MAIN] = axis->friction;
        return;
    }
    def->friction[PHY_DOF_RX] = def->friction[PHY_DOF_RY] = def->friction[PHY_DOF_RZ] = axis->friction;
    if (axis->range.upper < PHY_PI) {
        import_note(model->job, PHY_IMPORT_APPROXIMATED,
                    "the limit on its whole angle became a cone and a twist limit");
        def->swing_limit = axis->range.upper;
        def->limits[PHY_DOF_RX] = (phy_range){-axis->range.upper, axis->range.upper};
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
            axis->intermediate = robot_create_intermediate_body(model, axis, axis->after);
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
    import_require(job, phy_joint_create(job->world, &def).id != 0);
}

/* One that joins nothing that could move apart has no effect. */
static void create_loop_joint(const robot_model *model, const robot_loop_joint *loop) {
    const robot_link *a = robot_link_at(model, loop->link_a), *b = robot_link_at(model, loop->link_b);
    if (a->group != b->group && (robot_is_dynamic(model, loop->link_a) || robot_is_dynamic(model, loop->link_b))) {
        phy_joint_def def = loop->def;
        def.frame_a = phy_pose_multiply(a->placed, def.frame_a);
        def.frame_b = phy_pose_multiply(b->placed, def.frame_b);
        def.collide_connected = true;
        import_at(model->job, "%s", loop->name);
        join(model, def, end_on(model, loop->link_a), end_on(model, loop->link_b));
    }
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
        create_loop_joint(model, (const robot_loop_joint *)model->loop_joints.items + i);
    }
}
