/* Writing and reading the bytes of a snapshot. */
#ifndef PHYSICS_BACKENDS_SUPPORT_BYTES_H
#define PHYSICS_BACKENDS_SUPPORT_BYTES_H

#include <stdbool.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes into room that was measured beforehand. */
typedef struct phyi_byte_writer {
    char *bytes;
    size_t size; /* so far */
} phyi_byte_writer;

static inline void phyi_write_bytes(phyi_byte_writer *writer, const void *source, size_t size) {
    if (size > 0) {
        memcpy(writer->bytes + writer->size, source, size);
        writer->size += size;
    }
}

/* Reads bytes that are neither aligned nor trusted. */
typedef struct phyi_byte_reader {
    const char *next;
    size_t left;
} phyi_byte_reader;

/* False, with nothing read, if too few bytes are left. */
static inline bool phyi_read_bytes(phyi_byte_reader *reader, void *destination, size_t size) {
    if (reader->left < size) {
        return false;
    }
    if (size > 0) {
        memcpy(destination, reader->next, size);
        reader->next += size;
        reader->left -= size;
    }
    return true;
}

#ifdef __cplusplus
}
#endif
#endif
