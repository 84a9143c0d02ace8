/* The contract suite, for a program that chooses the backend and its options itself. Link physics_contract_cases. */
#ifndef CONTRACT_CONTRACT_H
#define CONTRACT_CONTRACT_H

#include <physics/capabilities.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum contract_scope {
    CONTRACT_EVERYTHING,
    CONTRACT_RULES /* for an engine's own solver, whose mechanics are reported and not required */
} contract_scope;

/* Takes the command line of physics-contract, and returns its exit status. With a NULL backend, the command line names
 * one. `options` may be NULL. */
int contract_main(int argc, char **argv, const phy_backend *backend, const phy_backend_options *options,
                  contract_scope scope);

#ifdef __cplusplus
}
#endif
#endif
