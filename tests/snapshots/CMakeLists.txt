add_compile_definitions(SNAPSHOTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
physics_add_tests(EACH_BACKEND LINK physics::physics xxHash::xxhash)

physics_add_program(write_sample_snapshot SOURCES fuzz/write_sample.c LINK snapshots_test_helpers)
target_include_directories(snapshots_test_helpers PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

if(PHYSICS_SANITIZE MATCHES "fuzzer")
    physics_add_program(fuzz_snapshot SOURCES fuzz/fuzz_snapshot.c LINK snapshots_test_helpers)
    target_link_options(fuzz_snapshot PRIVATE -fsanitize=fuzzer)
    # Clang brings in the sanitizers' C++ support, which backends call, only when it links as C++.
    set_target_properties(fuzz_snapshot write_sample_snapshot PROPERTIES LINKER_LANGUAGE CXX)
endif()
