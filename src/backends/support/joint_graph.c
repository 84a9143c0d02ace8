#include "backends/support/joint_graph.h"

/* Looks for its place from the last end back, which is where a new joint usually goes. */
static void link_end(phyi_joint_graph *self, uint32_t end, uint32_t body) {
    phyi_joint_end *ends = self->ends.items;
    const uint32_t first = self->first_ends.items[body] - 1;
    if (first == PHY_NO_SLOT) {
        ends[end] = (phyi_joint_end){body, end, end};
    } else {
        uint32_t previous = ends[first].previous;
        while (end > first && previous > end) {
            previous = ends[previous].previous;
        }
        ends[end] = (phyi_joint_end){body, previous, ends[previous].next};
        ends[ends[end].next].previous = end;
        ends[previous].next = end;
    }
    if (end < first) {
        self->first_ends.items[body] = end + 1;
    }
}

static void add_joint(phyi_joint_graph *self, const phy_scene *scene, uint32_t joint) {
    const phy_scene_joint *record = phy_scene_joint_at(scene, joint);
    const bool gear = record->type == PHY_GEAR;
    const uint32_t bodies[PHYI_JOINT_ENDS] = {record->body_a, record->body_b,
                                              gear ? phy_scene_joint_at(scene, record->joint_a)->body_a : PHY_NO_SLOT,
                                              gear ? phy_scene_joint_at(scene, record->joint_b)->body_a : PHY_NO_SLOT};
    for (uint32_t i = 0; i < PHYI_JOINT_ENDS; i++) {
        bool is_new = bodies[i] != PHY_NO_SLOT;
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            is_new = is_new && bodies[earlier] != bodies[i];
        }
        self->ends.items[joint * PHYI_JOINT_ENDS + i].body = PHY_NO_SLOT;
        if (is_new) {
            link_end(self, joint * PHYI_JOINT_ENDS + i, bodies[i]);
        }
    }
}

static void remove_joint(phyi_joint_graph *self, uint32_t joint) {
    phyi_joint_end *ends = self->ends.items;
    for (uint32_t end = joint * PHYI_JOINT_ENDS; end < (joint + 1) * PHYI_JOINT_ENDS; end++) {
        const phyi_joint_end gone = ends[end];
        if (gone.body == PHY_NO_SLOT) {
            continue;
        }
        ends[gone.previous].next = gone.next;
        ends[gone.next].previous = gone.previous;
        if (self->first_ends.items[gone.body] == end + 1) {
            self->first_ends.items[gone.body] = gone.next == end ? 0 : gone.next + 1;
        }
    }
}

bool phyi_joint_graph_commit(phyi_joint_graph *self, const phy_allocator *allocator, const phy_scene *scene,
                             const phy_changes *changes) {
    if (!PHYI_RESERVE(allocator, self->ends, (size_t)scene->joint_slots * PHYI_JOINT_ENDS) ||
        !PHYI_RESERVE(allocator, self->first_ends, scene->body_slots)) {
        return false;
    }
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        if (changes->joints[i].what & PHY_CHANGE_REMOVED) {
            remove_joint(self, changes->joints[i].slot);
        }
    }
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        if (changes->joints[i].what & PHY_CHANGE_ADDED) {
            add_joint(self, scene, changes->joints[i].slot);
        }
    }
    return true;
}

void phyi_joint_graph_free(phyi_joint_graph *self, const phy_allocator *allocator) {
    phyi_free(allocator, self->ends.items);
    phyi_free(allocator, self->first_ends.items);
}
