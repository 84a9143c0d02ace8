/* Images of a world. docs/saved-state.md describes the format. */
#ifndef PHYSICS_CORE_IMAGE_IMAGE_H
#define PHYSICS_CORE_IMAGE_IMAGE_H

#include "core/image/codec.h"
#include "core/world.h"

#define PHYI_SNAPSHOT_MAGIC "PHYWORLD"

enum {
    PHYI_SNAPSHOT_VERSION = 1,
    PHYI_MAGIC_SIZE = 8,
    PHYI_HEADER_SIZE = 24,     /* magic, version, flags and size */
    PHYI_CHECKSUM_SIZE = 8,    /* at the end */
    PHYI_SECTION_ALIGNMENT = 8 /* of the backend's bytes */
};

/* Records PHY_ERROR_FORMAT, and is false. */
#define PHYI_MALFORMED(...) (phyi_fail(PHY_ERROR_FORMAT, __VA_ARGS__), false)

/* records.c: each record's fields, after its id. Links and whatever else can be derived are left out. */

void phyi_serialize_settings(phyi_codec *codec, phyi_store *store);
void phyi_serialize_node(phyi_codec *shared, phyi_node *node); /* without its name and attachment */
void phyi_serialize_body(phyi_codec *shared, phyi_store *store, uint32_t slot);
void phyi_serialize_joint(phyi_codec *shared, phyi_store *store, uint32_t slot);
void phyi_serialize_pair(phyi_codec *codec, phyi_body_pair *pair);                         /* one that has no touches */
void phyi_serialize_contact(phyi_codec *shared, phyi_store *store, phyi_contact *contact); /* after its colliders */
void phyi_serialize_overlap(phyi_codec *codec, phyi_overlap *overlap);

/* In reading, a mesh is a new reference to one on the shelf, or NULL if it is not there. */
void phyi_serialize_collider(phyi_codec *shared, phyi_store *store, uint32_t slot, const phyi_mesh_table *meshes);

/* save.c */

/* Adds the meshes of a store's colliders to a shelf. False if there is no memory. */
bool phyi_mesh_table_add_store(phyi_mesh_table *table, const phy_allocator *allocator, const phyi_store *store);

/* read.c */

/* Reads the meshes and objects of an image into the world's spare store, which is empty, or records what is wrong with
 * them. */
bool phyi_snapshot_read(phy_world *world, phyi_codec *codec);

/* verify.c */

/* Checks the settings and objects that have been read, and completes them, or records what is wrong. */
bool phyi_snapshot_verify(phyi_store *store);

/* compare.c */

/* Whether two stores have the same objects, so that a backend can go from one to the other by edits alone. */
bool phyi_stores_have_same_objects(const phyi_store *a, const phyi_store *b);

/* Marks those edits, except to the bodies' motion. */
void phyi_mark_differences(phyi_binding *binding, const phyi_store *from, const phyi_store *to);

#endif
