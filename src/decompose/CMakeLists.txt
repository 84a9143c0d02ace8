physics_needs("convex decomposition" CoACD::_coacd)
physics_add_library(decompose DESCRIPTION "Convex decomposition for libphysics" USES physics::physics LINK CoACD::_coacd)
