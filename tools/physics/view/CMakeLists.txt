physics_needs("the viewer" glfw OpenGL::GL PNG::PNG imgui::imgui)
physics_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}")
target_sources(physics_command PRIVATE ${sources})
target_compile_definitions(physics_command PRIVATE PHYSICS_HAS_VIEW)
# OpenGL gives its headers alone. GLFW finds its functions when a window opens.
target_include_directories(physics_command SYSTEM PRIVATE "${OPENGL_INCLUDE_DIR}")
target_link_libraries(physics_command PRIVATE glfw PNG::PNG imgui::imgui)
if(PHYSICS_SANITIZE AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # conda's Dear ImGui brings an SDL2 that opens SDL3 by name. A sanitizer's dlopen follows RPATH, but not RUNPATH.
    target_link_options(physics_command PRIVATE "LINKER:--disable-new-dtags")
endif()
