/* Recorded input. A script's file has a line for each stretch of steps: their number, then the keys held, as letters
 * of WASD, J for jump and R for restart, or - for none. A # starts a comment. */
#ifndef GAME_SCRIPT_H
#define GAME_SCRIPT_H

#include <stdbool.h>

/* In the order of their letters in a script. */
enum {
    KEY_FARTHER = 1,
    KEY_LEFT = 2,
    KEY_NEARER = 4,
    KEY_RIGHT = 8,
    KEY_JUMP = 16,
    KEY_RESTART = 32
};
typedef unsigned key_set;

enum {
    SCRIPT_MAX_STEPS = 60 * 60 * 60 /* an hour */
};

/* Starts zeroed. */
typedef struct script {
    unsigned char keys[SCRIPT_MAX_STEPS];
    int length, position;
} script;

/* These say on stderr why they failed. */
bool script_read(script *steps, const char *path);
bool script_write(const script *steps, const char *path);

/* Gives no keys once the script is over. */
key_set script_next(script *steps);
bool script_is_over(const script *steps);

/* Returns false if the script is full. */
bool script_append(script *steps, key_set keys);

#endif
