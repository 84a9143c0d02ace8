/* The last defence of bodies with `ccd` against passing through things. */
#ifndef PMJ_SWEEPS_H
#define PMJ_SWEEPS_H

#include "instance.h"

/* Contacts foresee the motion that a body starts the step with, but not one that it is knocked into. If the motion that
 * it made went through a collider, this puts it back where it met it, for the next step's contacts to stop. */
void pmj_confirm_motion(pmj_instance *instance, uint32_t body);

#endif
