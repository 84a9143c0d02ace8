/* physics run */
#include "backends.h"
#include "output.h"
#include "progress.h"
#include "state.h"

#include <stdlib.h>

typedef struct run_options {
    stage_options stage;
    const char *backend, *csv, *save;
    double seconds;
    bool json;
} run_options;

static exit_code simulate(const state_view *state, uint64_t steps, FILE *csv) {
    progress_bar bar = progress_start(steps);
    phy_status status = PHY_OK;
    if (csv) {
        state_write_csv_header(csv);
        state_write_csv_rows(state, csv);
    }
    for (uint64_t step = 0; step < steps && status == PHY_OK && !(csv && ferror(csv)); step++) {
        progress_update(&bar, step);
        status = stage_step(state->loaded);
        if (csv) {
            state_write_csv_rows(state, csv);
        }
    }
    progress_finish(&bar);
    if (status != PHY_OK) {
        return command_fail(CODE_FAILED, "stopped at %g s: %s", phy_world_time(state->loaded->world),
                            phy_last_error().message);
    }
    return CODE_OK;
}

static exit_code save_world(phy_world *world, FILE *out) {
    phy_buffer snapshot = {0};
    if (phy_world_save(world, &snapshot) != PHY_OK) {
        return command_fail(CODE_FAILED, "%s", phy_last_error().message);
    }
    fwrite(snapshot.data, 1, snapshot.size, out);
    phy_buffer_free(&snapshot);
    return CODE_OK;
}

/* The files are opened first, so that a bad path does not cost a run. */
static exit_code simulate_to_files(const state_view *state, const run_options *options) {
    output_file csv, save = {0};
    exit_code code = output_open(&csv, options->csv);
    if (code == CODE_OK) {
        code = output_open(&save, options->save);
    }
    if (code == CODE_OK) {
        code = simulate(state, stage_steps_in(state->loaded, options->seconds), csv.stream);
    }
    if (code == CODE_OK && save.stream) {
        stage_warn_of_unsaved_forces(state->loaded);
        code = save_world(state->loaded->world, save.stream);
    }
    return output_close(&save, output_close(&csv, code));
}

static exit_code run(const stage *loaded, const run_options *options) {
    size_t count;
    phy_body *bodies = scene_list_bodies(loaded->world, &count);
    if (count != phy_world_stats(loaded->world).bodies) {
        free(bodies);
        return command_fail(CODE_FAILED, "out of memory");
    }
    const state_view state = {loaded, bodies, count};
    if (!options->json) {
        stage_print_warnings(loaded);
    }
    exit_code code = simulate_to_files(&state, options);
    if (code == CODE_OK && options->json) {
        code = state_print_json(&state);
    } else if (code == CODE_OK) {
        state_print_table(&state);
    }
    free(bodies);
    return code;
}

/* Only a snapshot may be replaced, and only by its own later state. */
static exit_code spare_scene(const run_options *options) {
    const char *scene = options->stage.scene;
    const exit_code code = output_spare_scene(options->csv, scene);
    return code == CODE_OK && scene && stage_is_scene_file(scene) ? output_spare_scene(options->save, scene) : code;
}

exit_code command_run(int argc, char **argv) {
    run_options given = {.seconds = -1};
    const command_option options[] = {
        {"backend", "NAME", "the backend's name or path (default: builtin)", .text = &given.backend},
        {"seconds", "S", "how long to simulate (default: 5, or a built-in scene's own)", .number = &given.seconds},
        {"json", NULL, "print the final state as JSON", .flag = &given.json},
        {"csv", "FILE", "write the state of every body at every step", .text = &given.csv},
        {"save", "FILE", "save the final world, which can be given as a SCENE", .text = &given.save},
        STAGE_OPTIONS(given.stage)};
    const command_syntax syntax = {"run SCENE [OPTION]...",
                                   "Simulates a scene, and prints where its bodies end up.",
                                   options,
                                   COUNT_OF(options),
                                   {&given.stage.scene}};
    exit_code code;
    const phy_backend *backend;
    stage loaded;
    if (command_parse(&syntax, argc, argv, &code) && (code = spare_scene(&given)) == CODE_OK &&
        (code = backend_open(given.backend, &backend)) == CODE_OK &&
        (code = stage_open(&loaded, &given.stage, backend)) == CODE_OK) {
        code = run(&loaded, &given);
        stage_close(&loaded);
    }
    return code;
}
