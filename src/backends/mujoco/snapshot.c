#include "snapshot.h"

#include "bodies.h"
#include "bounds.h"

#include <string.h>

/* A snapshot is a saved_body for each active dynamic body by rising slot, then the passages. */
typedef struct saved_body {
    pmj_frame frame;
    pmj_spatial velocity;
    double rest_time, closing_time, energy_credit;
    uint64_t awake;
} saved_body;

static bool is_saved(const pmj_body *body) {
    return body->active && body->dynamic;
}

size_t pmj_snapshot_size(const pmj_instance *instance) {
    return instance->bodies.count * sizeof(saved_body) + instance->passages.count * sizeof(pmj_passage);
}

size_t pmj_save(const pmj_instance *instance, void *bytes) {
    saved_body *next = bytes;
    size_t size = 0;
    for (uint32_t slot = 0; slot < instance->bodies.count; slot++) {
        const pmj_body *body = &instance->bodies.items[slot];
        if (is_saved(body)) {
            *next++ = (saved_body){body->frame,        body->velocity,      body->rest_time,
                                   body->closing_time, body->energy_credit, pmj_is_awake(instance, slot)};
            size += sizeof *next;
        }
    }
    if (instance->passages.count > 0) {
        memcpy(next, instance->passages.items, instance->passages.count * sizeof(pmj_passage));
    }
    return size + instance->passages.count * sizeof(pmj_passage);
}

/* Comparisons with NaN are false. */
static bool is_sound(const saved_body *saved) {
    const double largest_square = 1e25, unit_tolerance = 1e-6;
    const pmj_quat rotation = saved->frame.rotation;
    return vec_dot(saved->frame.position, saved->frame.position) < largest_square &&
           fabs(rotation.w * rotation.w + vec_dot(rotation.v, rotation.v) - 1) < unit_tolerance &&
           spatial_dot(saved->velocity, saved->velocity) < largest_square && saved->rest_time >= 0 &&
           saved->closing_time >= 0 && saved->energy_credit >= 0 && saved->awake <= 1;
}

static void restore_body(pmj_instance *instance, uint32_t slot, const char *bytes) {
    saved_body saved;
    memcpy(&saved, bytes, sizeof saved);
    if (!is_sound(&saved)) {
        instance->failed_body = slot;
        pmj_fail(PHY_ERROR_FORMAT, "its saved state is not a pose and a velocity");
    }
    pmj_body *body = &instance->bodies.items[slot];
    body->frame = saved.frame;
    body->velocity = saved.velocity;
    body->rest_time = saved.rest_time;
    body->closing_time = saved.closing_time;
    body->energy_credit = saved.energy_credit;
    pmj_set_awake(instance, slot, saved.awake != 0);
}

void pmj_restore(pmj_instance *instance, const phy_changes *changes, const void *bytes, size_t size) {
    const char *next = bytes;
    pmj_commit(instance, changes);
    for (uint32_t slot = 0; slot < instance->bodies.count; slot++) {
        const pmj_body *body = &instance->bodies.items[slot];
        if (is_saved(body)) {
            if (size < sizeof(saved_body)) {
                pmj_fail(PHY_ERROR_FORMAT, "the snapshot has fewer bodies than the scene");
            }
            restore_body(instance, slot, next);
            next += sizeof(saved_body);
            size -= sizeof(saved_body);
        } else if (body->active) {
            pmj_read_state(instance, slot);
        }
        if (body->active && !pmj_is_awake(instance, slot)) { /* the next step places the others */
            pmj_place_colliders(instance, slot);
        }
    }
    if (size % sizeof(pmj_passage) != 0) {
        pmj_fail(PHY_ERROR_FORMAT, "the snapshot's size does not fit the scene");
    }
    PMJ_RESIZE(instance->allocator, instance->passages, size / sizeof(pmj_passage));
    if (size > 0) {
        memcpy(instance->passages.items, next, size);
    }
}
