#include "measure.h"

#include <physics/physics.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_thread_seconds(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double bench_wall_seconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

bench_timing bench_summarize(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_doubles);
    double total = 0;
    for (size_t index = 0; index < count; ++index) {
        total += samples[index];
    }
    /* By nearest rank: the smallest sample that 99% of them do not exceed. */
    const size_t p99_rank = (99 * count + 99) / 100;
    return (bench_timing){.median = samples[count / 2], .p99 = samples[p99_rank - 1], .mean = total / (double)count};
}

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "bench: %s\n", message);
    exit(EXIT_FAILURE);
}

void *bench_allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

void bench_require(bool condition, const char *message) {
    if (!condition) {
        fail(message);
    }
}

void bench_require_ok(bool succeeded) {
    if (!succeeded) {
        fail(phy_last_error().message);
    }
}
