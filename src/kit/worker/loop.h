/* The worker's thread. Each round runs the queued commands, takes a step if one is due, and publishes a frame. */
#ifndef PHYSICS_KIT_WORKER_LOOP_H
#define PHYSICS_KIT_WORKER_LOOP_H

#include "kit/worker/state.h"

/* The thread function. Its context is the worker. */
void phyi_worker_run(void *context);

#endif
