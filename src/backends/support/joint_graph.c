#include "backends/support/joint_graph.h"

#include <physics/backend/coordinates.h>

/* Looks for its place from the last end back, which is where a new joint usually goes. */
static void link_end(phyi_joint_graph *self, uint32_t end, uint32_t body) {
    const uint32_t first = self->first_ends.items[body] - 1;
    if (first == PHY_NO_SLOT) {
        *phyi_joint_end_at(self, end) = (phyi_joint_end){body, end, end};
    } else {
        uint32_t previous = phyi_joint_end_at(self, first)->previous;
        while (end > first && previous > end) {
            previous = phyi_joint_end_at(self, previous)->previous;
        }
        const uint32_t next = phyi_joint_end_at(self, previous)->next;
        *phyi_joint_end_at(self, end) = (phyi_joint_end){body, previous, next};
        phyi_joint_end_at(self, next)->previous = end;
        phyi_joint_end_at(self, previous)->next = end;
    }
    if (end < first) {
        self->first_ends.items[body] = end + 1;
    }
}

static void add_end(phyi_joint_graph *self, uint32_t joint, uint32_t body) {
    uint32_t *count = &self->joints.items[joint].count;
    bool is_new = body != PHY_NO_SLOT;
    for (uint32_t earlier = 0; earlier < *count; earlier++) {
        is_new = is_new && phyi_joint_body(self, joint, earlier) != body;
    }
    if (is_new) {
        link_end(self, joint * PHYI_JOINT_ENDS + (*count)++, body);
    }
}

static void add_joint(phyi_joint_graph *self, const phy_scene *scene, uint32_t joint) {
    const phy_scene_joint *record = phy_scene_joint_at(scene, joint);
    add_end(self, joint, record->body_a);
    add_end(self, joint, record->body_b);
    for (uint32_t i = 0; i < phy_joint_term_count(record); i++) {
        const phy_scene_joint *coupled = phy_scene_joint_at(scene, phy_joint_term(record, i).joint);
        add_end(self, joint, coupled->body_a);
        add_end(self, joint, coupled->body_b);
    }
}

static void remove_joint(phyi_joint_graph *self, uint32_t joint) {
    for (uint32_t *count = &self->joints.items[joint].count; *count > 0;) {
        const uint32_t end = joint * PHYI_JOINT_ENDS + --*count;
        const phyi_joint_end gone = *phyi_joint_end_at(self, end);
        phyi_joint_end_at(self, gone.previous)->next = gone.next;
        phyi_joint_end_at(self, gone.next)->previous = gone.previous;
        if (self->first_ends.items[gone.body] == end + 1) {
            self->first_ends.items[gone.body] = gone.next == end ? 0 : gone.next + 1;
        }
    }
}

static size_t later_ends_needed(const phy_scene *scene, const phy_changes *changes) {
    size_t needed = 0;
    for (uint32_t i = 0; i < changes->joint_count; i++) {
        const phy_change change = changes->joints[i];
        if ((change.what & PHY_CHANGE_ADDED) &&
            2 * phy_joint_term_count(phy_scene_joint_at(scene, change.slot)) > PHYI_FIRST_JOINT_ENDS) {
            needed = ((size_t)change.slot + 1) * PHYI_JOINT_ENDS;
        }
    }
    return needed;
}

bool phyi_joint_graph_commit(phyi_joint_graph *self, const phy_allocator *allocator, const phy_scene *scene,
                             const phy_changes *changes) {
    const size_t later_ends = later_ends_needed(scene, changes);
    if (!PHYI_RESERVE(allocator, self->joints, scene->joint_slots) ||
        !PHYI_RESERVE(allocator, self->later_ends, later_ends) ||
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
    phyi_free(allocator, self->joints.items);
    phyi_free(allocator, self->later_ends.items);
    phyi_free(allocator, self->first_ends.items);
}
