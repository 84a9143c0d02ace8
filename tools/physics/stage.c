/* Loading a SCENE argument. */
#include "stage.h"

#include "drives.h"

#include <physics/gltf.h>
#include <physics/water.h>
#ifdef PHYSICS_HAS_DECOMPOSE
#include <physics/decompose.h>
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const double default_seconds = 5;

/* Past 2^53, a count of steps no longer fits a double. */
static const double max_steps = 9007199254740992.0;

static exit_code fail_with_last_error(void) {
    return command_fail(CODE_SCENE, "%s", phy_last_error().message);
}

static exit_code keep_warnings(stage *loaded, phy_import_report report) {
    loaded->warnings = calloc(report.note_count + 1, sizeof *loaded->warnings);
    for (size_t i = 0; loaded->warnings && i < report.note_count; i++) {
        const phy_import_note *note = &report.notes[i];
        char line[1200];
        snprintf(line, sizeof line, note->count > 1 ? "%s: %s (and %zu more like it)" : "%s: %s",
                 note->type == PHY_IMPORT_LEFT_OUT ? "left out" : "approximated", note->message, note->count - 1);
        if (!(loaded->warnings[i] = strdup(line))) {
            break;
        }
        loaded->warning_count++;
    }
    return loaded->warning_count == report.note_count ? CODE_OK : command_fail(CODE_FAILED, "out of memory");
}

#ifdef PHYSICS_HAS_DECOMPOSE
/* The command decomposes on every run, so it is coarser than the library, whose default takes tens of times as long. */
static const float default_hollow = 0.1f;

static phy_mesh *decompose(const phy_mesh *triangles, void *context) {
    const stage_options *options = context;
    phy_decompose_def def = phy_decompose_def_default();
    def.tolerance = options->hollow > 0 ? (float)options->hollow : default_hollow;
    if (isatty(STDERR_FILENO)) {
        command_fail(CODE_OK, "decomposing a mesh of %zu triangles; a larger --hollow is quicker",
                     phy_mesh_definition(triangles).triangle_count);
    }
    return phy_mesh_decompose(triangles, &def);
}
#endif

static void fill_import_options(phy_import_options *import, const stage_options *options) {
    import->strict = options->strict;
    import->search_paths = options->search_paths.items;
    import->search_path_count = options->search_paths.count;
#ifdef PHYSICS_HAS_DECOMPOSE
    import->decompose = decompose;
    import->context = (void *)options;
#endif
}

static exit_code load_gltf(stage *loaded, const stage_options *options) {
    phy_gltf_def def = phy_gltf_def_default();
    fill_import_options(&def.options, options);
    phy_gltf *gltf = phy_gltf_load(loaded->world, options->scene, &def);
    const exit_code code = gltf ? keep_warnings(loaded, gltf->report) : fail_with_last_error();
    if (gltf && gltf->rig.id) {
        loaded->rig = gltf->rig;
        loaded->avatar = gltf->root;
        loaded->avatar_rest = phy_node_local_pose(loaded->world, gltf->root);
    }
    phy_gltf_free(gltf);
    return code;
}

static exit_code load_robot(stage *loaded, const stage_options *options) {
#ifdef PHYSICS_HAS_ROBOT
    phy_robot_def def = phy_robot_def_default();
    fill_import_options(&def.options, options);
    def.apply_gravity = true;
    def.keyframe = options->keyframe;
    def.use_before_step = true;
    if (options->base) {
        def.base = strcmp(options->base, "fixed") == 0 ? PHY_ROBOT_BASE_FIXED : PHY_ROBOT_BASE_FLOATING;
    }
    loaded->robot = phy_robot_load(loaded->world, options->scene, &def);
    if (!loaded->robot) {
        return fail_with_last_error();
    }
    loaded->controls = calloc(loaded->robot->actuator_count + 1, sizeof *loaded->controls);
    return loaded->controls ? keep_warnings(loaded, loaded->robot->report) : command_fail(CODE_FAILED, "out of memory");
#else
    (void)loaded;
    return command_fail(CODE_SCENE, "%s: this build cannot read robots, which needs Expat and Assimp", options->scene);
#endif
}

