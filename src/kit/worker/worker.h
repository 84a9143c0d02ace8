/* A worker as the game's threads see it: starting, posting, waiting and stopping. Failures here never reach the world's
 * on_error, which belongs to the worker's thread. */
#ifndef PHYSICS_KIT_WORKER_WORKER_H
#define PHYSICS_KIT_WORKER_WORKER_H

#include "kit/worker/state.h"

/* Queues a command, or records why it cannot. */
phy_status phyi_worker_post(phy_worker *worker, const phyi_command *command);

/* Records the failure for a NULL worker. */
bool phyi_worker_exists(const phy_worker *worker);

#endif
