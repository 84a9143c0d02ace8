physics_needs("the Bullet tests" physics::bullet Bullet::Bullet)
physics_add_tests(NO_BACKENDS LINK physics::physics physics::bullet scenes Bullet::Bullet)

# Bullet's own solver keeps the contract's rules; its mechanics are reported and not required.
add_executable(contract_bullet_sequential sequential/main.c)
target_link_libraries(contract_bullet_sequential PRIVATE physics_contract_cases physics::bullet)
physics_add_test(contract.bullet_sequential contract_bullet_sequential --variations 1)
