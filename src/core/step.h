/* The part of a step that other calls also use. */
#ifndef PHYSICS_CORE_STEP_H
#define PHYSICS_CORE_STEP_H

#include "core/world.h"

/* Hands pending edits to the backend, if there is one, or records why it cannot. */
phy_status phyi_world_commit(phy_world *world);

#endif
