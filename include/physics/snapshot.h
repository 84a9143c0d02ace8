/* Saving and restoring a whole world. docs/saved-state.md has the format. */
#ifndef PHYSICS_SNAPSHOT_H
#define PHYSICS_SNAPSHOT_H

#include <physics/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces the buffer's contents with a snapshot of the world: every object, mesh, id and pending command, and the
 * backend's solver state. Like an update of 0, it first hands pending edits to the backend. */
PHY_API phy_status phy_world_save(phy_world *world, phy_buffer *out);

/* The same for rollback every frame: the snapshot refers to meshes by their contents instead of copying them. It
 * restores in a world that has those meshes. A world keeps each mesh that it has light-saved until
 * phy_world_release_saved_meshes, even if no collider still uses it. */
PHY_API phy_status phy_world_save_light(phy_world *world, phy_buffer *out);
PHY_API phy_status phy_world_release_saved_meshes(phy_world *world);

/* Replaces the world's contents, dimension, gravity, time and step size with a snapshot's. Callbacks, threads and
 * backend stay. Handles that were valid at the save are valid again; those made since must be dropped, because a replay
 * issues the same ids anew. While no object was created or destroyed since the save, it works in place and, once warm,
 * allocates nothing. A truncated, damaged or newer snapshot fails with PHY_ERROR_FORMAT, and a scene that the backend
 * cannot do with PHY_ERROR_UNSUPPORTED. */
PHY_API phy_status phy_world_restore(phy_world *world, const void *data, size_t size);

/* Whether the last restore could use the backend's solver state, so that a replay matches bit for bit. It can when
 * the snapshot comes from the same build, backend and options. */
PHY_API bool phy_world_restore_was_exact(const phy_world *world);

#ifdef __cplusplus
}
#endif
#endif
