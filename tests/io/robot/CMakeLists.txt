physics_needs("the robot loader's tests" physics::robot)
physics_add_tests(EACH_BACKEND LINK physics::robot io_test_files)
