/* The API's sized structs. Each starts with the size that its caller was compiled with, so that a struct can gain
 * fields. Nothing here records an error, so the libraries beside libphysics use it too. */
#ifndef PHYSICS_BASE_DEFS_H
#define PHYSICS_BASE_DEFS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t phyi_def_size(const void *def) {
    uint32_t size;
    memcpy(&size, def, sizeof size);
    return size;
}

/* Copies a caller's struct over `full`, which holds the defaults. False if its size is too small or too large. */
static inline bool phyi_copy_def(void *full, size_t full_size, const void *given) {
    const uint32_t size = phyi_def_size(given);
    if (size < sizeof size || size > full_size) {
        return false;
    }
    memcpy((char *)full + sizeof size, (const char *)given + sizeof size, size - sizeof size);
    return true;
}

/* Fills a caller's struct of `size` bytes from a full one. */
static inline void phyi_write_def(void *out, size_t size, const void *full, size_t full_size) {
    const uint32_t recorded = (uint32_t)size;
    if (out && size >= sizeof recorded) {
        memset(out, 0, size);
        memcpy(out, full, size < full_size ? size : full_size);
        memcpy(out, &recorded, sizeof recorded);
    }
}

#endif
