/* A job's memory: two arenas, and arrays that grow in one of them. Running out of memory fails the job. */
#ifndef PHYSICS_IO_COMMON_MEMORY_H
#define PHYSICS_IO_COMMON_MEMORY_H

#include "io/common/job.h"

/* Zeroed memory, never NULL: the first is scratch, and the second lasts with the result. */
void *import_allocate(import_job *job, size_t count, size_t size);
void *import_keep(import_job *job, size_t count, size_t size);
void import_free_arena(import_arena arena);

/* Text in scratch memory. */
char *import_format(import_job *job, const char *format, ...) PHYI_PRINTF(2, 3);
const char *import_keep_text(import_job *job, const char *text);

/* Adds `count` zeroed items and returns the first. Earlier pointers into the list no longer hold. */
void *import_extend(import_job *job, import_list *list, size_t count, size_t item_size);
#define IMPORT_APPEND(job, list, type) ((type *)import_extend(job, list, 1, sizeof(type)))

/* These add to a list of characters, with no NUL. */
void import_append_bytes(import_job *job, import_list *list, const char *bytes, size_t size);
void import_append_text(import_job *job, import_list *list, const char *text);

#endif
