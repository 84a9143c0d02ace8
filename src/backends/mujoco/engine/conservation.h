/* Energy and momentum projection for articulated trees. Integrating in joint coordinates conserves them only to
 * first order in the rotation of a substep, and a whipping chain magnifies the error. So after each substep, a
 * tree's velocities are corrected toward the momentum and energy that the forces on it account for. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSERVATION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSERVATION_H

#include "backends/mujoco/engine/model.h"

/* pmj_integrate, followed by that correction of qvel and the links' velocities. Call pmj_find_reactions first.
 * */
void pmj_integrate_conserving(pmj_model *model);

/* The same for an island that rows hold to something fixed, and that nothing kinematic moves. Rows and dampers that
 * stand for ideal joints did `false_work` on it in the substep, which is undone by scaling its velocities. */
void pmj_integrate_hanging(pmj_model *model, double false_work);

#endif
