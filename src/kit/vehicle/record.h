/* A vehicle's state, as it is kept in its node's attachment: a head, and then its wheels. It has no padding and no
 * bool, so that equal states are equal bytes and any bytes can be checked. */
#ifndef PHYSICS_KIT_VEHICLE_RECORD_H
#define PHYSICS_KIT_VEHICLE_RECORD_H

#include <physics/vehicle.h>

/* The last byte is the version of the record's layout. */
#define PHYI_VEHICLE_TAG 0x80564501u

/* What a tyre stood on in the last step. All are floats, and all are zero in the air. */
typedef struct phyi_tread_state {
    phy_vec3 point, normal;
    phy_pose ground_pose; /* before the step */
    phy_vec3 reaction;    /* N, on a dynamic ground */
    float friction, load;
    float force[2], slip[2]; /* forward, and to the right */
    float drift[2];          /* m: how far it has crept while it should have gripped */
    float is_sliding;
    float ground_rise;                     /* m/s: its running mean */
    phy_vec3 ground_velocity, ground_spin; /* of a dynamic ground, before the step */
    float ground_push, ground_mobility;    /* see ground.h */
} phyi_tread_state;

/* All are floats. */
typedef struct phyi_wheel_motion {
    float spin, angle;
    float compression, next_compression;                 /* at the start of the last step, and as expected at its end */
    float brake_torque, differential_torque, cut_torque; /* to warm start the solver */
    phyi_tread_state tread;
} phyi_wheel_motion;

typedef struct phyi_wheel_record {
    phy_body ground; /* none in the air */
    phy_collider collider;
    uint32_t triangle, surface;
    uint32_t axle;    /* the index of its first wheel */
    float brake_bias; /* its load in a hard stop, over its load at rest */
    phy_wheel def;    /* with all that is derived */
    phyi_wheel_motion motion;
    uint32_t unused;
} phyi_wheel_record;

/* All are floats. */
typedef struct phyi_vehicle_motion {
    float rpm, shift_left;
    float drive_torque;     /* at the wheels, to warm start the solver */
    phy_pose pose;          /* the body's, before the last step */
    phy_vec3 force, torque; /* on the body in the last step, which go on holding it up while it sleeps */
} phyi_vehicle_motion;

typedef struct phyi_vehicle_head {
    phy_body body;
    uint64_t next_step; /* the world's step count after the last step that it ran in; 0 starts its motion afresh */
    phy_vehicle_settings settings;
    phy_vec3 forward, up;
    phy_vec3 pivot; /* in the body's frame: it turns about a point abreast of this */
    float gravity;  /* m/s^2: what its springs and tyres were made for */
    uint32_t wheel_count;
    int32_t gear;
    phy_vehicle_controls controls;
    phyi_vehicle_motion motion;
    uint32_t unused;
} phyi_vehicle_head;

/* Only the first wheel_count wheels exist. */
typedef struct phyi_vehicle {
    phyi_vehicle_head head;
    phyi_wheel_record wheels[PHY_MAX_WHEELS];
} phyi_vehicle;

static inline size_t phyi_vehicle_size(size_t wheel_count) {
    return offsetof(phyi_vehicle, wheels) + wheel_count * sizeof(phyi_wheel_record);
}

/* Each records the field, the value and the rule. With `is_given`, a derived field may be 0. */
bool phyi_check_wheel(const phy_wheel *wheel, bool is_given);
bool phyi_check_vehicle_settings(const phy_vehicle_settings *settings, bool is_given);
bool phyi_check_vehicle_controls(const phy_vehicle_controls *controls, const phy_vehicle_settings *settings);

/* Whether the motion is in range. One that is not may not be stored. */
bool phyi_vehicle_motion_is_valid(const phyi_vehicle *vehicle);

/* Reports a NULL world or a stale handle. */
phy_status phyi_vehicle_check_handle(const phy_world *world, phy_vehicle handle);

/* Copies and checks a vehicle, or reports why it cannot. */
phy_status phyi_vehicle_load(const phy_world *world, phy_vehicle handle, phyi_vehicle *vehicle);

/* The same for its head alone, or for its head and one wheel. */
phy_status phyi_vehicle_load_head(const phy_world *world, phy_vehicle handle, phyi_vehicle_head *head);
phy_status phyi_vehicle_load_wheel(const phy_world *world, phy_vehicle handle, size_t index, phyi_vehicle_head *head,
                                   phyi_wheel_record *wheel);

void phyi_vehicle_store(phy_world *world, phy_vehicle handle, const phyi_vehicle *vehicle);
void phyi_vehicle_store_head(phy_world *world, phy_vehicle handle, const phyi_vehicle_head *head);

/* Reports the recorded failure under the name of the vehicle's body, which need not be valid. */
phy_status phyi_vehicle_report(const phy_world *world, phy_body body);

#endif
