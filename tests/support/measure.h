/* Measured figures: each is held against its limit, and the worst of each is kept for a report. */
#ifndef SUPPORT_MEASURE_H
#define SUPPORT_MEASURE_H

#include "trial.h"

typedef enum figure_unit {
    METRES,
    METRES_PER_SECOND,
    RADIANS,
    SHARE, /* of the expected value */
    TIMES
} figure_unit;

/* A value above the limit fails the trial, which goes on. `quantity` must be a literal. */
void measure(const char *quantity, float value, float limit, figure_unit kind);

/* The same, for the few figures that a sound engine may miss. A backend that does not declare PHY_ACCURACY_PRECISE is
 * held to the standard limit. Give the reason for that limit beside the call. */
void measure_by_accuracy(const char *quantity, float value, float precise_limit, float standard_limit,
                         figure_unit kind);

/* How far a value is from the expected one, as a share of that. */
float relative_error(float value, float expected);
float relative_vector_error(phy_vec3 value, phy_vec3 expected);

/* The greater of two, or NaN if either is. */
float worse(float a, float b);

/* Prints a Markdown table's row for each quantity measured since the last call, and forgets them. */
void print_measurements(const char *case_name, trial_tally tally);
void print_measurement_heading(const char *column);
void forget_measurements(void);

#endif
