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
