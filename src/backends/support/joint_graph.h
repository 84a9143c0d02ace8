/* The bodies that each joint ties, and the joints of each body. A body's joints are in the order of their slots, so no
 * result depends on the order in which they were added. */
#ifndef PHYSICS_BACKENDS_SUPPORT_JOINT_GRAPH_H
#define PHYSICS_BACKENDS_SUPPORT_JOINT_GRAPH_H

#include "backends/support/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHYI_JOINT_ENDS = 4 /* a gear's: the two bodies of each joint that it couples. Other joints use the first two */
};

/* End e is that of joint e / PHYI_JOINT_ENDS. A body's ends form a ring. */
typedef struct phyi_joint_end {
    uint32_t body; /* PHY_NO_SLOT for the world, an end that is not used, or a body that an earlier end has */
    uint32_t previous, next;
} phyi_joint_end;

/* It starts as zeros. */
typedef struct phyi_joint_graph {
    PHYI_ARRAY(phyi_joint_end) ends;
    phyi_slot_list first_ends; /* by body: an end plus 1, or 0 */
} phyi_joint_graph;

/* Takes a commit's removed and added joints. False if out of memory. */
bool phyi_joint_graph_commit(phyi_joint_graph *self, const phy_allocator *allocator, const phy_scene *scene,
                             const phy_changes *changes);
void phyi_joint_graph_free(phyi_joint_graph *self, const phy_allocator *allocator);

/* The body at one of a joint's PHYI_JOINT_ENDS ends, or PHY_NO_SLOT. */
static inline uint32_t phyi_joint_body(const phyi_joint_graph *self, uint32_t joint, uint32_t end) {
    return self->ends.items[joint * PHYI_JOINT_ENDS + end].body;
}

static inline bool phyi_has_joints(const phyi_joint_graph *self, uint32_t body) {
    return self->first_ends.items[body] != 0;
}

/* The end after this one on its body, or PHY_NO_SLOT. */
static inline uint32_t phyi_next_joint_end(const phyi_joint_graph *self, uint32_t end) {
    const uint32_t next = self->ends.items[end].next;
    return next > end ? next : PHY_NO_SLOT;
}

/* Goes through a body's ends. */
#define PHYI_EACH_JOINT_END(end, graph, body)                                                                          \
    for (uint32_t end = (graph)->first_ends.items[body] - 1; (end) != PHY_NO_SLOT;                                     \
         (end) = phyi_next_joint_end(graph, end))

#ifdef __cplusplus
}
#endif
#endif
