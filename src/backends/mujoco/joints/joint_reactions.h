/* Accumulates each joint's impulse over a step, from the trees and from the rows, and reports it as a mean force and
 * torque. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_JOINT_REACTIONS_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_JOINT_REACTIONS_H

#include "backends/mujoco/island_context.h"

/* Clears the joints' impulses, and reads their unwrapped angles from the scene. */
void pmj_begin_joint_reactions(const pmj_island_context *context);

/* Adds each link's joint_wrench, times a factor, to the impulse of the joint to its parent. The factor is the
 * substep for a force, and 1 for an impulse. */
void pmj_add_tree_reactions(const pmj_island_context *context, double factor);

/* The reaction of a unit force in a joint's row, about the centre of mass of body b. A tendon's is along X. */
pmj_spatial pmj_row_reaction(const pmj_island_context *context, const pmj_row *row);

/* Adds the rows' forces over a substep to their joints' impulses. */
void pmj_add_row_reactions(const pmj_island_context *context);

void pmj_report_joints(const pmj_island_context *context);

#endif
