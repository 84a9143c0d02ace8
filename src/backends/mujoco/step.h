/* One step of the world. */
#ifndef PMJ_STEP_H
#define PMJ_STEP_H

#include "instance.h"

/* Runs under a guard. A failure that concerns a body leaves it in instance->failed_body. */
void pmj_step(pmj_instance *instance, const phy_step_input *input, phy_step_output *output);

#endif
