add_compile_definitions(KIT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
physics_add_tests(EACH_BACKEND LINK physics_test_support scenes Threads::Threads)
