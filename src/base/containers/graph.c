#include "base/containers/graph.h"

#include <string.h>

bool phyi_graph_reserve(phyi_graph *graph, const phy_allocator *allocator, size_t bodies, size_t edges) {
    return PHYI_RESERVE(allocator, graph->first, bodies) && PHYI_RESERVE(allocator, graph->ends, 2 * edges);
}

void phyi_graph_free(phyi_graph *graph, const phy_allocator *allocator) {
    phyi_free(allocator, graph->ends.items);
    phyi_free(allocator, graph->first.items);
}

void phyi_graph_clear(phyi_graph *graph) {
    if (graph->first.items) {
        memset(graph->first.items, 0, graph->first.capacity * sizeof *graph->first.items);
    }
}

static void link_end(phyi_graph *graph, uint32_t end, uint32_t body) {
    const uint32_t next = body == PHY_NO_SLOT ? 0 : graph->first.items[body];
    graph->ends.items[end] = (phyi_edge_end){.body = body, .next = next};
    if (next != 0) {
        graph->ends.items[next - 1].previous = end + 1;
    }
    if (body != PHY_NO_SLOT) {
        graph->first.items[body] = end + 1;
    }
}

static void unlink_end(phyi_graph *graph, uint32_t index) {
    const phyi_edge_end end = graph->ends.items[index];
    if (end.next != 0) {
        graph->ends.items[end.next - 1].previous = end.previous;
    }
    if (end.previous != 0) {
        graph->ends.items[end.previous - 1].next = end.next;
    } else if (end.body != PHY_NO_SLOT) {
        graph->first.items[end.body] = end.next;
    }
}

void phyi_graph_link(phyi_graph *graph, uint32_t edge, uint32_t body_a, uint32_t body_b) {
    link_end(graph, 2 * edge, body_a);
    link_end(graph, 2 * edge + 1, body_b);
}

void phyi_graph_unlink(phyi_graph *graph, uint32_t edge) {
    unlink_end(graph, 2 * edge);
    unlink_end(graph, 2 * edge + 1);
}
