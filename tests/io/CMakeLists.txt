add_library(io_test_files STATIC files.c)
target_include_directories(io_test_files PUBLIC .)
target_link_libraries(io_test_files PUBLIC physics_test_support)
physics_add_folders(*)
