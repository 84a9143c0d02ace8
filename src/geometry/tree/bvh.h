/* What the bounds tree and a mesh's own hierarchy of boxes share: the nodes, how they are split, and how searched. */
#ifndef PHYSICS_GEOMETRY_TREE_BVH_H
#define PHYSICS_GEOMETRY_TREE_BVH_H

#include "base/frame.h"

#include <stddef.h>

#define PHYI_NO_NODE UINT32_MAX

enum {
    PHYI_MAX_HEIGHT = 96 /* no hierarchy is taller, so a search's stack has a fixed size */
};

typedef struct phyi_bvh_node {
    phy_aabb box;
    uint32_t children[2]; /* a leaf has its tag in the first, and PHYI_NO_NODE in the second */
} phyi_bvh_node;

typedef struct phyi_bvh_item {
    float center[3];
    uint32_t id;
} phyi_bvh_item;

static inline float lesser_float(float a, float b) {
    return a < b ? a : b;
}

static inline float greater_float(float a, float b) {
    return a > b ? a : b;
}

static inline phy_aabb box_with(phy_aabb box, phy_vec3 point) {
    return phy_aabb_union(box, (phy_aabb){point, point});
}

static inline phy_aabb box_of_triangle(const phy_vec3 corners[3]) {
    return box_with(box_with((phy_aabb){corners[0], corners[0]}, corners[1]), corners[2]);
}

static inline phy_aabb box_empty(void) {
    return (phy_aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

/* One branch in place of six, which a search cannot predict. */
static inline bool boxes_overlap(const phy_aabb *a, const phy_aabb *b) {
    const float x = greater_float(a->lower.x - b->upper.x, b->lower.x - a->upper.x);
    const float y = greater_float(a->lower.y - b->upper.y, b->lower.y - a->upper.y);
    const float z = greater_float(a->lower.z - b->upper.z, b->lower.z - a->upper.z);
    return greater_float(greater_float(x, y), z) <= 0;
}

static inline phyi_bvh_item phyi_bvh_item_of(phy_aabb box, uint32_t id) {
    return (phyi_bvh_item){
        {(box.lower.x + box.upper.x) / 2, (box.lower.y + box.upper.y) / 2, (box.lower.z + box.upper.z) / 2}, id};
}

/* The box around the items' centres. */
phy_aabb phyi_bvh_centroid_bounds(const phyi_bvh_item *items, size_t count);

/* Reorders items so that the first `split` come before the rest on the axis where they spread most. */
void phyi_bvh_partition(phyi_bvh_item *items, size_t count, size_t split);

/* A box that searches its surroundings, or with a direction, that moves. The limit of the search is a distance, or a
 * multiple of the direction. */
typedef struct phyi_probe {
    region box;
    vec direction;
} phyi_probe;

/* Returns the limit for the rest of the search, or a negative to stop. */
typedef double (*phyi_leaf_fn)(uint32_t tag, double limit, void *context);

/* Visits the leaves within a probe's limit, roughly nearest first. */
void phyi_bvh_search(const phyi_bvh_node *nodes, uint32_t root, const phyi_probe *probe, double limit,
                     phyi_leaf_fn visit, void *context);

/* Visits the leaves that meet a box, until `visit` returns false. */
void phyi_bvh_query(const phyi_bvh_node *nodes, uint32_t root, phy_aabb box, bool (*visit)(uint32_t, void *),
                    void *context);

#endif
