add_compile_definitions(IMAGES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
physics_add_tests(EACH_BACKEND LINK physics::physics xxHash::xxhash)

physics_add_program(write_sample_image SOURCES fuzz/write_sample.c LINK images_test_helpers)
target_include_directories(images_test_helpers PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

if(PHYSICS_SANITIZE MATCHES "fuzzer")
    physics_add_program(fuzz_image SOURCES fuzz/fuzz_image.c LINK images_test_helpers)
    target_link_options(fuzz_image PRIVATE -fsanitize=fuzzer)
    # Clang brings in the sanitizers' C++ support, which the Bullet backend calls, only when it links as C++.
    set_target_properties(fuzz_image write_sample_image PROPERTIES LINKER_LANGUAGE CXX)
endif()
