#include "backends/mujoco/snapshot.h"

#include "backends/mujoco/bodies.h"
#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/commit.h"
#include "backends/support/bytes.h"

/* A snapshot is a saved_body for each active dynamic body by rising slot, each followed by its past forces, and then
 * the one-way states. */
typedef struct saved_body {
    pmj_frame frame;
    pmj_spatial velocity, kick;
    phyi_rest rest;
    double correction_time;
    pmj_energy_error energy_error;
    uint32_t awake, force_count;
} saved_body;

static bool is_saved(const pmj_body *body) {
    return body->active && body->dynamic;
}

size_t pmj_snapshot_size(const pmj_world *world) {
    size_t size = world->one_way_states.count * sizeof(pmj_one_way_state);
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        const pmj_body *body = &world->bodies.items[slot];
        size += is_saved(body) ? sizeof(saved_body) + body->cache.count * sizeof(pmj_cached_force) : 0;
    }
    return size;
}

size_t pmj_save(const pmj_world *world, void *bytes) {
    phyi_byte_writer writer = {bytes, 0};
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        const pmj_body *body = &world->bodies.items[slot];
        if (is_saved(body)) {
            const saved_body saved = {body->frame,
                                      body->velocity,
                                      body->kick,
                                      body->rest,
                                      body->correction_time,
                                      body->energy_error,
                                      pmj_is_awake(world, slot),
                                      body->cache.count};
            phyi_write_bytes(&writer, &saved, sizeof saved);
            phyi_write_bytes(&writer, body->cache.forces, body->cache.count * sizeof(pmj_cached_force));
        }
    }
    phyi_write_bytes(&writer, world->one_way_states.items, world->one_way_states.count * sizeof(pmj_one_way_state));
    return writer.size;
}

static void take(phyi_byte_reader *from, void *destination, size_t size) {
    if (!phyi_read_bytes(from, destination, size)) {
        pmj_fail(PHY_ERROR_FORMAT, "the snapshot has fewer bodies than the scene");
    }
}

/* Comparisons with NaN are false. */
static bool is_sound(const saved_body *saved, double dt) {
    const double largest_square = 1e25, unit_tolerance = 1e-6;
    const pmj_quat rotation = saved->frame.rotation;
    return vec_dot(saved->frame.position, saved->frame.position) < largest_square &&
           fabs(rotation.w * rotation.w + vec_dot(rotation.v, rotation.v) - 1) < unit_tolerance &&
           spatial_dot(saved->velocity, saved->velocity) < largest_square &&
           spatial_dot(saved->kick, saved->kick) < 4 * largest_square && phyi_rest_is_sound(&saved->rest) &&
           saved->correction_time >= 0 && isfinite(saved->energy_error.deficit) &&
           saved->energy_error.last_substep >= 0 && saved->energy_error.last_substep <= dt && saved->awake <= 1 &&
           saved->force_count <= PMJ_CACHED_FORCES;
}

static void restore_body(pmj_world *world, uint32_t slot, phyi_byte_reader *from) {
    saved_body saved;
    take(from, &saved, sizeof saved);
    if (!is_sound(&saved, world->dt)) {
        world->failed_body = slot;
        pmj_fail(PHY_ERROR_FORMAT, "its saved state is not a pose and a velocity");
    }
    pmj_body *body = &world->bodies.items[slot];
    body->frame = saved.frame;
    body->velocity = saved.velocity;
    body->kick = saved.kick;
    body->rest = saved.rest;
    body->correction_time = saved.correction_time;
    body->energy_error = saved.energy_error;
    pmj_set_awake(world, slot, saved.awake != 0);
    take(from, body->cache.forces, saved.force_count * sizeof(pmj_cached_force));
    body->cache.count = saved.force_count;
    for (uint32_t i = 0; i < body->cache.count; i++) {
        if (!(vec_square(vec_from(body->cache.forces[i].force)) < 2 * PMJ_LARGEST_SQUARE)) {
            world->failed_body = slot;
            pmj_fail(PHY_ERROR_FORMAT, "a force saved with it is not a number, or is past 1e12");
        }
    }
}

void pmj_restore(pmj_world *world, const phy_changes *changes, const void *bytes, size_t size) {
    phyi_byte_reader from = {bytes, size};
    pmj_commit(world, changes);
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        const pmj_body *body = &world->bodies.items[slot];
        if (is_saved(body)) {
            restore_body(world, slot, &from);
        } else if (body->active) {
            pmj_read_state(world, slot);
        }
        if (body->active && !pmj_is_awake(world, slot)) { /* the next step places the others */
            pmj_place_colliders(world, slot);
        }
    }
    if (from.left % sizeof(pmj_one_way_state) != 0) {
        pmj_fail(PHY_ERROR_FORMAT, "the snapshot's size does not fit the scene");
    }
    PMJ_RESIZE(world->allocator, world->one_way_states, from.left / sizeof(pmj_one_way_state));
    take(&from, world->one_way_states.items, from.left);
}
