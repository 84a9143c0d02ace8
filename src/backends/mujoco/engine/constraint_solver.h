/* Solves one substep's constraints. With mass matrix M, Jacobian J, regularizer R and reference accelerations aref,
 * MuJoCo finds the forces f, within their bounds and friction cones, that minimize
 *
 *    f' (J M^-1 J' + R) f / 2  +  f' (J qacc_smooth - aref)
 *
 * The backend supplies J and R (constraints.h) and aref (targets.h). On ragdolls it first tries its own projected
 * Gauss-Seidel (gauss_seidel.h). A contact may need several solves, for friction and for restitution. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSTRAINT_SOLVER_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSTRAINT_SOLVER_H

#include "backends/mujoco/engine/constraints.h"
#include "backends/mujoco/engine/gauss_seidel.h"

#include <physics/mujoco.h>

/* The solver's state for one contact point. Speeds are in m/s, and are positive when the bodies separate. */
typedef struct pmj_contact_target {
    double speed;            /* the least normal speed that the solve must leave */
    double slip;             /* the friction coefficient times the expected sliding speed */
    double solved_slip;      /* the same in the last solution */
    double slip_residual;    /* by how much that was more than expected */
    double separating_speed; /* the normal speed at which the positions move */
    double rebound;          /* the normal speed after restitution, or 0 */
    double raised;           /* the part of `speed` that makes up for softness */
    bool deferred;           /* left to a later round; see restitution.c */
} pmj_contact_target;

typedef struct pmj_solver {
    const phy_mujoco_options *options;
    pmj_model model;
    pmj_rows rows;
    pmj_constraints constraints, pyramid_edges;
    pmj_stiffness stiffness;
    pmj_pgs pgs;
    float min_bounce_speed;   /* the scene's */
    double heaviest;          /* the greatest mass of a link */
    bool may_use_pgs;         /* the island suits projected Gauss-Seidel */
    bool pgs_failed;          /* it did not converge in this step, and is not tried again */
    double max_contact_speed; /* the greatest relative speed at a touching point, at the start of the step */
    PHYI_ARRAY(pmj_contact_target) targets;
    PHYI_ARRAY(double) accelerations; /* of MuJoCo's rows */
    PHYI_ARRAY(double) rounds;        /* scratch for the rounds of restitution */
} pmj_solver;

/* `solver` starts zeroed. */
void pmj_solver_init(pmj_solver *solver, const phy_allocator *allocator, const phy_mujoco_options *options);
void pmj_solver_release(pmj_solver *solver);

/* Chooses the stiffness, and whether to try projected Gauss-Seidel. Call it at the start of a step, once the model
 * has its links, the contact points are in place and the model's timestep is the whole step. */
void pmj_solver_choose(pmj_solver *solver, mjtSolver method);

/* From qacc_smooth, finds qacc, qacc_position, the rows' forces and the links' constraint wrenches. */
void pmj_solver_solve(pmj_solver *solver);

/* Of the last solution; W and N. */
double pmj_solver_contact_power(const pmj_solver *solver);
double pmj_solver_normal_force(const pmj_solver *solver, size_t point);

/* Whether any contact pushes in the last solution. */
bool pmj_solver_pushes(const pmj_solver *solver);

/* Accepts the last solution for this substep: accumulates the contact impulses and updates the gaps. */
void pmj_solver_accept(pmj_solver *solver);

/* The two halves of a solve, for a caller that sets efc_aref in between. The second also finds the
 * rows' accelerations. */
void pmj_solver_write(pmj_solver *solver, pmj_solve_kind solve_kind);
void pmj_solver_run(pmj_solver *solver);

/* Solves the constraints that have been written, for the present targets. It repeats until friction obeys Coulomb's
 * law; see targets.h. */
void pmj_solver_meet_targets(pmj_solver *solver);

#endif
