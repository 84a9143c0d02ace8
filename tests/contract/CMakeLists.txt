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
foreach(from IN LISTS backends)
    foreach(to IN LISTS backends)
        if(NOT from STREQUAL to)
            physics_add_test(contract.swap.${from}_to_${to} physics-contract ${from} rules/swapping/ --other ${to})
        endif()
    endforeach()
endforeach()
if(backends STREQUAL "builtin;bullet;mujoco")
    add_test(NAME contract.capability_table
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tables" check "$<TARGET_FILE_DIR:physics-contract>")
endif()

# The example backend declares little, and must pass by the refusal of the rest.
file(GLOB marbles "${PROJECT_SOURCE_DIR}/examples/backend/*.c")
add_library(marbles MODULE ${marbles})
target_include_directories(marbles PRIVATE "${PHYSICS_INCLUDE_DIR}")
target_link_libraries(marbles PRIVATE m)
add_dependencies(physics-contract marbles)
physics_add_test(contract.marbles physics-contract "$<TARGET_FILE:marbles>" ${depth})

# With a flaw added, it must fail.
physics_add_program(flawed-contract SOURCES flawed/flawed.c LINK physics_contract_cases)
add_dependencies(flawed-contract marbles)
function(add_flaws backend)
    foreach(flaw IN LISTS ARGN)
        set(test contract.catches.${flaw})
        physics_add_test(${test} flawed-contract ${flaw} "${backend}")
        set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "as declared, [1-9][0-9]* failed")
    endforeach()
endfunction()
add_flaws("$<TARGET_FILE:marbles>" ignores-friction ignores-restitution drops-contacts drops-impacts
          claims-2D claims-sleep claims-locks claims-belts claims-rolling claims-one-way
          claims-capsules claims-ropes)
add_flaws(builtin ignores-ccd ignores-drives drops-reactions) # these need a backend that has the feature to lose
foreach(lack IN ITEMS lacks-loops lacks-loops-for-gears lacks-hinges)
    physics_add_test(contract.spares.${lack} flawed-contract ${lack} builtin)
endforeach()
physics_add_backend_tests(contract.longer_records flawed-contract longer-records)
