/* What the scene file loaders, <physics/gltf.h> and <physics/robot.h>, have in common. docs/scene-files.md says how
 * each format maps to a world.
 *
 * Files need not be trusted. A load that fails removes what it had made, and its message names the file, the place and
 * the cause:
 * - PHY_ERROR_FORMAT: a file that is missing or malformed, or a reference that leads out of the allowed folders.
 * - PHY_ERROR_LIMIT: a file past one of the limits below.
 * - PHY_ERROR_UNSUPPORTED: something that the loader or the backend cannot do, or any note in strict mode. */
#ifndef PHYSICS_IMPORT_H
#define PHYSICS_IMPORT_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_IMPORT_MAX_BYTES = 1 << 30,       /* of a scene, its files and what they decompress to, together */
    PHY_IMPORT_MAX_TEXT_BYTES = 1 << 28,  /* of one JSON or XML document */
    PHY_IMPORT_MAX_JSON_VALUES = 1 << 24, /* counted by their commas and opening brackets */
    PHY_IMPORT_MAX_NODES = 1 << 20,       /* glTF nodes and instances, or the elements of an XML document */
    PHY_IMPORT_MAX_DEPTH = 1024,          /* of the tree of glTF nodes, or of XML elements */
    PHY_IMPORT_MAX_TRIANGLES = 1 << 24    /* in all; a mesh counts once for each scale that it is used at */
};

/* Makes a hull or a hull set that stands for a concave triangle mesh, as phy_mesh_decompose does. It returns a
 * reference for the loader to release, or NULL with the reason in phy_last_error(): the mesh then becomes its hull,
 * with a note. */
typedef phy_mesh *(*phy_decompose_fn)(const phy_mesh *triangles, void *context);

/* Nothing here is used after the load returns. */
typedef struct phy_import_options {
    phy_node parent; /* none; that of the new root node. Its world scale must be 1 */
    phy_pose pose;   /* the identity; the root's, relative to the parent */
    bool strict;     /* false; true refuses a file that would get a note */

    /* None. A file may refer to files in or below its own folder and these, which are tried in turn. A URDF may
     * also refer to ROS packages: its own, those of the environment and, if there is no search path, its siblings. */
    const char *const *search_paths;
    size_t search_path_count;

    /* NULL: a concave mesh on a dynamic body or a trigger becomes its hull. */
    phy_decompose_fn decompose;
    void *context; /* passed to it */
} phy_import_options;

typedef enum phy_import_note_type {
    PHY_IMPORT_APPROXIMATED = 0,
    PHY_IMPORT_LEFT_OUT
} phy_import_note_type;

/* One way in which the world differs from what the file says. */
typedef struct phy_import_note {
    phy_import_note_type type;
    const char *message; /* the first place that it applies to, and what was done */
    size_t count;        /* how many places it applies to */
} phy_import_note;

typedef struct phy_import_report {
    const phy_import_note *notes;
    size_t note_count;
} phy_import_report;

#ifdef __cplusplus
}
#endif
#endif
