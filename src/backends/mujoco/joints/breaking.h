/* A joint that breaks passes on no more than its threshold, even in the step that breaks it.
 *
 * An island is first solved with every joint holding. If some are overloaded it is solved again, with their forces
 * bounded. Those that then give way report their overload, so that the core breaks them. The others were relieved
 * by that, and hold. */
#ifndef PHYSICS_BACKENDS_MUJOCO_JOINTS_BREAKING_H
#define PHYSICS_BACKENDS_MUJOCO_JOINTS_BREAKING_H

#include "backends/mujoco/island_context.h"

/* Makes every joint of the island hold. */
void pmj_begin_breaking(const pmj_island_context *context);

/* Lets the joints yield that the last solve of the step overloaded, and returns whether to solve it again. If that
 * solve was itself a repeat, and the overload has spread, every joint that can break yields. */
bool pmj_yield_overloaded_joints(const pmj_island_context *context, bool again);

/* Bounds the rows of the joints that yield. */
void pmj_bound_yielding_rows(const pmj_island_context *context);

/* Notes which joints give way in the substep's solution. */
void pmj_find_broken_joints(const pmj_island_context *context);

#endif
