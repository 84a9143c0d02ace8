/* Picks the cases that the command asks for, and runs them as cmocka tests or for a report. */
#include "contract.h"

#include "capability_table.h"
#include "command.h"
#include "replay.h"
#include "topics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

enum {
    EXIT_USAGE = 2
};

typedef struct selected_case {
    char name[192];
    const test_case *test;
    bool is_mechanics;
} selected_case;

typedef struct selection {
    selected_case *cases;
    size_t count;
} selection;

#define TOPIC_ADDRESS(name) &name##_topic,
static const topic *const mechanics[] = {MECHANICS_TOPICS(TOPIC_ADDRESS)};
static const topic *const rules[] = {RULE_TOPICS(TOPIC_ADDRESS)};

static trial_tally total;

static size_t count_cases(const topic *const *topics, size_t topic_count) {
    size_t count = 0;
    for (size_t i = 0; i < topic_count; i++) {
        count += topics[i]->count;
    }
    return count;
}

static void select_cases(selection *selected, const topic *const *topics, size_t topic_count, bool is_mechanics) {
    const char *filter = current_command()->filter;
    for (size_t i = 0; i < topic_count; i++) {
        for (size_t j = 0; j < topics[i]->count; j++) {
            selected_case *next = &selected->cases[selected->count];
            next->test = &topics[i]->cases[j];
            next->is_mechanics = is_mechanics;
            snprintf(next->name, sizeof next->name, "%s/%s/%s", is_mechanics ? "mechanics" : "rules", topics[i]->name,
                     next->test->name);
            selected->count += !filter || strstr(next->name, filter);
        }
    }
}

static trial_tally run_selected(const selected_case *selected) {
    trial_plan plan = current_command()->plan;
    plan.may_crowd = selected->is_mechanics;
    plan.is_quiet = current_command()->what == ACTION_REPORT && !plan.is_verbose;
    forget_measurements();
    const clock_t start = clock();
    const trial_tally tally = run_trials(selected->test, &plan);
    if (plan.is_verbose) {
        fprintf(stderr, "  %.3f s of CPU for %s\n", (double)(clock() - start) / CLOCKS_PER_SEC, selected->name);
    }
    return tally;
}

static void run_as_test(void **state) {
    const trial_tally tally = run_selected(*state);
    total.passed += tally.passed;
    total.refused += tally.refused;
    total.failed += tally.failed;
    if (tally.failed > 0) {
        fail_msg("%u of %u trials failed", tally.failed, tally.passed + tally.refused + tally.failed);
    }
}

static int run_tests(const selection *selected) {
    const char *backend = phy_backend_name(current_command()->plan.subject.backend);
    struct CMUnitTest *tests = calloc(selected->count, sizeof *tests);
    if (!tests) {
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < selected->count; i++) {
        tests[i].name = selected->cases[i].name;
        tests[i].test_func = run_as_test;
        tests[i].initial_state = &selected->cases[i];
    }
    total = (trial_tally){0, 0, 0};
    const int failures = _cmocka_run_group_tests(backend, tests, selected->count, NULL, NULL);
    printf("%s: %u trials passed, %u were refused as declared, %u failed\n", backend, total.passed, total.refused,
           total.failed);
    free(tests);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void print_report(const selection *selected) {
    print_measurement_heading(phy_backend_name(current_command()->plan.subject.backend));
    for (size_t i = 0; i < selected->count; i++) {
        print_measurements(selected->cases[i].test->name, run_selected(&selected->cases[i]));
    }
}

static int act_on(const selection *selected) {
    const command *asked = current_command();
    if (selected->count == 0) {
        fprintf(stderr, "no case's name contains \"%s\"; see --list\n", asked->filter);
        return EXIT_USAGE;
    }
    if (asked->what == ACTION_TEST) {
        return run_tests(selected);
    }
    if (asked->what == ACTION_REPORT) {
        print_report(selected);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < selected->count; i++) {
        puts(selected->cases[i].name);
    }
    return EXIT_SUCCESS;
}

int contract_main(int argc, char **argv, const phy_backend *backend, const phy_backend_options *options,
                  contract_scope scope) {
    if (!parse_command(argc, argv, (test_subject){backend, options})) {
        return EXIT_USAGE;
    }
    const action what = current_command()->what;
    if (what == ACTION_HELP) {
        print_usage();
        return EXIT_SUCCESS;
    }
    if (what == ACTION_CAPABILITIES) {
        print_capability_table(current_command()->plan.subject);
        return EXIT_SUCCESS;
    }
    if (what == ACTION_REPLAY) {
        return run_trials(&replay_from_input, &current_command()->plan).passed == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    const size_t most = count_cases(mechanics, COUNT(mechanics)) + count_cases(rules, COUNT(rules));
    selection selected = {calloc(most, sizeof *selected.cases), 0};
    if (!selected.cases) {
        return EXIT_FAILURE;
    }
    if (what != ACTION_REPORT) {
        select_cases(&selected, rules, COUNT(rules), false);
    }
    if (what == ACTION_REPORT || scope == CONTRACT_EVERYTHING) {
        select_cases(&selected, mechanics, COUNT(mechanics), true);
    }
    const int status = act_on(&selected);
    free(selected.cases);
    return status;
}
