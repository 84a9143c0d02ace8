/* Adds up what an island's joints do to their bodies over a step, and reports it. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_JOINT_REACTIONS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_JOINT_REACTIONS_H

#include "backends/mujoco/island_context.h"

/* Clears the joints' reactions, and takes their counts of turns from the scene. */
void pmj_begin_joint_reactions(const pmj_island_context *context);

/* Adds the links' supports, times a factor, to the impulses of the joints that they hang by. */
void pmj_add_tree_reactions(const pmj_island_context *context, double factor);

/* Adds the rows' forces over a substep to their joints' impulses. */
void pmj_add_row_reactions(const pmj_island_context *context);

void pmj_report_joints(const pmj_island_context *context);

#endif
