/* The dynamic AABB tree. Insertion descends greedily by the surface area heuristic (SAH), which takes the cost of a
 * tree to be the sum of its inner nodes' surface areas. Tree rotations on the way back up lower that cost and keep
 * the tree balanced. A rebuild splits top-down at the median. */
#include "geometry/tree/dynamic_tree.h"

#include "base/memory.h"
#include "base/values.h"
#include "geometry/tree/bvh.h"

#include <string.h>

enum {
    MAX_LEAVES = 1 << 30,
    MAX_IMBALANCE = 6 /* in height, between siblings; loose enough for a floor to stay near the root */
};

static const int32_t UNUSED_HEIGHT = -1;

typedef struct node_link {
    uint32_t parent; /* of a free node: the next in the free list */
    int32_t height;  /* 0 for a leaf */
} node_link;

struct phy_tree {
    phy_allocator allocator;
    phyi_bvh_node *nodes; /* one block holds these three arrays */
    node_link *links;
    phyi_bvh_item *items; /* scratch for a rebuild */
    uint32_t leaf_capacity;
    uint32_t node_count; /* the high-water mark, free nodes included */
    uint32_t root, first_unused;
};

static const size_t BYTES_PER_LEAF = 2 * (sizeof(phyi_bvh_node) + sizeof(node_link)) + sizeof(phyi_bvh_item);

phy_tree *phyi_tree_create(const phy_allocator *allocator) {
    const phy_allocator chosen = phyi_allocator_or_default(allocator);
    phy_tree *tree = phyi_allocate(&chosen, 1, sizeof *tree);
    if (tree) {
        *tree = (phy_tree){.allocator = chosen, .root = PHYI_NO_NODE, .first_unused = PHYI_NO_NODE};
    }
    return tree;
}

void phyi_tree_destroy(phy_tree *tree) {
    if (tree) {
        const phy_allocator allocator = tree->allocator;
        phyi_free(&allocator, tree->nodes);
        phyi_free(&allocator, tree);
    }
}

bool phyi_tree_reserve(phy_tree *tree, uint32_t leaf_count) {
    if (leaf_count <= tree->leaf_capacity) {
        return true;
    }
    const uint32_t grown = tree->leaf_capacity + tree->leaf_capacity / 2;
    const uint32_t capacity = grown > leaf_count ? grown : leaf_count;
    phyi_bvh_node *nodes = leaf_count <= MAX_LEAVES ? phyi_allocate(&tree->allocator, capacity, BYTES_PER_LEAF) : NULL;
    if (!nodes) {
        return false;
    }
    node_link *links = (void *)(nodes + 2 * (size_t)capacity);
    if (tree->nodes) {
        memcpy(nodes, tree->nodes, tree->node_count * sizeof *nodes);
        memcpy(links, tree->links, tree->node_count * sizeof *links);
        phyi_free(&tree->allocator, tree->nodes);
    }
    tree->nodes = nodes;
    tree->links = links;
    tree->items = (void *)(links + 2 * (size_t)capacity);
    tree->leaf_capacity = capacity;
    return true;
}

void phyi_tree_clear(phy_tree *tree) {
    tree->node_count = 0;
    tree->root = tree->first_unused = PHYI_NO_NODE;
}

static uint32_t allocate_node(phy_tree *tree) {
    const uint32_t node = tree->first_unused;
    if (node == PHYI_NO_NODE) {
        return tree->node_count++;
    }
    tree->first_unused = tree->links[node].parent;
    return node;
}

static void free_node(phy_tree *tree, uint32_t node) {
    tree->links[node] = (node_link){tree->first_unused, UNUSED_HEIGHT};
    tree->first_unused = node;
}

