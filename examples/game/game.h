/* The rules. Cross the gap on the ferry, push the red crate onto the plate to open the door, ride the lift down, and
 * reach the green goal with all three gems. Nothing here draws or reads a keyboard. */
#ifndef GAME_GAME_H
#define GAME_GAME_H

#include "level.h"
#include "script.h"

typedef struct game_progress {
    int gems;
    bool past_checkpoint;
    bool won;
} game_progress;

typedef struct game_state {
    phy_world *world;
    level_layout level;

    game_progress progress;
    game_progress saved_progress; /* with the world's snapshot, the checkpoint */
    phy_buffer saved_world;
    int restarts;

    int thuds;
    phy_body last_thud; /* the crate that last hit something, and when */
    double last_thud_time;

    key_set keys;      /* what the player holds, unless a script is replayed */
    key_set last_keys; /* those of the last step */
    script *replay;    /* may be NULL */
    script *recording; /* may be NULL */
    bool wants_restart;
} game_state;

/* These return false when the library fails, and phy_last_error() says why. The state must stay where it is. */
bool game_start(game_state *game, const phy_backend *backend);
bool game_advance(game_state *game, double elapsed);
void game_end(game_state *game);

#endif
