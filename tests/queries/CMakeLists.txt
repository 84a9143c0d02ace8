# The world's queries against three oracles. The engines are used directly, and only to answer the same questions.
add_library(queries_clutter STATIC clutter.c)
target_include_directories(queries_clutter PUBLIC ../geometry)
target_link_libraries(queries_clutter PUBLIC geometry_test_helpers)

physics_add_program(test_queries_brute_force SOURCES test_brute_force.c LINK queries_clutter)
physics_add_backend_tests(queries.brute_force test_queries_brute_force)

if(TARGET Bullet::Bullet)
    physics_add_program(test_queries_bullet SOURCES test_bullet.c bullet_oracle.cpp LINK queries_clutter Bullet::Bullet)
    physics_add_test(queries.bullet test_queries_bullet)
endif()
if(TARGET mujoco::mujoco)
    physics_add_program(test_queries_mujoco SOURCES test_mujoco.c LINK queries_clutter mujoco::mujoco)
    physics_add_test(queries.mujoco test_queries_mujoco)
endif()
