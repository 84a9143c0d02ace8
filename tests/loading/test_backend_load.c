#include <physics/physics.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const char *backend_name;

static void assert_refused(const char *name_or_path, const char *reason) {
    phy_clear_error();
    assert_null(phy_backend_load(name_or_path));
    assert_int_not_equal(phy_last_error().status, PHY_OK);
    if (!strstr(phy_last_error().message, reason)) {
        fail_msg("\"%s\" does not say \"%s\"", phy_last_error().message, reason);
    }
}

static int clear_search_path(void **state) {
    (void)state;
    return unsetenv("PHYSICS_BACKEND_PATH");
}

static void a_name_and_a_path_give_the_same_backend_from_any_working_folder(void **state) {
    (void)state;
    assert_int_equal(chdir("/"), 0);
    const phy_backend *backend = phy_backend_load(backend_name);
    assert_non_null(backend);
    assert_string_equal(phy_backend_name(backend), backend_name);

    char path[4096];
    snprintf(path, sizeof path, BACKEND_FOLDER "/libphysics_%s" SUFFIX, backend_name);
    assert_ptr_equal(phy_backend_load(path), backend);
}

static void an_unknown_name_is_refused_with_the_places_that_were_tried(void **state) {
    (void)state;
    assert_refused("havok", "no libphysics_havok" SUFFIX " in /");
    assert_refused("havok", "PHYSICS_BACKEND_PATH (not set)");
}

/* An impostor's refusal shows that it was found. */
static void every_folder_of_the_search_path_is_tried(void **state) {
    (void)state;
    setenv("PHYSICS_BACKEND_PATH", BACKEND_FOLDER "/missing::" IMPOSTOR_FOLDER "/:", 1);
    assert_refused("no_entry", "does not export phy_backend_entry");
}

static void the_working_folder_is_never_searched(void **state) {
    (void)state;
    assert_int_equal(chdir(IMPOSTOR_FOLDER), 0);
    assert_refused("no_entry", "there is no libphysics_no_entry");
    setenv("PHYSICS_BACKEND_PATH", ":.:", 1);
    assert_refused("no_entry", "there is no libphysics_no_entry");
    assert_refused("./libphysics_no_entry" SUFFIX, "does not export");
}

static void a_file_that_is_not_a_backend_is_refused_with_the_reason(void **state) {
    (void)state;
    assert_refused(IMPOSTOR_FOLDER "/missing" SUFFIX, "cannot be loaded");
    assert_refused(NOT_A_LIBRARY, "cannot be loaded");
    assert_refused(IMPOSTOR_FOLDER "/libphysics_null_entry" SUFFIX, "returned NULL");
    assert_refused(IMPOSTOR_FOLDER "/libphysics_future" SUFFIX, "9999");
}

static void text_that_is_neither_a_name_nor_a_path_is_refused(void **state) {
    (void)state;
    char long_name[10000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    assert_refused(NULL, "NULL");
    assert_refused("", "a name is");
    assert_refused("%s%n", "\"%s%n\"");
    assert_refused("libphysics_bullet.so", "a path has a slash");
    assert_refused(long_name, "a name is");
}

int main(int argc, char **argv) {
    backend_name = argc > 1 ? argv[1] : "builtin";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_name_and_a_path_give_the_same_backend_from_any_working_folder, clear_search_path),
        cmocka_unit_test_setup(an_unknown_name_is_refused_with_the_places_that_were_tried, clear_search_path),
        cmocka_unit_test_setup(every_folder_of_the_search_path_is_tried, clear_search_path),
        cmocka_unit_test_setup(the_working_folder_is_never_searched, clear_search_path),
        cmocka_unit_test_setup(a_file_that_is_not_a_backend_is_refused_with_the_reason, clear_search_path),
        cmocka_unit_test_setup(text_that_is_neither_a_name_nor_a_path_is_refused, clear_search_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