static exit_code load_saved_world(const stage *loaded, const char *path, size_t size) {
    void *snapshot = malloc(size + 1);
    FILE *file = snapshot ? fopen(path, "rb") : NULL;
    exit_code code = CODE_OK;
    if (!file || fread(snapshot, 1, size, file) != size) {
        code = command_fail(CODE_SCENE, "%s: cannot be read: %s", path, strerror(errno));
    } else if (phy_world_restore(loaded->world, snapshot, size) != PHY_OK) {
        code =
            command_fail(CODE_SCENE,
                         "%s: %s (a file is read as a snapshot unless its name ends in .gltf, .glb, .vrm, .urdf, .xml "
                         "or .mjcf)",
                         path, phy_last_error().message);
    }
    if (file) {
        fclose(file);
    }
    free(snapshot);
    return code;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static bool is_robot(const char *path) {
    return has_extension(path, "urdf") || has_extension(path, "xml") || has_extension(path, "mjcf");
}

static bool is_gltf(const char *path) {
    return has_extension(path, "gltf") || has_extension(path, "glb") || has_extension(path, "vrm");
}

bool stage_is_scene_file(const char *path) {
    return is_gltf(path) || is_robot(path);
}

static exit_code load_file(stage *loaded, const stage_options *options, size_t size) {
    if (is_gltf(options->scene)) {
        return load_gltf(loaded, options);
    }
    return is_robot(options->scene) ? load_robot(loaded, options) : load_saved_world(loaded, options->scene, size);
}

static exit_code load_built_in(stage *loaded, const scene_type *type) {
    if (scene_build(&loaded->built_in, type, loaded->world, type->default_size) != PHY_OK) {
        return command_fail(CODE_SCENE, "%s: %s", type->name, loaded->built_in.error);
    }
    return CODE_OK;
}

/* Of the bodies that end somewhere: a plane's bounds do not. */
static float lowest_point(const phy_world *world) {
    static const float unbounded = -1e6f;
    size_t count;
    phy_body *bodies = scene_list_bodies(world, &count);
    float lowest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const float bottom = phy_body_bounds(world, bodies[i]).lower.y;
        lowest = bottom > unbounded ? fminf(lowest, bottom) : lowest;
    }
    free(bodies);
    return isfinite(lowest) ? lowest : 0;
}

static exit_code add_floor(phy_world *world) {
    phy_body_def body = phy_body_def_default(PHY_STATIC);
    body.name = "floor";
    body.pose.position.y = lowest_point(world);
    phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    plane.wide_filter = (phy_wide_filter){UINT64_MAX, UINT64_MAX};
    plane.filter = (phy_filter){0, 0};
    return phy_collider_create(world, phy_body_create(world, &body), &plane).id ? CODE_OK : fail_with_last_error();
}

/* "X,Y,Z", or one number for the pull along -Y. */
static bool parse_gravity(const char *text, phy_vec3 *gravity) {
    float parts[3];
    size_t count = 0;
    char *end;
    do {
        parts[count] = strtof(text, &end);
        if (end == text || !isfinite(parts[count++])) {
            return false;
        }
        text = end + 1;
    } while (*end == ',' && count < COUNT_OF(parts));
    *gravity = count == 3 ? phy_vec3_make(parts[0], parts[1], parts[2]) : phy_vec3_make(0, -parts[0], 0);
    return *end == 0 && count != 2;
}

/* These come after the load, so that they win over what a file says. */
static exit_code apply_settings(phy_world *world, const stage_options *options) {
    phy_vec3 gravity;
    if (options->gravity && !parse_gravity(options->gravity, &gravity)) {
        return command_fail(CODE_USAGE, "--gravity takes X,Y,Z, such as 0,-9.81,0, or one number, not \"%s\"",
                            options->gravity);
    }
    if ((options->gravity && phy_world_set_gravity(world, gravity) != PHY_OK) ||
        (options->step > 0 && phy_world_set_fixed_dt(world, options->step) != PHY_OK) ||
        (options->sleep && phy_world_set_allow_sleep(world, strcmp(options->sleep, "on") == 0) != PHY_OK)) {
        return command_fail(CODE_USAGE, "%s", phy_last_error().message);
    }
    return CODE_OK;
}

static exit_code check_options(const stage_options *options) {
    if (!options->scene) {
        return command_fail(CODE_USAGE, "name a scene; physics --help lists the built-in ones");
    }
    if (options->base && strcmp(options->base, "fixed") != 0 && strcmp(options->base, "floating") != 0) {
        return command_fail(CODE_USAGE, "--base takes fixed or floating, not \"%s\"", options->base);
    }
    if (options->base && !is_robot(options->scene)) {
        return command_fail(CODE_USAGE, "--base is for URDF and MJCF files, and %s is neither", options->scene);
    }
    if (options->keyframe && !is_robot(options->scene)) {
        return command_fail(CODE_USAGE, "--keyframe is for MJCF files, and %s is not one", options->scene);
    }
    if (options->sleep && strcmp(options->sleep, "on") != 0 && strcmp(options->sleep, "off") != 0) {
        return command_fail(CODE_USAGE, "--sleep takes on or off, not \"%s\"", options->sleep);
    }
    return CODE_OK;
}

