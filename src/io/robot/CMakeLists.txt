physics_needs("the robot loader" physics::mujoco EXPAT::EXPAT)
if(WIN32)
    message(STATUS "Leaving out the robot loader, which needs POSIX locales")
    return()
endif()
physics_add_library(robot DESCRIPTION "URDF and MJCF robots for libphysics" FOLDERS ../robot ../common USES physics::physics physics::mujoco
                    LINK mujoco::mujoco EXPAT::EXPAT)

# libphysics hides its own copy.
target_sources(physics_robot_objects PRIVATE ../../base/memory.c)
