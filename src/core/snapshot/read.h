/* Reading a snapshot's untrusted bytes into a store. Links are rebuilt instead of read, so they cannot be wrong. */
#ifndef PHYSICS_CORE_SNAPSHOT_READ_H
#define PHYSICS_CORE_SNAPSHOT_READ_H

#include "core/scene/world.h"
#include "core/snapshot/codec.h"

/* Reads the meshes and objects into world->spare, which is empty, or records what is wrong with them. */
bool phyi_snapshot_read(phy_world *world, phyi_codec *codec);

#endif
