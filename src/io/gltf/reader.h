/* The state of one glTF load. run_stages, in load.c, has its stages in order. */
#ifndef PHYSICS_IO_GLTF_READER_H
#define PHYSICS_IO_GLTF_READER_H

#include "io/common/meshes.h"
#include "io/gltf/transform.h"

#include <physics/gltf.h>

#include <jansson.h>

#define GLTF_PHYSICS "KHR_physics_rigid_bodies"
#define GLTF_SHAPES "KHR_implicit_shapes"

typedef struct gltf_node {
    const json_t *json;
    const json_t *motion, *collider, *trigger, *joint; /* of the physics extension; each may be NULL */
    const json_t *instancing;                          /* the attributes of its instances, or NULL */
    size_t instance_count;
    size_t parent;
    gltf_affine local;
    phy_quat rotation; /* as the file gives it; the identity for a matrix */
    phy_vec3 mirror;   /* 1 or -1: the sign of each axis's scale; once it is placed, that of its world scale */

    /* For a node of the scene. Its world transform is split into a rigid pose, which the world's node gets, and a
     * stretch: the scale, mirroring and shear, which are baked into its colliders. */
    bool in_scene;
    phy_pose in_parent, in_root;
    gltf_linear stretch;
    size_t motion_node; /* the nearest node with a motion, itself included */

    bool is_anchor;       /* holds a joint's frame, or a compound trigger */
    bool in_compound;     /* its trigger belongs to an ancestor's */
    bool is_spring;       /* one of an avatar's springs has taken it */
    bool carries_physics; /* it or a descendant has some */
    size_t owner;         /* the nearest node with a body, itself included */
    phy_pose in_owner;
    phy_body body; /* the owner's */
    phy_node made;
    phy_joint made_joint;
} gltf_node;

/* What has been decoded of a bufferView. */
typedef struct gltf_view {
    const char *decoded; /* from meshopt */
    struct gltf_draco_mesh *draco;
} gltf_view;

typedef struct gltf_reader {
    import_job *job;
    json_t *document;
    import_bytes binary_chunk; /* of a GLB file */
    import_bytes *buffers;
    gltf_view *views;
    const json_t *physics; /* the document's extension; may be NULL */
    gltf_node *nodes;
    size_t node_count, instance_count;
    import_list order;   /* size_t: the scene's nodes, parents first, in the file's order */
    bool has_no_physics; /* no node has physics or is a spring bone, so every mesh is a static collider */
    import_list plans;   /* the distinct meshes that colliders need */
    json_t *plan_index;  /* from a plan's key to its index */
    import_soup soup;
    phy_material *materials;
    phy_filter *filters;
} gltf_reader;

#endif
