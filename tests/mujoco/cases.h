/* Runs cases of the test support library on the MuJoCo backend. */
#ifndef MUJOCO_TESTS_CASES_H
#define MUJOCO_TESTS_CASES_H

#include "measure.h"
#include "scene.h"

#include <physics/mujoco.h>

/* Returns an exit status. With an argument, that many variations run and every measurement is printed. */
int run_cases(const test_case *cases, size_t count, int argc, char **argv);

/* A bar that reaches nearly from one point to the other. */
phy_body add_bar(phy_world *world, phy_vec3 from, phy_vec3 to, float mass);

#endif
