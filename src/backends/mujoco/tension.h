/* Keeps light links stable when their joints pull hard on them. */
#ifndef PMJ_TENSION_H
#define PMJ_TENSION_H

#include "backends/mujoco/rows.h"

/* Gives joints under tension the armature that keeps them stable, from the reactions. Returns whether the substep was
 * unstable without it, and must be solved again. */
bool pmj_stiffen_joints(pmj_model *model, const pmj_rows *rows);

#endif
