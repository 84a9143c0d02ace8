/* One scene on several backends, stepped side by side. */
#ifndef PHYSICS_TOOL_COMPARISON_H
#define PHYSICS_TOOL_COMPARISON_H

#include "backends.h"
#include "stage.h"

#include <stdio.h>

enum {
    /* Gaps and step times are kept for this many moments at most, so that a long run takes no more memory. */
    MAX_SAMPLES = 300
};

/* How far one body is from itself: the most that any backend differs from the first. */
typedef struct body_gap {
    size_t index;           /* in the world's list */
    double parted_at;       /* seconds; infinite if it never passed a tolerance */
    float distance, angle;  /* now, in m and rad */
    float largest_distance; /* so far */
    float *samples;         /* of the distance */
} body_gap;

typedef struct contender {
    const char *name;
    stage loaded;
    phy_body *bodies;
    double step_seconds[MAX_SAMPLES + 1]; /* the mean over the steps before each sample, from the second */
    double total_seconds, slowest_seconds;
} contender;

typedef struct comparison {
    contender *contenders;
    size_t contender_count;
    body_gap *gaps; /* after the run: those that parted first come first, then those that came nearest to it */
    size_t body_count;
    float *sample_storage;
    double sample_times[MAX_SAMPLES + 1];
    size_t sample_count;
    uint64_t steps;
    double distance_tolerance, angle_tolerance; /* m and rad; set by the caller */
} comparison;

/* These print any error. Close the comparison whatever they return. */
exit_code comparison_open(comparison *result, const stage_options *options, const backend_list *backends);
exit_code comparison_run(comparison *result, double seconds);
void comparison_close(comparison *result);

/* The median of a backend's sampled step times, in seconds; 0 if it took no step. */
double comparison_step_cost(const comparison *result, size_t backend);

/* An SVG chart of the gaps and the step times. */
void comparison_plot(const comparison *result, FILE *out);

#endif
