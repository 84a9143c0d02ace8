physics_needs("the tests" cmocka::cmocka)
physics_add_folders(*)
