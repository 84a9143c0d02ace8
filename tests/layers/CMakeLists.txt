if(UNIX)
    add_test(NAME layers.sources COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${PROJECT_SOURCE_DIR}/src")
    add_test(NAME layers.catches_faults COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_check")
endif()
