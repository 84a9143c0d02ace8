/* Reading a scene's file, and those that it refers to, without leaving the allowed folders. */
#ifndef PHYSICS_IO_COMMON_FILES_H
#define PHYSICS_IO_COMMON_FILES_H

#include "io/common/job.h"

/* Real paths, each of which ends in a slash. */
typedef struct import_folders {
    const char *const *paths;
    size_t count;
} import_folders;

/* Settles which folders are allowed, and returns the scene's bytes: the job's file, or else `in_memory`. */
import_bytes import_open_scene(import_job *job, import_bytes in_memory);

/* The job's roots, and how one is added. */
import_folders import_roots(const import_job *job);
void import_allow_folder(import_job *job, const char *folder);

/* Real paths, allowed or not, or NULL if there is no such thing. A folder's ends in a slash. */
const char *import_real_folder(import_job *job, const char *path);
const char *import_real_file(import_job *job, const char *folder, const char *name);

/* The real path of the file that a reference names, or NULL if that is not in an allowed folder. Links are followed
 * before that is decided. The reference is tried with its percent-escapes decoded, and then as it is. */
const char *import_find_file(import_job *job, const char *reference);

/* The same for a reference that is relative to one of `bases`, and may lead into `opened` as well. */
const char *import_find_file_in(import_job *job, import_folders bases, import_folders opened, const char *reference);

/* A copy with its percent-escapes decoded. */
char *import_unescape(import_job *job, const char *text);

/* Fails, saying that import_find_file found nothing. */
_Noreturn void import_fail_to_find(import_job *job, const char *reference);

/* A whole file in scratch memory, followed by a NUL that its size leaves out. */
import_bytes import_read_file(import_job *job, const char *path);

/* Counts toward PHY_IMPORT_MAX_BYTES, and fails past it. */
void import_charge_bytes(import_job *job, uint64_t size);

/* A JSON or XML document without its UTF-8 byte-order mark. Fails past PHY_IMPORT_MAX_TEXT_BYTES. */
import_bytes import_text(import_job *job, import_bytes bytes);

bool import_starts_with(const char *text, const char *prefix);

/* Little-endian, at any alignment. */
uint32_t import_read_unsigned(const char *bytes, size_t size);
float import_read_float(const char *bytes);

#endif
