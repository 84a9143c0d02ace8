/* Seams between colliders. Levels are built of tiles, chunks and hulls that abut. Each is collided alone, so a body
 * that slides over them, or bounces off them, seems to meet the edge or the side of the next: a ghost collision. Such a
 * contact is told from a real one by probing its neighbours, so nothing is precomputed and tiles may come and go. */
#ifndef PHYSICS_BACKENDS_SUPPORT_SEAMS_H
#define PHYSICS_BACKENDS_SUPPORT_SEAMS_H

#include "backends/support/surroundings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One side of a pair: a collider that may be part of a larger surface, and what meets it. */
typedef struct phyi_tile {
    uint32_t collider, visitor;
    phy_pose pose; /* of the collider, in the frame of the contacts */
} phyi_tile;

/* Which of two colliders may have seams for the other, or PHY_NO_SLOT: one that is fixed and no plane or, of two that
 * are dynamic, the larger if its body has several pieces. */
uint32_t phyi_tile_of_pair(const phyi_surroundings *around, uint32_t a, uint32_t b);

/* Whether a manifold is a ghost: each of its points on the tile is on a face that a neighbour covers, or an edge that a
 * neighbour continues. The neighbour's own manifold then holds the body. `normal` points out of the tile. */
bool phyi_is_seam(const phyi_surroundings *around, const phyi_tile *tile, phy_vec3 normal, const phy_vec3 *points,
                  uint32_t count);

/* The cosine within which a manifold is one that bore a load in the last step, and so need not be tested. */
#define PHYI_UNTURNED_NORMAL 0.9999995f

#ifdef __cplusplus
}
#endif
#endif
