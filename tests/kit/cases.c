#include "cases.h"

#include "measure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    MAX_CASES = 32
};

static trial_plan plan = {.seed = 1, .only = -1};
static bool prints_figures;

static void run_case(void **state) {
    const test_case *test = *state;
    forget_measurements();
    const trial_tally tally = run_trials(test, &plan);
    if (prints_figures) {
        print_measurements(test->name, tally);
    }
    assert_int_equal(tally.failed, 0);
}

int run_cases(int argc, char **argv, const test_case *cases, size_t count, bool with_figures) {
    prints_figures = with_figures;
    plan.subject.backend = phy_backend_load(argc > 1 ? argv[1] : NULL);
    if (!plan.subject.backend || count > MAX_CASES) {
        fprintf(stderr, "%s\n", plan.subject.backend ? "too many cases" : phy_last_error().message);
        return EXIT_FAILURE;
    }
    plan.variations = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0;
    test_case chosen[MAX_CASES];
    struct CMUnitTest tests[MAX_CASES];
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (argc <= 3 || strstr(cases[i].name, argv[3])) {
            chosen[chosen_count] = cases[i];
            tests[chosen_count] = (struct CMUnitTest){cases[i].name, run_case, NULL, NULL, &chosen[chosen_count]};
            chosen_count++;
        }
    }
    return _cmocka_run_group_tests(argv[1], tests, chosen_count, NULL, NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
