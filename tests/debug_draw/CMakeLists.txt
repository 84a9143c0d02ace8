physics_add_tests(EACH_BACKEND LINK physics::physics)
