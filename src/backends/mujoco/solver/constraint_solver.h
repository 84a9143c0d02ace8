/* Finds the forces of an island's rows and points with MuJoCo's constraint solver, after sweeps if those suit it. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_CONSTRAINT_SOLVER_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_CONSTRAINT_SOLVER_H

#include "backends/mujoco/solver/constraints.h"
#include "backends/mujoco/solver/gauss_seidel.h"

#include <physics/mujoco.h>

/* What the solver works with for one point. Speeds are in m/s. */
typedef struct pmj_contact_target {
    double speed;            /* the least parting speed */
    double slip;             /* the friction coefficient times the speed of sliding that is expected */
    double separating_speed; /* the parting speed on the path */
    double rebound;          /* the parting speed that an impact leaves, or 0 */
    bool deferred;           /* for a blow to reach it; see restitution.c */
} pmj_contact_target;

typedef struct pmj_solver {
    const phy_mujoco_options *options;
    pmj_model model;
    pmj_rows rows;
    pmj_constraints constraints;
    pmj_stiffness stiffness;
    pmj_pgs pgs;
    bool may_use_pgs;         /* the island is of the kind that sweeps are tried on */
    bool pgs_failed;          /* in this step, so they are not tried again */
    double max_contact_speed; /* of those that touch in this step, at its start; m/s */
    PMJ_LIST(pmj_contact_target) targets;
    PMJ_LIST(double) accelerations; /* of MuJoCo's rows */
    PMJ_LIST(double) rounds;        /* what rounds of bouncing keep */
} pmj_solver;

/* `solver` starts zeroed. */
void pmj_solver_init(pmj_solver *solver, const phy_allocator *allocator, const phy_mujoco_options *options);
void pmj_solver_release(pmj_solver *solver);

/* Sets the solver up for the model's links and the points, at the start of a step of the model's timestep. */
void pmj_solver_choose(pmj_solver *solver, mjtSolver method);

/* Finds qacc, the model's path, the rows' forces and the links' loads, from qacc_smooth. */
void pmj_solver_solve(pmj_solver *solver);

/* Takes the last solution as the substep's: adds up the points' impulses and updates their gaps. */
void pmj_solver_accept(pmj_solver *solver);

/* The two halves of a solve, for a caller that sets efc_aref in between. The second also finds the
 * rows' accelerations. */
void pmj_solver_write(pmj_solver *solver, pmj_solve_kind solve_kind);
void pmj_solver_run(pmj_solver *solver);

/* Solves the constraints that have been written, for the points' present aims. */
void pmj_solver_meet_targets(pmj_solver *solver);

#endif
