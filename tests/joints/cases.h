/* Runs cases like the contract's as cmocka tests, on the builtin backend. */
#ifndef TESTS_JOINTS_CASES_H
#define TESTS_JOINTS_CASES_H

#include "scene.h"

#include <physics/builtin.h>

/* The arguments may give a number of variations and then a seed. Returns the number of cases that failed. */
int run_cases_on_builtin(const test_case *cases, size_t count, int argc, char **argv);

#endif
