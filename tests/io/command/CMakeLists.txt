physics_needs("the command's tests" physics_command)
add_compile_definitions(PHYSICS_COMMAND="$<TARGET_FILE:physics_command>" PHYSICS_EXPORTS=$<TARGET_EXISTS:physics::mujoco>)
physics_add_tests(EACH_BACKEND LINK Jansson::Jansson io_test_files)
add_dependencies(test_command_line physics_command)
