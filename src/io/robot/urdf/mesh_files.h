/* The COLLADA, STL and OBJ files that a URDF refers to, which Assimp reads. */
#ifndef PHYSICS_IO_ROBOT_URDF_MESH_FILES_H
#define PHYSICS_IO_ROBOT_URDF_MESH_FILES_H

#include "io/robot/model.h"

typedef enum robot_mesh_form {
    ROBOT_MESH_HULLS,   /* one for an STL file, or one for each OBJ object or COLLADA node */
    ROBOT_MESH_SURFACE, /* the triangles */
    ROBOT_MESH_CONCAVE  /* decomposed */
} robot_mesh_form;

/* The mesh of a file, which is read once for each scale and form. `name` is what the robot's file calls it. NULL,
 * with a note, if it is of another format or has no triangles. */
phy_mesh *robot_mesh_from_file(robot_model *model, const char *path, const char *name, phy_vec3 scale,
                               robot_mesh_form form);

#endif
