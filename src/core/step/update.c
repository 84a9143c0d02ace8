/* phy_world_step and phy_world_update. The second is a fixed-timestep accumulator: it runs as many whole steps as the
 * elapsed time holds, keeps the remainder, and sets the blend factor for interpolation to remainder / dt. */
#include "base/check.h"
#include "core/scene/report.h"
#include "core/step/commit.h"
#include "core/step/loads.h"
#include "core/step/step.h"

/* An elapsed time within this relative error of a whole number of steps counts as that number. It allows for a float's
 * rounding. */
#define WHOLE_STEP_TOLERANCE 1e-6

/* The bodies that moved in the last step count as moved again: their interpolated poses change with the blend factor,
 * even if no step follows. */
static void begin_call(phy_world *world) {
    const phyi_set *stepped = &world->lists[PHYI_STEPPED_BODIES];
    for (uint32_t i = 0; i < stepped->slots.count; i++) {
        phyi_set_add(&world->lists[PHYI_MOVED_BODIES], stepped->slots.items[i]);
    }
    world->events.count = 0;
    world->stepping = true;
}

static void publish_moved(phy_world *world) {
    phyi_set *moved = &world->lists[PHYI_MOVED_BODIES];
    if (world->next_moved.capacity > world->moved.capacity) {
        phyi_free(&world->allocator, world->moved.items);
        world->moved = world->next_moved;
        world->next_moved = (phyi_body_list){0};
    }
    world->moved.count = 0;
    for (uint32_t i = 0; i < moved->slots.count; i++) {
        const uint64_t id = phyi_store_id(&world->store, PHYI_BODY, moved->slots.items[i]);
        if (id != 0) {
            world->moved.items[world->moved.count++].id = id;
        }
    }
    phyi_set_clear(moved);
}

/* `remainder` and `blend` are what the store is left with if the call goes through. */
static phy_status advance(phy_world *world, int steps, double remainder, float blend) {
    if (steps > 0 && !world->binding) {
        return phy_report_error(world, PHY_ERROR_UNSUPPORTED,
                                "world: it has no backend to step with; attach one with phy_world_set_backend");
    }
    begin_call(world);
    const double old_remainder = world->store.remainder;
    const float old_blend = world->store.blend;
    world->store.remainder = remainder;
    world->store.blend = blend;
    phy_status status = steps == 0 ? phyi_world_commit(world) : PHY_OK;
    for (int left = steps; left > 0 && status == PHY_OK; left--) {
        status = phyi_step(world, left);
    }
    world->stepping = false;
    if (status != PHY_OK) {
        world->store.remainder = old_remainder;
        world->store.blend = old_blend;
    }
    if (status == PHY_OK || status == PHY_ERROR_DIVERGED) { /* a force that caused a divergence would cause it again */
        phyi_loads_clear(world, PHYI_FOR_CALL);
    }
    publish_moved(world);
    return status == PHY_OK ? PHY_OK : phyi_report(world);
}

phy_status phy_world_step(phy_world *world) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_step");
    return status == PHY_OK ? advance(world, 1, world->store.remainder, 1) : status;
}

phy_status phy_world_update(phy_world *world, double elapsed) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_update");
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_elapsed(elapsed)) {
        return phyi_report_about(world, "world", NULL);
    }
    const phyi_store *store = &world->store;
    double steps = round(elapsed / store->dt), remainder = store->remainder;
    if (fabs(elapsed / store->dt - steps) > WHOLE_STEP_TOLERANCE * steps) {
        steps = floor((remainder + elapsed) / store->dt + WHOLE_STEP_TOLERANCE);
        remainder = fmin(fmax(remainder + elapsed - steps * store->dt, 0), store->dt);
    }
    return advance(world, (int)fmin(steps, world->def.max_steps_per_update), remainder,
                   elapsed > 0 ? (float)(remainder / store->dt) : store->blend);
}

const phy_body *phy_world_moved_bodies(const phy_world *world, size_t *count) {
    const bool exists = phyi_world_exists(world);
    if (count) {
        *count = exists ? world->moved.count : 0;
    }
    return exists ? world->moved.items : NULL;
}
