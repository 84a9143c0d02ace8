/* Masses and inertias, and what stands in where a file gives none or an impossible one. */
#ifndef PHYSICS_IO_ROBOT_CREATE_MASS_H
#define PHYSICS_IO_ROBOT_CREATE_MASS_H

#include "io/robot/model.h"

void robot_set_masses(robot_model *model);

/* Sets a link's inertia from a symmetric tensor, row after row, in the axes that `rotation` turns to the link's. */
void robot_set_inertia(robot_model *model, robot_link *link, const double tensor[9], phy_quat rotation);

/* A light body between two joints of one link, since the library's joints each need two bodies. Its mass is taken from
 * the link's. It lies at the link's pivot, where the joints' forces have no lever on it. */
phy_body robot_create_intermediate_body(robot_model *model, const robot_axis *axis);

#endif
