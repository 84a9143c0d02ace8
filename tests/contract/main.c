#include "contract.h"

int main(int argc, char **argv) {
    return contract_main(argc, argv, NULL, NULL);
}
