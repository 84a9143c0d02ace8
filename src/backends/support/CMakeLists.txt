# What backends share. They do not link the core, so each takes these objects in.
physics_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}")
add_library(physics_backend_support OBJECT ${sources} "${PROJECT_SOURCE_DIR}/src/base/memory.c")
target_include_directories(physics_backend_support PUBLIC "${PHYSICS_INCLUDE_DIR}" "${PROJECT_SOURCE_DIR}/src")
if(NOT BUILD_SHARED_LIBS)
    target_compile_definitions(physics_backend_support PUBLIC PHY_STATIC_LIBRARY)
endif()
