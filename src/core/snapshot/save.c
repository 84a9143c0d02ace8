/* phy_world_save: writing a snapshot. It is a header, the meshes, the store, the backend's solver state and
 * a checksum. */
#include "base/buffer.h"
#include "core/scene/overlap_user_data.h"
#include "core/scene/report.h"
#include "core/snapshot/format.h"
#include "core/snapshot/records.h"
#include "core/step/commit.h"
#include "core/store/hierarchy.h"

#include <xxhash.h>

/* An upper bound: no record is longer in a snapshot than in memory. */
static size_t most_store_bytes(const phyi_store *store) {
    size_t size =
        sizeof *store + store->slots[PHYI_NODE].count * sizeof(phyi_node) +
        store->slots[PHYI_BODY].count * (sizeof(phy_scene_body) + sizeof(phyi_body) + sizeof(phyi_body_history)) +
        store->slots[PHYI_COLLIDER].count * (sizeof(phy_scene_collider) + sizeof(phyi_collider)) +
        store->slots[PHYI_JOINT].count * (sizeof(phy_scene_joint) + sizeof(phyi_joint)) +
        store->exclusions.table.used * sizeof(phyi_table_entry) + store->contacts.table.used * sizeof(phyi_contact) +
        store->contacts.pair_table.used * sizeof(phyi_body_pair) + store->overlaps.count * sizeof(phyi_overlap);
    for (uint32_t slot = 0; slot < store->slots[PHYI_NODE].count; slot++) {
        size += (size_t)store->nodes.items[slot].name.count + store->nodes.items[slot].attachment.count;
    }
    return size;
}

static size_t mesh_bytes(const phyi_mesh_table *table, bool light) {
    size_t size = 0;
    for (uint32_t i = 0; i < table->meshes.count; i++) {
        size += 2 * sizeof(uint64_t) + (light ? 0 : phyi_mesh_encoded_size(table->meshes.items[i].mesh));
    }
    return size;
}

static void write_meshes(phyi_codec *codec, const phyi_mesh_table *table, bool light) {
    phyi_write_u32(codec, table->meshes.count);
    for (uint32_t i = 0; i < table->meshes.count; i++) {
        const phy_mesh *mesh = table->meshes.items[i].mesh;
        const size_t size = light ? 0 : phyi_mesh_encoded_size(mesh);
        phyi_write_u64(codec, phyi_mesh_hash(mesh));
        phyi_write_u64(codec, size);
        if (!light) {
            phyi_mesh_encode(mesh, phyi_codec_span(codec, size));
        }
    }
}

static void write_bytes(phyi_codec *codec, const phyi_bytes *bytes) {
    phyi_write_u32(codec, bytes->count);
    if (bytes->count > 0) {
        phyi_serialize_bytes(codec, bytes->items, bytes->count);
    }
}

static void write_object(phyi_codec *codec, phyi_store *store, phyi_kind kind, uint32_t slot) {
    if (kind == PHYI_NODE) {
        phyi_serialize_node(codec, &store->nodes.items[slot]);
        write_bytes(codec, &store->nodes.items[slot].name);
        write_bytes(codec, &store->nodes.items[slot].attachment);
    } else if (kind == PHYI_BODY) {
        phyi_serialize_body(codec, store, slot);
    } else if (kind == PHYI_COLLIDER) {
        phyi_serialize_collider(codec, store, slot, NULL);
    } else {
        phyi_serialize_joint(codec, store, slot);
    }
}

static void write_objects(phyi_codec *codec, phyi_store *store) {
    for (phyi_kind kind = PHYI_NODE; kind < PHYI_KIND_COUNT; kind++) {
        phyi_write_u32(codec, store->slots[kind].count);
        for (uint32_t slot = 0; slot < store->slots[kind].count; slot++) {
            const uint64_t id = phyi_store_id(store, kind, slot);
            phyi_write_u64(codec, id);
            if (id != 0) {
                write_object(codec, store, kind, slot);
            }
        }
    }
}

/* The orders of siblings, and of each body's colliders. */
static void write_orders(phyi_codec *codec, const phyi_store *store) {
    for (uint32_t node = store->roots.first; node != PHY_NO_SLOT;
         node = phyi_hierarchy_next(store, PHY_NO_SLOT, node, true)) {
        phyi_write_u32(codec, node);
    }
    for (uint32_t body = 0; body < store->slots[PHYI_BODY].count; body++) {
        if (store->scene_bodies.items[body].id != 0) {
            PHYI_EACH_COLLIDER (collider, store, body) {
                phyi_write_u32(codec, collider);
            }
        }
    }
}

static void write_exclusions(phyi_codec *codec, const phyi_exclusion_set *all) {
    phyi_codec count_at = *codec;
    uint32_t count = 0;
    phyi_write_u32(codec, count);
    for (uint32_t i = 0; i < all->table.entries.count; i++) {
        const phyi_table_entry *bodies = &all->table.entries.items[i];
        if (bodies->used && all->values.items[i].requested) {
            phyi_write_u32(codec, (uint32_t)bodies->a);
            phyi_write_u32(codec, (uint32_t)bodies->b);
            count++;
        }
    }
    phyi_write_u32(&count_at, count);
}

