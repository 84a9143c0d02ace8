/* From a file's triangles and round shapes to meshes, which the job holds until it ends. */
#ifndef PHYSICS_IO_COMMON_MESHES_H
#define PHYSICS_IO_COMMON_MESHES_H

#include "io/common/job.h"

/* A triangle soup, gathered from one or more sources, with only the vertices that they use. Start it zeroed. */
typedef struct import_soup {
    import_list vertices; /* phy_vec3 */
    import_list indices;  /* uint32_t */
    /* Each vertex that is added gets the next serial number. Those never restart, so a new source need not clear
     * `serials`. */
    import_list serials; /* size_t, by index in the source */
    size_t last_serial, serial_before_source, serial_before_soup;
} import_soup;

/* Empties the soup, and keeps its memory. */
void import_soup_clear(import_soup *soup);

/* Starts on a source whose vertices are numbered from 0 to below `vertex_count`. */
void import_soup_begin_source(import_job *job, import_soup *soup, size_t vertex_count);

/* Adds a triangle's corner by its index in the source. If that vertex is new, returns where to store its position. */
phy_vec3 *import_soup_add_corner(import_job *job, import_soup *soup, size_t source_index);

/* Adds the corners of a hull around a ring, or a sphere, whose centre is at a height on the Y axis. */
void import_soup_add_ring(import_job *job, import_soup *soup, float radius, float height);
void import_soup_add_sphere(import_job *job, import_soup *soup, float radius, float height);

/* Creates a mesh with the world's allocator. */
phy_mesh *import_mesh(import_job *job, phy_mesh_def def);

/* The triangles as they are. */
phy_mesh *import_surface(import_job *job, const import_soup *soup);

/* The hull of the vertices, thickened with a note if they are flat. `exact` may be NULL; otherwise it is told whether
 * the triangles are that hull's surface, or flat, so that no hollow was filled. */
phy_mesh *import_hull(import_job *job, const import_soup *soup, bool *exact);

/* The hull if it is exact, or else the result of the decomposition callback, with a note. */
phy_mesh *import_convex_parts(import_job *job, const import_soup *soup);

#endif
