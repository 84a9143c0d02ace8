/* Runs a file's cases as cmocka tests. Usage: PROGRAM BACKEND [VARIATIONS [PART_OF_A_NAME]] */
#ifndef KIT_CASES_H
#define KIT_CASES_H

#include "scene.h"

int run_cases(int argc, char **argv, const test_case *cases, size_t count);

#define MAIN(...)                                                                                                      \
    int main(int argc, char **argv) {                                                                                  \
        static const test_case cases[] = {__VA_ARGS__};                                                                \
        return run_cases(argc, argv, cases, COUNT(cases));                                                             \
    }

#endif
