/* Picks the cases that the command asks for, and runs them as cmocka tests or for a report. */
#include "contract.h"

#include "capability_table.h"
#include "cases.h"
#include "command.h"
#include "replay.h"
#include "topics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

typedef struct selection {
    planned_case *cases;
    size_t count;
} selection;

#define TOPIC_ADDRESS(name) &name##_topic,
static const topic *const mechanics[] = {MECHANICS_TOPICS(TOPIC_ADDRESS)};
static const topic *const rules[] = {RULE_TOPICS(TOPIC_ADDRESS)};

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
            planned_case *next = &selected->cases[selected->count];
            next->test = &topics[i]->cases[j];
            next->plan = current_command()->plan;
            next->plan.may_crowd = is_mechanics;
            next->plan.is_quiet = current_command()->what == ACTION_REPORT && !next->plan.is_verbose;
            snprintf(next->name, sizeof next->name, "%s/%s/%s", is_mechanics ? "mechanics" : "rules", topics[i]->name,
                     next->test->name);
            selected->count += !filter || strstr(next->name, filter);
        }
    }
}

static void print_report(const selection *selected) {
    print_measurement_heading(phy_backend_name(current_command()->plan.subject.backend));
    for (size_t i = 0; i < selected->count; i++) {
        const planned_case *next = &selected->cases[i];
        print_measurements(next->test->name, run_trials(next->test, &next->plan));
    }
}

static int act_on(const selection *selected) {
    const command *asked = current_command();
    if (selected->count == 0) {
        fprintf(stderr, "no case's name contains \"%s\"; see --list\n", asked->filter);
        return EXIT_USAGE;
    }
    if (asked->what == ACTION_TEST) {
        return run_planned_cases(selected->cases, selected->count);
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

int contract_main(int argc, char **argv, const phy_backend *backend, const phy_backend_options *options) {
    return contract_main_after(0, argc, argv, backend, options);
}

int contract_main_after(int own_count, int argc, char **argv, const phy_backend *backend,
                        const phy_backend_options *options) {
    if (!parse_command(own_count, argc, argv, (test_subject){backend, options})) {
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
    if (what == ACTION_REPORT || !options || phy_backend_capabilities(backend, options).accuracy != PHY_ACCURACY_NONE) {
        select_cases(&selected, mechanics, COUNT(mechanics), true);
    }
    const int status = act_on(&selected);
    free(selected.cases);
    return status;
}
