/* From an avatar's spring bones to a rig. */
#ifndef PHYSICS_IO_GLTF_VRM_RIG_H
#define PHYSICS_IO_GLTF_VRM_RIG_H

#include "io/gltf/vrm/springs.h"

/* Call it once the nodes are made. It fills the result's rig and bones, if there are spring bones. */
void gltf_create_rig(gltf_reader *reader, const gltf_springs *springs, phy_gltf *result);

#endif
