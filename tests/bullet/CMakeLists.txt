physics_needs("the Bullet tests" physics::bullet Bullet::Bullet)
physics_add_tests(NO_BACKENDS LINK physics_test_support physics::bullet Bullet::Bullet)

# The contract suite on stock Bullet. With --report it prints the mechanics table.
physics_add_program(bullet-stock-contract SOURCES stock/main.c LINK physics_contract_cases physics::bullet)
physics_add_test(bullet.stock-refusals bullet-stock-contract rules/capabilities)
