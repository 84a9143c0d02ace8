/* glTF 2.0 scenes, with KHR_physics_rigid_bodies and KHR_implicit_shapes, and VRM avatars. Link libphysics_gltf.
 *
 * A file without physics loads as a static level. <physics/import.h> has the options, limits and errors. */
#ifndef PHYSICS_GLTF_H
#define PHYSICS_GLTF_H

#include <physics/import.h>
#include <physics/math.h>
#include <physics/rig.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phy_gltf_def {
    uint32_t size;
    int scene; /* -1: the file's default scene, or else its first. Otherwise an index into its scenes */
    phy_import_options options;
} phy_gltf_def;

/* Fills the first `size` bytes of a def with its defaults. Call phy_gltf_def_default instead. */
PHY_API void phy_gltf_def_init(phy_gltf_def *def, size_t size);
static inline phy_gltf_def phy_gltf_def_default(void) {
    phy_gltf_def def;
    phy_gltf_def_init(&def, sizeof def);
    return def;
}

/* What one of the file's nodes became. Colliders and joints have the index of their node as their user data. */
typedef struct phy_gltf_node {
    phy_node node;   /* none, if it is not in the scene */
    phy_joint joint; /* none, unless it has a joint */
    /* Scale, mirroring and shear go into the colliders, and the world's nodes all have a scale of 1. Draw the node's
     * mesh with the matrix of its world pose times this one. */
    phy_mat4 stretch;
} phy_gltf_node;

typedef struct phy_gltf {
    phy_node root; /* all that was made lies beneath it, so phy_node_destroy unloads the scene */
    phy_import_report report;
    const phy_gltf_node *nodes; /* by the file's node index */
    size_t node_count;
    /* An avatar's spring bones and their colliders, or none. Step it as <physics/rig.h> says. */
    phy_rig rig;
    const phy_node *bones; /* the rig's, in the order of its poses; the first is `root` */
    size_t bone_count;
} phy_gltf;

/* Adds the scene of a .gltf, .glb or .vrm file to a world. `def` may be NULL for the defaults. Returns a result for the
 * caller to free, or NULL with the reason in phy_last_error(). Memory comes from the world's allocator, except that of
 * the JSON parser and of Draco. */
PHY_API phy_gltf *phy_gltf_load(phy_world *world, const char *path, const phy_gltf_def *def);

/* The same from a file's bytes, which are not used after the call. It has no folder of its own, so external buffers
 * come from the search paths alone. */
PHY_API phy_gltf *phy_gltf_load_memory(phy_world *world, const void *data, size_t size, const phy_gltf_def *def);

/* Frees the result, before or after the world is destroyed. The scene stays in the world. NULL is allowed. */
PHY_API void phy_gltf_free(phy_gltf *gltf);

#ifdef __cplusplus
}
#endif
#endif
