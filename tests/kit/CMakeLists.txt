physics_add_tests(EACH_BACKEND LINK physics_test_support scenes Threads::Threads)
