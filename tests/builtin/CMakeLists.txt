physics_add_tests(NO_BACKENDS LINK physics_test_support physics::builtin scenes)
