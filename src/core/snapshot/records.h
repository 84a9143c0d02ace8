/* Each record of a snapshot. One function both reads and writes it, as the codec says. The id before it is
 * the caller's job, and links and other derived fields are left out.
 *
 * A released format never changes: a new field needs a new version, and a line of PHYI_SERIALIZE_SINCE with the value
 * that it has in earlier ones. */
#ifndef PHYSICS_CORE_SNAPSHOT_RECORDS_H
#define PHYSICS_CORE_SNAPSHOT_RECORDS_H

#include "core/snapshot/codec.h"
#include "core/store/mesh_table.h"

void phyi_serialize_settings(phyi_codec *codec, phyi_store *store);
void phyi_serialize_node(phyi_codec *shared, phyi_node *node); /* without its name and attachment */
void phyi_serialize_body(phyi_codec *shared, phyi_store *store, uint32_t slot);
void phyi_serialize_joint(phyi_codec *shared, phyi_store *store, uint32_t slot);
void phyi_serialize_pair(phyi_codec *codec, phyi_body_pair *pair); /* one that has no contacts left */
void phyi_serialize_contact(phyi_codec *shared, phyi_store *store,
                            phyi_contact *contact); /* after its colliders' slots */
void phyi_serialize_overlap(phyi_codec *codec, phyi_overlap *overlap);

/* A mesh is written as its hash. It is read as a new reference to the one in `meshes`, or NULL if that lacks it. */
void phyi_serialize_collider(phyi_codec *shared, phyi_store *store, uint32_t slot, const phyi_mesh_table *meshes);

#endif
