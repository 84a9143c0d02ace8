/* A binary bounding volume hierarchy (BVH) of axis-aligned boxes: its nodes, the median split that builds one, and
 * its two traversals. The dynamic tree and each mesh's static BVH both use them. */
#ifndef PHYSICS_GEOMETRY_TREE_BVH_H
#define PHYSICS_GEOMETRY_TREE_BVH_H

#include "base/frame.h"

#include <stddef.h>

#define PHYI_NO_NODE UINT32_MAX

enum {
    PHYI_MAX_HEIGHT = 96 /* no BVH is taller, so a traversal's stack has a fixed size */
};

typedef struct phyi_bvh_node {
    phy_aabb box;
    uint32_t children[2]; /* a leaf has its tag in the first, and PHYI_NO_NODE in the second */
} phyi_bvh_node;

/* A leaf while a BVH is being built: the centre of its box, and the builder's number for it. */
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

/* Boxes that touch count as overlapping. This takes one branch where the usual test takes six, which a traversal
 * would mispredict. */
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

/* Partitions the items along the longest axis of their centroid bounds, so that the `split` lowest come first. */
void phyi_bvh_partition(phyi_bvh_item *items, size_t count, size_t split);

/* What phyi_bvh_search looks for. With a zero direction it is a distance query: the leaves within `limit` of the
 * box. Otherwise it is a cast: the leaves that the box hits as it moves by up to `limit` times the direction. A ray
 * is a cast of a box with no size. */
typedef struct phyi_probe {
    region box;
    vec direction;
} phyi_probe;

/* Returns the limit for the rest of the search, or a negative to stop. */
typedef double (*phyi_leaf_fn)(uint32_t tag, double limit, void *context);

/* Visits the leaves within a probe's limit, roughly nearest first. */
void phyi_bvh_search(const phyi_bvh_node *nodes, uint32_t root, const phyi_probe *probe, double limit,
                     phyi_leaf_fn visit, void *context);

/* Visits the leaves that overlap a box, until `visit` returns false. */
void phyi_bvh_query(const phyi_bvh_node *nodes, uint32_t root, phy_aabb box, bool (*visit)(uint32_t, void *),
                    void *context);

#endif
