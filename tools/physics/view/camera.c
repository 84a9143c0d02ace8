#include "camera.h"

#include <stdlib.h>

static const float spread_up = 0.4142f; /* 45 degrees from top to bottom */
static const float least_aspect = 1.25f;
static const float orbit_rate = 3.5f;      /* rad for each height of the window */
static const float steepest_pitch = 1.55f; /* just short of straight down, where the yaw would be lost */
static const float zoom_per_notch = 0.88f;
static const float endless = 1e6f; /* m: a box as wide as this is a plane's */

static camera looking(phy_vec3 from, phy_vec3 target) {
    const phy_vec3 back = phy_vec3_sub(from, target);
    return (camera){target, atan2f(back.x, back.z), atan2f(back.y, hypotf(back.x, back.z)), phy_vec3_length(back)};
}

camera camera_framing(const stage *loaded) {
    if (loaded->built_in.type) {
        return looking(loaded->built_in.type->camera.eye, loaded->built_in.type->camera.target);
    }
    /* What moves is what there is to see; a level counts if nothing does, or if it is hardly larger. */
    phy_aabb boxes[2] = {{{0, 0, 0}, {0, 0, 0}}, {{0, 0, 0}, {0, 0, 0}}};
    size_t counts[2] = {0, 0};
    size_t count;
    phy_body *bodies = scene_list_bodies(loaded->world, &count);
    for (size_t i = 0; i < count; i++) {
        const phy_aabb box = phy_body_bounds(loaded->world, bodies[i]);
        const bool moves = phy_body_type_of(loaded->world, bodies[i]) != PHY_STATIC;
        if (phy_vec3_distance(box.lower, box.upper) < endless) {
            boxes[moves] = counts[moves]++ ? phy_aabb_union(boxes[moves], box) : box;
        }
    }
    free(bodies);
    phy_aabb box = boxes[counts[1] > 0];
    const float size = phy_vec3_distance(box.lower, box.upper);
    if (counts[0] > 0 && phy_vec3_distance(boxes[0].lower, boxes[0].upper) < 1.5f * size) {
        box = phy_aabb_union(box, boxes[0]);
    }
    const float radius = fmaxf(phy_vec3_distance(box.lower, box.upper) / 2, 0.05f);
    return (camera){phy_vec3_lerp(box.lower, box.upper, 0.5f), 0.6f, 0.35f, 1.15f * radius / spread_up};
}

phy_pose camera_pose(const camera *eye) {
    const phy_quat rotation = phy_quat_multiply(phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), eye->yaw),
                                                phy_quat_from_axis_angle(phy_vec3_make(1, 0, 0), -eye->pitch));
    return phy_pose_make(phy_vec3_add(eye->target, phy_quat_rotate(rotation, phy_vec3_make(0, 0, eye->distance))),
                         rotation);
}

void camera_spread(float aspect, float spread[2]) {
    spread[0] = spread_up * fmaxf(aspect, least_aspect);
    spread[1] = spread[0] / aspect;
}

ray camera_ray(const camera *eye, float aspect, float x, float y) {
    const phy_pose pose = camera_pose(eye);
    float spread[2];
    camera_spread(aspect, spread);
    return (ray){pose.position,
                 phy_quat_rotate(pose.rotation, phy_vec3_normalize(phy_vec3_make(x * spread[0], y * spread[1], -1)))};
}

void camera_orbit(camera *eye, float x, float y) {
    eye->yaw -= orbit_rate * x;
    eye->pitch = fminf(fmaxf(eye->pitch + orbit_rate * y, -steepest_pitch), steepest_pitch);
}

void camera_pan(camera *eye, float x, float y) {
    const phy_vec3 shift = phy_quat_rotate(camera_pose(eye).rotation, phy_vec3_make(-x, y, 0));
    eye->target = phy_vec3_add_scaled(eye->target, shift, 2 * spread_up * eye->distance);
}

void camera_zoom(camera *eye, float notches) {
    eye->distance = fminf(fmaxf(eye->distance * powf(zoom_per_notch, notches), 0.02f), 2e4f);
}
