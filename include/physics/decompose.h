/* Convex decomposition, for concave shapes on dynamic bodies. Link libphysics_decompose, which uses CoACD. */
#ifndef PHYSICS_DECOMPOSE_H
#define PHYSICS_DECOMPOSE_H

#include <physics/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PHY_MAX_DECOMPOSE_TRIANGLES = 1 << 20
};

typedef struct phy_decompose_def {
    uint32_t size;
    /* 0.025; from 0.005 to 0.5. How deep a hollow a hull may cover, as a share of the mesh's longest side. */
    float tolerance;
    uint32_t max_hulls;             /* PHY_MAX_HULLS; fewer are reached by joining hulls, whatever the tolerance */
    const phy_allocator *allocator; /* for the result; NULL: the C library's */
} phy_decompose_def;

/* Fills the first `size` bytes of a def with its defaults. Call phy_decompose_def_default instead. */
PHY_API void phy_decompose_def_init(phy_decompose_def *def, size_t size);

static inline phy_decompose_def phy_decompose_def_default(void) {
    phy_decompose_def def;
    phy_decompose_def_init(&def, sizeof def);
    return def;
}

/* Returns a reference to a new set of hulls that fills the solid which a triangle mesh encloses; an open sheet is
 * thickened. `def` may be NULL, for the defaults. The same input gives the same hulls on the same build. It takes
 * seconds to minutes and uses every core, so store the result with phy_mesh_save: loading it needs only libphysics.
 * Errors, with NULL: PHY_ERROR_INVALID for a mesh that is not of triangles or cannot be decomposed, or a bad def;
 * PHY_ERROR_LIMIT past PHY_MAX_DECOMPOSE_TRIANGLES or PHY_MAX_HULLS; PHY_ERROR_OUT_OF_MEMORY. */
PHY_API phy_mesh *phy_mesh_decompose(const phy_mesh *triangles, const phy_decompose_def *def);

#ifdef __cplusplus
}
#endif
#endif
