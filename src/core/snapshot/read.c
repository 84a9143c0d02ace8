#include "core/snapshot/read.h"

#include "core/snapshot/format.h"
#include "core/snapshot/records.h"
#include "core/snapshot/verify.h"
#include "core/store/contacts.h"
#include "core/store/exclusions.h"
#include "core/store/hierarchy.h"

#include <inttypes.h>

/* Marks a node or collider that has not yet been linked into its list. */
#define UNLISTED (PHY_NO_SLOT - 1)

typedef struct reader {
    phyi_codec *codec;
    phyi_store *store;
    const phy_allocator *allocator;
    phyi_mesh_table *meshes;
} reader;

static bool lacks_memory(void) {
    phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for its contents");
    return false;
}

/* A count of items that each take at least `item_size` of the bytes that are left. */
static bool read_count(reader *r, const char *what, size_t item_size, uint32_t *count) {
    *count = phyi_read_u32(r->codec);
    return *count <= phyi_codec_left(r->codec) / item_size ||
           PHYI_MALFORMED("it is too short for its %u %s", *count, what);
}

static bool read_mesh(reader *r, const phyi_mesh_table *saved) {
    const uint64_t hash = phyi_read_u64(r->codec), size = phyi_read_u64(r->codec);
    const unsigned char *bytes = phyi_codec_span(r->codec, size);
    if (!bytes) {
        return PHYI_MALFORMED("it is too short for a mesh of %" PRIu64 " bytes", size);
    }
    if (phyi_mesh_table_find(r->meshes, hash)) {
        return true;
    }
    phy_mesh *mesh = phyi_mesh_share(phyi_mesh_table_find(saved, hash));
    if (!mesh && size == 0) {
        return PHYI_MALFORMED(
            "it is a light save, and this world lacks one of its meshes; use phy_world_save to move between worlds");
    }
    mesh = mesh ? mesh : phyi_mesh_decode(bytes, (size_t)size, r->allocator);
    const bool good = mesh && (phyi_mesh_hash(mesh) == hash || PHYI_MALFORMED("a mesh does not match its hash")) &&
                      (phyi_mesh_table_add(r->meshes, r->allocator, mesh) || lacks_memory());
    phy_mesh_release(mesh);
    return good;
}

static bool read_meshes(reader *r, const phy_world *world) {
    uint32_t count;
    bool good = read_count(r, "meshes", 2 * sizeof(uint64_t), &count) &&
                (count == 0 || phyi_mesh_table_add_store(r->meshes, r->allocator, &world->store) || lacks_memory());
    for (uint32_t i = 0; i < count && good; i++) {
        good = read_mesh(r, &world->saved_meshes);
    }
    return good;
}

static bool read_bytes(reader *r, phyi_bytes *bytes, uint32_t limit) {
    uint32_t count;
    return read_count(r, "bytes of a name or attachment", 1, &count) &&
           (count <= limit || PHYI_MALFORMED("a name or attachment has %u bytes; the limit is %u", count, limit)) &&
           (phyi_bytes_assign(bytes, r->allocator, phyi_codec_span(r->codec, count), count) || lacks_memory());
}

/* A save commits first, so every object in a snapshot counts as committed. */
static bool read_object(reader *r, phyi_kind kind, uint32_t slot, uint64_t id) {
    phyi_store *store = r->store;
    if (kind == PHYI_NODE) {
        phyi_node *node = &store->nodes.items[slot];
        *node = (phyi_node){.id = id,
                            .previous = UNLISTED,
                            .children = {PHY_NO_SLOT, PHY_NO_SLOT},
                            .body = PHY_NO_SLOT,
                            .committed = true,
                            .name = node->name,
                            .attachment = node->attachment};
        phyi_serialize_node(r->codec, node);
        return read_bytes(r, &node->name, PHY_MAX_NAME_LENGTH) &&
               read_bytes(r, &node->attachment, PHY_MAX_ATTACHMENT_SIZE);
    }
    if (kind == PHYI_BODY) {
        store->scene_bodies.items[slot] = (phy_scene_body){.id = id, .first_collider = PHY_NO_SLOT};
        store->bodies.items[slot].last_collider = PHY_NO_SLOT;
        store->bodies.items[slot].mass_sum_known = store->histories.items[slot].has_children = false;
        phyi_serialize_body(r->codec, store, slot);
    } else if (kind == PHYI_COLLIDER) {
        store->scene_colliders.items[slot].id = id;
        store->scene_colliders.items[slot].next = UNLISTED;
        phyi_serialize_collider(r->codec, store, slot, r->meshes);
    } else {
        store->scene_joints.items[slot].id = id;
        store->joints.items[slot] = (phyi_joint){.committed = true};
        phyi_serialize_joint(r->codec, store, slot);
    }
    return true;
}

static bool read_objects(reader *r, phyi_kind kind) {
    phyi_slots *slots = &r->store->slots[kind];
    uint32_t count;
    if (!read_count(r, "objects", sizeof(uint64_t), &count) ||
        !(count <= PHY_MAX_OBJECTS || PHYI_MALFORMED("it has %u objects of one kind", count)) ||
        !(phyi_store_reserve(r->store, r->allocator, kind, count) || lacks_memory())) {
        return false;
    }
    slots->count = count;
    for (uint32_t slot = 0; slot < count; slot++) {
        const uint64_t id = phyi_read_u64(r->codec), serial = id >> PHYI_SERIAL_SHIFT;
        if (id == 0) {
            phyi_slots_return(slots, slot);
        } else if (phyi_id_slot(id) != slot || phyi_id_kind(id) != kind || serial == 0 ||
                   serial > r->store->last_serial) {
            return PHYI_MALFORMED("the id %" PRIu64 " does not belong where it is", id);
        } else if (!read_object(r, kind, slot, id)) {
            return false;
        }
    }
    return true;
}

