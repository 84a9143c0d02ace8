physics_add_tests(NO_BACKENDS LINK physics_test_support physics::builtin scenes)

# Under a sanitizer the scenes run a third as long, in which their bodies still land.
target_compile_definitions(test_builtin_lanes_and_threads PRIVATE SHORTENING=$<IF:$<BOOL:${PHYSICS_SANITIZE}>,3,1>)
