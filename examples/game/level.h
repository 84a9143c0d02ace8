/* The level, which runs along +X, and its machines. */
#ifndef GAME_LEVEL_H
#define GAME_LEVEL_H

#include <physics/physics.h>

/* What a body is to the game. It is the body's user data, so events carry it. */
typedef enum level_role {
    ROLE_GROUND,
    ROLE_PLAYER,
    ROLE_PLATFORM,
    ROLE_CRATE,
    ROLE_RED_CRATE,
    ROLE_PLATE,
    ROLE_DOOR,
    ROLE_GEM,
    ROLE_CHECKPOINT,
    ROLE_GOAL,
    ROLE_COUNT
} level_role;

enum {
    LEVEL_GEMS = 3
};

typedef struct level_layout {
    phy_character player;
    phy_body ferry;
    phy_collider plate;
    phy_joint door;
    phy_joint rope;
} level_layout;

/* Returns false if any part could not be made. */
bool level_build(phy_world *world, level_layout *level);

/* Call before each step. The machines keep no state outside the world, so a checkpoint holds all of theirs. */
void level_run_machines(phy_world *world, const level_layout *level, double dt);

#endif
