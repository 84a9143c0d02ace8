#include "io/common/files.h"

#include "io/common/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PATH_SIZE = 4096 /* Linux's PATH_MAX, which realpath's buffer must hold; other systems' are smaller */
};

static void use_forward_slashes(char *path) {
    for (char *slash = path; (slash = strchr(slash, '\\')) != NULL;) {
        *slash = '/';
    }
}

static bool resolve(const char *path, char real[PATH_SIZE], struct stat *info) {
#ifdef _WIN32
    if (!_fullpath(real, path, PATH_SIZE)) {
        return false;
    }
    use_forward_slashes(real);
#else
    if (!realpath(path, real)) {
        return false;
    }
#endif
    return stat(real, info) == 0;
}

bool import_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* With the slash, one folder's name is not taken for the start of another's. */
const char *import_real_folder(import_job *job, const char *path) {
    char real[PATH_SIZE];
    struct stat info;
    if (!resolve(path, real, &info) || !S_ISDIR(info.st_mode)) {
        return NULL;
    }
    return import_format(job, "%s%s", real, real[strlen(real) - 1] == '/' ? "" : "/");
}

const char *import_real_file(import_job *job, const char *folder, const char *name) {
    char path[PATH_SIZE], real[PATH_SIZE];
    struct stat info;
    const bool exists = snprintf(path, sizeof path, "%s%s", folder, name) < PATH_SIZE && resolve(path, real, &info) &&
                        S_ISREG(info.st_mode);
    return exists ? import_format(job, "%s", real) : NULL;
}

void import_allow_folder(import_job *job, const char *folder) {
    const char *root = import_real_folder(job, folder);
    if (!root) {
        import_fail(job, PHY_ERROR_INVALID, "the search path \"%s\" is not a folder", folder);
    }
    *IMPORT_APPEND(job, &job->roots, const char *) = root;
}

void import_charge_bytes(import_job *job, uint64_t size) {
    if (size > PHY_IMPORT_MAX_BYTES - job->bytes_read) {
        import_fail(job, PHY_ERROR_LIMIT,
                    "the scene's files, once decompressed, come to more than the limit of %d bytes",
                    PHY_IMPORT_MAX_BYTES);
    }
    job->bytes_read += (size_t)size;
}

import_bytes import_read_file(import_job *job, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0) {
        import_fail(job, PHY_ERROR_FORMAT, "cannot be read: %s", strerror(errno));
    }
    if (!S_ISREG(info.st_mode)) {
        import_fail(job, PHY_ERROR_FORMAT, "cannot be read: it is not a regular file");
    }
    import_charge_bytes(job, (uint64_t)info.st_size);
    const size_t size = (size_t)info.st_size;
    char *data = import_allocate(job, size + 1, 1);
    FILE *file = fopen(path, "rb");
    if (!file) {
        import_fail(job, PHY_ERROR_FORMAT, "cannot be read: %s", strerror(errno));
    }
    const size_t read = fread(data, 1, size, file);
    fclose(file);
    if (read != size) {
        import_fail(job, PHY_ERROR_FORMAT, "cannot be read: it gave %zu of its %zu bytes", read, size);
    }
    return (import_bytes){data, size};
}

import_bytes import_open_scene(import_job *job, import_bytes in_memory) {
    import_bytes bytes = in_memory;
    if (job->path) {
        bytes = import_read_file(job, job->path);
        char *folder = import_format(job, "%s", job->path);
#ifdef _WIN32
        use_forward_slashes(folder);
#endif
        char *slash = strrchr(folder, '/');
        if (slash) {
            slash[1] = 0;
        }
        import_allow_folder(job, slash ? folder : ".");
    } else {
        import_charge_bytes(job, bytes.size);
    }
    for (size_t i = 0; i < job->options.search_path_count; i++) {
        import_allow_folder(job, job->options.search_paths[i]);
    }
    if (bytes.size == 0) {
        import_fail(job, PHY_ERROR_FORMAT, "the file is empty");
    }
    return bytes;
}

static bool is_within(const char *real, import_folders folders) {
    for (size_t i = 0; i < folders.count; i++) {
        if (import_starts_with(real, folders.paths[i])) {
            return true;
        }
    }
    return false;
}

import_folders import_roots(const import_job *job) {
    return (import_folders){job->roots.items, job->roots.count};
}

static const char *find_literal(import_job *job, import_folders bases, import_folders opened, char *reference) {
    use_forward_slashes(reference);
    const bool is_absolute = reference[0] == '/' || (reference[0] && import_starts_with(reference + 1, ":/"));
    for (size_t i = 0; i < bases.count; i++) {
        const char *real = import_real_file(job, is_absolute ? "" : bases.paths[i], reference);
        if (real && (is_within(real, import_roots(job)) || is_within(real, opened))) {
            return real;
        }
    }
    return NULL;
}

/* An escaped NUL stays as it is written. */
char *import_unescape(import_job *job, const char *text) {
    char *const decoded = import_allocate(job, strlen(text) + 1, 1);
    char *out = decoded;
    for (; *text; text++) {
        *out = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]) &&
            !import_starts_with(text, "%00")) {
            *out = (char)strtol((const char[]){text[1], text[2], 0}, NULL, 16);
            text += 2;
        }
        out++;
    }
    return decoded;
}

const char *import_find_file_in(import_job *job, import_folders bases, import_folders opened, const char *reference) {
    if (import_starts_with(reference, "file://")) {
        reference += strlen("file://");
    }
    const char *path = find_literal(job, bases, opened, import_unescape(job, reference));
    return path ? path : find_literal(job, bases, opened, import_format(job, "%s", reference));
}

const char *import_find_file(import_job *job, const char *reference) {
    return import_find_file_in(job, import_roots(job), (import_folders){NULL, 0}, reference);
}

_Noreturn void import_fail_to_find(import_job *job, const char *reference) {
    import_fail(job, PHY_ERROR_FORMAT,
                "\"%.300s\" is not found in the scene's folder or the search paths; nothing outside them is read, so "
                "add the folder that holds it as a search path",
                reference);
}

import_bytes import_text(import_job *job, import_bytes bytes) {
    static const char mark[] = "\xEF\xBB\xBF";
    const size_t mark_size = sizeof mark - 1;
    if (bytes.size > PHY_IMPORT_MAX_TEXT_BYTES) {
        import_fail(job, PHY_ERROR_LIMIT, "the document has %zu bytes, and the limit is %d", bytes.size,
                    PHY_IMPORT_MAX_TEXT_BYTES);
    }
    if (bytes.size >= mark_size && memcmp(bytes.data, mark, mark_size) == 0) {
        return (import_bytes){bytes.data + mark_size, bytes.size - mark_size};
    }
    return bytes;
}

uint32_t import_read_unsigned(const char *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    }
    return value;
}

float import_read_float(const char *bytes) {
    const uint32_t bits = import_read_unsigned(bytes, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
