/* The Markdown table that the benchmark prints, a row at a time. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

#include <math.h>

/* For a figure that is reported without a target. */
#define BENCH_NO_TARGET INFINITY

void bench_report_header(void);

/* Our time as a share of a baseline's. The target is met if both the medians' and the means' ratios are within it. */
typedef struct bench_comparison {
    bench_timing ours, baseline;
    bool baseline_fell; /* its scene failed the check, which is noted beside its time */
    const char *fault;  /* why our time does not count, or NULL */
} bench_comparison;

void bench_report_comparison(const char *figure, bench_comparison comparison, const char *baseline_name, double target);

/* A figure that is not a time. */
typedef struct bench_amount {
    const char *figure;
    double value;
    const char *unit;
    double target;           /* the most that is allowed */
    const char *target_name; /* where the target comes from, if it was measured; or NULL */
} bench_amount;

void bench_report_amount(bench_amount amount);

/* Two rows: how much resident and allocated memory have grown since `before`, each against a target in MB. */
void bench_report_memory(const char *figure, bench_memory before, double target);

/* Of the rows so far. */
int bench_miss_count(void);
int bench_fault_count(void);

#endif
