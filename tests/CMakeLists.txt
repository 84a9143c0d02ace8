physics_needs("the tests" cmocka::cmocka)
include_directories(.)
physics_add_folders(*)
