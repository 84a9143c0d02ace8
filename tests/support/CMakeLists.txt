physics_add_helper(physics_test_support LINK physics::physics cmocka::cmocka)
