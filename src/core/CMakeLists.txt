physics_add_library(physics
    DESCRIPTION "${PROJECT_DESCRIPTION}"
    FOLDERS "${PROJECT_SOURCE_DIR}/src/kit"
    LINK Qhull::qhull_r xxHash::xxhash Threads::Threads ${CMAKE_DL_LIBS})
physics_add_build_id(physics_objects "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src/kit")
