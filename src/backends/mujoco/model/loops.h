/* Decides whether an island's loops are worth trees. A row that closes a loop in a tree couples all the dofs around
 * it, and leaves that one joint with all the loop's error. So a bridge, a track or a net is both cheaper and steadier
 * as free bodies that rows hold. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_LOOPS_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_LOOPS_H

#include "backends/mujoco/island_context.h"

/* If the loops have many joints, clears the tree_locks of all but the welds, and returns true.
 * Whatever only hangs from a loop stays in a tree. */
bool pmj_release_large_loops(const pmj_island_context *context);

#endif
