# conda's own CMake files ask for Vulkan's headers, which the viewer has no use for. The header that is looked for here is
# there only if the library was built with its GLFW backend.
include("${CMAKE_CURRENT_LIST_DIR}/PhysicsPlainPackage.cmake")
physics_find_plain(imgui imgui_impl_glfw.h imgui imgui::imgui)