/* A pair of bodies is rebuilt from its contacts. Only those with none left, whose end event is still due,
 * are written. */
static void write_contacts(phyi_codec *codec, phyi_store *store) {
    phyi_contact_set *contacts = &store->contacts;
    phyi_write_u32(codec, contacts->table.used);
    for (uint32_t i = 0; i < contacts->table.entries.count; i++) {
        if (contacts->table.entries.items[i].used) {
            phyi_contact *contact = &contacts->list.items[i];
            phyi_write_u32(codec, contact->report.collider_a);
            phyi_write_u32(codec, contact->report.collider_b);
            phyi_serialize_contact(codec, store, contact);
        }
    }
    phyi_write_u32(codec, contacts->dirty_pairs.slots.count);
    for (uint32_t i = 0; i < contacts->dirty_pairs.slots.count; i++) {
        const uint32_t pair = contacts->dirty_pairs.slots.items[i];
        phyi_write_u64(codec, contacts->pair_table.entries.items[pair].a);
        phyi_write_u64(codec, contacts->pair_table.entries.items[pair].b);
        phyi_serialize_pair(codec, &contacts->pairs.items[pair]);
    }
}

static void write_store(phyi_codec *codec, phyi_store *store) {
    phyi_serialize_settings(codec, store);
    write_objects(codec, store);
    write_orders(codec, store);
    write_exclusions(codec, &store->exclusions);
    write_contacts(codec, store);
    phyi_write_u32(codec, store->overlaps.count);
    for (uint32_t i = 0; i < store->overlaps.count; i++) {
        phyi_serialize_overlap(codec, &store->overlaps.items[i]);
    }
}

/* The backend's bytes start at a multiple of 8 and run up to the checksum. */
static void write_backend(phyi_codec *codec, const unsigned char *start, const phy_world *world, uint64_t tag) {
    while ((codec->at - start) % PHYI_SECTION_ALIGNMENT != 0) {
        *codec->at++ = 0;
    }
    phyi_write_u64(codec, tag);
    if (tag != 0) {
        phyi_codec_span(codec, phyi_binding_save(world->binding, &world->store, codec->at));
    }
}

static phy_status write_snapshot(phy_world *world, phy_buffer *out, bool light) {
    const uint64_t tag = phyi_binding_snapshot_tag(world->binding);
    const size_t backend_bytes = tag != 0 ? phyi_binding_save_size(world->binding, &world->store) : 0;
    const phy_status status = phyi_buffer_reserve(out, mesh_bytes(&world->snapshot_meshes, light) +
                                                           most_store_bytes(&world->store) + backend_bytes);
    if (status != PHY_OK) {
        return status;
    }
    unsigned char *start = out->data;
    phyi_codec codec = {.at = start, .end = start + out->capacity, .version = PHYI_SNAPSHOT_VERSION};
    phyi_serialize_bytes(&codec, (char[]){PHYI_SNAPSHOT_MAGIC}, PHYI_MAGIC_SIZE);
    phyi_write_u32(&codec, PHYI_SNAPSHOT_VERSION);
    phyi_write_u32(&codec, 0); /* flags: none yet */
    phyi_codec size_at = codec;
    phyi_write_u64(&codec, 0);
    write_meshes(&codec, &world->snapshot_meshes, light);
    write_store(&codec, &world->store);
    write_backend(&codec, start, world, tag);
    out->size = (size_t)(codec.at - start) + PHYI_CHECKSUM_SIZE;
    phyi_write_u64(&size_at, out->size);
    phyi_write_u64(&codec, XXH3_64bits(start, out->size - PHYI_CHECKSUM_SIZE));
    return PHY_OK;
}

static phy_status save(phy_world *world, phy_buffer *out, bool light) {
    if (!phyi_world_is_editable(world)) {
        return phyi_report(world);
    }
    if (!out || (!out->data && out->capacity > 0)) {
        return phy_report_error(world, PHY_ERROR_INVALID, "save: the buffer is NULL, or did not start zeroed");
    }
    phyi_overlaps_flush_user_data(world);
    phy_status status = phyi_world_commit(world);
    if (status == PHY_OK) {
        const bool listed =
            phyi_mesh_table_add_store(&world->snapshot_meshes, &world->allocator, &world->store) &&
            (!light || phyi_mesh_table_add_store(&world->saved_meshes, &world->allocator, &world->store));
        status = listed ? write_snapshot(world, out, light)
                        : phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory to list the meshes");
        phyi_mesh_table_clear(&world->snapshot_meshes);
    }
    return status == PHY_OK ? PHY_OK : phyi_report_about(world, "save", NULL);
}

phy_status phy_world_save(phy_world *world, phy_buffer *out) {
    return save(world, out, false);
}

phy_status phy_world_save_light(phy_world *world, phy_buffer *out) {
    return save(world, out, true);
}

phy_status phy_world_release_saved_meshes(phy_world *world) {
    if (!phyi_world_is_editable(world)) {
        return phyi_report(world);
    }
    phyi_mesh_table_clear(&world->saved_meshes);
    return PHY_OK;
}
