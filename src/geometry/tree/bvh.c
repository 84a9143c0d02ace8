/* Building and traversing a BVH: quickselect for the median split, a nearest-first traversal for casts and distance
 * queries, and a plain one for overlaps. */
#include "geometry/tree/bvh.h"

#include <float.h>

phy_aabb phyi_bvh_centroid_bounds(const phyi_bvh_item *items, size_t count) {
    phy_aabb spread = box_empty();
    for (size_t i = 0; i < count; i++) {
        spread = box_with(spread, (phy_vec3){items[i].center[0], items[i].center[1], items[i].center[2]});
    }
    return spread;
}

/* Moves the items below `pivot`, or also those at it, to the front, with no branch to mispredict. Returns how many. */
static size_t partition_below(phyi_bvh_item *items, size_t count, int axis, float pivot, bool inclusive) {
    const float bound = inclusive ? nextafterf(pivot, INFINITY) : pivot;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        const phyi_bvh_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += item.center[axis] < bound;
    }
    return lower;
}

/* Quickselect. Each pivot is the median of three pseudo-random samples, so that sorted input is not slow. */
void phyi_bvh_partition(phyi_bvh_item *items, size_t count, size_t split) {
    const vec half = region_from(phyi_bvh_centroid_bounds(items, count)).half;
    int axis = half.y > half.x ? 1 : 0;
    axis = half.z > greater(half.x, half.y) ? 2 : axis;
    uint32_t seed = (uint32_t)count;
    while (split > 0 && split < count) {
        float samples[3];
        for (int i = 0; i < 3; i++) {
            seed = seed * 1664525U + 1013904223U;
            samples[i] = items[((uint64_t)seed * count) >> 32U].center[axis];
        }
        const float pivot = greater_float(lesser_float(samples[0], samples[1]),
                                          lesser_float(greater_float(samples[0], samples[1]), samples[2]));
        size_t lower = partition_below(items, count, axis, pivot, false);
        if (lower == 0) {
            lower = partition_below(items, count, axis, pivot, true);
            if (lower >= split || lower == 0) {
                return;
            }
        }
        if (lower >= split) {
            count = lower;
        } else {
            items += lower;
            count -= lower;
            split -= lower;
        }
    }
}

typedef struct prepared_probe {
    vec lower, upper, inverse;
    bool moves;
} prepared_probe;

typedef struct pending_node {
    double entry;
    uint32_t node;
} pending_node;

static double inverse_of(double speed) {
    return fabs(speed) > 1e-200 ? 1 / speed : 1e200;
}

static prepared_probe prepare(const phyi_probe *probe) {
    /* Boxes are rounded to floats, and a ray may run exactly along a side of one. */
    const region box = region_padded(probe->box, FLT_EPSILON * (vec_largest(vec_abs(probe->box.center)) + 1));
    const vec d = probe->direction;
    return (prepared_probe){vec_sub(box.center, box.half),
                            vec_add(box.center, box.half),
                            {inverse_of(d.x), inverse_of(d.y), inverse_of(d.z)},
                            vec_square(d) > 0};
}

/* For a distance query, the distance to the box. For a cast, the slab test: the parameter at which the probe enters
 * the box, or infinity if it misses. */
static inline double entry_of(const prepared_probe *probe, const phy_aabb *box) {
    const vec before = vec_sub(vec_from(box->lower), probe->upper);
    const vec after = vec_sub(vec_from(box->upper), probe->lower);
    if (!probe->moves) {
        return vec_length(vec_max(vec_max(before, vec_negate(after)), vec_splat(0)));
    }
    const vec first = {before.x * probe->inverse.x, before.y * probe->inverse.y, before.z * probe->inverse.z};
    const vec second = {after.x * probe->inverse.x, after.y * probe->inverse.y, after.z * probe->inverse.z};
    const double entry = greater(vec_largest(vec_min(first, second)), 0);
    const vec exits = vec_max(first, second);
    return entry <= lesser(exits.x, lesser(exits.y, exits.z)) ? entry : INFINITY;
}

void phyi_bvh_search(const phyi_bvh_node *nodes, uint32_t root, const phyi_probe *probe, double limit,
                     phyi_leaf_fn visit, void *context) {
    if (root == PHYI_NO_NODE) {
        return;
    }
    const prepared_probe prepared = prepare(probe);
    pending_node stack[PHYI_MAX_HEIGHT + 2];
    size_t count = 0;
    stack[count++] = (pending_node){entry_of(&prepared, &nodes[root].box), root};
    limit = lesser(limit, DBL_MAX);
    while (count > 0 && limit >= 0) {
        const pending_node top = stack[--count];
        if (top.entry > limit) {
            continue;
        }
        /* Descends to the nearer child directly. Pushing and popping it would put a store and a load on the critical
         * path. */
        const phyi_bvh_node *node = &nodes[top.node];
        while (node && node->children[1] != PHYI_NO_NODE) {
            const uint32_t left = node->children[0], right = node->children[1];
            const double to_left = entry_of(&prepared, &nodes[left].box),
                         to_right = entry_of(&prepared, &nodes[right].box);
            const bool right_first = to_right < to_left;
            stack[count] = (pending_node){greater(to_left, to_right), right_first ? left : right};
            count += greater(to_left, to_right) <= limit;
            node = lesser(to_left, to_right) <= limit ? &nodes[right_first ? right : left] : NULL;
        }
        if (node) {
            limit = lesser(visit(node->children[0], limit, context), limit);
        }
    }
}

void phyi_bvh_query(const phyi_bvh_node *nodes, uint32_t root, phy_aabb box, bool (*visit)(uint32_t, void *),
                    void *context) {
    if (root == PHYI_NO_NODE || !boxes_overlap(&nodes[root].box, &box)) {
        return;
    }
    uint32_t stack[PHYI_MAX_HEIGHT + 2];
    size_t count = 0;
    stack[count++] = root;
    while (count > 0) {
        const uint32_t *children = nodes[stack[--count]].children;
        if (children[1] != PHYI_NO_NODE) {
            stack[count] = children[1];
            count += boxes_overlap(&nodes[children[1]].box, &box);
            stack[count] = children[0];
            count += boxes_overlap(&nodes[children[0]].box, &box);
        } else if (!visit(children[0], context)) {
            return;
        }
    }
}
