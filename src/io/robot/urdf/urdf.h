/* URDF, read from its XML tree. MuJoCo's reader is not used for it: that one drops mimic joints, velocity limits and
 * the rotation of an inertia, takes two meshes of one base name for the same, prints, and takes quadratic time. */
#ifndef PHYSICS_IO_ROBOT_URDF_URDF_H
#define PHYSICS_IO_ROBOT_URDF_URDF_H

#include "io/robot/model.h"
#include "io/robot/xml.h"

/* Fills the model with the links, joints and shapes. */
void robot_read_urdf(robot_model *model, const xml_element *root);

#endif
