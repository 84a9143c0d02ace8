/* The STL and OBJ files that a URDF refers to. */
#ifndef PHYSICS_IO_ROBOT_URDF_MESH_FILES_H
#define PHYSICS_IO_ROBOT_URDF_MESH_FILES_H

#include "io/robot/model.h"

typedef enum robot_mesh_form {
    ROBOT_MESH_HULLS,   /* one for the file, or one for each object of an OBJ file */
    ROBOT_MESH_SURFACE, /* the triangles */
    ROBOT_MESH_CONCAVE  /* decomposed */
} robot_mesh_form;

/* Whether the file's name says that it is STL or OBJ. */
bool robot_can_read_mesh(const char *name);

/* The mesh of a file, which is read once for each scale and form. `name` is what the robot's file calls it. */
phy_mesh *robot_mesh_from_file(robot_model *model, const char *path, const char *name, phy_vec3 scale,
                               robot_mesh_form form);

#endif
