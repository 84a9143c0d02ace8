physics_needs("the Bullet backend" Bullet::Bullet)
physics_add_backend(bullet DESCRIPTION "The Bullet backend of libphysics" LINK Bullet::Bullet)
target_include_directories(physics_bullet_objects PRIVATE "${PROJECT_SOURCE_DIR}/src")
