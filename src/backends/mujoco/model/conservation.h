/* Joint coordinates conserve momentum and energy only to first order in the turn of a substep, and a whipping chain
 * magnifies the rest. This holds each tree to what the forces on it allow. */
#ifndef PHYSICS_BACKENDS_MUJOCO_MODEL_CONSERVATION_H
#define PHYSICS_BACKENDS_MUJOCO_MODEL_CONSERVATION_H

#include "backends/mujoco/model/model.h"

/* As pmj_integrate, once the substep's reactions have been found, with qvel and the links' velocities corrected
 * to fit. */
void pmj_integrate_conserving(pmj_model *model);

#endif
