/* physics compare */
#include "comparison.h"
#include "output.h"

enum {
    TABLE_ROWS = 15
};

static const double degrees_per_radian = 180 / PHY_PI;

static void print_costs(const comparison *result) {
    printf("%-16s %10s %10s %10s\n", "step cost (ms)", "median", "mean", "slowest");
    for (size_t i = 0; i < result->contender_count; i++) {
        const contender *each = &result->contenders[i];
        printf("%-16s %10.4f %10.4f %10.4f\n", each->name, 1000 * comparison_step_cost(result, i),
               1000 * each->total_seconds / fmax(1, (double)result->steps), 1000 * each->slowest_seconds);
    }
}

static void print_gap(const comparison *result, const body_gap *gap) {
    const contender *first = &result->contenders[0];
    char label[LABEL_SIZE];
    output_label(first->loaded.world, first->bodies[gap->index], gap->index, label);
    printf("%12.3f %16.4f %14.4f %18.2f  %s\n", gap->parted_at, gap->largest_distance, gap->distance,
           gap->angle * degrees_per_radian, label);
}

static void print_gaps(const comparison *result) {
    size_t parted = 0;
    while (parted < result->body_count && isfinite(result->gaps[parted].parted_at)) {
        parted++;
    }
    printf("\n%zu of %zu bodies part ways by more than %g m or %g degrees in %g s.\n", parted, result->body_count,
           result->distance_tolerance, result->angle_tolerance * degrees_per_radian,
           result->sample_times[result->sample_count - 1] - result->sample_times[0]);
    if (parted == 0) {
        printf("The largest gap is %.6f m.\n", result->gaps[0].largest_distance);
        return;
    }
    printf("%12s %16s %14s %18s  %s\n", "parts at (s)", "largest gap (m)", "final gap (m)", "final angle (deg)",
           "body");
    for (size_t i = 0; i < parted && i < TABLE_ROWS; i++) {
        print_gap(result, &result->gaps[i]);
    }
    if (parted > TABLE_ROWS) {
        printf("and %zu more, which part later\n", parted - TABLE_ROWS);
    }
}

static exit_code compare(comparison *result, double seconds, const char *plot_path) {
    output_file plot;
    stage_print_warnings(&result->contenders[0].loaded);
    exit_code code = output_open(&plot, plot_path);
    if (code == CODE_OK) {
        code = comparison_run(result, seconds);
    }
    if (code == CODE_OK) {
        print_costs(result);
        print_gaps(result);
    }
    if (code == CODE_OK && plot.stream) {
        comparison_plot(result, plot.stream);
    }
    return output_close(&plot, code);
}

exit_code command_compare(int argc, char **argv) {
    stage_options scene = {0};
    text_list names = {0};
    const char *plot = NULL;
    double seconds = -1, metres = 0.05, degrees = 5;
    const command_option options[] = {
        {"seconds", "S", "how long to simulate (default: 5, or a built-in scene's own)", .number = &seconds},
        {"plot", "FILE.svg", "draw the gaps and the step times", .text = &plot},
        {"distance", "METRES", "the gap at which a body has parted ways (default: 0.05)", .number = &metres},
        {"angle", "DEGREES", "the same for its rotation (default: 5)", .number = &degrees},
        {"backend", "NAME", "use this backend, by name or path, instead of all; repeat it", .list = &names},
        STAGE_OPTIONS(scene)};
    const command_syntax syntax = {"compare SCENE [OPTION]...",
                                   "Simulates a scene on every backend. Says which bodies part ways, when and by how\n"
                                   "much, and what a step costs on each.",
                                   options,
                                   COUNT_OF(options),
                                   {&scene.scene}};
    exit_code code;
    backend_list backends;
    if (!command_parse(&syntax, argc, argv, &code) || (code = output_spare_scene(plot, scene.scene)) != CODE_OK ||
        (code = backends_open(&names, &backends)) != CODE_OK) {
        return code;
    }
    if (backends.count < 2) {
        return command_fail(CODE_USAGE, "a comparison needs two backends, and there is only %s; repeat --backend",
                            phy_backend_name(backends.items[0]));
    }
    comparison result = {.distance_tolerance = metres, .angle_tolerance = degrees / degrees_per_radian};
    code = comparison_open(&result, &scene, &backends);
    if (code == CODE_OK) {
        code = compare(&result, seconds, plot);
    }
    comparison_close(&result);
    return code;
}
