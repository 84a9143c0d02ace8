/* Counts every allocation in the process. The library's allocator hook would miss the engines' own, so these
 * definitions stand in front of glibc's and pass each call on. */
#include "measure.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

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

size_t bench_heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
