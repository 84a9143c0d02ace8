/* The state of one load of one scene file, and how it fails.
 *
 * The job owns all that a load makes, so a failure anywhere leaves by a longjmp in import_fail, and import_end cleans
 * up. Code that a parser calls back must catch that jump with its own import_guard. */
#ifndef PHYSICS_IO_COMMON_JOB_H
#define PHYSICS_IO_COMMON_JOB_H

#include "base/printf.h"

#include <physics/import.h>
#include <physics/physics.h>

#include <setjmp.h>

#define IMPORT_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* An index that refers to nothing. */
#define IMPORT_NONE SIZE_MAX

enum {
    IMPORT_MESSAGE_SIZE = 1024,
    IMPORT_PLACE_SIZE = 256
};

/* Allocations that are freed together. */
typedef struct import_arena {
    phy_allocator allocator;
    union import_block *blocks;
} import_arena;

/* An array that grows in the job's scratch memory. Start it zeroed. */
typedef struct import_list {
    void *items;
    size_t count, capacity;
} import_list;

typedef struct import_bytes {
    const char *data;
    size_t size;
} import_bytes;

typedef struct import_job {
    phy_world *world;
    phy_import_options options;
    const char *path;     /* NULL for a load from memory */
    import_list roots;    /* char *: the real paths of the folders that files may come from */
    import_arena scratch; /* freed when the load ends */
    import_arena kept;    /* handed to the result, unless the load fails */
    import_list meshes;   /* phy_mesh *, released when the load ends */
    import_list notes;
    size_t bytes_read, triangles;
    phy_node root;
    char place[IMPORT_PLACE_SIZE]; /* what is being read, for notes and errors */
    phy_status status;
    char message[IMPORT_MESSAGE_SIZE];
    jmp_buf *exit;
} import_job;

/* Runs `work`, and returns whether it got to its end. */
bool import_guard(import_job *job, void (*work)(void *context), void *context);

/* Names the place that the following notes and errors are about; import_nowhere names none. */
void import_at(import_job *job, const char *format, ...) PHYI_PRINTF(2, 3);
void import_nowhere(import_job *job);

_Noreturn void import_fail(import_job *job, phy_status status, const char *format, ...) PHYI_PRINTF(3, 4);

/* What goes between the place and a message: ": ", or "" if there is no place. */
const char *import_place_separator(const import_job *job);

/* Turns control characters into spaces, so that a message which quotes a file stays one printable line. */
char *import_one_line(char *text);

/* Passes on a failure that an inner guard has stopped. */
_Noreturn void import_resume_failure(import_job *job);

/* Fail with the core's last error, unless its call went well. */
void import_require(import_job *job, bool succeeded);
void import_check(import_job *job, phy_status status);

/* Both fail if this many more would pass PHY_IMPORT_MAX_TRIANGLES, and the second counts them. */
void import_expect_triangles(import_job *job, size_t count);
void import_charge_triangles(import_job *job, size_t count);

#endif
