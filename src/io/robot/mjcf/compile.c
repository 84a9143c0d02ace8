#include "io/robot/mjcf/compile.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/robot/mjcf/sanitize.h"

#include <physics/mujoco.h>

#include <string.h>

#define SCENE_NAME MJCF_SCHEME MJCF_XML_MARK

typedef struct compilation {
    import_job *job;
    const xml_element *root;
    mjcf_budget budget;
    size_t xml_files;
    const char *missing;  /* the last file asked for, if it was not found */
    mjResource *resource; /* the one being opened or read */
    mjVFS files;
    mjSpec *spec;
    mjModel **compiled;
} compilation;

typedef struct served_file {
    const char *name, *path; /* the path is NULL for the scene itself */
    bool is_xml;
    import_bytes bytes;
} served_file;

static _Thread_local import_job *compiling_job;

static void remove_all(char *text, const char *unwanted) {
    const size_t length = strlen(unwanted);
    for (char *found = text; (found = strstr(found, unwanted)) != NULL;) {
        memmove(found, found + length, strlen(found + length) + 1);
    }
}

/* Without what was added to file names for MuJoCo. */
static char *plain_text(import_job *job, const char *text) {
    char *plain = import_format(job, "%s", text);
    remove_all(plain, MJCF_SCHEME);
    remove_all(plain, MJCF_XML_MARK);
    return plain;
}

static void find_resource(void *context) {
    compilation *task = context;
    const char *given = task->resource->name;
    served_file file = {.name = plain_text(task->job, given), .is_xml = strstr(given, MJCF_XML_MARK) != NULL};
    const bool is_scene = strcmp(given, SCENE_NAME) == 0;
    file.path = is_scene ? NULL : import_find_file(task->job, file.name);
    task->missing = is_scene || file.path ? NULL : file.name;
    if (!task->missing) {
        task->resource->data = memcpy(import_allocate(task->job, 1, sizeof file), &file, sizeof file);
    }
}

static void load_resource(void *context) {
    compilation *task = context;
    import_job *job = task->job;
    served_file *file = task->resource->data;
    import_at(job, "%.200s", file->name);
    if (file->is_xml && ++task->xml_files > PHY_ROBOT_MAX_MJCF_FILES) {
        import_fail(job, PHY_ERROR_LIMIT,
                    "the model's files include each other in a cycle, or are past the limit of %d",
                    PHY_ROBOT_MAX_MJCF_FILES);
    }
    if (file->path) {
        file->bytes = import_read_file(job, file->path);
    }
    if (file->is_xml) {
        const xml_element *root = file->path ? robot_xml_parse(job, file->bytes, file->name) : task->root;
        file->bytes = robot_sanitize_mjcf(job, root, file->name, &task->budget);
    }
}

static bool serve(mjResource *resource, void (*work)(void *context)) {
    compilation *task = resource->provider->data;
    task->resource = resource;
    return task->job->status == PHY_OK && import_guard(task->job, work, task);
}

static int on_open(mjResource *resource) {
    return serve(resource, find_resource) && resource->data;
}

static int on_read(mjResource *resource, const void **buffer) {
    const served_file *file = resource->data;
    if (!file->bytes.data && !serve(resource, load_resource)) {
        return -1;
    }
    *buffer = file->bytes.data;
    return (int)file->bytes.size;
}

static void on_close(mjResource *resource) {
    resource->data = NULL;
}

static int on_mount(mjResource *resource) {
    (void)resource;
    return 1;
}

/* Warnings are about MuJoCo's own simulation. An error handler must not return. */
static void on_message(const char *text, bool is_error) {
    if (is_error) {
        import_fail(compiling_job, PHY_ERROR_FORMAT, "MuJoCo's parser failed: %s", text);
    }
}

static _Noreturn void fail_with(const compilation *task, const char *message) {
    import_job *job = task->job;
    if (job->status != PHY_OK) {
        import_resume_failure(job);
    }
    import_nowhere(job);
    if (task->missing && strstr(message, "Error opening file")) {
        import_fail_to_find(job, task->missing);
    }
    import_fail(job, PHY_ERROR_FORMAT, "%s", plain_text(job, message));
}

static void parse_and_compile(void *context) {
    compilation *task = context;
    char message[IMPORT_MESSAGE_SIZE] = "";
    task->spec = mj_parseXML(SCENE_NAME, &task->files, message, sizeof message);
    if (!task->spec) {
        fail_with(task, message);
    }
    task->spec->compiler.usethread = false; /* the job serves files on this thread only */
    task->spec->compiler.fusestatic = false;
    *task->compiled = mj_compile(task->spec, &task->files);
    if (!*task->compiled || task->job->status != PHY_OK) {
        fail_with(task, mjs_getError(task->spec));
    }
}

void robot_compile_mjcf(import_job *job, const xml_element *root, bool with_keyframes, mjModel **compiled) {
    compilation task = {
        .job = job, .root = root, .budget = {.with_keyframes = with_keyframes, .copies = 1}, .compiled = compiled};
    const mjpResourceProvider provider = {
        .open = on_open, .read = on_read, .close = on_close, .mount = on_mount, .data = &task};
    compiling_job = job;
    phy_mujoco_message_fn *const outer_handler = phy_mujoco_catch_messages(on_message);
    mj_defaultVFS(&task.files);
    mj_mountVFS(&task.files, "scene:", &provider); /* a path is matched part by part, down to its first slash */
    const bool succeeded = import_guard(job, parse_and_compile, &task);
    mj_deleteSpec(task.spec);
    mj_deleteVFS(&task.files);
    phy_mujoco_catch_messages(outer_handler);
    compiling_job = NULL;
    if (!succeeded) {
        import_resume_failure(job);
    }
}