/* The SAH cost of a box: half its surface area, which is proportional to the chance that a random ray hits it. */
static float area_of(phy_aabb box) {
    const phy_vec3 size = {box.upper.x - box.lower.x, box.upper.y - box.lower.y, box.upper.z - box.lower.z};
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static void refit(phy_tree *tree, uint32_t node) {
    const uint32_t *children = tree->nodes[node].children;
    const int32_t first = tree->links[children[0]].height;
    const int32_t second = tree->links[children[1]].height;
    tree->nodes[node].box = phy_aabb_union(tree->nodes[children[0]].box, tree->nodes[children[1]].box);
    tree->links[node].height = 1 + (first > second ? first : second);
}

static void set_child(phy_tree *tree, uint32_t parent, int side, uint32_t child) {
    tree->nodes[parent].children[side] = child;
    tree->links[child].parent = parent;
}

static uint32_t join(phy_tree *tree, uint32_t first, uint32_t second) {
    const uint32_t node = allocate_node(tree);
    set_child(tree, node, 0, first);
    set_child(tree, node, 1, second);
    refit(tree, node);
    return node;
}

/* Replaces the child `old` of `parent` with `node`. With no parent, `node` becomes the root. */
static void replace(phy_tree *tree, uint32_t parent, uint32_t old, uint32_t node) {
    if (parent == PHYI_NO_NODE) {
        tree->root = node;
        tree->links[node].parent = PHYI_NO_NODE;
    } else {
        set_child(tree, parent, tree->nodes[parent].children[1] == old, node);
    }
}

/* A tree rotation: swaps one child of the node with a child of its sibling. It fixes an imbalance if there is one.
 * Otherwise it takes the swap that saves the most area without causing one. */
static void rotate(phy_tree *tree, uint32_t node) {
    int best_side = -1;
    int best_grandchild = 0;
    float best_saving = 0;
    for (int side = 0; side < 2; side++) {
        const uint32_t lowered = tree->nodes[node].children[side];
        const uint32_t sibling = tree->nodes[node].children[1 - side];
        const int32_t height = tree->links[lowered].height;
        const bool unbalanced = tree->links[sibling].height > height + MAX_IMBALANCE;
        for (int k = 0; k < 2 && tree->links[sibling].height > 0; k++) {
            const uint32_t kept = tree->nodes[sibling].children[1 - k];
            const int32_t raised_height = tree->links[tree->nodes[sibling].children[k]].height;
            float saving = area_of(tree->nodes[sibling].box) -
                           area_of(phy_aabb_union(tree->nodes[lowered].box, tree->nodes[kept].box));
            if (unbalanced) {
                saving = raised_height >= tree->links[kept].height ? INFINITY : 0;
            } else if (height >= raised_height + MAX_IMBALANCE) {
                saving = 0;
            }
            if (saving > best_saving) {
                best_saving = saving;
                best_side = side;
                best_grandchild = k;
            }
        }
    }
    if (best_side >= 0) {
        const uint32_t lowered = tree->nodes[node].children[best_side];
        const uint32_t sibling = tree->nodes[node].children[1 - best_side];
        set_child(tree, node, best_side, tree->nodes[sibling].children[best_grandchild]);
        set_child(tree, sibling, best_grandchild, lowered);
        refit(tree, sibling);
    }
}

/* Stops at the first node that stays as it was, since nothing above it can change. */
static void refit_ancestors(phy_tree *tree, uint32_t node) {
    for (; node != PHYI_NO_NODE; node = tree->links[node].parent) {
        const phy_aabb box = tree->nodes[node].box;
        const int32_t height = tree->links[node].height;
        rotate(tree, node);
        refit(tree, node);
        if (tree->links[node].height == height && phyi_same_vector(tree->nodes[node].box.lower, box.lower) &&
            phyi_same_vector(tree->nodes[node].box.upper, box.upper)) {
            return;
        }
    }
}

/* The node to pair a new box with. The descent stops where a new parent costs less than going into either child. */
static uint32_t best_sibling(const phy_tree *tree, phy_aabb box) {
    uint32_t node = tree->root;
    while (tree->links[node].height > 0) {
        const uint32_t *children = tree->nodes[node].children;
        float costs[2];
        for (int side = 0; side < 2; side++) {
            /* A lower bound on the cost of going into this child: its growth, plus a new parent somewhere below it. */
            const phy_aabb child = tree->nodes[children[side]].box;
            const float joined = area_of(phy_aabb_union(child, box));
            costs[side] = tree->links[children[side]].height > 0 ? joined - area_of(child) + area_of(box) : joined;
        }
        if (area_of(tree->nodes[node].box) < lesser_float(costs[0], costs[1])) {
            break;
        }
        const bool second_is_shorter = tree->links[children[1]].height < tree->links[children[0]].height;
        node = children[costs[1] < costs[0] || (costs[1] == costs[0] && second_is_shorter)];
    }
    return node;
}

static void attach(phy_tree *tree, uint32_t leaf) {
    if (tree->root == PHYI_NO_NODE) {
        replace(tree, PHYI_NO_NODE, PHYI_NO_NODE, leaf);
        return;
    }
    const uint32_t sibling = best_sibling(tree, tree->nodes[leaf].box);
    const uint32_t parent = tree->links[sibling].parent;
    replace(tree, parent, sibling, join(tree, sibling, leaf));
    refit_ancestors(tree, parent);
}

static void detach(phy_tree *tree, uint32_t leaf) {
    const uint32_t parent = tree->links[leaf].parent;
    if (parent == PHYI_NO_NODE) {
        tree->root = PHYI_NO_NODE;
        return;
    }
    const uint32_t *children = tree->nodes[parent].children;
    const uint32_t grandparent = tree->links[parent].parent;
    replace(tree, grandparent, parent, children[children[0] == leaf]);
    free_node(tree, parent);
    refit_ancestors(tree, grandparent);
}

static void limit_height(phy_tree *tree) {
    if (tree->root != PHYI_NO_NODE && tree->links[tree->root].height > PHYI_MAX_HEIGHT) {
        phyi_tree_rebuild(tree);
    }
}

uint32_t phyi_tree_add(phy_tree *tree, phy_aabb box, uint32_t tag) {
    const uint32_t leaf = allocate_node(tree);
    tree->nodes[leaf] = (phyi_bvh_node){box, {tag, PHYI_NO_NODE}};
    tree->links[leaf] = (node_link){PHYI_NO_NODE, 0};
    return leaf;
}

uint32_t phyi_tree_insert(phy_tree *tree, phy_aabb box, uint32_t tag) {
    const uint32_t leaf = phyi_tree_add(tree, box, tag);
    attach(tree, leaf);
    limit_height(tree);
    return leaf;
}

void phyi_tree_remove(phy_tree *tree, uint32_t leaf) {
    detach(tree, leaf);
    free_node(tree, leaf);
    limit_height(tree);
}

void phyi_tree_move(phy_tree *tree, uint32_t leaf, phy_aabb box) {
    detach(tree, leaf);
    tree->nodes[leaf].box = box;
    attach(tree, leaf);
    limit_height(tree);
}

void phyi_tree_set_box(phy_tree *tree, uint32_t leaf, phy_aabb box) {
    tree->nodes[leaf].box = box;
}

phy_aabb phyi_tree_box(const phy_tree *tree, uint32_t leaf) {
    return tree->nodes[leaf].box;
}

static uint32_t build(phy_tree *tree, phyi_bvh_item *items, uint32_t count) {
    if (count == 1) {
        return items[0].id;
    }
    if (count > 2) {
        phyi_bvh_partition(items, count, count / 2);
    }
    const uint32_t first = build(tree, items, count / 2);
    return join(tree, first, build(tree, items + count / 2, count - count / 2));
}

/* Moves boxes that are much larger than most to the end, and returns the count of the others. Floors and walls would
 * inflate every node above them, so they get a subtree of their own. */
static uint32_t partition_large(const phy_tree *tree, phyi_bvh_item *items, uint32_t count) {
    double sizes = 0;
    for (uint32_t i = 0; i < count; i++) {
        sizes += sqrt(sqrt(sqrt((double)area_of(tree->nodes[items[i].id].box))));
    }
    /* The typical area is the power mean with exponent 1/8, which a plane's huge box hardly moves. A box is large at
     * ten times the typical width, which is a hundred times the area. */
    const double typical = sizes / count * (sizes / count);
    const double large = 100 * typical * typical * typical * typical;
    uint32_t small = 0;
    for (uint32_t i = 0; i < count; i++) {
        const phyi_bvh_item item = items[i];
        items[i] = items[small];
        items[small] = item;
        small += area_of(tree->nodes[item.id].box) <= large;
    }
    return small;
}

void phyi_tree_rebuild(phy_tree *tree) {
    uint32_t count = 0;
    tree->root = tree->first_unused = PHYI_NO_NODE;
    for (uint32_t node = tree->node_count; node-- > 0;) {
        if (tree->links[node].height == 0) {
            tree->items[count++] = phyi_bvh_item_of(tree->nodes[node].box, node);
        } else {
            free_node(tree, node);
        }
    }
    if (count == 0) {
        return;
    }
    const uint32_t small = partition_large(tree, tree->items, count);
    uint32_t root = build(tree, tree->items, small > 0 ? small : count);
    if (small > 0 && small < count) {
        root = join(tree, root, build(tree, tree->items + small, count - small));
    }
    replace(tree, PHYI_NO_NODE, PHYI_NO_NODE, root);
}

void phyi_tree_query(const phy_tree *tree, phy_aabb box, phy_tree_fn visit, void *context) {
    phyi_bvh_query(tree->nodes, tree->root, box, visit, context);
}

typedef struct cast_visitor {
    phyi_tree_cast_fn visit;
    void *context;
    float max_distance;
} cast_visitor;

static double visit_cast(uint32_t tag, double limit, void *context) {
    cast_visitor *caller = context;
    caller->max_distance = caller->visit(tag, caller->max_distance, caller->context);
    return lesser(caller->max_distance, limit);
}

void phyi_tree_cast(const phy_tree *tree, phy_aabb box, phy_vec3 direction, float max_distance, phyi_tree_cast_fn visit,
                    void *context) {
    const phyi_probe probe = {region_from(box), vec_from(direction)};
    cast_visitor caller = {visit, context, max_distance};
    phyi_bvh_search(tree->nodes, tree->root, &probe, max_distance, visit_cast, &caller);
}
