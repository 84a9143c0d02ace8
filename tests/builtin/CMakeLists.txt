physics_add_tests(NO_BACKENDS LINK physics::physics physics::builtin scenes)
