physics_add_tests(NO_BACKENDS LINK physics_test_support physics::builtin scenes)

# Under a sanitizer the scenes run a third as long, in which their bodies still land.
set(shortening 1)
if(PHYSICS_SANITIZE)
    set(shortening 3)
endif()
target_compile_definitions(test_builtin_lanes_and_threads PRIVATE SHORTENING=${shortening})
