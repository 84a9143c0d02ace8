physics_needs("the Bullet backend" Bullet::Bullet)
physics_add_backend(bullet DESCRIPTION "The Bullet backend of libphysics" LINK Bullet::Bullet)
physics_sanitize_lightly(solver/*.cpp)
