/* The models of the suspension and the tyre, as rows for the solver, and what a wheel keeps of their solution. */
#ifndef PHYSICS_KIT_VEHICLE_ROWS_H
#define PHYSICS_KIT_VEHICLE_ROWS_H

#include "kit/vehicle/cast.h"
#include "kit/vehicle/solver.h"

/* A vehicle during one step. Its records are still those of the last. */
typedef struct phyi_vehicle_step {
    phyi_vehicle *vehicle;
    phyi_rigid_body body;
    vec up, forward;
    double dt;
    phyi_footing footings[PHY_MAX_WHEELS];
    spatial ground_velocities[PHY_MAX_WHEELS]; /* at each tread */
    phyi_solver_wheel wheels[PHY_MAX_WHEELS];
    phyi_tread_state treads[PHY_MAX_WHEELS]; /* of this step */
} phyi_vehicle_step;

/* Sets the directions of a wheel that is on the ground, and its rolling_spin. */
void phyi_aim_rows(phyi_vehicle_step *step, uint32_t index);

/* Once all are aimed. */
void phyi_set_suspensions(phyi_vehicle_step *step);

/* Once the wheel has its spin. */
void phyi_set_tire(phyi_vehicle_step *step, uint32_t index);

#endif
