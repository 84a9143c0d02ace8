/* A small world with some of everything that a snapshot holds, and a way to try forged snapshots of it. */
#ifndef SNAPSHOTS_SAMPLE_H
#define SNAPSHOTS_SAMPLE_H

#include <physics/physics.h>

enum {
    SAMPLE_STEPS = 120,
    SAMPLE_TAG = 7
};

/* The worlds that version-2.world and version-2-2d.world were saved from. The first is also that of version-1.world,
 * but for what that version lacks. NULL if they cannot be made. */
phy_world *make_sample(const phy_backend *backend);
phy_world *make_2d_sample(const phy_backend *backend);

/* Gives a copy of the bytes the right size and checksum, so that the reader goes on to their contents, and restores
 * it. A world that takes it is then stepped, queried, saved and emptied. Returns the restore's status, or
 * PHY_ERROR_INVALID if a refusal changed the world. */
phy_status try_forged_snapshot(phy_world *world, const void *data, size_t size);

#endif
