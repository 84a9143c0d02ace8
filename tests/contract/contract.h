/* The contract suite, for a program that chooses the backend and its options itself. Link physics_contract_cases. */
#ifndef CONTRACT_CONTRACT_H
#define CONTRACT_CONTRACT_H

#include <physics/capabilities.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes the command line of physics-contract, and returns its exit status. With a NULL backend, the command line names
 * one. `options` may be NULL. Under options that declare PHY_ACCURACY_NONE the mechanics are reported and not required.
 */
int contract_main(int argc, char **argv, const phy_backend *backend, const phy_backend_options *options);

/* The same, for a program whose first `own_count` arguments are its own. A case that starts the program again passes
 * them on. */
int contract_main_after(int own_count, int argc, char **argv, const phy_backend *backend,
                        const phy_backend_options *options);

#ifdef __cplusplus
}
#endif
#endif
