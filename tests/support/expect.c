#include "expect.h"

#include <inttypes.h>
#include <string.h>

float angle_between(phy_quat a, phy_quat b) {
    return phy_vec3_length(phy_quat_to_rotation_vector(phy_quat_multiply(b, phy_quat_inverse(a))));
}

void check_equal(source_place place, uint64_t actual, uint64_t expected) {
    if (actual != expected) {
        trial_fail(place.file, place.line, "%s is %" PRIu64 ", not %" PRIu64, place.expression, actual, expected);
    }
}

void check_text(source_place place, const char *actual, const char *expected) {
    if (!actual || strcmp(actual, expected) != 0) {
        trial_fail(place.file, place.line, "%s is \"%s\", not \"%s\"", place.expression, actual ? actual : "(NULL)",
                   expected);
    }
}

void check_between(source_place place, double actual, double least, double most) {
    if (!(actual >= least && actual <= most)) {
        trial_fail(place.file, place.line, "%s is %.7g, not from %.7g to %.7g", place.expression, actual, least, most);
    }
}

void check_near(source_place place, double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance)) {
        trial_fail(place.file, place.line, "%s is %.7g, not %.7g within %.3g", place.expression, actual, expected,
                   tolerance);
    }
}

void check_vector(source_place place, phy_vec3 actual, phy_vec3 expected, float tolerance) {
    if (!(phy_vec3_distance(actual, expected) <= tolerance)) {
        trial_fail(place.file, place.line, "%s is (%g %g %g), not (%g %g %g) within %.3g", place.expression, actual.x,
                   actual.y, actual.z, expected.x, expected.y, expected.z, tolerance);
    }
}

void check_pose(source_place place, phy_pose actual, phy_pose expected, float tolerance) {
    check_vector(place, actual.position, expected.position, tolerance);
    const float angle = angle_between(actual.rotation, expected.rotation);
    if (!(angle <= tolerance)) {
        trial_fail(place.file, place.line, "%s is turned %g rad from where it should be", place.expression, angle);
    }
}

void check_status(source_place place, phy_status actual, phy_status expected) {
    if (actual != expected) {
        trial_fail(place.file, place.line, "%s gave \"%s\", not \"%s\": %s", place.expression, phy_status_name(actual),
                   phy_status_name(expected), actual == PHY_OK ? "no error" : phy_last_error().message);
    }
    if (expected != PHY_OK && (phy_last_error().status != expected || !*phy_last_error().message)) {
        trial_fail(place.file, place.line, "%s did not record its error", place.expression);
    }
}

void check_failure(source_place place, bool has_failed, phy_status expected) {
    if (!has_failed) {
        trial_fail(place.file, place.line, "%s is false: the call was not refused", place.expression);
    }
    check_status(place, phy_last_error().status, expected);
}

void check_message(source_place place, const char *text) {
    if (!strstr(phy_last_error().message, text)) {
        trial_fail(place.file, place.line, "the message \"%s\" does not say \"%s\"", phy_last_error().message, text);
    }
}
