#include "backends/support/islands.h"

#include "base/containers/sort.h"

bool phyi_islands_begin(phyi_islands *self, const phy_allocator *allocator, const phy_scene *scene,
                        const uint32_t *bodies, uint32_t body_count, const uint32_t *connectors,
                        uint32_t connector_count) {
    if (!PHYI_RESERVE(allocator, self->numbers, scene->body_slots) ||
        !PHYI_RESERVE(allocator, self->parents, scene->body_slots) ||
        !PHYI_RESERVE(allocator, self->members, (size_t)body_count + connector_count) ||
        !PHYI_RESERVE(allocator, self->bodies, body_count) || !PHYI_RESERVE(allocator, self->all, body_count)) {
        return false;
    }
    self->body_count = body_count;
    self->members.count = body_count + connector_count;
    for (uint32_t i = 0; i < self->members.count; i++) {
        const uint32_t slot = i < body_count ? bodies[i] : connectors[i - body_count];
        self->members.items[i] = slot;
        self->parents.items[slot] = slot + 1;
        self->numbers.items[slot] = PHY_NO_SLOT;
    }
    return true;
}

/* Each joint belongs to the first of its dynamic bodies. */
static bool owns_joint(const phy_scene *scene, const phyi_joint_graph *graph, uint32_t end) {
    for (uint32_t earlier = end - end % PHYI_JOINT_ENDS; earlier < end; earlier++) {
        if (phy_scene_body_at(scene, phyi_joint_end_at(graph, earlier)->body)->type == PHY_DYNAMIC) {
            return false;
        }
    }
    return true;
}

/* Returns how many joints there are. */
static uint32_t link_joints(phyi_islands *self, const phy_scene *scene, const phyi_joint_graph *graph) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->body_count; i++) {
        PHYI_EACH_JOINT_END (end, graph, self->members.items[i]) {
            if (!owns_joint(scene, graph, end)) {
                continue;
            }
            count++;
            for (uint32_t k = 0; k < phyi_joint_end_count(graph, end / PHYI_JOINT_ENDS); k++) {
                const uint32_t other = phyi_joint_body(graph, end / PHYI_JOINT_ENDS, k);
                if (self->parents.items[other] != 0) {
                    phyi_islands_link(self, self->members.items[i], other);
                }
            }
        }
    }
    return count;
}

static void number_islands(phyi_islands *self) {
    uint32_t *numbers = self->numbers.items;
    self->all.count = 0;
    for (uint32_t i = 0; i < self->members.count; i++) {
        const uint32_t slot = self->members.items[i], root = phyi_islands_root(self, slot);
        if (i < self->body_count) {
            if (numbers[root] == PHY_NO_SLOT) {
                numbers[root] = self->all.count;
                self->all.items[self->all.count++] = (phyi_island){0};
            }
            self->all.items[numbers[root]].bodies.count++;
        }
        numbers[slot] = numbers[root];
    }
}

static void list_bodies(phyi_islands *self) {
    self->bodies.count = 0;
    for (uint32_t i = 0; i < self->all.count; i++) {
        phyi_run_lay_out(&self->all.items[i].bodies, &self->bodies.count);
    }
    for (uint32_t i = 0; i < self->body_count; i++) {
        phyi_run *run = &self->all.items[phyi_island_of(self, self->members.items[i])].bodies;
        self->bodies.items[run->first + run->count++] = self->members.items[i];
    }
}

static void list_joints(phyi_islands *self, const phy_scene *scene, const phyi_joint_graph *graph,
                        phyi_island *island) {
    uint32_t *joints = self->joints.items + self->joints.count, count = 0;
    bool sorted = true;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        PHYI_EACH_JOINT_END (end, graph, self->bodies.items[island->bodies.first + i]) {
            if (owns_joint(scene, graph, end)) {
                sorted = sorted && (count == 0 || joints[count - 1] < end / PHYI_JOINT_ENDS);
                joints[count++] = end / PHYI_JOINT_ENDS;
            }
        }
    }
    if (!sorted) {
        phyi_sort(joints, count, sizeof *joints, phyi_slot_precedes);
    }
    island->joints = (phyi_run){self->joints.count, count};
    self->joints.count += count;
}

bool phyi_islands_finish(phyi_islands *self, const phy_allocator *allocator, const phy_scene *scene,
                         const phyi_joint_graph *graph) {
    const uint32_t joint_count = link_joints(self, scene, graph);
    number_islands(self);
    for (uint32_t i = 0; i < self->members.count; i++) {
        self->parents.items[self->members.items[i]] = 0;
    }
    list_bodies(self);
    self->joints.count = 0;
    if (!PHYI_RESERVE(allocator, self->joints, joint_count)) {
        return false;
    }
    for (uint32_t i = 0; joint_count > 0 && i < self->all.count; i++) {
        list_joints(self, scene, graph, &self->all.items[i]);
    }
    return true;
}

void phyi_islands_free(phyi_islands *self, const phy_allocator *allocator) {
    void *const arrays[] = {self->all.items,     self->bodies.items,  self->joints.items,
                            self->numbers.items, self->parents.items, self->members.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        phyi_free(allocator, arrays[i]);
    }
    *self = (phyi_islands){0};
}
