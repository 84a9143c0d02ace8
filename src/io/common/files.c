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

/* Roots end in a slash, so that one folder's name is not taken for the start of another's. */
static void allow_folder(import_job *job, const char *folder) {
    char real[PATH_SIZE];
    struct stat info;
    if (!resolve(folder, real, &info) || !S_ISDIR(info.st_mode)) {
        import_fail(job, PHY_ERROR_INVALID, "the search path \"%s\" is not a folder", folder);
    }
    char *root = import_format(job, "%s%s", real, real[strlen(real) - 1] == '/' ? "" : "/");
    *IMPORT_APPEND(job, &job->roots, char *) = root;
}

static void charge_bytes(import_job *job, uint64_t size) {
    if (size > PHY_IMPORT_MAX_BYTES - job->bytes_read) {
        import_fail(job, PHY_ERROR_LIMIT, "the scene's files come to more than the limit of %d bytes",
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
    charge_bytes(job, (uint64_t)info.st_size);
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
        allow_folder(job, slash ? folder : ".");
    } else {
        charge_bytes(job, bytes.size);
    }
    for (size_t i = 0; i < job->options.search_path_count; i++) {
        allow_folder(job, job->options.search_paths[i]);
    }
    if (bytes.size == 0) {
        import_fail(job, PHY_ERROR_FORMAT, "the file is empty");
    }
    return bytes;
}

static bool is_allowed(const import_job *job, const char *real) {
    char *const *roots = job->roots.items;
    for (size_t i = 0; i < job->roots.count; i++) {
        if (import_starts_with(real, roots[i])) {
            return true;
        }
    }
    return false;
}

static const char *find_literal(import_job *job, char *reference) {
    use_forward_slashes(reference);
    const bool is_absolute = reference[0] == '/' || (reference[0] && import_starts_with(reference + 1, ":/"));
    char *const *roots = job->roots.items;
    for (size_t i = 0; i < job->roots.count; i++) {
        char path[PATH_SIZE], real[PATH_SIZE];
        struct stat info;
        if (snprintf(path, sizeof path, "%s%s", is_absolute ? "" : roots[i], reference) < PATH_SIZE &&
            resolve(path, real, &info) && S_ISREG(info.st_mode) && is_allowed(job, real)) {
            return import_format(job, "%s", real);
        }
    }
    return NULL;
}

/* An escaped NUL stays as it is written. */
static void decode_percent_escapes(char *text) {
    char *out = text;
    for (; *text; text++) {
        *out = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]) &&
            !import_starts_with(text, "%00")) {
            *out = (char)strtol((const char[]){text[1], text[2], 0}, NULL, 16);
            text += 2;
        }
        out++;
    }
    *out = 0;
}

const char *import_find_file(import_job *job, const char *reference) {
    if (import_starts_with(reference, "file://")) {
        reference += strlen("file://");
    }
    char *decoded = import_format(job, "%s", reference);
    decode_percent_escapes(decoded);
    const char *path = find_literal(job, decoded);
    return path ? path : find_literal(job, import_format(job, "%s", reference));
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
