set(packages Jansson::Jansson draco::draco meshoptimizer::meshoptimizer)
physics_needs("the glTF loader" ${packages})
physics_add_library(gltf DESCRIPTION "glTF scenes for libphysics" FOLDERS ../gltf ../common USES physics::physics
                    LINK ${packages})

# libphysics hides its own copy.
target_sources(physics_gltf_objects PRIVATE ../../base/memory.c)
