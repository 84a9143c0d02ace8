/* physics export */
#include "backends.h"
#include "output.h"
#include "stage.h"

#include <physics/mujoco.h>

#include <string.h>

/* Returns whether there were any. */
static bool print_notes(const stage *loaded, const char *notes) {
    const bool has_script = loaded->built_in.type && loaded->built_in.type->control;
    stage_print_warnings(loaded);
    if (has_script) {
        command_fail(CODE_OK, "left out: the scene's script, so its drives keep their first targets");
    }
    if (loaded->has_vehicles_or_water) {
        command_fail(CODE_OK, "left out: vehicles' wheels and the forces of water");
    }
    for (const char *line = notes; *line; line = strchr(line, '\n') + 1) {
        command_fail(CODE_OK, "%.*s", (int)strcspn(line, "\n"), line);
    }
    return stage_warn_of_unsaved_forces(loaded) || has_script || loaded->has_vehicles_or_water || *notes;
}

static exit_code write_mjcf(const stage *loaded, const stage_options *options, const char *path) {
    stage_control(loaded);
    const char *xml = phy_mujoco_xml(loaded->world);
    if (!xml) {
        return command_fail(CODE_SCENE, "%s: %s", options->scene, phy_last_error().message);
    }
    if (print_notes(loaded, phy_mujoco_notes(loaded->world)) && options->strict) {
        return command_fail(CODE_SCENE, "%s: MJCF cannot say all of it, and --strict was given", options->scene);
    }
    output_file file;
    const exit_code code = output_open(&file, path);
    if (code == CODE_OK) {
        fputs(xml, file.stream);
    }
    return output_close(&file, code);
}

exit_code command_export(int argc, char **argv) {
    stage_options scene = {0};
    const char *path = NULL;
    const command_option options[] = {STAGE_OPTIONS(scene)};
    const command_syntax syntax = {"export SCENE FILE.xml [OPTION]...",
                                   "Writes a scene as MJCF, for MuJoCo's own tools, and lists what that cannot say.",
                                   options,
                                   COUNT_OF(options),
                                   {&scene.scene, &path}};
    exit_code code;
    if (!command_parse(&syntax, argc, argv, &code)) {
        return code;
    }
    if (!path) {
        return command_fail(CODE_USAGE, "name a scene and the file to write: physics export SCENE FILE.xml");
    }
    const phy_backend *backend;
    stage loaded;
    if ((code = output_spare_scene(path, scene.scene)) == CODE_OK &&
        (code = backend_open("mujoco", &backend)) == CODE_OK &&
        (code = stage_open(&loaded, &scene, backend)) == CODE_OK) {
        code = write_mjcf(&loaded, &scene, path);
        stage_close(&loaded);
    }
    return code;
}
