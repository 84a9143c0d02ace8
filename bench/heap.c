/* Counts every allocation in the process. The library's allocator hook would miss the engines' own, so these
 * definitions stand in front of glibc's and pass each call on. */
#include "measure.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define VISIBLE __attribute__((visibility("default")))

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static atomic_size_t allocations;

static void *counted(void *memory) {
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    return memory;
}

/* The parameters are named as in glibc's declarations. */

VISIBLE void *malloc(size_t size) {
    return counted(glibc_malloc(size));
}

VISIBLE void *calloc(size_t nmemb, size_t size) {
    return counted(glibc_calloc(nmemb, size));
}

VISIBLE void *realloc(void *ptr, size_t size) {
    return counted(glibc_realloc(ptr, size));
}

VISIBLE void *aligned_alloc(size_t alignment, size_t size) {
    return counted(glibc_memalign(alignment, size));
}

VISIBLE int posix_memalign(void **memptr, size_t alignment, size_t size) {
    *memptr = counted(glibc_memalign(alignment, size));
    return *memptr ? 0 : ENOMEM;
}

size_t bench_allocation_count(void) {
    return atomic_load_explicit(&allocations, memory_order_relaxed);
}

static double resident_bytes(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    double pages = NAN;
    if (file) {
        bench_require(fscanf(file, "%*s %lf", &pages) == 1, "/proc/self/statm cannot be read");
        fclose(file);
    }
    return pages * (double)sysconf(_SC_PAGESIZE);
}

bench_memory bench_read_memory(void) {
    malloc_trim(0); /* or a world would reuse, unseen, the pages that an earlier one left */
    const struct mallinfo2 heap = mallinfo2();
    return (bench_memory){.resident = resident_bytes() / 1e6, .allocated = (double)(heap.uordblks + heap.hblkhd) / 1e6};
}
