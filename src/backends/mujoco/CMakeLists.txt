physics_needs("the MuJoCo backend" mujoco::mujoco)
physics_add_backend(mujoco DESCRIPTION "The MuJoCo backend of libphysics" LINK mujoco::mujoco xxHash::xxhash)
