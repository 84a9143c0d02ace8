/* The threads that a world runs its parallel loops on, when the game lends it none. */
#ifndef PHYSICS_BASE_PLATFORM_POOL_H
#define PHYSICS_BASE_PLATFORM_POOL_H

#include <physics/types.h>

typedef struct phyi_pool phyi_pool;

/* A pool of up to `threads`, counting the one that calls `run`. It has no more than there are processors, or than the
 * system will start; with one, it starts none. NULL if there is no memory. */
phyi_pool *phyi_pool_create(const phy_allocator *allocator, int threads);

/* Joins the threads. NULL is allowed. */
void phyi_pool_destroy(phyi_pool *pool);

/* Valid for the pool's life, and for one calling thread at a time. For NULL, a runner that loops on the caller's. */
phy_task_runner phyi_pool_runner(phyi_pool *pool);

#endif
