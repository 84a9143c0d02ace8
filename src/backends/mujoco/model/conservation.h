/* Energy and momentum projection for articulated trees. Integrating in joint coordinates conserves them only to
 * first order in the rotation of a substep, and a whipping chain magnifies the error. So after each substep, a
 * tree's velocities are corrected toward the momentum and energy that the forces on it account for. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_CONSERVATION_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_CONSERVATION_H

#include "backends/mujoco/model/model.h"

/* pmj_integrate, followed by that correction of qvel and the links' velocities. Call pmj_find_reactions first.
 * `hangs_by_rows` says that rows hold the island to something fixed, and that nothing kinematic moves it. */
void pmj_integrate_conserving(pmj_model *model, bool hangs_by_rows);

#endif
