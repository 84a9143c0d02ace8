# Defines Bullet::Bullet, the three libraries of a single-precision Bullet that rigid bodies need.
# Bullet's own package file has no targets and gives paths relative to its prefix.
find_package(Bullet MODULE QUIET)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BulletPhysics REQUIRED_VARS BULLET_DYNAMICS_LIBRARY BULLET_COLLISION_LIBRARY
                                                              BULLET_MATH_LIBRARY BULLET_INCLUDE_DIR)

if(BulletPhysics_FOUND AND NOT TARGET Bullet::Bullet)
    add_library(Bullet::Bullet UNKNOWN IMPORTED)
    set_target_properties(Bullet::Bullet PROPERTIES
        IMPORTED_LOCATION "${BULLET_DYNAMICS_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${BULLET_INCLUDE_DIR}"
        INTERFACE_LINK_LIBRARIES "${BULLET_COLLISION_LIBRARY};${BULLET_MATH_LIBRARY}")
endif()
