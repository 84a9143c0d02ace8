#define _XOPEN_SOURCE 700 // for nftw

#include "files.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void remove_folder(void *path) {
    if (chdir("/") == 0) {
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
}

void enter_temporary_folder(void) {
    const char *parent = getenv("TMPDIR");
    char *path = format_text("%s/physics-test-XXXXXX", parent ? parent : "/tmp");
    expect(mkdtemp(path) != NULL);
    release_later(remove_folder, path);
    expect(chdir(path) == 0 && mkdir("scene", 0700) == 0);
}

const char *write_bytes(const char *path, const void *data, size_t size) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        mkdir(format_text("%.*s", (int)(slash - path), path), 0700);
    }
    FILE *file = fopen(path, "wb");
    expect(file != NULL);
    const size_t written = fwrite(data, 1, size, file);
    expect(fclose(file) == 0 && written == size);
    return path;
}

const char *write_text(const char *path, const char *text) {
    return write_bytes(path, text, strlen(text));
}

char *format_text(const char *format, ...) {
    va_list values;
    va_start(values, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = release_later(free, malloc(size));
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

char *quoted(char *text) {
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    return text;
}

char *read_text(const char *path) {
    struct stat info;
    expect(stat(path, &info) == 0);
    char *text = release_later(free, calloc((size_t)info.st_size + 1, 1));
    FILE *file = fopen(path, "rb");
    expect(file != NULL);
    const size_t read = fread(text, 1, (size_t)info.st_size, file);
    expect(fclose(file) == 0 && read == (size_t)info.st_size);
    return text;
}

size_t count_notes(phy_import_report report, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < report.note_count; i++) {
        count += strstr(report.notes[i].message, text) ? report.notes[i].count : 0;
    }
    return count;
}

phy_body body_named(const phy_world *world, const char *name) {
    const phy_body body = phy_body_find(world, name);
    expect(body.id != 0);
    return body;
}

typedef struct failing_heap {
    size_t until_failure; /* 0: never */
    size_t live;
} failing_heap;

static void *allocate_or_fail(size_t size, void *context) {
    failing_heap *heap = context;
    if (heap->until_failure > 0 && --heap->until_failure == 0) {
        return NULL;
    }
    heap->live++;
    return malloc(size);
}

static void free_counted(void *memory, void *context) {
    ((failing_heap *)context)->live--;
    free(memory);
}

void fail_each_allocation(bool (*load)(phy_world *world)) {
    for (size_t failing = 1;; failing++) {
        failing_heap heap = {0, 0};
        phy_world_def def = phy_world_def_default(NULL);
        def.detached = true;
        def.allocator = (phy_allocator){allocate_or_fail, free_counted, &heap};
        phy_world *world = phy_world_create(&def);
        heap.until_failure = failing;
        const bool loaded = load(world);
        const phy_status status = phy_last_error().status;
        const phy_stats left = phy_world_stats(world);
        phy_world_destroy(world);
        expect_equal(heap.live, 0);
        if (heap.until_failure > 0) {
            expect(loaded && failing > 20);
            return;
        }
        expect(loaded || (status == PHY_ERROR_OUT_OF_MEMORY && left.nodes + left.colliders + left.joints == 0));
    }
}
