/* Reads phy_mujoco_options as a caller of any version compiled them. */
#ifndef PHYSICS_BACKENDS_MUJOCO_OPTIONS_H
#define PHYSICS_BACKENDS_MUJOCO_OPTIONS_H

#include "backends/mujoco/guard.h"

#include <physics/mujoco.h>

/* NULL, and the fields that an older caller lacks, give the defaults. */
phy_mujoco_options pmj_read_options(const phy_backend_options *given);

/* Returns false, with the reason, if a value is out of range. */
bool pmj_check_options(const phy_mujoco_options *options, char reason[PMJ_MESSAGE_SIZE]);

uint64_t pmj_hash_options(const phy_backend_options *given);

#endif
