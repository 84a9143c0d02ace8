#include "cases.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

static trial_plan plan;

static void run_case(void **state) {
    assert_int_equal(run_trials(*state, &plan).failed, 0);
}

int run_cases_on_builtin(const test_case *cases, size_t count, int argc, char **argv) {
    plan = (trial_plan){.subject = {phy_backend_builtin(), NULL},
                        .variations = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0,
                        .seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1,
                        .only = -1};
    int failed = 0;
    for (size_t i = 0; i < count; i++) {
        const struct CMUnitTest test[] = {
            {.name = cases[i].name, .test_func = run_case, .initial_state = (void *)&cases[i]}};
        failed += cmocka_run_group_tests(test, NULL, NULL);
    }
    return failed;
}
