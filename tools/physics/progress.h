/* A progress bar on standard error, drawn only if that is a terminal. */
#ifndef PHYSICS_TOOL_PROGRESS_H
#define PHYSICS_TOOL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress_bar {
    uint64_t total;
    int percent; /* as last drawn */
    bool shown;
} progress_bar;

progress_bar progress_start(uint64_t total);
void progress_update(progress_bar *bar, uint64_t done);

/* Erases the bar. */
void progress_finish(const progress_bar *bar);

#endif
