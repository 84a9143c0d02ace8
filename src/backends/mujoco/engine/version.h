/* The versions of MuJoCo that the backend has been tested with. It writes mjModel and mjData by hand, and MuJoCo
 * changes them in most minor versions, so no other is accepted. cmake/PhysicsPackages.cmake has the same list. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_VERSION_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_VERSION_H

#include <mujoco/mujoco.h>

/* A version number without its patch: 3012 for 3.12.1. */
#define PMJ_MINOR_VERSION(number) ((number) / 1000)

#if PMJ_MINOR_VERSION(mjVERSION_HEADER) == 3012
#define PMJ_ENGINE_VERSION "3.12"
#define PMJ_HAS_LOG_HANDLER 1
#define PMJ_HAS_EXACT_BOXES 1
#elif PMJ_MINOR_VERSION(mjVERSION_HEADER) == 3009
#define PMJ_ENGINE_VERSION "3.9"
#define PMJ_HAS_LOG_HANDLER 0
#define PMJ_HAS_EXACT_BOXES 0
#else
#error "The MuJoCo backend needs MuJoCo 3.9 or 3.12"
#endif

_Static_assert(sizeof(mjtNum) == sizeof(double), "The MuJoCo backend needs MuJoCo in double precision");

#endif
