/* Geometric stiffness. A link under tension resists rotation like a spring, because rotating it changes the lever
 * arms of the forces on it. A taut rod or rope resists swinging in the same way. For light links under a heavy load,
 * that spring is too stiff for a long explicit step.
 *
 * The part that a substep cannot follow is integrated by backward Euler, which makes it a damper. The island takes
 * more substeps if that damper would take a noticeable share of its energy. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_GEOMETRIC_STIFFNESS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_GEOMETRIC_STIFFNESS_H

#include "backends/mujoco/island_context.h"

/* Finds the stiffnesses from the last solution's joint forces. Returns true if that solution was unstable with the
 * dampers that it had, so that the substep must be solved again. */
bool pmj_find_geometric_stiffness(const pmj_island_context *context);

/* The power that the dampers would take from the last solution's motion in substeps of `h`; W. */
double pmj_tension_damping_power(const pmj_island_context *context, double h);

/* The work that the dampers do in the last solution; J. */
double pmj_tension_damper_work(const pmj_island_context *context);

/* The rate at which a distance joint swings, in rad/s; 0 if it is slack. */
double pmj_swing_speed(const pmj_island_context *context, uint32_t joint);

/* Adds the dampers of distance joints, which are rows. */
void pmj_add_tension_dampers(const pmj_island_context *context);

#endif
