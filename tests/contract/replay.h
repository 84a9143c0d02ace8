/* Replaying a snapshot of the busy world in another process, which is this program started again. */
#ifndef CONTRACT_REPLAY_H
#define CONTRACT_REPLAY_H

#include "trial.h"

enum {
    REPLAY_STEPS = 90
};

/* Returns what play() gave there. */
uint64_t replay_in_another_process(const phy_buffer *snapshot);

/* The other process: reads the snapshot from its standard input, and writes the hash to its standard output. */
extern const test_case replay_from_input;

#endif
