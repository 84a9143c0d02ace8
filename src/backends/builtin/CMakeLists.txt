physics_add_backend(builtin DESCRIPTION "The engine that comes with libphysics")
physics_sanitize_lightly(*/kernel/*.cpp)