static bool read_all_objects(reader *r) {
    bool good = true;
    for (phyi_kind kind = PHYI_NODE; kind < PHYI_KIND_COUNT && good; kind++) {
        good = read_objects(r, kind);
    }
    return good && phyi_snapshot_verify(r->store);
}

/* A parent comes before its children, so there can be no cycle. */
static bool read_node_order(reader *r) {
    phyi_store *store = r->store;
    const phyi_node *nodes = store->nodes.items;
    for (uint32_t i = phyi_slots_in_use(&store->slots[PHYI_NODE]); i > 0; i--) {
        const uint32_t slot = phyi_read_u32(r->codec);
        if (phyi_store_id(store, PHYI_NODE, slot) == 0 || nodes[slot].previous != UNLISTED ||
            (nodes[slot].parent != PHY_NO_SLOT && nodes[nodes[slot].parent].previous == UNLISTED)) {
            return PHYI_MALFORMED("its nodes do not form a tree");
        }
        phyi_hierarchy_link(store, slot, nodes[slot].parent);
    }
    return true;
}

static bool read_collider_order(reader *r) {
    for (uint32_t i = phyi_slots_in_use(&r->store->slots[PHYI_COLLIDER]); i > 0; i--) {
        const uint32_t slot = phyi_read_u32(r->codec);
        if (phyi_store_id(r->store, PHYI_COLLIDER, slot) == 0 ||
            r->store->scene_colliders.items[slot].next != UNLISTED) {
            return PHYI_MALFORMED("its order of colliders does not have each once");
        }
        phyi_collider_append(r->store, slot);
    }
    return true;
}

static bool read_exclusions(reader *r) {
    uint32_t count;
    if (!read_count(r, "excluded pairs", 2 * sizeof(uint32_t), &count) ||
        !(phyi_exclusions_reserve(&r->store->exclusions, r->allocator,
                                  (size_t)count + r->store->slots[PHYI_JOINT].count) ||
          lacks_memory())) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t a = phyi_read_u32(r->codec), b = phyi_read_u32(r->codec);
        if (a == b || phyi_store_id(r->store, PHYI_BODY, a) == 0 || phyi_store_id(r->store, PHYI_BODY, b) == 0) {
            return PHYI_MALFORMED("an excluded pair is not of two bodies");
        }
        phyi_exclusion_request(r->store, a, b, true);
    }
    return true;
}

static bool read_contact_count(reader *r, const char *what, size_t item_size, uint32_t *count) {
    return read_count(r, what, item_size, count) &&
           (phyi_contacts_reserve(&r->store->contacts, r->allocator, *count) || lacks_memory());
}

/* A repeated contact does no harm: only one of the two is reported again, and the other then ends. */
static bool read_contacts(reader *r) {
    enum {
        LEAST_SIZE = 49
    };
    phyi_store *store = r->store;
    uint32_t count;
    if (!read_contact_count(r, "contacts", LEAST_SIZE, &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t a = phyi_read_u32(r->codec), b = phyi_read_u32(r->codec);
        if (a >= b || b >= store->slots[PHYI_COLLIDER].count || !phyi_colliders_may_touch(store, a, b)) {
            return PHYI_MALFORMED("a contact is between colliders that cannot touch");
        }
        phyi_contact *contact = phyi_contact_add(store, a, b);
        phyi_serialize_contact(r->codec, store, contact);
        store->contacts.pairs.items[contact->pair].begun = true;
    }
    return true;
}

static bool read_ending_pairs(reader *r) {
    enum {
        SIZE = 48
    };
    phyi_contact_set *contacts = &r->store->contacts;
    uint32_t count;
    if (!read_contact_count(r, "ending contacts", SIZE, &count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t a = phyi_read_u64(r->codec), b = phyi_read_u64(r->codec);
        const uint32_t pair = phyi_body_pair_find_or_add(contacts, a, b);
        phyi_serialize_pair(r->codec, &contacts->pairs.items[pair]);
        contacts->pairs.items[pair].begun = true;
        phyi_set_add(&contacts->dirty_pairs, pair);
    }
    return true;
}

static bool read_overlaps(reader *r) {
    phyi_overlaps *overlaps = &r->store->overlaps;
    uint32_t count;
    if (!read_count(r, "overlaps", sizeof(phyi_overlap), &count) ||
        !(PHYI_RESERVE(r->allocator, *overlaps, count) || lacks_memory())) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        phyi_serialize_overlap(r->codec, &overlaps->items[i]);
        if (i > 0 && !phyi_overlap_precedes(&overlaps->items[i - 1], &overlaps->items[i])) {
            return PHYI_MALFORMED("its overlaps are out of order");
        }
    }
    overlaps->count = count;
    return true;
}

bool phyi_snapshot_read(phy_world *world, phyi_codec *codec) {
    reader r = {codec, &world->spare, &world->allocator, &world->snapshot_meshes};

    bool good = read_meshes(&r, world);
    phyi_serialize_settings(codec, r.store);
    good = good && read_all_objects(&r) && read_node_order(&r) && read_collider_order(&r) && read_exclusions(&r) &&
           read_contacts(&r) && read_ending_pairs(&r) && read_overlaps(&r);
    phyi_mesh_table_clear(r.meshes);
    return good;
}
