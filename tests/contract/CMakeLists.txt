# The cases are a library, so that a backend's own tests can run them under other options: see contract.h.
file(GLOB cases CONFIGURE_DEPENDS *.c mechanics/*.c rules/*.c)
list(FILTER cases EXCLUDE REGEX "/main\\.c$")
add_library(physics_contract_cases STATIC ${cases})
target_include_directories(physics_contract_cases PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(physics_contract_cases PUBLIC physics_test_support Threads::Threads)

physics_add_program(physics-contract INSTALL SOURCES main.c LINK physics_contract_cases)

# Sanitizers look for faults in the paths taken, which one variation of each case covers.
set(depth "")
if(PHYSICS_SANITIZE)
    set(depth --variations 1)
endif()
physics_add_backend_tests(contract physics-contract ${depth})

get_property(backends GLOBAL PROPERTY PHYSICS_BACKENDS)
if(backends STREQUAL "bullet;mujoco")
    physics_add_test(contract.swap_to_mujoco physics-contract bullet rules/swapping/ --other mujoco)
    physics_add_test(contract.swap_to_bullet physics-contract mujoco rules/swapping/ --other bullet)
    add_test(NAME contract.capability_table
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tables" check "$<TARGET_FILE_DIR:physics-contract>")
endif()

# The suite's own tests, for which any one backend serves.
if(backends)
    list(GET backends 0 backend)
    physics_add_program(altered-contract SOURCES altered/altered.c LINK physics_contract_cases)
    physics_add_test(contract.passes_a_small_backend altered-contract declares-little / ${backend})
    foreach(pair IN ITEMS ignores-friction:mechanics/friction/ ignores-locks:rules/bodies/ drops-contacts:rules/events/)
        string(REPLACE ":" ";" arguments ${pair})
        list(GET arguments 0 flaw)
        physics_add_test(contract.catches_one_that_${flaw} altered-contract ${arguments} ${backend})
        set_tests_properties(contract.catches_one_that_${flaw} PROPERTIES PASS_REGULAR_EXPRESSION "trials failed")
    endforeach()
endif()
