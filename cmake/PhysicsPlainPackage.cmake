# physics_find_plain(<package> <header> <library> <target>)
#
# The body of a Find module, for a package of one header and one library whose own CMake files cannot be relied on.
include(FindPackageHandleStandardArgs)

macro(physics_find_plain package header library target)
    find_path(${package}_INCLUDE_DIR ${header})
    find_library(${package}_LIBRARY ${library})
    find_package_handle_standard_args(${package} REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR)
    if(${package}_FOUND AND NOT TARGET ${target})
        add_library(${target} UNKNOWN IMPORTED)
        set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${${package}_LIBRARY}"
                                                   INTERFACE_INCLUDE_DIRECTORIES "${${package}_INCLUDE_DIR}")
    endif()
endmacro()
