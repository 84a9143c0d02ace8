physics_needs("the glTF loader" Jansson::Jansson)
physics_add_library(gltf DESCRIPTION "glTF scenes for libphysics" FOLDERS ../gltf ../common USES physics::physics
                    LINK Jansson::Jansson)
