physics_needs("the glTF loader" Jansson::Jansson)
physics_add_library(gltf DESCRIPTION "glTF scenes for libphysics" FOLDERS ../gltf ../common USES physics::physics
                    LINK Jansson::Jansson)

# libphysics hides its own copy.
target_sources(physics_gltf_objects PRIVATE ../../base/memory.c)
