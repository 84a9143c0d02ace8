#include "cases.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST_CASES = 32
};

static trial_plan plan = {.seed = 1, .only = -1};

static void run_case(void **state) {
    const trial_tally tally = run_trials(*state, &plan);
    assert_int_equal(tally.failed + tally.refused, 0);
}

int run_cases(const test_case *cases, size_t count, int argc, char **argv) {
    plan.subject.backend = phy_backend_mujoco();
    plan.is_verbose = argc > 1;
    plan.variations = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    struct CMUnitTest tests[MOST_CASES] = {{0}};
    for (size_t i = 0; i < count && i < MOST_CASES; i++) {
        tests[i] =
            (struct CMUnitTest){.name = cases[i].name, .test_func = run_case, .initial_state = (void *)&cases[i]};
    }
    return count <= MOST_CASES && _cmocka_run_group_tests("mujoco", tests, count, NULL, NULL) == 0 ? EXIT_SUCCESS
                                                                                                   : EXIT_FAILURE;
}

phy_body add_bar(phy_world *world, phy_vec3 from, phy_vec3 to, float mass) {
    const float length = phy_vec3_distance(from, to);
    return ADD(world, .shape = box(0.45f * length, 0.1f * length, 0.06f * length), .mass = mass,
               .at = phy_vec3_lerp(from, to, 0.5f), .restless = true,
               .turn = phy_quat_between(X_AXIS, phy_vec3_normalize(phy_vec3_sub(to, from))));
}
