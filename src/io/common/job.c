/* The start, end, notes and failure of a load. */
#include "io/common/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Past this many, notes that differ only in a name or a number are counted as one, which bounds the report. */
    MAX_DISTINCT_NOTES = 100
};

typedef struct note_record {
    phy_import_note note;
    const char *format, *text;
} note_record;

static bool refuse(const phy_world *world, const char *message) {
    phy_report_error(world, PHY_ERROR_INVALID, message);
    return false;
}

void import_init_def(void *def, size_t size, const void *defaults, size_t full_size) {
    const uint32_t stored = (uint32_t)(size < full_size ? size : full_size);
    if (def && stored >= sizeof stored) {
        memcpy(def, defaults, stored);
        memcpy(def, &stored, sizeof stored);
    }
}

bool import_copy_def(const phy_world *world, void *def, size_t size, const void *given, const char *name) {
    if (!given) {
        return true;
    }
    uint32_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size || given_size > size) {
        char message[IMPORT_MESSAGE_SIZE];
        snprintf(message, sizeof message, "%s: its size is %u; start it from %s_default()", name, given_size, name);
        return refuse(world, message);
    }
    memcpy(def, given, given_size);
    return true;
}

bool import_begin(import_job *job, phy_world *world, const void *source, const char *path,
                  const phy_import_options *options) {
    if (!world || !source) {
        return refuse(world, world ? "scene file: the path or the data is NULL" : "scene file: the world is NULL");
    }
    for (size_t i = 0; i < options->search_path_count; i++) {
        if (!options->search_paths || !options->search_paths[i]) {
            return refuse(world, "scene file: a search path is NULL");
        }
    }
    if (phy_node_is_valid(world, options->parent) &&
        phy_vec3_distance(phy_node_world_scale(world, options->parent), phy_vec3_make(1, 1, 1)) > 1e-5f) {
        return refuse(world, "scene file: the parent node is scaled; its world scale must be 1");
    }
    const import_arena empty = {.allocator = phy_world_definition(world).allocator};
    *job = (import_job){.world = world, .options = *options, .path = path, .scratch = empty, .kept = empty};
    return true;
}

bool import_guard(import_job *job, void (*work)(void *context), void *context) {
    jmp_buf exit;
    jmp_buf *const outer = job->exit;
    job->exit = &exit;
    if (setjmp(exit) != 0) {
        job->exit = outer;
        return false;
    }
    work(context);
    job->exit = outer;
    return true;
}

bool import_end(import_job *job) {
    phy_mesh **meshes = job->meshes.items;
    for (size_t i = 0; i < job->meshes.count; i++) {
        phy_mesh_release(meshes[i]);
    }
    import_free_arena(job->scratch);
    if (job->status == PHY_OK) {
        return true;
    }
    if (job->root.id) {
        phy_node_destroy(job->world, job->root);
    }
    import_free_arena(job->kept);
    phy_report_error(job->world, job->status, job->message);
    return false;
}

void import_at(import_job *job, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(job->place, sizeof job->place, format, values);
    va_end(values);
}

void import_nowhere(import_job *job) {
    job->place[0] = 0;
}

static const char *after_place(const import_job *job) {
    return job->place[0] ? ": " : "";
}

/* A file's own text may be part of a message, which stays one printable line. */
static char *flatten(char *text) {
    for (char *letter = text; *letter; letter++) {
        *letter = (char)((unsigned char)*letter < ' ' ? ' ' : *letter);
    }
    return text;
}

_Noreturn void import_fail(import_job *job, phy_status status, const char *format, ...) {
    const int length = snprintf(job->message, sizeof job->message, "%.400s: %s%s",
                                job->path ? job->path : "scene in memory", job->place, after_place(job));
    va_list values;
    va_start(values, format);
    vsnprintf(job->message + length, sizeof job->message - (size_t)length, format, values);
    va_end(values);
    flatten(job->message);
    job->status = status;
    import_resume_failure(job);
}

_Noreturn void import_resume_failure(import_job *job) {
    longjmp(*job->exit, 1);
}

void import_require(import_job *job, bool succeeded) {
    if (!succeeded) {
        const phy_error error = phy_last_error();
        const bool from_file = error.status == PHY_ERROR_INVALID || error.status == PHY_OK;
        import_fail(job, from_file ? PHY_ERROR_FORMAT : error.status, "%s", error.message);
    }
}

void import_check(import_job *job, phy_status status) {
    import_require(job, status == PHY_OK);
}

void import_note(import_job *job, phy_import_note_type type, const char *format, ...) {
    char text[IMPORT_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (job->options.strict) {
        import_fail(job, PHY_ERROR_UNSUPPORTED, "strict mode refuses what would be %s: %s",
                    type == PHY_IMPORT_LEFT_OUT ? "left out" : "approximated", text);
    }
    note_record *records = job->notes.items;
    for (size_t i = 0; i < job->notes.count; i++) {
        if (records[i].format == format &&
            (job->notes.count >= MAX_DISTINCT_NOTES || strcmp(records[i].text, text) == 0)) {
            records[i].note.count++;
            return;
        }
    }
    const char *message =
        import_keep_text(job, flatten(import_format(job, "%s%s%s", job->place, after_place(job), text)));
    const note_record record = {{type, message, 1}, format, import_format(job, "%s", text)};
    *IMPORT_APPEND(job, &job->notes, note_record) = record;
}

phy_import_report import_report(import_job *job) {
    const note_record *records = job->notes.items;
    phy_import_note *notes = import_keep(job, job->notes.count, sizeof *notes);
    for (size_t i = 0; i < job->notes.count; i++) {
        notes[i] = records[i].note;
    }
    return (phy_import_report){notes, job->notes.count};
}

void import_charge_triangles(import_job *job, size_t count) {
    if (count > PHY_IMPORT_MAX_TRIANGLES - job->triangles) {
        import_fail(job, PHY_ERROR_LIMIT, "the colliders come to more than the limit of %d triangles",
                    PHY_IMPORT_MAX_TRIANGLES);
    }
    job->triangles += count;
}

void import_create_root(import_job *job, const char *name) {
    phy_node_def def = phy_node_def_default();
    def.parent = job->options.parent;
    def.pose = job->options.pose;
    def.name = name;
    import_nowhere(job);
    job->root = phy_node_create(job->world, &def);
    if (!job->root.id) {
        import_fail(job, phy_last_error().status, "%s", phy_last_error().message);
    }
}
