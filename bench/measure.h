/* Clocks, statistics and the process's heap. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef double (*bench_clock)(void);

/* Seconds that this thread has run for, which other programs on the machine hardly change. */
double bench_thread_seconds(void);
/* Seconds on the wall, for work that several threads share. */
double bench_wall_seconds(void);

typedef struct bench_timing {
    double median, p99, mean; /* s */
} bench_timing;

/* Sorts the samples, of which there is at least one. */
bench_timing bench_summarize(double *samples, size_t count);

/* Calls to malloc and its relatives so far, from any library in the process. */
size_t bench_allocation_count(void);

typedef struct bench_memory {
    double resident;  /* MB of the process that are in RAM */
    double allocated; /* MB of the heap that are in use, whether or not they have been touched */
} bench_memory;

bench_memory bench_read_memory(void);

/* Zeroed memory. Ends the program if there is none. */
void *bench_allocate(size_t count, size_t size);
/* Ends the program with the message, unless the condition holds. */
void bench_require(bool condition, const char *message);
/* The same, with the library's last error as the message. */
void bench_require_ok(bool succeeded);

#ifdef __cplusplus
}
#endif
#endif
