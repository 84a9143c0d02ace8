/* The engine, clutch and gearbox: what the driver's controls come to at the wheels. */
#ifndef PHYSICS_KIT_VEHICLE_DRIVETRAIN_H
#define PHYSICS_KIT_VEHICLE_DRIVETRAIN_H

#include "kit/vehicle/record.h"

/* The driven wheels as one shaft, before the step. Each value is their mean, weighted by their shares of the drive. */
typedef struct phyi_shaft {
    double spin;         /* rad/s */
    double rolling_spin; /* rad/s that they would have without slip */
    bool on_ground;      /* any of them is */
    double speed;        /* m/s: the vehicle's over its ground, forward */
} phyi_shaft;

/* All is as felt at that shaft. */
typedef struct phyi_drive {
    double direction; /* 1 forward, -1 in reverse, 0 in neutral */
    double torque;    /* N m: the most, that way */
    double top_spin;  /* rad/s: at the rev limit */
    double drag;      /* N m: of the engine with its throttle shut */
    double inertia;   /* kg m^2: the engine's, while the clutch holds */
    double brake;     /* from 0 to 1: the pedal, or a throttle against the motion */
    bool is_parked;   /* the handbrake holds every wheel */
    bool is_idle;     /* nothing here would change if the vehicle stood still */
} phyi_drive;

/* Changes gear if need be, and advances the engine by a step. A fresh vehicle starts in the right gear. */
phyi_drive phyi_run_drivetrain(phyi_vehicle_head *head, const phyi_shaft *shaft, bool is_fresh, double dt);

#endif