/* A file wins over a built-in scene of the same name. */
static exit_code load(stage *loaded, const stage_options *options, const phy_backend *backend) {
    struct stat file;
    const bool exists = stat(options->scene, &file) == 0;
    const char *cause = exists ? "Not a regular file" : strerror(errno);
    const bool is_file = exists && S_ISREG(file.st_mode);
    const scene_type *type = is_file ? NULL : scene_find(options->scene);
    if (!is_file && !type) {
        return command_fail(CODE_SCENE, "%s: %s, and no built-in scene has that name; physics --help lists them",
                            options->scene, cause);
    }
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = type ? type->dimension : PHY_3D;
    def.fixed_dt = options->step > 0 ? options->step : def.fixed_dt;
    loaded->world = phy_world_create(&def);
    if (!loaded->world) {
        return fail_with_last_error();
    }
    return type ? load_built_in(loaded, type) : load_file(loaded, options, (size_t)file.st_size);
}

exit_code stage_open(stage *loaded, const stage_options *options, const phy_backend *backend) {
    *loaded = (stage){0};
    exit_code code = check_options(options);
    if (code == CODE_OK) {
        code = load(loaded, options, backend);
    }
    if (code == CODE_OK && options->floor) {
        code = add_floor(loaded->world);
    }
    code = code == CODE_OK ? apply_settings(loaded->world, options) : code;
    code = code == CODE_OK ? drives_apply_options(loaded, options) : code;
    if (code == CODE_OK && phy_world_update(loaded->world, 0) != PHY_OK) {
        code = command_fail(CODE_SCENE, "%s: %s", options->scene, phy_last_error().message);
    }
    if (code != CODE_OK) {
        stage_close(loaded);
        return code;
    }
    loaded->has_vehicles_or_water =
        phy_world_vehicles(loaded->world, NULL, 0) + phy_world_waters(loaded->world, NULL, 0) > 0;
    return CODE_OK;
}

void stage_close(stage *loaded) {
    for (size_t i = 0; i < loaded->warning_count; i++) {
        free(loaded->warnings[i]);
    }
    free(loaded->warnings);
    free(loaded->controls);
    free(loaded->held);
#ifdef PHYSICS_HAS_ROBOT
    phy_robot_free(loaded->robot);
#endif
    phy_world_destroy(loaded->world);
    *loaded = (stage){0};
}

/* From rest, it turns to and fro and steps from side to side. */
static void sway(const stage *loaded) {
    const float time = (float)phy_world_time(loaded->world), size = fminf(time, 1);
    const phy_pose moved = {{0.15f * size * sinf(4 * time), 0, 0},
                            phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), 0.9f * size * sinf(2.5f * time))};
    phy_node_set_local_pose(loaded->world, loaded->avatar, phy_pose_multiply(moved, loaded->avatar_rest));
}

/* A saved world has no script to do this. Its vehicles keep their last controls, and its water is flat. */
static void step_vehicles_and_water(phy_world *world) {
    size_t count;
    phy_vehicle *vehicles = scene_list_vehicles(world, &count);
    for (size_t i = 0; i < count; i++) {
        phy_vehicle_before_step(world, vehicles[i]);
    }
    free(vehicles);
    phy_water_before_step(world, NULL);
}

void stage_control(const stage *loaded) {
    if (loaded->is_played) {
        scene_play(&loaded->built_in, &loaded->keys);
    } else if (loaded->built_in.type) {
        scene_control(&loaded->built_in);
    } else if (loaded->has_vehicles_or_water) {
        step_vehicles_and_water(loaded->world);
    }
    for (size_t i = 0; i < loaded->held_count; i++) {
        const held_target *held = &loaded->held[i];
        if (phy_joint_is_valid(loaded->world, held->axis.joint)) {
            phy_joint_set_target(loaded->world, held->axis.joint, held->axis.dof, held->target);
        }
    }
    if (loaded->rig.id && loaded->sways) {
        sway(loaded);
    }
    if (loaded->rig.id) {
        phy_rig_before_step(loaded->world, loaded->rig);
    }
}

phy_status stage_step(const stage *loaded) {
    stage_control(loaded);
    phy_status status = PHY_OK;
#ifdef PHYSICS_HAS_ROBOT
    status = loaded->robot ? phy_robot_before_step(loaded->world, loaded->robot) : PHY_OK;
#endif
    status = status == PHY_OK ? phy_world_step(loaded->world) : status;
    return status == PHY_OK && loaded->rig.id ? phy_rig_after_step(loaded->world, loaded->rig) : status;
}

bool stage_warn_of_unsaved_forces(const stage *loaded) {
    const bool has_any = loaded->robot && loaded->robot->needs_before_step;
    if (has_any) {
        command_fail(CODE_OK, "left out of what is written: the model's medium, general actuators and bent tendons");
    }
    return has_any;
}

uint64_t stage_steps_in(const stage *loaded, double seconds) {
    if (seconds < 0) {
        seconds = loaded->built_in.type ? loaded->built_in.type->seconds : default_seconds;
    }
    return (uint64_t)fmin(round(seconds / phy_world_definition(loaded->world).fixed_dt), max_steps);
}

void stage_print_warnings(const stage *loaded) {
    for (size_t i = 0; i < loaded->warning_count; i++) {
        command_fail(CODE_OK, "%s", loaded->warnings[i]);
    }
}
