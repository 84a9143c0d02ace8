#include "core/step/body_states.h"

#include "core/step/kinematics.h"

#include <string.h>

bool phyi_states_gather(phy_world *world, const phy_step_output *output) {
    if (!PHYI_RESERVE(&world->allocator, world->new_states, output->body_count)) {
        return false;
    }
    if (output->body_count > 0) {
        memcpy(world->new_states.items, output->bodies, output->body_count * sizeof *output->bodies);
    }
    world->new_states.count = output->body_count;
    return phyi_kinematics_add_new_states(world, output);
}

void phyi_states_swap(phy_world *world) {
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        phy_moved_body *entry = &world->new_states.items[i];
        phy_scene_body *body = &world->store.scene_bodies.items[entry->body];
        const phy_moved_body before = {entry->body, body->awake, body->state};
        body->awake = entry->awake;
        body->state = entry->state;
        *entry = before;
        phyi_world_mark_moved(world, entry->body);
    }
}

void phyi_states_record_history(phy_world *world) {
    phyi_store *store = &world->store;
    phyi_set *stepped = &world->lists[PHYI_STEPPED_BODIES];
    phyi_set_clear(stepped);
    for (uint32_t i = 0; i < world->new_states.count; i++) {
        const phy_moved_body *before = &world->new_states.items[i];
        phyi_body_history *history = &store->histories.items[before->body];
        history->previous = before->state.pose;
        history->moved_step = store->step_count;
        phyi_set_add(stepped, before->body);
        phyi_set_add(&world->lists[PHYI_MOVED_BODIES], before->body);
    }
}
