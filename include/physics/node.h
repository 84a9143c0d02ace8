/* The scene graph.
 *
 * A dynamic body sets its node's pose, and does not follow its parent. A kinematic body follows its node, with the
 * velocity that this implies. A static body is teleported with its node. A plain node moves with its parent. */
#ifndef PHYSICS_NODE_H
#define PHYSICS_NODE_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_NAME_LENGTH = 4095,       /* bytes */
    PHY_MAX_ATTACHMENT_SIZE = 1 << 26 /* bytes */
};

typedef struct phy_node_def {
    uint32_t size;
    phy_node parent;
    phy_pose pose;    /* relative to the parent */
    phy_vec3 scale;   /* 1, 1, 1; positive */
    const char *name; /* copied; may be NULL */
    uint64_t user_data;
} phy_node_def;

PHY_API void phy_node_def_init(phy_node_def *def, size_t size);
static inline phy_node_def phy_node_def_default(void) {
    phy_node_def def;
    phy_node_def_init(&def, sizeof def);
    return def;
}

PHY_API phy_node phy_node_create(phy_world *world, const phy_node_def *def);

/* Destroys the node and everything beneath it, bodies included. */
PHY_API phy_status phy_node_destroy(phy_world *world, phy_node node);

/* Records no error for a stale handle. */
PHY_API bool phy_node_is_valid(const phy_world *world, phy_node node);

/* Moving a dynamic or static body's node teleports the body. Moving a kinematic body's gives it a target: the node and
 * its world pose read as set, and the body arrives during the next step or update. */
PHY_API phy_status phy_node_set_local_pose(phy_world *world, phy_node node, phy_pose pose);
PHY_API phy_status phy_node_set_world_pose(phy_world *world, phy_node node, phy_pose pose);
PHY_API phy_pose phy_node_local_pose(const phy_world *world, phy_node node);
PHY_API phy_pose phy_node_world_pose(const phy_world *world, phy_node node);

/* The world pose to draw. A node beneath a body follows that body's phy_body_interpolated_pose. */
PHY_API phy_pose phy_node_interpolated_pose(const phy_world *world, phy_node node);

/* Scale moves the nodes beneath. Colliders and joints keep the scale that they were made under. */
PHY_API phy_status phy_node_set_scale(phy_world *world, phy_node node, phy_vec3 scale);
PHY_API phy_vec3 phy_node_scale(const phy_world *world, phy_node node);
PHY_API phy_vec3 phy_node_world_scale(const phy_world *world, phy_node node);

/* What stays the same when a node changes parent. */
typedef enum phy_keep {
    PHY_KEEP_WORLD = 0, /* its world pose and scale */
    PHY_KEEP_LOCAL      /* its local pose and scale, so that it moves */
} phy_keep;

/* `parent` may be none. A node cannot go beneath itself. */
PHY_API phy_status phy_node_set_parent(phy_world *world, phy_node node, phy_node parent, phy_keep keep);
PHY_API phy_node phy_node_parent(const phy_world *world, phy_node node);

/* Children in the order that they were added; none after the last. The children of "none" are the root nodes. */
PHY_API phy_node phy_node_first_child(const phy_world *world, phy_node node);
PHY_API phy_node phy_node_next_sibling(const phy_world *world, phy_node node);

/* The body whose node this is, or none. */
PHY_API phy_body phy_node_body(const phy_world *world, phy_node node);

/* A name reads as "" if there is none, and lasts until it is changed, the node is destroyed or the world restored. */
PHY_API phy_status phy_node_set_name(phy_world *world, phy_node node, const char *name);
PHY_API const char *phy_node_name(const phy_world *world, phy_node node);

/* The first node with this name in a depth-first walk from `root`, itself included, or of the whole world if `root`
 * is none. Finding nothing is no error. */
PHY_API phy_node phy_node_find(const phy_world *world, phy_node root, const char *name);

PHY_API phy_status phy_node_set_user_data(phy_world *world, phy_node node, uint64_t user_data);
PHY_API uint64_t phy_node_user_data(const phy_world *world, phy_node node);

/* Gives a node a zeroed block of bytes that is saved and restored with the world, in place of any that it had: state
 * that must roll back with the physics. `tag` is the caller's mark for what the block holds; tags with the top bit set
 * are the library's. A size of 0 removes the block. The bytes are saved as they are, so keep pointers out of them. */
PHY_API phy_status phy_node_attach(phy_world *world, phy_node node, uint32_t tag, size_t size);

/* The node's block, if it has one with this tag; otherwise NULL, with no error. It may be written, is aligned as
 * malloc's is, and lasts until it is replaced, the node is destroyed or the world restored. `size` may be NULL. */
PHY_API void *phy_node_attachment(const phy_world *world, phy_node node, uint32_t tag, size_t *size);

/* Lists such as this one return how many there are, and store the first `capacity`; `out` may be NULL if that is 0. */
PHY_API size_t phy_world_nodes(const phy_world *world, phy_node *out, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
