#include "cases.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

static trial_tally total;

static void run_as_test(void **state) {
    const planned_case *planned = *state;
    forget_measurements();
    const clock_t start = clock();
    const trial_tally tally = run_trials(planned->test, &planned->plan);
    if (planned->plan.is_verbose) {
        fprintf(stderr, "  %.3f s of CPU for %s\n", (double)(clock() - start) / CLOCKS_PER_SEC, planned->name);
    }
    if (planned->prints_figures) {
        print_measurements(planned->test->name, tally);
    }
    total.passed += tally.passed;
    total.refused += tally.refused;
    total.failed += tally.failed;
    if (tally.failed > 0) {
        fail_msg("%u of %u trials failed", tally.failed, tally.passed + tally.refused + tally.failed);
    }
}

int run_planned_cases(planned_case *cases, size_t count) {
    const char *backend = phy_backend_name(cases[0].plan.subject.backend);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    if (!tests) {
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < count; i++) {
        tests[i] = (struct CMUnitTest){.name = cases[i].name, .test_func = run_as_test, .initial_state = &cases[i]};
    }
    total = (trial_tally){0, 0, 0};
    const int failures = _cmocka_run_group_tests(backend, tests, count, NULL, NULL);
    printf("%s: %u trials passed, %u were refused as declared, %u failed\n", backend, total.passed, total.refused,
           total.failed);
    free(tests);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_cases(const phy_backend *backend, int argc, char **argv, const test_case *cases, size_t count,
              bool prints_figures) {
    const int first = backend ? 1 : 2; /* of the optional arguments */
    trial_plan plan = {.seed = 1, .only = -1};
    plan.subject.backend = backend ? backend : phy_backend_load(argv[1]);
    plan.variations = argc > first ? (unsigned)strtoul(argv[first], NULL, 10) : 0;
    if (!plan.subject.backend) {
        fprintf(stderr, "%s\n", phy_last_error().message);
        return EXIT_FAILURE;
    }
    planned_case *chosen = calloc(count, sizeof *chosen);
    size_t chosen_count = 0;
    for (size_t i = 0; chosen && i < count; i++) {
        if (argc <= first + 1 || strstr(cases[i].name, argv[first + 1])) {
            planned_case *next = &chosen[chosen_count++];
            *next = (planned_case){.test = &cases[i], .plan = plan, .prints_figures = prints_figures};
            snprintf(next->name, sizeof next->name, "%s", cases[i].name);
        }
    }
    if (chosen_count == 0) {
        fputs("there is no such case\n", stderr);
    }
    const int status = chosen_count > 0 ? run_planned_cases(chosen, chosen_count) : EXIT_FAILURE;
    free(chosen);
    return status;
}
