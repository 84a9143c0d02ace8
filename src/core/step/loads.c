#include "core/step/loads.h"

#include "core/scene/sleep.h"

void phyi_loads_gather(phy_world *world) {
    phyi_set *loaded = &world->lists[PHYI_LOADED_BODIES], *sleepers = &world->lists[PHYI_SCRATCH_BODIES];
    phyi_set_sort(loaded);
    phyi_set_clear(sleepers);
    world->loads.count = 0;
    for (uint32_t i = 0; i < loaded->slots.count; i++) {
        const uint32_t slot = loaded->slots.items[i];
        const phy_scene_body *body = &world->store.scene_bodies.items[slot];
        const phyi_body *own = &world->store.bodies.items[slot];
        const phyi_wrench total = phyi_wrench_add(own->call_load, own->step_load);
        if (body->active && body->type == PHY_DYNAMIC && !phyi_wrench_is_zero(total)) {
            const bool wakes = (!phyi_wrench_is_zero(own->call_load) && !(own->supports & PHYI_FOR_CALL)) ||
                               (!phyi_wrench_is_zero(own->step_load) && !(own->supports & PHYI_FOR_STEP));
            world->loads.items[world->loads.count++] = (phy_body_load){slot, total.force, total.torque, wakes};
            if (wakes && !body->awake) {
                phyi_set_add(sleepers, slot);
            }
            if (wakes) {
                phyi_body_wake(world, slot);
            }
        }
    }
}

/* The backend has not seen them wake: it either refused the commit, or its instance was discarded. */
void phyi_loads_undo_waking(phy_world *world) {
    const phyi_set *sleepers = &world->lists[PHYI_SCRATCH_BODIES];
    for (uint32_t i = 0; i < sleepers->slots.count; i++) {
        world->store.scene_bodies.items[sleepers->slots.items[i]].awake = false;
    }
}

static bool is_loaded(const void *store, uint32_t body) {
    const phyi_body *own = &((const phyi_store *)store)->bodies.items[body];
    return !phyi_wrench_is_zero(own->call_load) || !phyi_wrench_is_zero(own->step_load);
}

void phyi_loads_clear(phy_world *world, phyi_load_span span) {
    phyi_set *loaded = &world->lists[PHYI_LOADED_BODIES];
    for (uint32_t i = 0; i < loaded->slots.count; i++) {
        phyi_body *own = &world->store.bodies.items[loaded->slots.items[i]];
        *(span == PHYI_FOR_CALL ? &own->call_load : &own->step_load) = (phyi_wrench){0};
        own->supports &= ~(uint32_t)span;
    }
    phyi_set_filter(loaded, is_loaded, &world->store);
}
