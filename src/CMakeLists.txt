set(folders base geometry core kit)
physics_add_library(physics
    DESCRIPTION "${PROJECT_DESCRIPTION}"
    FOLDERS ${folders}
    LINK Qhull::qhull_r xxHash::xxhash Threads::Threads ${CMAKE_DL_LIBS})
physics_add_build_id(physics_objects ${folders})

physics_add_folders(backends/* decompose io/*)
