# Installation: libraries, programs, headers, the CMake package and the pkg-config files.

include(CMakePackageConfigHelpers)

# Builds what is installed and nothing else.
add_custom_target(physics_installed)

# An installed file finds the project's libraries relative to itself, and packages where they were at build time.
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
if(APPLE)
    list(APPEND CMAKE_INSTALL_RPATH "@loader_path" "@loader_path/${bin_to_lib}")
else()
    list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")
endif()

# CMAKE_INSTALL_RPATH_USE_LINK_PATH would skip packages inside the source tree, which is where `make` puts them.
set(PHYSICS_PACKAGE_FOLDERS "")
foreach(target IN ITEMS Qhull::qhull_r xxHash::xxhash Bullet::Bullet mujoco::mujoco CoACD::_coacd Jansson::Jansson
                        draco::draco meshoptimizer::meshoptimizer EXPAT::EXPAT assimp::assimp)
    if(TARGET ${target})
        get_target_property(library ${target} LOCATION)
        cmake_path(GET library PARENT_PATH folder)
        if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES AND NOT folder IN_LIST PHYSICS_PACKAGE_FOLDERS)
            list(APPEND PHYSICS_PACKAGE_FOLDERS "${folder}")
        endif()
    endif()
endforeach()
list(APPEND CMAKE_INSTALL_RPATH ${PHYSICS_PACKAGE_FOLDERS})
list(APPEND CMAKE_BUILD_RPATH ${PHYSICS_PACKAGE_FOLDERS}) # or builtin would load a libstdc++ too old for MuJoCo

# physics_linker_flags(<result> <target>...): what a static library's user passes to link these packages.
function(physics_linker_flags result)
    set(flags "")
    foreach(item IN LISTS ARGN)
        if(item STREQUAL "Threads::Threads")
            list(APPEND flags -pthread)
        elseif(TARGET ${item})
            get_target_property(library ${item} LOCATION)
            get_target_property(others ${item} INTERFACE_LINK_LIBRARIES)
            list(FILTER others INCLUDE REGEX "^/")
            list(APPEND flags "${library}" ${others})
        else()
            list(APPEND flags -l${item})
        endif()
    endforeach()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(physics_install_library target description uses packages)
    install(TARGETS ${target} EXPORT physicsTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    add_dependencies(physics_installed ${target})

    string(REPLACE "_" "-" module ${target})
    set(requires "")
    if(NOT target STREQUAL "physics")
        list(TRANSFORM uses REPLACE "^physics::" "physics-")
        list(REMOVE_ITEM uses physics-physics)
        string(JOIN " " requires physics ${uses})
    endif()
    set(cflags "")
    if(BUILD_SHARED_LIBS)
        set(libs "-l${target}")
    else()
        # By path, since a backend's loadable module lies beside its archive.
        set(libs "\${libdir}/${CMAKE_STATIC_LIBRARY_PREFIX}${target}${CMAKE_STATIC_LIBRARY_SUFFIX}")
        set(cflags " -DPHY_STATIC_LIBRARY")
        physics_linker_flags(flags ${packages})
        get_target_property(sources ${target}_objects SOURCES)
        # The system's C++ library must not come before the packages' own, which the core's flags name.
        if(sources MATCHES "\\.cpp" AND NOT PHYSICS_RUNTIME_FLAGS)
            list(APPEND flags -lstdc++)
        endif()
        list(APPEND libs ${flags})
    endif()
    if(target STREQUAL "physics")
        list(APPEND libs -lm)
        if(NOT WIN32)
            list(TRANSFORM PHYSICS_PACKAGE_FOLDERS PREPEND "-Wl,-rpath," OUTPUT_VARIABLE rpaths)
            list(APPEND libs "-Wl,-rpath,\${libdir}" ${rpaths} ${PHYSICS_RUNTIME_FLAGS})
        endif()
    endif()
    list(REMOVE_DUPLICATES libs)
    list(JOIN libs " " libs)
    file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    configure_file("${PROJECT_SOURCE_DIR}/cmake/library.pc.in" "${PROJECT_BINARY_DIR}/pkgconfig/${module}.pc" @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/pkgconfig/${module}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# With a static core, "beside libphysics" is beside the program.
function(physics_install_module target)
    install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_BINDIR}")
    add_dependencies(physics_installed ${target})
endfunction()

function(physics_install_program target)
    install(TARGETS ${target})
    add_dependencies(physics_installed ${target})
endfunction()

function(physics_install_package)
    set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/physics")
    set(package_prefixes "")
    foreach(folder IN LISTS PHYSICS_PACKAGE_FOLDERS)
        cmake_path(GET folder PARENT_PATH prefix)
        list(APPEND package_prefixes "${prefix}")
    endforeach()
    configure_package_config_file(cmake/physicsConfig.cmake.in physicsConfig.cmake INSTALL_DESTINATION "${destination}")
    # A game that asks for an earlier version is served too, since its source still compiles.
    write_basic_package_version_file(physicsConfigVersion.cmake COMPATIBILITY SameMajorVersion)

    install(EXPORT physicsTargets NAMESPACE physics:: DESTINATION "${destination}")
    install(FILES "${PROJECT_BINARY_DIR}/physicsConfig.cmake" "${PROJECT_BINARY_DIR}/physicsConfigVersion.cmake"
                  cmake/FindBulletPhysics.cmake cmake/FindJansson.cmake cmake/FindxxHash.cmake
                  cmake/PhysicsPlainPackage.cmake
            DESTINATION "${destination}")
    install(DIRECTORY include/physics TYPE INCLUDE)
    install(FILES LICENSE TYPE DOC)
endfunction()
