/* The bodies that each joint ties, and the joints of each body. A body's joints are in the order of their slots, so no
 * result depends on the order in which they were added. */
#ifndef PHYSICS_BACKENDS_SUPPORT_JOINT_GRAPH_H
#define PHYSICS_BACKENDS_SUPPORT_JOINT_GRAPH_H

#include "backends/support/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A joint has an end on each body that it ties, but the world: a gear or tendon, on both bodies of each of its terms.
 * End number e is one of joint e / PHYI_JOINT_ENDS. */
enum {
    PHYI_JOINT_ENDS = 2 * PHY_MAX_TENDON_TERMS,
    PHYI_FIRST_JOINT_ENDS = 4 /* all that any joint but a tendon has */
};

/* A body's ends form a ring. */
typedef struct phyi_joint_end {
    uint32_t body, previous, next;
} phyi_joint_end;

typedef struct phyi_joint_ends {
    uint32_t count;
    phyi_joint_end first[PHYI_FIRST_JOINT_ENDS];
} phyi_joint_ends;

/* It starts as zeros. */
typedef struct phyi_joint_graph {
    PHYI_ARRAY(phyi_joint_ends) joints;
    PHYI_ARRAY(phyi_joint_end) later_ends; /* by number, as far as the last tendon that has needed them */
    phyi_slot_list first_ends;             /* by body: an end plus 1, or 0 */
} phyi_joint_graph;

/* Takes a commit's removed and added joints. False if out of memory. */
bool phyi_joint_graph_commit(phyi_joint_graph *self, const phy_allocator *allocator, const phy_scene *scene,
                             const phy_changes *changes);
void phyi_joint_graph_free(phyi_joint_graph *self, const phy_allocator *allocator);

static inline phyi_joint_end *phyi_joint_end_at(const phyi_joint_graph *self, uint32_t end) {
    const uint32_t place = end % PHYI_JOINT_ENDS;
    return place < PHYI_FIRST_JOINT_ENDS ? &self->joints.items[end / PHYI_JOINT_ENDS].first[place]
                                         : &self->later_ends.items[end];
}

static inline uint32_t phyi_joint_end_count(const phyi_joint_graph *self, uint32_t joint) {
    return self->joints.items[joint].count;
}

/* The body at one of a joint's ends. */
static inline uint32_t phyi_joint_body(const phyi_joint_graph *self, uint32_t joint, uint32_t place) {
    return phyi_joint_end_at(self, joint * PHYI_JOINT_ENDS + place)->body;
}

static inline bool phyi_has_joints(const phyi_joint_graph *self, uint32_t body) {
    return self->first_ends.items[body] != 0;
}

/* Finds where a joint holds one of its bodies, in that body's frame. False for a gear or a tendon, which holds none. */
static inline bool phyi_joint_anchor(const phy_scene_joint *joint, uint32_t body, phy_vec3 *anchor) {
    *anchor = (joint->body_a == body ? joint->frame_a : joint->frame_b).position;
    return joint->type != PHY_GEAR && joint->type != PHY_TENDON;
}

/* The end after this one on its body, or PHY_NO_SLOT. */
static inline uint32_t phyi_next_joint_end(const phyi_joint_graph *self, uint32_t end) {
    const uint32_t next = phyi_joint_end_at(self, end)->next;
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
