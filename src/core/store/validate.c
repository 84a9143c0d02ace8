#include "core/store/validate.h"

#include "base/check.h"

enum {
    ALL_LOCKS = PHY_LOCK_X | PHY_LOCK_Y | PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY | PHY_LOCK_RZ
};

bool phyi_check_fixed_dt(double dt) {
    return (dt >= 1e-6 && dt <= 1) || PHYI_REFUSE("fixed_dt is %g; it must be from 1e-6 to 1 second", dt);
}

bool phyi_check_sleep_thresholds(phy_sleep_thresholds thresholds) {
    return phyi_check_not_negative("sleep_thresholds.speed", thresholds.speed) &&
           phyi_check_limit("sleep_thresholds.acceleration", thresholds.acceleration) &&
           phyi_check_range("sleep_thresholds.time", thresholds.time, 0, 60);
}

bool phyi_check_world_settings(const phyi_store *store) {
    return phyi_check_enum("dimension", (int)store->dimension, PHY_2D) &&
           phyi_check_vector("gravity", store->gravity) && phyi_check_fixed_dt(store->dt) &&
           phyi_check_sleep_thresholds(store->sleep_thresholds) &&
           phyi_check_not_negative("min_bounce_speed", store->min_bounce_speed);
}

bool phyi_body_check(const phy_scene_body *body, const phyi_body *own) {
    return phyi_check_enum("type", (int)body->type, PHY_KINEMATIC) && phyi_check_not_negative("mass", own->mass) &&
           phyi_check_not_negative("linear_damping", body->linear_damping) &&
           phyi_check_not_negative("angular_damping", body->angular_damping) &&
           phyi_check_number("gravity_scale", body->gravity_scale) &&
           phyi_check_positive_limit("max_linear_speed", body->max_linear_speed) &&
           phyi_check_positive_limit("max_angular_speed", body->max_angular_speed) &&
           phyi_check_limit("hit_speed", own->hit_speed) &&
           (own->locks <= ALL_LOCKS || PHYI_REFUSE("locks is %#x; it must be made of PHY_LOCK_ bits", own->locks));
}

bool phyi_check_velocities(const phyi_store *store, phy_body_type type, phy_vec3 linear, phy_vec3 angular) {
    if (!phyi_check_vector("the linear velocity", linear) || !phyi_check_vector("the angular velocity", angular)) {
        return false;
    }
    if (type == PHY_STATIC && !(phyi_is_zero(linear) && phyi_is_zero(angular))) {
        return PHYI_REFUSE("a static body cannot have a velocity; make it kinematic or dynamic");
    }
    if (store->dimension == PHY_2D && (linear.z != 0 || angular.x != 0 || angular.y != 0)) {
        return PHYI_REFUSE("a linear velocity of %g along Z, or an angular one of (%g, %g) about X and Y, leaves the "
                           "plane of a 2D world",
                           (double)linear.z, (double)angular.x, (double)angular.y);
    }
    return true;
}

bool phyi_check_shape_on(const phy_shape *shape, phy_body_type type, bool is_trigger) {
    if (phyi_shape_has_volume(shape) || (type != PHY_DYNAMIC && !is_trigger)) {
        return true;
    }
    return PHYI_REFUSE("a %s cannot %s; use %s", phyi_shape_name(shape),
                       is_trigger ? "be a trigger" : "move under physics",
                       shape->type == PHY_PLANE     ? "a box, or a hull from phy_mesh_create_hull"
                       : phyi_shape_is_chain(shape) ? "phy_mesh_create_polygon"
                                                    : "phy_mesh_create_hull or phy_mesh_decompose");
}

bool phyi_collider_check(const phy_scene_collider *collider, const phyi_collider *own, phy_body_type type) {
    char reason[PHYI_REASON_SIZE];
    return phyi_check_shape(&collider->shape) && phyi_check_shape_on(&collider->shape, type, own->is_trigger) &&
           (phyi_material_check(&collider->material, reason) || PHYI_REFUSE("%s", reason)) &&
           (phyi_is_pose(collider->pose) || PHYI_REFUSE("the scaled pose is past 1e12 in size")) &&
           phyi_check_vector("one_way", collider->one_way) &&
           (!own->is_trigger || phyi_is_zero(collider->one_way) || PHYI_REFUSE("a trigger cannot be one-way")) &&
           (collider->contact_control <= (PHY_CONTROL_PAIRS | PHY_CONTROL_CONTACTS) ||
            PHYI_REFUSE("contact_control is %#x; it must be made of PHY_CONTROL_ bits", collider->contact_control)) &&
           (!own->is_trigger || collider->contact_control == 0 ||
            PHYI_REFUSE("a trigger has no contacts to control; leave its contact_control 0"));
}
