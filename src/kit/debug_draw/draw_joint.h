/* Joints and their limits as lines. */
#ifndef PHYSICS_KIT_DEBUG_DRAW_DRAW_JOINT_H
#define PHYSICS_KIT_DEBUG_DRAW_DRAW_JOINT_H

#include "kit/debug_draw/pen.h"

void phyi_pen_joint(const phyi_pen *pen, phy_joint joint);

#endif
