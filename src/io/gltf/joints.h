/* Joints. The extension builds one from limits on any of six axes; this finds the library's simplest joint that has
 * them, with the frames turned so that the axis which matters is X. */
#ifndef PHYSICS_IO_GLTF_JOINTS_H
#define PHYSICS_IO_GLTF_JOINTS_H

#include "io/gltf/reader.h"

void gltf_create_joint(gltf_reader *reader, gltf_node *node);

#endif
