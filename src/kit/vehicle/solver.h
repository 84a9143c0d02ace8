/* One step of a vehicle's suspension, tyres, brakes and differentials, solved together by projected Gauss-Seidel on
 * impulses, from those of the last step. The unknowns are the velocities at the step's end: of the body, of each wheel,
 * and of any dynamic ground. So no force can overshoot, however stiff a tyre or long the step. */
#ifndef PHYSICS_KIT_VEHICLE_SOLVER_H
#define PHYSICS_KIT_VEHICLE_SOLVER_H

#include "kit/vehicle/ground.h"

enum {
    PHYI_FORWARD,
    PHYI_SIDEWAYS
};

/* A direction at a tread. */
typedef struct phyi_tread_row {
    spatial jacobian, response;               /* of the body: to a unit impulse */
    spatial ground_jacobian, ground_response; /* set only on dynamic ground, and only along it */
    double ground_speed;                      /* before the step */
    double mobility;                          /* the speed that a unit impulse makes */
    double impulse;
} phyi_tread_row;

/* J = max(0, spring - damping (u - u0), what holds u >= stop_speed), for the speed u away from the ground. */
typedef struct phyi_suspension {
    phyi_tread_row row;
    double spring, damping, start_speed;
    double stop_speed, stop_softness;
} phyi_suspension;

/* Along each row, slip + bias + compliance J = 0, until the two impulses reach grip times the suspension's. */
typedef struct phyi_tire {
    phyi_tread_row rows[2];
    double compliance[2], bias[2];
    double grip;
    bool is_sliding;
} phyi_tire;

/* Torques are angular impulses here. */
typedef struct phyi_solver_wheel {
    bool on_ground;
    phyi_ground *ground; /* NULL unless that is dynamic */
    phyi_suspension suspension;
    phyi_tire tire;
    double radius, inertia, spin;
    double rolling_spin; /* that it would have without slip, before the step */
    double share;        /* of the drive */
    uint32_t axle;
    double most_brake, releasable_brake, brake; /* the second is what anti-lock brakes may take off the first */
    double cut;                                 /* of its drive, by traction control */
    double differential; /* on it, from the driven wheel before it on its axle; or on its axle, from the last */
} phyi_solver_wheel;

typedef struct phyi_vehicle_solver {
    spatial velocity; /* the body's, starting as what it would be with no wheels */
    phyi_solver_wheel *wheels;
    uint32_t wheel_count;
    double direction, most_drive, top_spin, drive;
    double axle_bias, center_bias;
    bool controls_traction;
    double tolerance; /* N s */
} phyi_vehicle_solver;

/* The speed of the body's point at the tread, along a row and relative to the ground as it was before the step. */
static inline double phyi_row_speed(const phyi_tread_row *row, spatial velocity) {
    return spatial_dot(row->jacobian, velocity) - row->ground_speed;
}

/* Applies the impulses that it is given, and then improves them. */
void phyi_vehicle_solve(phyi_vehicle_solver *solver);

#endif
