/* Prints the benchmark's table in Markdown. Usage: bench [NAME...]; with no name, all of it. */
#include "benchmarks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*run)(void);
} others[] = {
    {"joint-gap", bench_joint_gap},
    {"rays", bench_rays},
    {"mesh-build", bench_mesh_build},
    {"save", bench_save},
    {"dancer", bench_dancer},
    {"vehicles", bench_vehicles},
    {"water", bench_water},
    {"threads", bench_threads},
    {"scale-awake", bench_scale_awake},
    {"scale-asleep", bench_scale_asleep},
    {"core-share", bench_core_share},
    {"contact-callbacks", bench_contact_callbacks},
    {"allocations", bench_allocations},
    {"mujoco-threads", bench_mujoco_threads},
    {"mujoco-spawn", bench_mujoco_spawn},
    {"mujoco-respawn", bench_mujoco_respawn},
    {"mujoco-save", bench_mujoco_save},
    {"mujoco-dancer", bench_mujoco_dancer},
    {"mujoco-allocations", bench_mujoco_allocations},
};

/* The benchmarks are numbered from 0, the duels first. */
static size_t duel_count(void) {
    size_t count = 0;
    while (bench_duels[count].name) {
        ++count;
    }
    return count;
}

static size_t benchmark_count(void) {
    return duel_count() + sizeof others / sizeof others[0];
}

static const char *benchmark_name(size_t number) {
    return number < duel_count() ? bench_duels[number].name : others[number - duel_count()].name;
}

static void run_benchmark(size_t number) {
    if (number < duel_count()) {
        bench_run_duel(&bench_duels[number]);
    } else {
        others[number - duel_count()].run();
    }
}

/* Returns benchmark_count() for an unknown name. */
static size_t find_benchmark(const char *name) {
    size_t number = 0;
    while (number < benchmark_count() && strcmp(benchmark_name(number), name) != 0) {
        ++number;
    }
    return number;
}

static void print_usage(FILE *stream) {
    fputs("Usage: bench [NAME...]\nWith no name it runs them all, which takes some minutes. The names are:\n", stream);
    for (size_t number = 0; number < benchmark_count(); ++number) {
        fprintf(stream, "  %s\n", benchmark_name(number));
    }
}

int main(int argc, char **argv) {
    for (int argument = 1; argument < argc; ++argument) {
        if (strcmp(argv[argument], "--help") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
        if (find_benchmark(argv[argument]) == benchmark_count()) {
            fprintf(stderr, "bench: there is no benchmark \"%s\"\n", argv[argument]);
            print_usage(stderr);
            return EXIT_FAILURE;
        }
    }

    bench_report_header();
    const size_t count = argc > 1 ? (size_t)argc - 1 : benchmark_count();
    for (size_t index = 0; index < count; ++index) {
        run_benchmark(argc > 1 ? find_benchmark(argv[index + 1]) : index);
    }

    /* A missed target may be the machine's doing, so only a wrong result is a failure. */
    printf("\nTargets missed: %d. Wrong results: %d.\n", bench_miss_count(), bench_fault_count());
    return bench_fault_count() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
