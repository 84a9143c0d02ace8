# Each file is a program that takes a backend's name and fails if it misses its figures, so each is also a test.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET physics::decompose)
    list(FILTER sources EXCLUDE REGEX "/decomposition\\.c$")
endif()

foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    physics_add_program(example_${name} SOURCES "${source}" LINK physics::physics)
    physics_add_backend_tests(example.${name} example_${name})
endforeach()

get_property(backends GLOBAL PROPERTY PHYSICS_BACKENDS)
if(PHYSICS_TESTS)
    list(TRANSFORM backends PREPEND example.worker. OUTPUT_VARIABLE timed_tests)
    set_tests_properties(${timed_tests} PROPERTIES RUN_SERIAL ON) # it measures a frame rate by the clock
endif()
if(TARGET example_decomposition)
    target_link_libraries(example_decomposition PRIVATE physics::decompose)
endif()
physics_add_test(example.character.all example_character ${backends})
physics_add_test(example.car.all example_car ${backends})
physics_add_test(example.vehicle.all example_vehicle ${backends})

# The game is a project of its own, which tests/package/run also builds against an install.
add_subdirectory(game)
add_dependencies(game physics_backends)
physics_add_backend_tests(example.game game --headless --replay "${CMAKE_CURRENT_SOURCE_DIR}/game/win.keys" --backend)
