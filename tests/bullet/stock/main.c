#include "contract.h"

#include <physics/bullet.h>

int main(int argc, char **argv) {
    phy_bullet_options options = phy_bullet_options_default();
    options.stock = true;
    return contract_main(argc, argv, phy_backend_bullet(), &options.base);
}
