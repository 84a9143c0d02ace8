physics_add_helper(scenes LINK physics::physics)
