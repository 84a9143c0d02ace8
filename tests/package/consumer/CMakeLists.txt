# A game's own project. tests/package/run copies it out of the checkout, with examples/hello.c, and builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(PHYSICS_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(physics GIT_REPOSITORY "${PHYSICS_GIT_URL}" GIT_TAG "${PHYSICS_GIT_TAG}")
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}") # puts the loadable backends beside the programs
    FetchContent_MakeAvailable(physics)
else()
    find_package(physics 0.1 REQUIRED COMPONENTS builtin bullet mujoco) # an earlier version must be accepted
endif()

enable_testing()

add_executable(linked linked.cpp)
target_link_libraries(linked PRIVATE physics::physics physics::builtin physics::bullet physics::mujoco)
add_test(NAME linked COMMAND linked)

add_executable(loaders loaders.c)
target_link_libraries(loaders PRIVATE physics::gltf physics::robot)
add_test(NAME loaders COMMAND loaders)

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE physics::physics)

# A static core looks for backends beside the program, and an install's have not been copied there.
get_target_property(type physics::physics TYPE)
if(type STREQUAL "SHARED_LIBRARY" OR PHYSICS_GIT_URL)
    foreach(backend IN ITEMS builtin bullet mujoco)
        add_test(NAME hello.${backend} COMMAND hello ${backend})
    endforeach()
endif()
