/* Adjacency lists: for each body, a doubly linked list of its edges, such as joints or contacts. An edge has two ends,
 * numbered 2 * edge and 2 * edge + 1. The lists' order depends on history, so no result may depend on it. */
#ifndef PHYSICS_BASE_CONTAINERS_GRAPH_H
#define PHYSICS_BASE_CONTAINERS_GRAPH_H

#include "base/memory.h"

#include <physics/backend/scene.h>

typedef struct phyi_edge_end {
    uint32_t body;           /* PHY_NO_SLOT for the world, which has no list */
    uint32_t previous, next; /* an end plus 1, or 0 */
} phyi_edge_end;

typedef struct phyi_graph {
    PHYI_ARRAY(phyi_edge_end) ends;
    PHYI_ARRAY(uint32_t) first; /* by body: an end plus 1, or 0 */
} phyi_graph;

bool phyi_graph_reserve(phyi_graph *graph, const phy_allocator *allocator, size_t bodies, size_t edges);
void phyi_graph_free(phyi_graph *graph, const phy_allocator *allocator);
void phyi_graph_clear(phyi_graph *graph);
void phyi_graph_link(phyi_graph *graph, uint32_t edge, uint32_t body_a, uint32_t body_b);
void phyi_graph_unlink(phyi_graph *graph, uint32_t edge);

/* A body's ends, until PHY_NO_SLOT. */
static inline uint32_t phyi_graph_first(const phyi_graph *graph, uint32_t body) {
    return graph->first.items[body] - 1;
}

static inline uint32_t phyi_graph_next(const phyi_graph *graph, uint32_t end) {
    return graph->ends.items[end].next - 1;
}

/* The body at the edge's other end. */
static inline uint32_t phyi_graph_across(const phyi_graph *graph, uint32_t end) {
    return graph->ends.items[end ^ 1u].body;
}

/* The present edge may be unlinked in the loop, as long as its other end is on another body. */
#define PHYI_EACH_END(end, graph, body)                                                                                \
    for (uint32_t end = phyi_graph_first(graph, body); (end) != PHY_NO_SLOT; (end) = phyi_graph_next(graph, end))

#endif
