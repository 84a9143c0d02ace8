#include "heap.h"

#include <stdlib.h>

typedef union header {
    size_t size;
    max_align_t alignment;
} header;

static void *allocate(size_t size, void *context) {
    counted_heap *heap = context;
    header *block = ++heap->requests == heap->failing_request ? NULL : malloc(sizeof *block + size);
    if (!block) {
        return NULL;
    }
    block->size = size;
    heap->live_bytes += size;
    return block + 1;
}

static void release(void *memory, void *context) {
    header *block = (header *)memory - 1;
    ((counted_heap *)context)->live_bytes -= block->size;
    free(block);
}

phy_allocator counted_allocator(counted_heap *heap) {
    return (phy_allocator){allocate, release, heap};
}
