#include "io/robot/model.h"

#include "io/common/memory.h"

robot_link *robot_add_link(robot_model *model, const char *name) {
    robot_link *link = IMPORT_APPEND(model->job, &model->links, robot_link);
    link->name = name;
    link->pose = phy_pose_identity();
    link->mass.inertia_rotation = phy_quat_identity();
    link->gravity_scale = 1;
    return link;
}

robot_axis robot_default_axis(const char *name, phy_joint_type type) {
    return (robot_axis){.name = name,
                        .type = type,
                        .direction = {1, 0, 0},
                        .range = {-INFINITY, INFINITY},
                        .start_turn = phy_quat_identity(),
                        .max_force = INFINITY,
                        .max_velocity = INFINITY,
                        .actuator_range = {-INFINITY, INFINITY}};
}

robot_axis *robot_add_axis(robot_model *model, const char *name, phy_joint_type type, size_t link) {
    robot_link *moved = robot_link_at(model, link);
    if (moved->axis_count++ == 0) {
        moved->first_axis = model->axes.count;
    }
    robot_axis *axis = IMPORT_APPEND(model->job, &model->axes, robot_axis);
    *axis = robot_default_axis(name, type);
    axis->link = link;
    return axis;
}

robot_shape *robot_add_shape(robot_model *model, size_t link, phy_pose pose) {
    robot_shape *shape = IMPORT_APPEND(model->job, &model->shapes, robot_shape);
    shape->link = link;
    shape->def = phy_collider_def_default(phy_shape_mesh(NULL));
    shape->def.pose = pose;
    return shape;
}

void robot_stand_along_z(phy_collider_def *def) {
    def->pose.rotation = phy_quat_multiply(def->pose.rotation, phy_quat_inverse(robot_upright()));
}

void robot_at_link(const robot_model *model, size_t link) {
    const char *name = robot_link_at(model, link)->name;
    import_at(model->job, *name ? "link \"%.200s\"" : "link %s%zu", name, link);
}

void robot_at_axis(const robot_model *model, const robot_axis *axis) {
    if (axis->link == ROBOT_WORLD) {
        import_at(model->job, "%s", robot_loop_joint_at(model, axis->loop_joint)->name);
        return;
    }
    import_at(model->job, *axis->name ? "joint \"%.200s\"" : "joint %s%td", axis->name, axis - robot_axis_at(model, 0));
}

/* Climbs from each link to one that is already ordered, and adds those on the way from the top down. */
static void order_links(robot_model *model) {
    const size_t count = model->links.count;
    bool *ordered = import_allocate(model->job, count, sizeof *ordered);
    model->order = import_allocate(model->job, count, sizeof *model->order);
    ordered[ROBOT_WORLD] = true;
    for (size_t start = 1, filled = 0; start < count; start++) {
        size_t depth = 0;
        for (size_t link = start; !ordered[link]; link = robot_link_at(model, link)->parent) {
            if (++depth > count) {
                robot_at_link(model, link);
                import_fail(model->job, PHY_ERROR_FORMAT, "its joints form a cycle, where links must form a tree");
            }
        }
        filled += depth;
        for (size_t link = start, place = filled; !ordered[link]; link = robot_link_at(model, link)->parent) {
            ordered[link] = true;
            model->order[--place] = link;
        }
    }
}

void robot_sort_tree(robot_model *model) {
    if (!model->order) {
        order_links(model);
    }
    for (size_t i = 0; i + 1 < model->links.count; i++) {
        robot_link *link = robot_link_at(model, model->order[i]);
        const bool moves = link->axis_count > 0 || link->is_free || link->is_kinematic;
        link->group = moves ? model->order[i] : robot_link_at(model, link->parent)->group;
    }
}

bool robot_is_dynamic(const robot_model *model, size_t link) {
    const size_t group = robot_link_at(model, link)->group;
    return group != ROBOT_WORLD && !robot_link_at(model, group)->is_kinematic;
}

bool robot_can_move_apart(const robot_model *model, size_t link_a, size_t link_b) {
    return robot_link_at(model, link_a)->group != robot_link_at(model, link_b)->group &&
           (robot_is_dynamic(model, link_a) || robot_is_dynamic(model, link_b));
}

bool robot_loop_joint_acts(const robot_model *model, const robot_loop_joint *loop) {
    return loop->def.type == PHY_TENDON ? loop->def.term_count > 0
                                        : robot_can_move_apart(model, loop->link_a, loop->link_b);
}

phy_capabilities robot_capabilities(const robot_model *model) {
    const phy_world_def world = phy_world_definition(model->job->world);
    return world.backend ? phy_backend_capabilities(world.backend, world.backend_options)
                         : (phy_capabilities){.features = UINT64_MAX, .joints = UINT32_MAX};
}

phy_quat robot_upright(void) {
    return phy_quat_from_axis_angle(phy_vec3_make(1, 0, 0), -PHY_PI / 2);
}

static phy_pose turn_about(phy_pose frame, phy_vec3 anchor, phy_quat turn) {
    return phy_pose_multiply(frame, phy_pose_make(phy_vec3_sub(anchor, phy_quat_rotate(turn, anchor)), turn));
}

phy_pose robot_move_along(phy_pose frame, const robot_axis *axis, float travel) {
    return axis->type == PHY_PRISMATIC
               ? phy_pose_multiply(frame, phy_pose_make(phy_vec3_scale(axis->direction, travel), phy_quat_identity()))
               : turn_about(frame, axis->anchor, phy_quat_from_axis_angle(axis->direction, travel));
}

phy_pose robot_move_to_start(phy_pose frame, const robot_axis *axis) {
    return axis->type == PHY_SPHERICAL ? turn_about(frame, axis->anchor, axis->start_turn)
                                       : robot_move_along(frame, axis, axis->start - axis->reference);
}
