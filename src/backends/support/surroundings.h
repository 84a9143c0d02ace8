/* How the shared sweeps and the test for seams see a backend's colliders, whatever broad phase it has. */
#ifndef PHYSICS_BACKENDS_SUPPORT_SURROUNDINGS_H
#define PHYSICS_BACKENDS_SUPPORT_SURROUNDINGS_H

#include "backends/support/extent.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phyi_surroundings {
    const phy_geometry_services *geometry;
    const phy_scene *scene;
    bool has_kinematic; /* false only if no collider is on a kinematic body */
    const void *index;  /* for the two functions below */

    /* Visits, in any order, at least the active colliders that meet a box at some time in this step: those of static
     * bodies, or else those of all the others. */
    void (*find)(const void *index, phy_aabb box, bool is_static, phy_tree_fn visit, void *context);
    phyi_extent (*extent_of)(const void *index, uint32_t collider);

    /* NULL on the thread that steps. In a task, a sweep that would have to ask the game about a pair sets this, and its
     * result must be dropped and found again on that thread. */
    bool *must_ask;
} phyi_surroundings;

#ifdef __cplusplus
}
#endif
#endif
