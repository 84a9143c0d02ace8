physics_needs("the decomposition tests" physics::decompose)
physics_add_tests(NO_BACKENDS LINK physics::decompose)
