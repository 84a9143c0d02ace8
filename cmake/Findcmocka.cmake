# Debian's package defines no target.
include("${CMAKE_CURRENT_LIST_DIR}/PhysicsPlainPackage.cmake")
physics_find_plain(cmocka cmocka.h cmocka cmocka::cmocka)
