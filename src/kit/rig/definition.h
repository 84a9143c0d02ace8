/* A rig's def: its defaults and its rules. */
#ifndef PHYSICS_KIT_RIG_DEFINITION_H
#define PHYSICS_KIT_RIG_DEFINITION_H

#include "kit/rig/record.h"

/* Records what is wrong with a def, and otherwise normalises its settings. */
bool phyi_rig_check_def(const phy_world *world, phy_rig_def *def);

#endif
