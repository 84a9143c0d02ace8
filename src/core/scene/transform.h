/* Moving a node or a body, and propagating the move down the scene graph. Static bodies are teleported, kinematic ones
 * get a target, and a dynamic body stays where it is, with its subtree. */
#ifndef PHYSICS_CORE_SCENE_TRANSFORM_H
#define PHYSICS_CORE_SCENE_TRANSFORM_H

#include "core/scene/world.h"

/* How kinematic bodies get to where a move takes their nodes. */
typedef enum phyi_move_mode {
    PHYI_TRAVEL, /* over the next step, pushing what they meet */
    PHYI_TELEPORT
} phyi_move_mode;

/* Whether a node and its subtree stay in range if the node moves to `frame`. Records why not. */
bool phyi_transform_check(phy_world *world, uint32_t node, const phyi_frame *frame);

/* Moves a node, its body and its subtree. */
void phyi_transform_set(phy_world *world, uint32_t node, phy_pose local, const phyi_frame *frame);

/* Moves a node and its subtree to `pose`, where the caller puts the node's own body. */
void phyi_transform_follow_body(phy_world *world, uint32_t node, phy_pose pose, phyi_move_mode mode);

/* Teleports a body alone. The caller moves its node and unwraps its joints' angles. */
void phyi_body_set_pose(phy_world *world, uint32_t body, phy_pose pose);

#endif
