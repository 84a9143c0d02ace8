physics_add_tests(EACH_BACKEND LINK physics::physics xxHash::xxhash Threads::Threads)
# Among the longest, so it starts first. A sanitizer makes each call several times as slow.
set_tests_properties(trust.random_calls.builtin PROPERTIES COST 100)
set(calls 20000)
if(PHYSICS_SANITIZE)
    set(calls 6000)
endif()
target_compile_definitions(test_trust_random_calls PRIVATE DEFAULT_CALLS=${calls})

if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    add_test(NAME trust.every_function_is_called
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/uncalled" "${CMAKE_NM}" "$<TARGET_FILE:physics>"
                     "$<TARGET_FILE:test_trust_random_calls>")
endif()
