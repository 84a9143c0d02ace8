/* The suite's command line. */
#ifndef CONTRACT_COMMAND_H
#define CONTRACT_COMMAND_H

#include "trial.h"

typedef enum action {
    ACTION_TEST,
    ACTION_REPORT,
    ACTION_CAPABILITIES,
    ACTION_LIST,
    ACTION_HELP,
    ACTION_REPLAY /* the other process of a case about saved state */
} action;

typedef struct command {
    action what;
    trial_plan plan;
    const char *filter;
    test_subject other; /* what worlds are swapped to */
    int argc;
    char **argv;
} command;

/* Reads the arguments after the program's own, and loads the backend unless `given` has one. On failure it prints why.
 */
bool parse_command(int own_count, int argc, char **argv, test_subject given);

const command *current_command(void);
void print_usage(void);

#endif
