/* Joint coordinates conserve momentum and energy only to first order in the turn of a substep, and a whipping chain
 * magnifies the rest. This holds each tree to what the forces on it allow. */
#ifndef PMJ_CONSERVATION_H
#define PMJ_CONSERVATION_H

#include "model.h"

/* Before a substep is integrated, with its reactions found: works out what each tree may have after it. */
void pmj_open_accounts(pmj_model *model);

/* After it: corrects qvel and the links' velocities to fit. */
void pmj_settle_accounts(pmj_model *model);

#endif
