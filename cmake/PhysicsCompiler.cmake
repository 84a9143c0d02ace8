# Languages, warnings, sanitizers and output folders. All of it is scoped to this project's folders,
# so a game that includes the project with FetchContent keeps its own settings.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# One folder for programs and libraries: phy_backend_load looks beside the file that holds the core.
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()

# A backend has one name to look for, whichever compiler built it and whether or not the core is shared.
set(CMAKE_SHARED_LIBRARY_PREFIX lib)
set(CMAKE_SHARED_MODULE_PREFIX lib)
set(CMAKE_SHARED_MODULE_SUFFIX ${CMAKE_SHARED_LIBRARY_SUFFIX})

if(MSVC)
    add_compile_options(/W4 /fp:precise $<$<BOOL:${PHYSICS_WERROR}>:/WX>)
else()
    # A fused multiply-add rounds once instead of twice, so results would depend on the instruction set.
    add_compile_options(-ffp-contract=off -fno-math-errno)
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${PHYSICS_WERROR}>:-Werror>
                        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
endif()

if(MINGW)
    add_compile_options(-Wno-float-conversion) # its own isnan and isinf draw this warning
endif()

if(PHYSICS_SANITIZE)
    add_compile_options(-fsanitize=${PHYSICS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PHYSICS_SANITIZE})
    if(CMAKE_C_COMPILER_ID MATCHES "Clang")
        add_link_options(-fsanitize-link-c++-runtime) # a C program may load a C++ backend
    endif()
    # MuJoCo's sanitizer header calls hooks that only a sanitized MuJoCo has.
    add_compile_definitions(MUJOCO_INCLUDE_MJSAN_H_)
endif()

# physics_sanitize_lightly(<pattern>...): for sources that are nearly all inlined vector arithmetic. These checks pin each
# temporary to the stack, which triples the time to compile and to run. ASan still sees every other bad access.
function(physics_sanitize_lightly)
    if(PHYSICS_SANITIZE MATCHES "address")
        file(GLOB sources ${ARGN})
        set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-address-use-after-scope
                     -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
    endif()
endfunction()
