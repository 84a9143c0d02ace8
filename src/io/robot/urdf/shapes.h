/* A URDF link's <collision> elements. */
#ifndef PHYSICS_IO_ROBOT_URDF_SHAPES_H
#define PHYSICS_IO_ROBOT_URDF_SHAPES_H

#include "io/robot/urdf/packages.h"
#include "io/robot/urdf/values.h"

/* Call it after robot_sort_tree. */
void robot_read_urdf_shapes(robot_model *model, urdf_packages *packages, const xml_element *element, size_t link);

#endif
