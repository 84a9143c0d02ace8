#include "io/robot/create/start.h"

#include "base/values.h"
#include "io/common/memory.h"

/* A rigid motion in the root node's axes: the point p has the velocity linear + angular x p. */
typedef struct twist {
    phy_vec3 linear, angular;
} twist;

static twist add_spin(twist motion, phy_vec3 spin, phy_vec3 about) {
    return (twist){phy_vec3_add(motion.linear, phy_vec3_cross(about, spin)), phy_vec3_add(motion.angular, spin)};
}

static twist add_axis_motion(twist motion, const robot_axis *axis) {
    const phy_vec3 rate = phy_quat_rotate(axis->after.rotation, axis->start_rate);
    return axis->type == PHY_PRISMATIC ? (twist){phy_vec3_add(motion.linear, rate), motion.angular}
                                       : add_spin(motion, rate, phy_pose_transform(axis->after, axis->anchor));
}

static twist free_motion(const robot_link *link) {
    const twist drift = {phy_quat_rotate(robot_upright(), link->start_velocity), phy_vec3_zero()};
    return add_spin(drift, phy_quat_rotate(robot_upright(), link->start_spin), link->placed.position);
}

static void set_motion(import_job *job, phy_body body, phy_pose placed, twist motion) {
    if (phyi_is_zero(motion.linear) && phyi_is_zero(motion.angular)) {
        return;
    }
    const phy_quat to_world = phy_node_world_pose(job->world, job->root).rotation;
    const phy_vec3 center = phy_pose_transform(placed, phy_body_mass_properties(job->world, body).center);
    const phy_vec3 velocity = phy_vec3_add(motion.linear, phy_vec3_cross(motion.angular, center));
    import_check(job, phy_body_set_linear_velocity(job->world, body, phy_quat_rotate(to_world, velocity)));
    import_check(job, phy_body_set_angular_velocity(job->world, body, phy_quat_rotate(to_world, motion.angular)));
}

void robot_set_velocities(const robot_model *model) {
    twist *motions = import_allocate(model->job, model->links.count, sizeof *motions);
    for (size_t i = 0; i + 1 < model->links.count; i++) {
        const size_t index = model->order[i];
        const robot_link *link = robot_link_at(model, index);
        twist motion = link->is_free ? free_motion(link) : motions[link->parent];
        robot_at_link(model, index);
        for (size_t n = 0; n < link->axis_count; n++) {
            const robot_axis *axis = robot_axis_at(model, link->first_axis + n);
            motion = add_axis_motion(motion, axis);
            if (axis->intermediate.id != 0) {
                set_motion(model->job, axis->intermediate, axis->after, motion);
            }
        }
        motions[index] = motion;
        if (link->host == index) {
            set_motion(model->job, link->body, link->placed, motion);
        }
    }
}

void robot_put_to_sleep(const robot_model *model) {
    phy_world *world = model->job->world;
    if (!phy_world_definition(world).allow_sleep || !(robot_capabilities(model).features & PHY_FEATURE_SLEEP)) {
        return;
    }
    for (size_t i = 1; i < model->links.count; i++) {
        const robot_link *link = robot_link_at(model, i);
        if (link->starts_asleep && robot_is_dynamic(model, i)) {
            phy_body_sleep(world, link->body);
            for (size_t n = 0; n + 1 < link->axis_count; n++) {
                phy_body_sleep(world, robot_axis_at(model, link->first_axis + n)->intermediate);
            }
        }
    }
}
