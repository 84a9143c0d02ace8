/* Arrays that are refilled for each frame. */
#ifndef PHYSICS_TOOL_VIEW_LIST_H
#define PHYSICS_TOOL_VIEW_LIST_H

#include <stdlib.h>
#include <string.h>

typedef struct list {
    void *items;
    size_t count, capacity;
} list;

/* Returns the copy. Without memory it returns NULL, and the item goes undrawn. */
static inline void *list_add(list *array, const void *item, size_t size) {
    if (array->count == array->capacity) {
        void *grown = realloc(array->items, (2 * array->capacity + 16) * size);
        if (!grown) {
            return NULL;
        }
        array->items = grown;
        array->capacity = 2 * array->capacity + 16;
    }
    return memcpy((char *)array->items + array->count++ * size, item, size);
}

#endif
