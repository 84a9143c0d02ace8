/* A small game that uses all that the backend declares, for cases that compare one run with another. */
#ifndef CONTRACT_BUSY_WORLD_H
#define CONTRACT_BUSY_WORLD_H

#include <physics/physics.h>

/* A heap of mixed bodies, a sleeper, a trigger, a kinematic paddle, a mesh, special surfaces, and joints: a motor, a
 * loop, gears, a pulley and one that breaks. */
void fill_busy_world(phy_world *world);
phy_world *make_busy_world(void);

/* Takes steps, pushing, creating and destroying bodies as the step count dictates, so the game has no state outside
 * the world. Returns a hash of each step's checksum and events. */
uint64_t play(phy_world *world, int steps);

#endif
