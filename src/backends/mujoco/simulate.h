/* Advances one island by a step. */
#ifndef PMJ_SIMULATE_H
#define PMJ_SIMULATE_H

#include "instance.h"

/* Moves the island's bodies and fills its runs of the reports. On failure, which is left in the worker, returns false
 * with the bodies as they were. Islands may be simulated at the same time by different workers. */
bool pmj_simulate_island(pmj_instance *instance, const pmj_island *island, pmj_worker *worker);

#endif
