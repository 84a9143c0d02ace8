/* Runs a file's cases as cmocka tests. Usage: PROGRAM BACKEND [VARIATIONS [PART_OF_A_NAME]] */
#ifndef KIT_CASES_H
#define KIT_CASES_H

#include "scene.h"

/* `with_figures` prints the worst of what each case measured. */
int run_cases(int argc, char **argv, const test_case *cases, size_t count, bool with_figures);

#define MAIN(...) MAIN_WITH(false, __VA_ARGS__)
#define MEASURING_MAIN(...) MAIN_WITH(true, __VA_ARGS__)
#define MAIN_WITH(figures, ...)                                                                                        \
    int main(int argc, char **argv) {                                                                                  \
        static const test_case cases[] = {__VA_ARGS__};                                                                \
        return run_cases(argc, argv, cases, COUNT(cases), figures);                                                    \
    }

#endif
