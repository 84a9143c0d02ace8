/* One load of one scene file: its memory, its report and its failure.
 *
 * The job owns all that a load makes, so a failure anywhere simply leaves through import_fail, which does not return.
 * Code that a parser calls back must stop that at its own import_guard. */
#ifndef IMPORT_JOB_H
#define IMPORT_JOB_H

#include <physics/import.h>
#include <physics/physics.h>

#include <setjmp.h>

#if defined(__GNUC__)
#define IMPORT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define IMPORT_PRINTF(format_index)
#endif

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

/* Fills `def`, which holds the defaults, from a caller's, which may be NULL or older. False once it has reported that
 * the def did not come from its default function. */
bool import_copy_def(const phy_world *world, void *def, size_t size, const void *given, const char *name);

/* Stores the first `size` bytes of a def's defaults, and that size in its first member. */
void import_init_def(void *def, size_t size, const void *defaults, size_t full_size);

/* False once it has reported a bad argument. `source` is the path or the bytes, and `path` NULL for bytes. */
bool import_begin(import_job *job, phy_world *world, const void *source, const char *path,
                  const phy_import_options *options);

/* Runs `work`, and returns whether it got to its end. */
bool import_guard(import_job *job, void (*work)(void *context), void *context);

/* Frees the job. If it has failed, this undoes its changes to the world, reports the error and returns false. */
bool import_end(import_job *job);

/* Names the place that the following notes and errors are about; import_nowhere names none. */
void import_at(import_job *job, const char *format, ...) IMPORT_PRINTF(2);
void import_nowhere(import_job *job);

_Noreturn void import_fail(import_job *job, phy_status status, const char *format, ...) IMPORT_PRINTF(3);

/* Passes on a failure that an inner guard has stopped. */
_Noreturn void import_resume_failure(import_job *job);

/* Fail with the core's last error, unless its call went well. */
void import_require(import_job *job, bool succeeded);
void import_check(import_job *job, phy_status status);

/* Adds to the report, or in strict mode fails. Notes that say the same are counted as one. */
void import_note(import_job *job, phy_import_note_type type, const char *format, ...) IMPORT_PRINTF(3);
phy_import_report import_report(import_job *job);

/* Counts toward PHY_IMPORT_MAX_TRIANGLES, and fails past it. */
void import_charge_triangles(import_job *job, size_t count);

/* Creates the root node, as the options place it. */
void import_create_root(import_job *job, const char *name);

/* Zeroed memory, never NULL: the first is scratch, and the second lasts with the result. */
void *import_allocate(import_job *job, size_t count, size_t size);
void *import_keep(import_job *job, size_t count, size_t size);
void import_free_arena(import_arena arena);

/* Text in scratch memory. */
char *import_format(import_job *job, const char *format, ...) IMPORT_PRINTF(2);
const char *import_keep_text(import_job *job, const char *text);

/* Adds `count` zeroed items and returns the first. Earlier pointers into the list no longer hold. */
void *import_extend(import_job *job, import_list *list, size_t count, size_t item_size);
#define IMPORT_APPEND(job, list, type) ((type *)import_extend(job, list, 1, sizeof(type)))

#endif
