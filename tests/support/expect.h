/* Checks inside a trial. One that fails prints the values and the trial's parameters, and ends the trial. */
#ifndef SUPPORT_EXPECT_H
#define SUPPORT_EXPECT_H

#include "trial.h"

typedef struct source_place {
    const char *file;
    int line;
    const char *expression;
} source_place;

#define PLACE(expression) ((source_place){__FILE__, __LINE__, expression})

#define expect(condition) ((condition) ? (void)0 : trial_fail(__FILE__, __LINE__, "%s is false", #condition))
#define expect_equal(actual, expected) check_equal(PLACE(#actual), (uint64_t)(actual), (uint64_t)(expected))
#define expect_same(actual, expected) check_equal(PLACE(#actual), (actual).id, (expected).id) /* handles */
#define expect_text(actual, expected) check_text(PLACE(#actual), actual, expected)
#define expect_between(actual, least, most) check_between(PLACE(#actual), actual, least, most)
#define expect_below(actual, most) check_between(PLACE(#actual), actual, -INFINITY, most)
#define expect_above(actual, least) check_between(PLACE(#actual), actual, least, INFINITY)
#define expect_near(actual, expected, tolerance) check_near(PLACE(#actual), actual, expected, tolerance)
#define expect_vector(actual, expected, tolerance) check_vector(PLACE(#actual), actual, expected, tolerance)
#define expect_pose(actual, expected, tolerance) check_pose(PLACE(#actual), actual, expected, tolerance)

/* For calls that return a status. */
#define expect_ok(call) check_status(PLACE(#call), call, PHY_OK)
#define expect_status(call, status) (phy_clear_error(), check_status(PLACE(#call), call, status))

/* For calls that return something else: `has_failed` makes the call, and tests for its failure value. */
#define expect_failure(has_failed, status) (phy_clear_error(), check_failure(PLACE(#has_failed), has_failed, status))

/* The last error's message contains this text. */
#define expect_message(text) check_message(PLACE(#text), text)

void check_equal(source_place place, uint64_t actual, uint64_t expected);
void check_text(source_place place, const char *actual, const char *expected);
void check_between(source_place place, double actual, double least, double most);
void check_near(source_place place, double actual, double expected, double tolerance);
void check_vector(source_place place, phy_vec3 actual, phy_vec3 expected, float tolerance);
void check_pose(source_place place, phy_pose actual, phy_pose expected, float tolerance); /* in m and in rad */
void check_status(source_place place, phy_status actual, phy_status expected);
void check_failure(source_place place, bool has_failed, phy_status expected);
void check_message(source_place place, const char *text);

/* The angle of the turn from one rotation to the other. */
float angle_between(phy_quat a, phy_quat b);

#endif
