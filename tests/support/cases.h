/* Running cases as cmocka tests. */
#ifndef SUPPORT_CASES_H
#define SUPPORT_CASES_H

#include "measure.h"
#include "scene.h"

typedef struct planned_case {
    char name[192];
    const test_case *test;
    trial_plan plan;
    bool prints_figures; /* the worst of what it measured, as rows of a table */
} planned_case;

/* Runs at least one case, prints how many trials passed, and returns an exit status. */
int run_planned_cases(planned_case *cases, size_t count);

/* The body of a test program. Usage: PROGRAM BACKEND [VARIATIONS [PART_OF_A_NAME]], without BACKEND if `backend` is
 * not NULL. */
int run_cases(const phy_backend *backend, int argc, char **argv, const test_case *cases, size_t count,
              bool prints_figures);

#define MAIN(...) MAIN_WITH(NULL, false, __VA_ARGS__)
#define MEASURING_MAIN(...) MAIN_WITH(NULL, true, __VA_ARGS__)
#define MAIN_WITH(backend, figures, ...)                                                                               \
    int main(int argc, char **argv) {                                                                                  \
        static const test_case cases[] = {__VA_ARGS__};                                                                \
        return run_cases(backend, argc, argv, cases, COUNT(cases), figures);                                           \
    }

#endif
