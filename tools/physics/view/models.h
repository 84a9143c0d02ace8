/* The shapes of a frame, grouped so that each kind is one instanced draw. */
#ifndef PHYSICS_TOOL_VIEW_MODELS_H
#define PHYSICS_TOOL_VIEW_MODELS_H

#include "gl.h"
#include "list.h"

#include <physics/physics.h>

typedef enum pattern {
    PATTERN_NONE = 0,
    PATTERN_EDGES,
    PATTERN_QUARTERS,
    PATTERN_SQUARES,
    PATTERN_WAVES
} pattern;

typedef struct instance {
    phy_pose pose;
    phy_vec3 scale;
    float half_height, pattern;
    color paint;
} instance;

/* Start it zeroed. */
typedef struct models {
    list kinds;
    size_t last_used;
} models;

/* Adds an instance of a primitive of unit size, or of a mesh. One that is not opaque goes with the translucent. */
void models_add(models *set, const phy_shape *shape, const instance *placed);

void models_draw(const models *set, bool translucent);

/* Forgets the instances. With `evict`, also frees the meshes that have had none since the last eviction. */
void models_clear(models *set, bool evict);

void models_destroy(models *set);

#endif
