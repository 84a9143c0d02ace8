#include "io/common/memory.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Heads each allocation. */
union import_block {
    union import_block *next;
    max_align_t alignment;
};

static void *allocate(import_job *job, import_arena *arena, size_t count, size_t size) {
    const bool fits = count <= (SIZE_MAX - sizeof(union import_block)) / size;
    union import_block *block = fits ? phyi_allocate(&arena->allocator, 1, sizeof *block + count * size) : NULL;
    if (!block) {
        import_fail(job, PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block + 1;
}

void *import_allocate(import_job *job, size_t count, size_t size) {
    return allocate(job, &job->scratch, count, size);
}

void *import_keep(import_job *job, size_t count, size_t size) {
    return allocate(job, &job->kept, count, size);
}

void import_free_arena(import_arena arena) {
    while (arena.blocks) {
        union import_block *block = arena.blocks;
        arena.blocks = block->next;
        phyi_free(&arena.allocator, block);
    }
}

char *import_format(import_job *job, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = import_allocate(job, size, 1);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

const char *import_keep_text(import_job *job, const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(import_keep(job, size, 1), text, size);
}

void *import_extend(import_job *job, import_list *list, size_t count, size_t item_size) {
    if (!list->items || count > list->capacity - list->count) {
        const size_t capacity = 2 * list->capacity + count;
        void *items = allocate(job, &job->scratch, capacity, item_size);
        list->items = list->items ? memcpy(items, list->items, list->count * item_size) : items;
        list->capacity = capacity;
    }
    char *added = (char *)list->items + list->count * item_size;
    list->count += count;
    return memset(added, 0, count * item_size);
}

void import_append_bytes(import_job *job, import_list *list, const char *bytes, size_t size) {
    memcpy(import_extend(job, list, size, 1), bytes, size);
}

void import_append_text(import_job *job, import_list *list, const char *text) {
    import_append_bytes(job, list, text, strlen(text));
}
