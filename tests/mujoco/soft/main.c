#include "contract.h"

#include <physics/mujoco.h>

int main(int argc, char **argv) {
    phy_mujoco_options options = phy_mujoco_options_default();
    options.soft_contacts = true;
    return contract_main(argc, argv, phy_backend_mujoco(), &options.base);
}
