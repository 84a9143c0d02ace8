/* A world's settings, and the readings of it as a whole: its time, checksum and statistics. */
#include "base/check.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/store/validate.h"

#include <xxhash.h>

void phy_world_read_definition(const phy_world *world, phy_world_def *def, size_t size) {
    phy_world_def full = {0};
    if (phyi_world_exists(world)) {
        full = world->def;
        full.backend = phyi_binding_caps(world->binding)->backend;
        full.detached = !world->binding;
        full.backend_options = world->binding ? world->binding->options : NULL;
        full.dimension = world->store.dimension;
        full.gravity = world->store.gravity;
        full.fixed_dt = world->store.dt;
        full.allow_sleep = world->store.allow_sleep;
        full.sleep_thresholds = world->store.sleep_thresholds;
        full.min_bounce_speed = world->store.min_bounce_speed;
    }
    phyi_write_def(def, size, &full, sizeof full);
}

phy_status phy_world_set_callbacks(phy_world *world, phy_step_fn before_step, phy_step_fn after_step, void *context) {
    if (!phyi_world_is_editable(world)) {
        return phyi_report(world);
    }
    world->def.before_step = before_step;
    world->def.after_step = after_step;
    world->def.context = context;
    return PHY_OK;
}

static void mark_settings_changed(phy_world *world) {
    if (world->binding) {
        world->binding->changes.settings_changed = true;
    }
}

phy_status phy_world_set_gravity(phy_world *world, phy_vec3 gravity) {
    if (!phyi_world_is_editable(world) || !phyi_check_vector("gravity", gravity)) {
        return phyi_report_about(world, "world", NULL);
    }
    if (!phyi_same_vector(gravity, world->store.gravity)) {
        world->store.gravity = gravity;
        mark_settings_changed(world);
        phyi_world_wake_all(world);
    }
    return PHY_OK;
}

phy_status phy_world_set_allow_sleep(phy_world *world, bool allow) {
    if (!phyi_world_is_editable(world)) {
        return phyi_report(world);
    }
    if (allow != world->store.allow_sleep) {
        world->store.allow_sleep = allow;
        mark_settings_changed(world);
        phyi_world_wake_all(world);
    }
    return PHY_OK;
}

phy_status phy_world_set_sleep_thresholds(phy_world *world, phy_sleep_thresholds thresholds) {
    if (!phyi_world_is_editable(world) || !phyi_check_sleep_thresholds(thresholds)) {
        return phyi_report_about(world, "world", NULL);
    }
    const phy_sleep_thresholds old = world->store.sleep_thresholds;
    if (thresholds.speed != old.speed || thresholds.acceleration != old.acceleration || thresholds.time != old.time) {
        world->store.sleep_thresholds = thresholds;
        mark_settings_changed(world);
        phyi_world_wake_all(world);
    }
    return PHY_OK;
}

phy_status phy_world_set_min_bounce_speed(phy_world *world, float speed) {
    if (!phyi_world_is_editable(world) || !phyi_check_not_negative("min_bounce_speed", speed)) {
        return phyi_report_about(world, "world", NULL);
    }
    world->store.min_bounce_speed = speed;
    mark_settings_changed(world);
    return PHY_OK;
}

phy_status phy_world_set_fixed_dt(phy_world *world, double fixed_dt) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_set_fixed_dt");
    if (status != PHY_OK) {
        return status;
    }
    if (!phyi_check_fixed_dt(fixed_dt)) {
        return phyi_report_about(world, "world", NULL);
    }
    phyi_store *store = &world->store;
    if (fixed_dt != store->dt) {
        store->dt_time = phy_world_time(world);
        store->dt_step = store->step_count;
        /* The same share of a step is left, so that drawn poses stay where they are. */
        store->remainder = fmin(store->remainder / store->dt, 1) * fixed_dt;
        store->dt = fixed_dt;
        if (world->binding) {
            phyi_binding_discard_instance(world->binding); /* the step is fixed for an instance's life */
        }
    }
    return PHY_OK;
}

phy_vec3 phy_world_gravity(const phy_world *world) {
    return phyi_world_exists(world) ? world->store.gravity : phy_vec3_zero();
}

double phy_world_time(const phy_world *world) {
    if (!phyi_world_exists(world)) {
        return 0;
    }
    const phyi_store *store = &world->store;
    return store->dt_time + (double)(store->step_count - store->dt_step) * store->dt;
}

uint64_t phy_world_step_count(const phy_world *world) {
    return phyi_world_exists(world) ? world->store.step_count : 0;
}

float phy_world_blend_factor(const phy_world *world) {
    return phyi_world_exists(world) ? world->store.blend : 0;
}

uint64_t phy_world_checksum(const phy_world *world) {
    if (!phyi_world_exists(world)) {
        return 0;
    }
    const phyi_store *store = &world->store;
    uint64_t hash = XXH3_64bits(&store->step_count, sizeof store->step_count);
    for (uint32_t slot = 0; slot < store->slots[PHYI_BODY].count; slot++) {
        const phy_scene_body *body = &store->scene_bodies.items[slot];
        if (body->id != 0) {
            const struct {
                uint64_t id;
                phy_body_state state;
                uint32_t awake;
            } covered = {body->id, body->state, body->awake};
            _Static_assert(sizeof covered == 64, "padding would be hashed");
            hash = XXH3_64bits_withSeed(&covered, sizeof covered, hash);
        }
    }
    return hash;
}

void phy_world_read_stats(const phy_world *world, phy_stats *stats, size_t size) {
    phy_stats full = {0};
    if (phyi_world_exists(world)) {
        const phyi_slots *slots = world->store.slots;
        full = world->stats;
        full.nodes = phyi_slots_in_use(&slots[PHYI_NODE]);
        full.bodies = phyi_slots_in_use(&slots[PHYI_BODY]);
        full.colliders = phyi_slots_in_use(&slots[PHYI_COLLIDER]);
        full.joints = phyi_slots_in_use(&slots[PHYI_JOINT]);
        full.touching_pairs = world->store.contacts.pair_table.used;
    }
    phyi_write_def(stats, size, &full, sizeof full);
}
