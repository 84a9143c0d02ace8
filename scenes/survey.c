/* Measuring a world as a whole. */
#include "parts.h"

#include <math.h>
#include <stdlib.h>

phy_body *scene_list_bodies(const phy_world *world, size_t *count) {
    const size_t total = phy_world_bodies(world, NULL, 0);
    phy_body *bodies = calloc(total + 1, sizeof *bodies);
    *count = bodies ? phy_world_bodies(world, bodies, total) : 0;
    return bodies;
}

phy_joint *scene_list_joints(const phy_world *world, size_t *count) {
    const size_t total = phy_world_joints(world, NULL, 0);
    phy_joint *joints = calloc(total + 1, sizeof *joints);
    *count = joints ? phy_world_joints(world, joints, total) : 0;
    return joints;
}

phy_vehicle *scene_list_vehicles(const phy_world *world, size_t *count) {
    const size_t total = phy_world_vehicles(world, NULL, 0);
    phy_vehicle *vehicles = calloc(total + 1, sizeof *vehicles);
    *count = vehicles ? phy_world_vehicles(world, vehicles, total) : 0;
    return vehicles;
}

scene_survey scene_take_survey(const phy_world *world) {
    size_t count;
    phy_body *bodies = scene_list_bodies(world, &count);
    scene_survey survey = {.lowest = bodies ? INFINITY : NAN, .highest = -INFINITY};
    double height_sum = 0;
    int dynamic_count = 0;
    for (size_t index = 0; index < count; ++index) {
        if (phy_body_type_of(world, bodies[index]) != PHY_DYNAMIC) {
            continue;
        }
        const phy_vec3 position = phy_body_pose(world, bodies[index]).position;
        survey.lowest = fminf(survey.lowest, position.y);
        survey.highest = fmaxf(survey.highest, position.y);
        survey.farthest = fmaxf(survey.farthest, fmaxf(fabsf(position.x), fabsf(position.z)));
        survey.fastest = fmaxf(survey.fastest, phy_vec3_length(phy_body_linear_velocity(world, bodies[index])));
        height_sum += position.y;
        ++dynamic_count;
    }
    free(bodies);
    survey.mean_height = dynamic_count ? (float)(height_sum / dynamic_count) : 0;
    return survey;
}

static phy_vec3 anchor_point(const phy_world *world, phy_body body, phy_pose frame) {
    return body.id ? phy_pose_transform(phy_body_pose(world, body), frame.position) : frame.position;
}

float scene_worst_joint_gap(const phy_world *world) {
    size_t count;
    phy_joint *joints = scene_list_joints(world, &count);
    float worst = joints ? 0 : NAN;
    for (size_t index = 0; index < count; ++index) {
        const phy_joint_def def = phy_joint_definition(world, joints[index]);
        if (def.type == PHY_FIXED || def.type == PHY_REVOLUTE || def.type == PHY_SPHERICAL) {
            worst = fmaxf(worst, phy_vec3_distance(anchor_point(world, def.body_a, def.frame_a),
                                                   anchor_point(world, def.body_b, def.frame_b)));
        }
    }
    free(joints);
    return worst;
}
