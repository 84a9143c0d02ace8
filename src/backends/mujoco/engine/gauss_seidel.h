/* Projected Gauss-Seidel (PGS) on the constraints in mjData, with exact Coulomb friction.
 *
 * Newton's method is slowest while many points change between sticking, sliding and separating, as when a ragdoll
 * lands, and that is when its precision matters least. PGS reaches a rough answer much sooner. MuJoCo's own PGS is
 * not used because it first builds the whole matrix J M^-1 J', and because its convex friction takes several solves
 * to agree with Coulomb's. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_GAUSS_SEIDEL_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_GAUSS_SEIDEL_H

#include "backends/mujoco/engine/model.h"

/* With the mass matrix factored as M = L' D L, one nonzero column of Y = J L^-1 D^-1/2 for a block's rows. */
typedef struct pmj_pgs_column {
    vec weights;
    int dof;
} pmj_pgs_column;

/* One row, or the three of a point with friction. The normal comes first. */
typedef struct pmj_pgs_block {
    int row, size;
    int first_column, column_count;
    vec response;        /* the rows' accelerations for a unit force in the first, R included */
    double mass;         /* 1 / response.x */
    double lower, upper; /* of the first row's force */
    double friction;
    double tangent_mass; /* the least effective mass in any tangent direction */
} pmj_pgs_block;

typedef struct pmj_pgs {
    PHYI_ARRAY(pmj_pgs_block) blocks;
    PHYI_ARRAY(pmj_pgs_column) factor_columns;
    PHYI_ARRAY(double) numbers;
} pmj_pgs;

void pmj_pgs_release(pmj_pgs *pgs, const phy_allocator *allocator);

/* Finds qacc, efc_force and efc_b from efc_aref, as mj_fwdConstraint does, warm-started from efc_force. Returns
 * whether the last iteration changed no row's acceleration by more than `tolerance`. If not, qacc is still a fair
 * estimate. No point may have rolling resistance. */
bool pmj_pgs_solve(pmj_pgs *pgs, pmj_model *model, double tolerance);

#endif
