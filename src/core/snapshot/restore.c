/* phy_world_restore. The snapshot is read into the spare store and the backend is brought to that store. Only then are
 * the two stores swapped, so a failure leaves the world as it was. */
#include "core/scene/lists.h"
#include "core/scene/report.h"
#include "core/scene/sleep.h"
#include "core/snapshot/compare.h"
#include "core/snapshot/format.h"
#include "core/snapshot/read.h"

#include <inttypes.h>
#include <xxhash.h>

/* Leaves the codec on the bytes between the header and the checksum. */
static bool read_header(const void *data, size_t size, phyi_codec *codec) {
    if (size < PHYI_HEADER_SIZE + PHYI_CHECKSUM_SIZE || memcmp(data, PHYI_SNAPSHOT_MAGIC, PHYI_MAGIC_SIZE) != 0) {
        return PHYI_MALFORMED("these %zu bytes are not a saved world", size);
    }
    unsigned char *start = (unsigned char *)data;
    *codec = (phyi_codec){.at = start + PHYI_MAGIC_SIZE, .end = start + size - PHYI_CHECKSUM_SIZE, .reading = true};
    const uint32_t version = phyi_read_u32(codec), flags = phyi_read_u32(codec);
    const uint64_t stated_size = phyi_read_u64(codec);
    if (version < 1 || version > PHYI_SNAPSHOT_VERSION || flags != 0) {
        return PHYI_MALFORMED("it has format version %u and flags %#x, and this library reads versions 1 to %d; it is "
                              "damaged, or from a newer release",
                              version, flags, PHYI_SNAPSHOT_VERSION);
    }
    codec->version = version;
    if (stated_size != size) {
        return PHYI_MALFORMED("it has %zu bytes, and should have %" PRIu64 "; it was truncated or added to", size,
                              stated_size);
    }
    phyi_codec trailer = {.at = codec->end, .end = start + size, .reading = true};
    return phyi_read_u64(&trailer) == XXH3_64bits(data, size - PHYI_CHECKSUM_SIZE) ||
           PHYI_MALFORMED("it is damaged: its checksum does not match");
}

static bool make_room(phy_world *world) {
    for (phyi_kind kind = PHYI_NODE; kind < PHYI_KIND_COUNT; kind++) {
        if (!phyi_world_reserve(world, kind, world->spare.slots[kind].count)) {
            phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for its contents");
            return false;
        }
    }
    return true;
}

/* Brings the backend to the spare store: by edits if it has the same objects, or else as a new instance.
 * `backend_state` may be NULL. */
static bool move_backend(phy_world *world, const void *backend_state, size_t size) {
    phyi_binding *old = world->binding;
    const phyi_store *next = &world->spare;
    if (backend_state && old->instance && phyi_changes_keep_objects(&old->changes, &world->store) &&
        phyi_stores_have_same_objects(&world->store, next)) {
        if (!phyi_caps_allow_objects(&old->caps, next)) { /* the same joints close no new loop */
            return false;
        }
        phyi_mark_differences(&old->changes, &world->store, next);
        return phyi_binding_restore(old, next, backend_state, size) == PHY_OK;
    }
    phyi_binding *binding = phyi_world_new_binding(world, old->caps.backend, old->options, next);
    if (!binding || (backend_state ? phyi_binding_restore(binding, next, backend_state, size)
                                   : phyi_binding_commit(binding, next)) != PHY_OK) {
        phyi_binding_destroy(binding);
        return false;
    }
    phyi_binding_destroy(old);
    world->binding = binding;
    return true;
}

static bool restore(phy_world *world, const void *data, size_t size) {
    phyi_codec codec;
    if (!read_header(data, size, &codec) || !phyi_snapshot_read(world, &codec)) {
        return false;
    }
    const size_t offset = (size_t)(codec.at - (const unsigned char *)data);
    phyi_codec_span(&codec, (PHYI_SECTION_ALIGNMENT - offset % PHYI_SECTION_ALIGNMENT) % PHYI_SECTION_ALIGNMENT);
    const uint64_t tag = phyi_read_u64(&codec);
    if (codec.overrun) {
        return PHYI_MALFORMED("it ends too early");
    }
    const bool exact = tag != 0 && tag == phyi_binding_snapshot_tag(world->binding);
    if (!make_room(world) ||
        (world->binding && !move_backend(world, exact ? codec.at : NULL, phyi_codec_left(&codec)))) {
        return false;
    }
    const phyi_store replaced = world->store;
    world->store = world->spare;
    world->spare = replaced;
    world->restored_exactly = exact;
    phyi_world_rebuild_lists(world);
    phyi_world_wake_if_sleepless(world);
    return true;
}

phy_status phy_world_restore(phy_world *world, const void *data, size_t size) {
    const phy_status status = phyi_world_check_idle(world, "phy_world_restore");
    if (status != PHY_OK) {
        return status;
    }
    if (!data && size > 0) {
        return phy_report_error(world, PHY_ERROR_INVALID, "snapshot: the data is NULL");
    }
    const bool restored = restore(world, data, size);
    phyi_store_clear(&world->spare); /* releases its meshes, and keeps its memory */
    return restored ? PHY_OK : phyi_report_about(world, "snapshot", NULL);
}

bool phy_world_restore_was_exact(const phy_world *world) {
    return phyi_world_exists(world) && world->restored_exactly;
}
