if(NOT UNIX)
    return()
endif()
physics_add_tests(EACH_BACKEND LINK physics::physics)

# Libraries that are not backends, each in its own way, in a folder that the loader does not look in unasked.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/spaces and é")
foreach(fault IN ITEMS no_entry null_entry future)
    string(TOUPPER ${fault} macro)
    add_library(physics_${fault} MODULE impostor/impostor.c)
    target_include_directories(physics_${fault} PRIVATE "${PHYSICS_INCLUDE_DIR}")
    target_compile_definitions(physics_${fault} PRIVATE ${macro})
    set_target_properties(physics_${fault} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")
    add_dependencies(test_loading_backend_load physics_${fault})
endforeach()
target_compile_definitions(test_loading_backend_load PRIVATE
    IMPOSTOR_FOLDER="${folder}" BACKEND_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}" SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}"
    NOT_A_LIBRARY="${CMAKE_CURRENT_LIST_FILE}")
