#include "io/robot/create/bodies.h"

static void place_link(const robot_model *model, robot_link *link) {
    link->placed = phy_pose_multiply(robot_link_at(model, link->parent)->placed, link->pose);
    for (size_t i = 0; i < link->axis_count; i++) {
        robot_axis *axis = robot_axis_at(model, link->first_axis + i);
        axis->before = link->placed;
        link->placed = axis->after = robot_move_to_start(axis->before, axis);
    }
    link->placed.rotation = phy_quat_normalize(link->placed.rotation);
}

/* A moving link with no mass cannot be a body, so it is attached to its parent's. If it is the top of its group, it is
 * attached to the group's first link that has a mass. */
static void choose_hosts(const robot_model *model) {
    const size_t count = model->links.count - 1;
    for (size_t i = count; i-- > 0;) {
        const robot_link *link = robot_link_at(model, model->order[i]);
        if (robot_is_dynamic(model, model->order[i]) && link->mass.mass > 0) {
            robot_link_at(model, link->group)->host = model->order[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        const size_t index = model->order[i];
        robot_link *link = robot_link_at(model, index);
        if (link->group == index) {
            link->host = link->host == ROBOT_WORLD ? index : link->host;
        } else if (link->group == ROBOT_WORLD || (robot_is_dynamic(model, index) && link->mass.mass > 0)) {
            link->host = index;
        } else {
            link->host = robot_link_at(model, link->parent)->host;
        }
    }
}

static bool is_world_used(const robot_model *model) {
    const robot_shape *shapes = model->shapes.items;
    const robot_loop_joint *loop_joints = model->loop_joints.items;
    bool used = false;
    for (size_t i = 0; i < model->shapes.count; i++) {
        used |= shapes[i].link == ROBOT_WORLD;
    }
    for (size_t i = 0; i < model->loop_joints.count; i++) {
        used |= loop_joints[i].def.type != PHY_TENDON &&
                (loop_joints[i].link_a == ROBOT_WORLD || loop_joints[i].link_b == ROBOT_WORLD);
    }
    for (size_t i = 1; i < model->links.count; i++) {
        used |= robot_link_at(model, i)->axis_count > 0 && robot_link_at(model, i)->parent == ROBOT_WORLD;
    }
    return used;
}

static void create_body(const robot_model *model, size_t index) {
    robot_link *link = robot_link_at(model, index);
    phy_body_def def = phy_body_def_default(link->group == ROBOT_WORLD ? PHY_STATIC
                                            : link->is_kinematic       ? PHY_KINEMATIC
                                                                       : PHY_DYNAMIC);
    def.parent = model->job->root;
    def.pose = link->placed;
    def.name = link->name;
    def.gravity_scale = link->gravity_scale;
    def.allow_sleep = !link->never_sleeps;
    robot_at_link(model, index);
    link->body = phy_body_create(model->job->world, &def);
    import_require(model->job, link->body.id != 0);
}

static void create_attached_node(const robot_model *model, size_t index) {
    robot_link *link = robot_link_at(model, index);
    const robot_link *host = robot_link_at(model, link->host);
    phy_node_def def = phy_node_def_default();
    def.parent = phy_body_node(model->job->world, host->body);
    def.pose = phy_pose_relative(host->placed, link->placed);
    def.name = link->name;
    link->body = host->body;
    robot_at_link(model, index);
    import_require(model->job, phy_node_create(model->job->world, &def).id != 0);
}

static void create_collider(const robot_model *model, robot_shape *shape) {
    const robot_link *link = robot_link_at(model, shape->link);
    robot_link *host = robot_link_at(model, link->host);
    phy_collider_def def = shape->def;
    if (host != link) {
        def.pose = phy_pose_multiply(phy_pose_relative(host->placed, link->placed), def.pose);
    }
    def.user_data = shape->link;
    robot_at_link(model, shape->link);
    shape->collider = phy_collider_create(model->job->world, host->body, &def);
    import_require(model->job, shape->collider.id != 0);
    host->has_shapes = true;
}

void robot_create_bodies(robot_model *model) {
    robot_link_at(model, ROBOT_WORLD)->placed = phy_pose_make(phy_vec3_zero(), robot_upright());
    if (is_world_used(model)) {
        create_body(model, ROBOT_WORLD);
    }
    choose_hosts(model);
    for (size_t i = 0; i + 1 < model->links.count; i++) {
        robot_link *link = robot_link_at(model, model->order[i]);
        place_link(model, link);
        if (link->host == model->order[i]) {
            create_body(model, model->order[i]);
        }
    }
    for (size_t i = 1; i < model->links.count; i++) {
        if (robot_link_at(model, i)->host != i) {
            create_attached_node(model, i);
        }
    }
    for (size_t i = 0; i < model->shapes.count; i++) {
        create_collider(model, (robot_shape *)model->shapes.items + i);
    }
}
