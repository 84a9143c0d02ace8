/* The state of a stage's bodies, written as a table, JSON or CSV. */
#ifndef PHYSICS_TOOL_STATE_H
#define PHYSICS_TOOL_STATE_H

#include "stage.h"

#include <stdio.h>

typedef struct state_view {
    const stage *loaded;
    const phy_body *bodies;
    size_t body_count;
} state_view;

void state_print_table(const state_view *state);

/* Prints any error. */
exit_code state_print_json(const state_view *state);

void state_write_csv_header(FILE *out);
void state_write_csv_rows(const state_view *state, FILE *out);

#endif
