#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static exit_code fail_to_write(const output_file *file) {
    return command_fail(CODE_OUTPUT, "cannot write %s: %s", file->path, strerror(errno));
}

exit_code output_spare_scene(const char *path, const char *scene) {
    struct stat a, b;
    if (path && scene && stat(path, &a) == 0 && stat(scene, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino) {
        return command_fail(CODE_USAGE, "%s is the scene itself; name another file to write", path);
    }
    return CODE_OK;
}

exit_code output_open(output_file *file, const char *path) {
    static unsigned opened;
    *file = (output_file){.path = path};
    if (!path) {
        return CODE_OK;
    }
    struct stat existing;
    const bool is_new = lstat(path, &existing) != 0;
    /* /dev/stdout may link to a file that the shell has open, which must not be replaced. */
    const bool is_file =
        !is_new && (S_ISREG(existing.st_mode) ||
                    (strncmp(path, "/dev/", 5) != 0 && stat(path, &existing) == 0 && S_ISREG(existing.st_mode)));
    if (*path && (is_new || (is_file && access(path, W_OK) == 0))) {
        file->target = is_new ? strdup(path) : realpath(path, NULL);
        const size_t size = (file->target ? strlen(file->target) : 0) + 64;
        file->draft = file->target ? malloc(size) : NULL;
        if (!file->draft) {
            return fail_to_write(file);
        }
        snprintf(file->draft, size, "%s.%ld-%u.part", file->target, (long)getpid(), opened++);
    }
    file->stream = file->draft ? fopen(file->draft, "wbx") : fopen(path, "wb");
    return file->stream ? CODE_OK : fail_to_write(file);
}

exit_code output_close(output_file *file, exit_code code) {
    if (file->stream) {
        const bool failed = ferror(file->stream) != 0;
        if ((fclose(file->stream) != 0 || failed) && code == CODE_OK) {
            code = fail_to_write(file);
        }
        if (file->draft && code == CODE_OK && rename(file->draft, file->target) != 0) {
            code = fail_to_write(file);
        }
        if (file->draft && code != CODE_OK) {
            remove(file->draft);
        }
    }
    free(file->draft);
    free(file->target);
    *file = (output_file){0};
    return code;
}

void output_label(const phy_world *world, phy_body body, size_t index, char label[LABEL_SIZE]) {
    const char *name = phy_body_name(world, body);
    if (!*name) {
        snprintf(label, LABEL_SIZE, "body %zu", index);
        return;
    }
    size_t length = strnlen(name, LABEL_SIZE - 1);
    while (length > 0 && (name[length] & 0xC0) == 0x80) { /* not in the middle of a UTF-8 character */
        length--;
    }
    snprintf(label, LABEL_SIZE, "%.*s", (int)length, name);
    command_printable(label);
}

const char *output_body_type(const phy_world *world, phy_body body) {
    static const char *const names[] = {
        [PHY_DYNAMIC] = "dynamic", [PHY_STATIC] = "static", [PHY_KINEMATIC] = "kinematic"};
    return names[phy_body_type_of(world, body)];
}
