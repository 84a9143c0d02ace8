physics_add_program(demo LINK scenes)
