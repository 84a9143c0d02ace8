/* The contract suite on Bullet's own solver. It takes the options of physics-contract. */
#include "contract.h"

#include <physics/bullet.h>

int main(int argc, char **argv) {
    phy_bullet_options options = phy_bullet_options_default();
    options.solver = PHY_BULLET_SOLVER_SEQUENTIAL_IMPULSE;
    return contract_main(argc, argv, phy_backend_bullet(), &options.base, CONTRACT_RULES);
}
