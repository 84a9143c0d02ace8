/* Reading a scene's file, and those that it refers to, without leaving the allowed folders. */
#ifndef PHYSICS_IO_COMMON_FILES_H
#define PHYSICS_IO_COMMON_FILES_H

#include "io/common/job.h"

/* Settles which folders are allowed, and returns the scene's bytes: the job's file, or else `in_memory`. */
import_bytes import_open_scene(import_job *job, import_bytes in_memory);

/* The real path of the file that a reference names, or NULL if that is not in an allowed folder. Links are followed
 * before that is decided. The reference is tried with its percent-escapes decoded, and then as it is. */
const char *import_find_file(import_job *job, const char *reference);

/* Fails, saying that import_find_file found nothing. */
_Noreturn void import_fail_to_find(import_job *job, const char *reference);

/* A whole file in scratch memory, followed by a NUL that its size leaves out. */
import_bytes import_read_file(import_job *job, const char *path);

/* A JSON or XML document without its UTF-8 byte-order mark. Fails past PHY_IMPORT_MAX_TEXT_BYTES. */
import_bytes import_text(import_job *job, import_bytes bytes);

bool import_starts_with(const char *text, const char *prefix);

/* Little-endian, at any alignment. */
uint32_t import_read_unsigned(const char *bytes, size_t size);
float import_read_float(const char *bytes);

#endif
