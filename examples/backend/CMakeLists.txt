cmake_minimum_required(VERSION 3.21)
project(marbles LANGUAGES C)

find_package(physics REQUIRED)

# A backend needs the headers alone: it calls nothing in libphysics, so it does not link it.
add_library(physics_marbles MODULE backend.c contacts.c solver.c)
target_include_directories(physics_marbles PRIVATE "$<TARGET_PROPERTY:physics::physics,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(physics_marbles PRIVATE PHY_BUILDING)
target_link_libraries(physics_marbles PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:m>)
set_target_properties(physics_marbles PROPERTIES PREFIX lib SUFFIX ${CMAKE_SHARED_LIBRARY_SUFFIX} C_STANDARD 17
                                                 C_VISIBILITY_PRESET hidden)
