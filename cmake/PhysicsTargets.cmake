# What a folder's CMakeLists.txt calls. A folder's sources are all of its .c and .cpp files.

set(PHYSICS_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
if(NOT MSVC)
    set(PHYSICS_MATH_LIBRARY m)
endif()

# physics_add_folders(<pattern>...): adds each matching folder that has a CMakeLists.txt.
function(physics_add_folders)
    foreach(pattern IN LISTS ARGN)
        file(GLOB lists CONFIGURE_DEPENDS "${pattern}/CMakeLists.txt")
        foreach(file IN LISTS lists)
            cmake_path(GET file PARENT_PATH folder)
            add_subdirectory("${folder}")
        endforeach()
    endforeach()
endfunction()

# physics_glob(<result> <folder>...): the sources in those folders and below.
function(physics_glob result)
    list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE c_patterns)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE cpp_patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${c_patterns} ${cpp_patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Makes a shared library export phy_* alone: hidden visibility leaves the C++ library's templates exported.
function(physics_limit_exports target)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        target_link_options(${target} PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
    endif()
endfunction()

# physics_add_build_id(<target> <folder>...)
#
# Gives the target "build_id.h". Its PHY_BUILD_ID changes with the code in those folders, the shared headers, the
# compilers and their flags, so that a saved solver state is never offered to a solver that would read it differently.
function(physics_add_build_id target)
    set(patterns "${PHYSICS_INCLUDE_DIR}/*.h" "${PROJECT_SOURCE_DIR}/src/base/*.h")
    foreach(folder IN LISTS ARGN)
        list(APPEND patterns "${folder}/*.[ch]" "${folder}/*.[ch]pp" "${folder}/CMakeLists.txt")
    endforeach()
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    list(APPEND files "${PROJECT_SOURCE_DIR}/cmake/PhysicsCompiler.cmake")

    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set(settings "${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")
    foreach(language IN ITEMS C CXX)
        string(APPEND settings " ${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}"
                               " ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
    endforeach()

    set(header "${CMAKE_CURRENT_BINARY_DIR}/build_id.h")
    add_custom_command(OUTPUT "${header}" DEPENDS ${files} VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${header}" "-DSETTINGS=${settings}" "-DFILES=${files}"
                -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake")
    target_sources(${target} PRIVATE "${header}")
    target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# physics_add_library(<name> DESCRIPTION <text> [FOLDERS <folder>...] [USES <target>...] [LINK <target>...])
#
# An installed library, physics::<name>, with its pkg-config file, made of FOLDERS or else of this folder. USES names
# the project's libraries that it builds on, and LINK the packages that it keeps to itself. Also defines, for its target T:
#   T_objects    the compiled sources; set compile options here
#   T_internal   an archive of them with src/ on the include path, for tests of hidden functions
function(physics_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION" "FOLDERS;USES;LINK")
    set(target physics_${name})
    if(name STREQUAL "physics")
        set(target physics)
    endif()
    if(NOT arg_FOLDERS)
        set(arg_FOLDERS "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    physics_glob(sources ${arg_FOLDERS})

    add_library(${target}_objects OBJECT ${sources})
    target_include_directories(${target}_objects PUBLIC "${PHYSICS_INCLUDE_DIR}" "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(${target}_objects PUBLIC ${arg_USES} ${arg_LINK} ${PHYSICS_MATH_LIBRARY})
    target_compile_definitions(${target}_objects PRIVATE PHY_BUILDING PHY_VERSION_STRING="${PROJECT_VERSION}")

    add_library(${target}_internal STATIC EXCLUDE_FROM_ALL)
    target_link_libraries(${target}_internal PUBLIC ${target}_objects ${PHYSICS_RUNTIME_FLAGS})

    add_library(${target} $<TARGET_OBJECTS:${target}_objects>)
    add_library(physics::${name} ALIAS ${target})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PHYSICS_INCLUDE_DIR}>")
    target_link_libraries(${target} PUBLIC ${arg_USES} ${PHYSICS_MATH_LIBRARY} PRIVATE ${arg_LINK})
    target_link_options(${target} INTERFACE ${PHYSICS_RUNTIME_FLAGS})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    if(BUILD_SHARED_LIBS)
        physics_limit_exports(${target})
    else()
        target_compile_definitions(${target}_objects PUBLIC PHY_STATIC_LIBRARY)
        target_compile_definitions(${target} INTERFACE PHY_STATIC_LIBRARY)
    endif()
    physics_install_library(${target} "${arg_DESCRIPTION}" "${arg_USES}" "${arg_LINK}")
endfunction()

# physics_add_backend(<name> DESCRIPTION <text> LINK <target>...)
#
# A library that phy_backend_load can open, with src/backends/support. It does not link the core, whose services reach
# it as a table.
function(physics_add_backend name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION" "LINK")
    physics_add_library(${name} DESCRIPTION "${arg_DESCRIPTION}" LINK ${arg_LINK})
    physics_add_build_id(physics_${name}_objects "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src/backends/support")
    target_sources(physics_${name} PRIVATE $<TARGET_OBJECTS:physics_backend_support>)
    set(loadable physics_${name})
    if(NOT BUILD_SHARED_LIBS)
        set(loadable physics_${name}_module)
        add_library(${loadable} MODULE $<TARGET_OBJECTS:physics_${name}_objects>
                                       $<TARGET_OBJECTS:physics_backend_support>)
        target_include_directories(${loadable} PRIVATE "${PHYSICS_INCLUDE_DIR}")
        target_link_libraries(${loadable} PRIVATE ${arg_LINK} ${PHYSICS_MATH_LIBRARY})
        set_target_properties(${loadable} PROPERTIES OUTPUT_NAME physics_${name})
        physics_limit_exports(${loadable})
        physics_install_module(${loadable})
    endif()
    target_sources(${loadable} PRIVATE "${PROJECT_SOURCE_DIR}/src/backends/entry.c")
    target_compile_definitions(${loadable} PRIVATE PHY_BUILDING BACKEND_FUNCTION=phy_backend_${name})
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT PHYSICS_SANITIZE)
        target_link_options(${loadable} PRIVATE "LINKER:--no-undefined")
    endif()
    add_dependencies(physics_backends ${loadable})
    set_property(GLOBAL APPEND PROPERTY PHYSICS_BACKENDS ${name})
endfunction()
add_custom_target(physics_backends)

# physics_add_helper(<target> [LINK <target>...]): an archive of this folder that programs share. Not installed.
function(physics_add_helper target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
    physics_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}")
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${target} PUBLIC ${arg_LINK})
endfunction()

# physics_add_program(<target> [INSTALL] [OUTPUT_NAME <file>] [SOURCES <file>...] [LINK <target>...])
#
# A program, made of this folder unless SOURCES is given. Building it builds the backends that it may load.
function(physics_add_program target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "INSTALL" "OUTPUT_NAME" "SOURCES;LINK")
    if(NOT arg_SOURCES)
        physics_glob(arg_SOURCES "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    add_executable(${target} ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    add_dependencies(${target} physics_backends)
    if(arg_OUTPUT_NAME)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_OUTPUT_NAME})
    endif()
    if(arg_INSTALL)
        physics_install_program(${target})
    endif()
endfunction()

# physics_add_test(<name> <program> [<argument>...])
#
# Those in tests/ get the label "memory", and those named for a worker or threads the label "threads". CI runs the
# first kind under ASan and UBSan and the second under TSan; the target tests_<label> builds each kind.
function(physics_add_test name program)
    if(NOT PHYSICS_TESTS)
        return()
    endif()
    add_test(NAME ${name} COMMAND ${program} ${ARGN})
    set(labels "")
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    if(folder MATCHES "^tests/")
        list(APPEND labels memory)
    endif()
    if(name MATCHES "worker|thread")
        list(APPEND labels threads)
    endif()
    set_tests_properties(${name} PROPERTIES LABELS "${labels}")
    if(PHYSICS_SANITIZE MATCHES "address")
        # GCC 12's leak check can misjudge where a loaded library's thread-local storage lies, and crash at exit.
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "ASAN_OPTIONS=intercept_tls_get_addr=0")
    endif()
    foreach(label IN LISTS labels)
        add_dependencies(tests_${label} ${program})
    endforeach()
endfunction()
if(PHYSICS_TESTS)
    add_custom_target(tests_memory)
    add_custom_target(tests_threads)
endif()

# physics_add_backend_tests(<name> <program> [<argument>...])
#
# Runs the program once for each backend, as the test <name>.<backend>, with the backend's name as its last argument.
function(physics_add_backend_tests name program)
    get_property(backends GLOBAL PROPERTY PHYSICS_BACKENDS)
    foreach(backend IN LISTS backends)
        physics_add_test(${name}.${backend} ${program} ${ARGN} ${backend})
    endforeach()
endfunction()

# physics_add_tests([EACH_BACKEND] [NO_BACKENDS] [EXCLUDE <pattern>] LINK <target>...)
#
# A cmocka program for each test_<topic>.c or .cpp of this folder: the target test_<folder>_<topic> and the test
# <folder>.<topic>. The folder's other sources are shared between them. EACH_BACKEND runs each program once for
# each backend; NO_BACKENDS says that the programs load none, so they need not wait for them to be built. EXCLUDE
# leaves out the topics that start with a regular expression.
function(physics_add_tests)
    cmake_parse_arguments(PARSE_ARGV 0 arg "EACH_BACKEND;NO_BACKENDS" "EXCLUDE" "LINK")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    file(GLOB tests CONFIGURE_DEPENDS test_*.c test_*.cpp)
    if(arg_EXCLUDE)
        list(FILTER tests EXCLUDE REGEX "/test_(${arg_EXCLUDE})[^/]*$")
    endif()
    file(GLOB shared CONFIGURE_DEPENDS *.c *.cpp)
    list(FILTER shared EXCLUDE REGEX "/test_[^/]*$")
    set(libraries ${arg_LINK} cmocka::cmocka)
    if(shared)
        add_library(${folder}_test_helpers STATIC ${shared})
        target_link_libraries(${folder}_test_helpers PUBLIC ${libraries})
        set(libraries ${folder}_test_helpers)
    endif()
    foreach(source IN LISTS tests)
        cmake_path(GET source STEM topic)
        string(REGEX REPLACE "^test_" "" topic ${topic})
        set(target test_${folder}_${topic})
        add_executable(${target} "${source}")
        target_link_libraries(${target} PRIVATE ${libraries})
        if(NOT arg_NO_BACKENDS)
            add_dependencies(${target} physics_backends)
        endif()
        if(arg_EACH_BACKEND)
            physics_add_backend_tests(${folder}.${topic} ${target})
        else()
            physics_add_test(${folder}.${topic} ${target})
        endif()
    endforeach()
endfunction()
