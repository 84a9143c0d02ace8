# Debian's package ships no CMake files.
include("${CMAKE_CURRENT_LIST_DIR}/PhysicsPlainPackage.cmake")
physics_find_plain(Jansson jansson.h jansson Jansson::Jansson)
