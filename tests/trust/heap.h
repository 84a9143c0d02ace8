/* An allocator that keeps count, and can fail once. */
#ifndef TRUST_HEAP_H
#define TRUST_HEAP_H

#include <physics/types.h>

typedef struct counted_heap {
    size_t requests;
    size_t failing_request; /* counted from 1; 0 for none */
    size_t live_bytes;
} counted_heap;

phy_allocator counted_allocator(counted_heap *heap);

#endif
