/* Nodes: creating, moving, reparenting, naming and finding them. */
#ifndef PHYSICS_CORE_SCENE_NODE_H
#define PHYSICS_CORE_SCENE_NODE_H

#include "core/scene/world.h"

/* Checks a def and adds its node, or records why not. */
phy_status phyi_node_add(phy_world *world, const phy_node_def *def, uint32_t *slot);

#endif
