physics_needs("the MuJoCo tests" physics::mujoco)
physics_add_tests(NO_BACKENDS LINK physics_test_support physics::mujoco mujoco::mujoco Threads::Threads)

# The contract's rules under MuJoCo's own contact model. With --report it prints the mechanics table.
physics_add_program(mujoco-soft-contract SOURCES soft/main.c LINK physics_contract_cases physics::mujoco)
physics_add_test(mujoco.soft-contract mujoco-soft-contract --variations 1)
