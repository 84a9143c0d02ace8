/* Gauss-Seidel sweeps over the constraints in mjData, with Coulomb's friction as it is.
 *
 * Newton's method is at its slowest while many points change between sticking, sliding and parting, as when a ragdoll
 * lands, and its precision is then of least use. Sweeps reach a rough answer much sooner. MuJoCo's own first build the
 * whole matrix of the rows, and its convex friction has to be solved several times over to agree with Coulomb's. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_GAUSS_SEIDEL_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_GAUSS_SEIDEL_H

#include "backends/mujoco/model/model.h"

/* With the mass matrix M = L' D L, a column of J L^-1 D^-1/2 for a block's rows. */
typedef struct pmj_pgs_column {
    vec weights;
    int dof;
} pmj_pgs_column;

/* One row, or the three of a point with friction. The normal comes first. */
typedef struct pmj_pgs_block {
    int row, size;
    int first_column, column_count;
    vec response;        /* the rows' accelerations for a unit of force in the first, with its softness */
    double mass;         /* 1 / response.x */
    double lower, upper; /* of the first row's force */
    double friction;
    double tangent_mass; /* the least in any direction */
} pmj_pgs_block;

typedef struct pmj_pgs {
    PMJ_LIST(pmj_pgs_block) blocks;
    PMJ_LIST(pmj_pgs_column) factor_columns;
    PMJ_LIST(double) numbers;
} pmj_pgs;

void pmj_pgs_release(pmj_pgs *pgs, const phy_allocator *allocator);

/* Finds qacc, efc_force and efc_b from efc_aref, as mj_fwdConstraint does, starting from the guess in efc_force.
 * Returns whether every row came within `tolerance` of its acceleration; qacc is a fair guess otherwise. No point may
 * resist rolling. */
bool pmj_pgs_solve(pmj_pgs *pgs, pmj_model *model, double tolerance);

#endif
