/* Assimp behind C functions. Its own C interface keeps the last error in one variable for all threads. */
#ifndef PHYSICS_IO_ROBOT_URDF_ASSIMP_H
#define PHYSICS_IO_ROBOT_URDF_ASSIMP_H

#include <assimp/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct robot_importer robot_importer;

/* One that can open no file. NULL without memory. */
robot_importer *robot_importer_create(void);
void robot_importer_destroy(robot_importer *importer);

/* These give a scene that lasts as long as the importer, or NULL. The second turns the scene's polygons into triangles,
 * and merges its equal vertices. */
const struct aiScene *robot_importer_read(robot_importer *importer, const char *data, size_t size, const char *format);
const struct aiScene *robot_importer_triangulate(robot_importer *importer);

const char *robot_importer_error(const robot_importer *importer);

#ifdef __cplusplus
}
#endif
#endif
