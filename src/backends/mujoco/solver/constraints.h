/* Writes an island's rows and points into mjData as MuJoCo's constraints, in place of mj_makeConstraint, and reads
 * their forces back. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_CONSTRAINTS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_CONSTRAINTS_H

#include "backends/mujoco/solver/rows.h"

/* MuJoCo's rows are springs: one gives way by its softness R times its force. A stiffness here is 1 / R as a multiple
 * of the mass that the row moves. */
typedef struct pmj_stiffness {
    double contact, friction; /* the second as a multiple of the first */
    double joint, limit;
    double least_mass; /* a contact is as stiff as if it moved at least this; kg */
} pmj_stiffness;

typedef enum pmj_solve_kind {
    PMJ_VELOCITY_SOLVE, /* every row that is solved, and points with friction */
    PMJ_POSITION_SOLVE  /* rows that hold positions, and points without friction */
} pmj_solve_kind;

/* The memory of mjData's constraint arrays, which MuJoCo would put in its arena. In mjData, efc_id is the index of a
 * row or of a point, and the points' contacts have the same indices. */
typedef struct pmj_constraints {
    PMJ_LIST(mjContact) contacts;
    PMJ_LIST(int) row_integers, columns;
    PMJ_LIST(double) row_numbers, values;
    int row_count; /* how many of MuJoCo's rows are ours; the points' follow */
} pmj_constraints;

void pmj_constraints_release(pmj_constraints *constraints, const phy_allocator *allocator);

/* Sets the coefficient of sliding friction of a contact that has been written, leaving its other rows as they are. */
void pmj_constraints_set_friction(mjData *d, mjContact *contact, double friction);

/* Writes everything but the reference accelerations. efc_vel includes the points' drift. A point that nothing can move
 * gets an efc_address of -1. */
void pmj_constraints_write(pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows,
                           const pmj_stiffness *stiffness, pmj_solve_kind solve_kind);

/* Gives the rows the forces of the last solution, and sets the links' loads to those and the points'. */
void pmj_constraints_apply_forces(const pmj_constraints *constraints, pmj_model *model, pmj_rows *rows);

/* Copy the guesses of the rows and points to efc_force, and back. No point may resist rolling. */
void pmj_constraints_write_warm_forces(const pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows);
void pmj_constraints_read_warm_forces(const pmj_constraints *constraints, const pmj_model *model, pmj_rows *rows);

#endif
