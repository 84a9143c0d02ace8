/* What acts between an island's links besides its trees: rows on joint coordinates, and points of contact. */
#ifndef PHYSICS_BACKENDS_MUJOCO_SOLVER_ROWS_H
#define PHYSICS_BACKENDS_MUJOCO_SOLVER_ROWS_H

#include "backends/mujoco/model/model.h"

enum {
    PMJ_MAX_TERMS = 4
};

/* The rate of a coordinate is the sum, over its terms, of weights . velocity of the link. */
typedef struct pmj_term {
    int link; /* 0 for a body that the island does not move */
    pmj_spatial weights;
    vec lever; /* from the centre of mass to where the linear part acts */
} pmj_term;

typedef struct pmj_entry {
    int dof;
    double value;
} pmj_entry;

typedef struct pmj_jacobian {
    pmj_term terms[PMJ_MAX_TERMS];
    int term_count;
    int first_entry, entry_count; /* its run of the entries, by rising degree of freedom */
    bool has_inverse_mass;        /* the two inverse masses have been found */
    double inverse_mass;          /* of the coordinate in its trees; 0 if they leave it no freedom */
    double free_inverse_mass;     /* the same if the links were free bodies */
} pmj_jacobian;

/* In the order that MuJoCo wants its rows. */
typedef enum pmj_row_kind {
    PMJ_ROW_EQUALITY,  /* any force */
    PMJ_ROW_BOUNDED,   /* a force within +-bound */
    PMJ_ROW_ONE_SIDED, /* a force that is not negative */
    PMJ_ROW_CONSTANT   /* `force` itself; not solved */
} pmj_row_kind;

typedef struct pmj_row {
    pmj_row_kind kind;
    uint32_t jacobian;
    double sign;       /* the row is this times the coordinate */
    double target;     /* the velocity to reach */
    double damping;    /* force per unit of velocity short of the target; infinite for a rigid row */
    double bound;      /* of a bounded row */
    bool positional;   /* it holds a position, so it takes part in closing gaps */
    bool inactive;     /* a limit that is left out of the solve unless the solution reaches it */
    double correction; /* how far that should move it; for a one-sided row, at least */
    double force;      /* the result */
    double warm_force; /* at the force on the path */
    uint32_t joint;    /* whose reaction it is part of, or PHY_NO_SLOT */
    int drive;         /* the phy_dof whose drive force it is part of, or -1 */
} pmj_row;

typedef struct pmj_contact_point {
    int links[2];
    vec offsets[2];                 /* from the centres of mass */
    vec normal;                     /* from the first to the second */
    pmj_spatial kinematic_velocity; /* what kinematic bodies and moving surfaces add to the relative velocity */
    double gap;                     /* negative in overlap */
    double friction, restitution;
    double rolling;        /* the greatest torque against rolling, per unit of normal force; m */
    double approach_speed; /* at the start of the step */
    double impulse;        /* normal, summed over the step */
    vec warm_force;        /* at the force on the path, along the normal and its tangents */
} pmj_contact_point;

typedef struct pmj_rows {
    PMJ_LIST(pmj_jacobian) jacobians;
    PMJ_LIST(pmj_entry) entries;
    PMJ_LIST(pmj_row) rows;
    PMJ_LIST(pmj_contact_point) points;
    size_t lock_count;      /* the first rows are the locks */
    PMJ_LIST(double) basis; /* orthonormal vectors of nv numbers that span the locks, in the metric of the mass */
    bool has_basis;
} pmj_rows;

/* That of the second side relative to the first, at the links' velocities. */
static inline vec pmj_point_velocity(const pmj_contact_point *point, const pmj_model *model) {
    const pmj_link *links = model->links.items;
    return vec_sub(
        vec_add(point->kinematic_velocity.linear, velocity_at(links[point->links[1]].velocity, point->offsets[1])),
        velocity_at(links[point->links[0]].velocity, point->offsets[0]));
}

void pmj_rows_release(pmj_rows *rows, const phy_allocator *allocator);

/* Forgets the rows and their Jacobians, but not the points. */
void pmj_rows_clear(pmj_rows *rows);

/* Adds the Jacobian of a coordinate, and returns its index. `relative` says that moving all its links as one rigid body
 * leaves it unchanged. */
uint32_t pmj_rows_add_jacobian(pmj_rows *rows, pmj_model *model, const pmj_term *terms, int term_count, bool relative);

/* Finds a Jacobian's inverse masses unless it has them, and returns that in its trees. The model's inertia must be up
 * to date. */
double pmj_rows_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian);

/* Whether the model's path or qacc would pass a distant row's target. */
bool pmj_rows_violate_inactive(const pmj_rows *rows, const pmj_model *model);

/* Makes every distant row an ordinary one. */
void pmj_rows_activate_all(pmj_rows *rows, pmj_model *model);

/* A coordinate's inverse mass with the locks held too, if the island is small enough to afford that. */
double pmj_rows_constrained_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian);

/* Sets the links' loads to the forces of the rows, which are zero until they are solved, unless constant. */
void pmj_rows_apply_forces(const pmj_rows *rows, pmj_model *model);

#endif
