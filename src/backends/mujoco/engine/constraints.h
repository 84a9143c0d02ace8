/* Writes an island's joint rows and contact points into mjData's efc arrays, in place of mj_makeConstraint, and
 * reads the forces back. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSTRAINTS_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_CONSTRAINTS_H

#include "backends/mujoco/engine/rows.h"

/* MuJoCo's constraints are soft: a row's acceleration falls short of its reference by its regularizer R times its
 * force. A stiffness here is 1 / R divided by the row's effective mass, so it has no unit. It equals d / (1 - d) for
 * MuJoCo's impedance d. */
typedef struct pmj_stiffness {
    double contact, friction; /* `friction` is a multiple of `contact`: MuJoCo's impratio */
    double joint, limit;
    double least_mass; /* a lower bound on a contact's effective mass; kg */
} pmj_stiffness;

typedef enum pmj_solve_kind {
    PMJ_VELOCITY_SOLVE, /* every row that is solved, and points with friction */
    PMJ_POSITION_SOLVE  /* positional rows only, and points without friction */
} pmj_solve_kind;

/* The memory of mjData's constraint arrays, which MuJoCo would put in its arena. In mjData, efc_id is the index of a
 * row or of a point, and the points' contacts have the same indices. */
typedef struct pmj_constraints {
    PHYI_ARRAY(mjContact) contacts;
    PHYI_ARRAY(int) row_integers, columns;
    PHYI_ARRAY(double) row_numbers, values;
    size_t most_rows;
    int row_count; /* how many efc rows are joint rows; the contacts' rows follow */
} pmj_constraints;

void pmj_constraints_release(pmj_constraints *constraints, const phy_allocator *allocator);

/* Gives mjData room for this many rows, and empties it of them. */
void pmj_constraints_begin(pmj_constraints *constraints, pmj_model *model, size_t most_rows);

/* Starts a row with room for its Jacobian. `followers` more rows with the same columns come next. */
int pmj_constraints_add_row(pmj_constraints *constraints, pmj_model *model, mjtConstraint type, size_t id,
                            int entry_count, int followers, double regularizer);

/* Points mjData at these arrays. Adding rows can move them. */
void pmj_constraints_bind(const pmj_constraints *constraints, mjData *d);

/* Sets the coefficient of sliding friction of a contact that has been written, leaving its other rows as they are. */
void pmj_constraints_set_friction(mjData *d, mjContact *contact, double friction);

/* Sets R for the normal of a contact that has been written, and for its friction in proportion. */
void pmj_constraints_set_regularizer(mjData *d, mjContact *contact, double regularizer);

/* Writes everything but the reference accelerations. efc_vel includes the points' kinematic_velocity. A point that
 * no dof can move gets an efc_address of -1. */
void pmj_constraints_write(pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows,
                           const pmj_stiffness *stiffness, pmj_solve_kind solve_kind);

/* Copies the last solution's forces to the joint rows, and sets each jointed link's constraint_wrench from those and
 * the contact forces. */
void pmj_constraints_apply_forces(const pmj_constraints *constraints, pmj_model *model, pmj_rows *rows);

/* Copy the warm-start forces of the rows and points to efc_force, and back. No point may have rolling resistance. */
void pmj_constraints_write_warm_forces(const pmj_constraints *constraints, pmj_model *model, const pmj_rows *rows);
void pmj_constraints_read_warm_forces(const pmj_constraints *constraints, const pmj_model *model, pmj_rows *rows);

#endif
