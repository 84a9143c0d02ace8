/* The state of one glTF load, and its stages in the order that they run. */
#ifndef GLTF_READER_H
#define GLTF_READER_H

#include "io/common/meshes.h"
#include "io/gltf/transform.h"

#include <physics/gltf.h>

#include <jansson.h>

#define GLTF_PHYSICS "KHR_physics_rigid_bodies"
#define GLTF_SHAPES "KHR_implicit_shapes"

typedef struct gltf_node {
    const json_t *json;
    const json_t *motion, *collider, *trigger, *joint; /* of the physics extension; each may be NULL */
    size_t parent;
    gltf_affine local;
    phy_quat rotation; /* as the file gives it; the identity for a matrix */
    phy_vec3 mirror;   /* 1 or -1: the sign of each axis's scale; once it is placed, that of its world scale */

    /* For a node of the scene: its world transform is a pose, which the world's node gets, after a stretch. */
    bool in_scene;
    phy_pose in_parent, in_root;
    gltf_linear stretch;
    size_t mover; /* the nearest node with a motion, itself included */

    bool is_anchor;                     /* holds a joint's frame, or a compound trigger */
    bool in_compound;                   /* its trigger belongs to an ancestor's */
    bool carries_physics;               /* it or a descendant has some */
    size_t collider_mesh, trigger_mesh; /* indices into the mesh plans, for geometry that is no implicit shape */
    size_t owner;                       /* the nearest node with a body, itself included */
    phy_pose in_owner;
    phy_body body; /* the owner's */
    phy_node made;
    phy_joint made_joint;
} gltf_node;

typedef struct gltf_reader {
    import_job *job;
    json_t *document;
    import_bytes binary_chunk; /* of a GLB file */
    import_bytes *buffers;
    const json_t *physics; /* the document's extension; may be NULL */
    gltf_node *nodes;
    size_t node_count;
    import_list order;  /* size_t: the scene's nodes, parents first, in the file's order */
    bool is_plain;      /* no node has physics, so every mesh is a static collider */
    import_list plans;  /* the distinct meshes that colliders need */
    json_t *plan_index; /* from a plan's key to its index */
    import_soup soup;
    phy_material *materials;
    phy_filter *filters;
} gltf_reader;

/* document.c */
void gltf_parse(gltf_reader *reader, import_bytes bytes);
void gltf_check_extensions(gltf_reader *reader);

/* buffers.c */
void gltf_load_buffers(gltf_reader *reader);

/* nodes.c */
void gltf_read_nodes(gltf_reader *reader);
/* Returns the scene's name. */
const char *gltf_place_scene(gltf_reader *reader, int scene);
void gltf_note_animations(gltf_reader *reader);
/* Makes the node the place of notes and errors. */
void gltf_at_node(const gltf_reader *reader, const gltf_node *node);
/* The node that a member refers to, which it must have. */
gltf_node *gltf_node_reference(const gltf_reader *reader, const json_t *object, const char *key);

/* materials.c */
void gltf_read_materials(gltf_reader *reader);
void gltf_read_filters(gltf_reader *reader);

/* bodies.c: the first stage plans, so that a file past a limit is refused before the slow work. */
void gltf_plan_body(gltf_reader *reader, gltf_node *node);
void gltf_create_node(gltf_reader *reader, gltf_node *node);
void gltf_create_colliders(gltf_reader *reader, gltf_node *node);
void gltf_set_mass(gltf_reader *reader, gltf_node *node);

/* joints.c */
void gltf_create_joint(gltf_reader *reader, gltf_node *node);

#endif
