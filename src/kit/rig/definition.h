/* A rig's def: its defaults and its rules. */
#ifndef PHYSICS_KIT_RIG_DEFINITION_H
#define PHYSICS_KIT_RIG_DEFINITION_H

#include "kit/rig/record.h"

/* Records what is wrong with a def, and otherwise normalises its settings. */
bool phyi_rig_check_def(const phy_world *world, phy_rig_def *def);

/* The index of a bone's parent in a def's list, or its own if that is not an earlier bone. */
uint32_t phyi_rig_find_parent(const phy_world *world, const phy_bone *bones, uint32_t index);

/* Puts a bone's index and name before the recorded message, and returns false. */
bool phyi_rig_prefix_bone(const phy_world *world, uint32_t index, phy_node node);

#endif
