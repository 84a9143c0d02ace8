# Most packages of xxHash ship no CMake files.
include("${CMAKE_CURRENT_LIST_DIR}/PhysicsPlainPackage.cmake")
physics_find_plain(xxHash xxhash.h xxhash xxHash::xxhash)
