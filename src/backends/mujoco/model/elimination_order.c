/* Nested dissection by level sets (George and Liu, 1978). A breadth-first search from the rim of a connected part
 * splits it at its middle level. MuJoCo eliminates the last dofs first, so that separator is listed before the two
 * halves, which are then split in the same way. */
#include "backends/mujoco/model/elimination_order.h"

/* With fewer joints outside the trees, any order is cheap. */
static const uint32_t least_joints = 32;

/* A vertex is an index into the worker's roots. */
typedef struct graph {
    uint32_t *starts, *neighbours; /* by compressed rows */
    uint32_t *levels;              /* PHY_NO_SLOT once a vertex is listed */
    uint32_t *queue, *seeds, *order;
    uint32_t next_level; /* above every level so far, so that a search need not clear them */
    uint32_t listed, seed_count;
} graph;

/* The vertex of a body's tree; PHY_NO_SLOT if that is held in place. */
static uint32_t vertex_of(const pmj_island_context *context, uint32_t body) {
    const pmj_body *bodies = context->world->bodies.items;
    const uint32_t root = body != PHY_NO_SLOT && bodies[body].dynamic ? bodies[body].tree_parent : PHY_NO_SLOT;
    return root == PHY_NO_SLOT ? root : bodies[root].root_index;
}

/* With `fill` false it counts each vertex's edges. Otherwise it stores them, counting back down. */
static void visit_edges(const pmj_island_context *context, graph *self, bool fill) {
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        const phy_scene_joint *joint = phy_scene_joint_at(context->scene, context->joints[i]);
        const uint32_t ends[2] = {vertex_of(context, joint->body_a), vertex_of(context, joint->body_b)};
        for (int side = 0; side < 2 && ends[0] != ends[1] && ends[0] != PHY_NO_SLOT && ends[1] != PHY_NO_SLOT; side++) {
            if (fill) {
                self->neighbours[--self->starts[ends[side]]] = ends[!side];
            } else {
                self->starts[ends[side]]++;
            }
        }
    }
}

/* Queues the unlisted vertices that are connected to one, nearest first, and returns their number. */
static uint32_t search(graph *self, uint32_t from) {
    const uint32_t first_level = self->next_level;
    uint32_t count = 1;
    self->queue[0] = from;
    self->levels[from] = first_level;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t vertex = self->queue[i];
        self->next_level = self->levels[vertex] + 1;
        for (uint32_t edge = self->starts[vertex]; edge < self->starts[vertex + 1]; edge++) {
            const uint32_t other = self->neighbours[edge];
            if (self->levels[other] < first_level) {
                self->levels[other] = self->next_level;
                self->queue[count++] = other;
            }
        }
    }
    return count;
}

/* The level that has the fewest vertices for how evenly it splits the queue; returns its range. */
static phyi_run find_separator(const graph *self, uint32_t count) {
    phyi_run best = {0, count};
    double best_cost = INFINITY;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && self->levels[self->queue[end]] == self->levels[self->queue[first]]) {
            end++;
        }
        const double cost = (end - first) / ((double)first * (count - end) + 1);
        if (cost < best_cost) {
            best = (phyi_run){first, end - first};
            best_cost = cost;
        }
    }
    return best;
}

/* Lists the separator of a vertex's part. Its neighbours become the seeds of what is left. */
static void dissect(graph *self, uint32_t seed) {
    const uint32_t count = search(self, seed);
    search(self, self->queue[count - 1]);
    const phyi_run separator = find_separator(self, count);
    for (uint32_t i = separator.first; i < separator.first + separator.count; i++) {
        const uint32_t vertex = self->queue[i];
        self->order[self->listed++] = vertex;
        self->levels[vertex] = PHY_NO_SLOT;
        for (uint32_t edge = self->starts[vertex]; edge < self->starts[vertex + 1]; edge++) {
            self->seeds[self->seed_count++] = self->neighbours[edge];
        }
    }
}

static uint32_t count_joints_outside_trees(const pmj_island_context *context) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < context->island->joints.count; i++) {
        count += !context->world->joints.items[context->joints[i]].in_tree;
    }
    return count;
}

void pmj_order_roots(const pmj_island_context *context) {
    pmj_worker *worker = context->worker;
    if (count_joints_outside_trees(context) < least_joints) {
        return;
    }
    const size_t count = worker->roots.count, ends = 2 * (size_t)context->island->joints.count;
    PMJ_RESERVE(context->world->allocator, worker->graph, 4 * count + 2 * ends + 2);
    graph self = {.starts = worker->graph.items, .next_level = 1};
    self.levels = self.starts + count + 1;
    self.queue = self.levels + count;
    self.order = self.queue + count;
    self.neighbours = self.order + count;
    self.seeds = self.neighbours + ends;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        context->world->bodies.items[worker->roots.items[vertex]].root_index = vertex;
        self.starts[vertex + 1] = self.levels[vertex] = 0;
    }
    self.starts[0] = 0;
    visit_edges(context, &self, false);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        self.starts[vertex + 1] += self.starts[vertex];
    }
    visit_edges(context, &self, true);

    for (uint32_t vertex = 0; vertex < count; vertex++) {
        self.seeds[self.seed_count++] = vertex;
        while (self.seed_count > 0) {
            const uint32_t seed = self.seeds[--self.seed_count];
            if (self.levels[seed] != PHY_NO_SLOT) {
                dissect(&self, seed);
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        self.order[i] = worker->roots.items[self.order[i]];
    }
    for (uint32_t i = 0; i < count; i++) {
        worker->roots.items[i] = self.order[i];
    }
}
