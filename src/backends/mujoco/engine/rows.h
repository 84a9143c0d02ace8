/* An island's constraints, before constraints.h puts them in MuJoCo's form. A row is one scalar constraint on a
 * joint coordinate: a lock, a limit, friction or a drive. Rows on one coordinate share a Jacobian. Contact points
 * are a list of their own. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_ROWS_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_ROWS_H

#include "backends/mujoco/engine/model.h"

enum {
    PMJ_MAX_TERMS = 2 * PHY_MAX_TENDON_TERMS
};

/* One link's part of a Jacobian. The coordinate's rate is the sum over its terms of weights . (the link's velocity). */
typedef struct pmj_term {
    int link; /* 0 for a body that the island does not move */
    pmj_spatial weights;
    vec lever; /* from the centre of mass to where the linear part acts */
} pmj_term;

/* One nonzero of the same Jacobian in joint coordinates. */
typedef struct pmj_entry {
    int dof;
    double value;
} pmj_entry;

typedef struct pmj_jacobian {
    int first_term, term_count;   /* its range in `terms` */
    int first_entry, entry_count; /* its range in `entries`, by rising dof */
    bool in_tree;                 /* it is a sum of dofs, so the trees cannot have locked it */
    bool has_inverse_mass;        /* the two inverse masses have been found */
    double inverse_mass;          /* J M^-1 J'; 0 if the trees already lock the coordinate */
    double free_inverse_mass;     /* the same if the links were free bodies, unless it is in_tree */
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
    double strength;   /* if not 0, its joint breaks when force + preload reaches this size */
    double preload;    /* what a constant row adds; see breaking.c */
    bool positional;   /* it constrains a position, so position correction uses it */
    bool inactive;     /* a far limit, left out unless the solution violates it */
    double correction; /* the displacement for position correction; a minimum if one-sided */
    double force;      /* the result */
    double warm_force; /* the last position solve's force, for warm starting */
    uint32_t joint;    /* whose reaction it is part of, or PHY_NO_SLOT */
    int drive;         /* the phy_dof whose drive force it is part of, or -1 */
} pmj_row;

/* A rigid row of a joint outside the trees, or the row of its armature; see curvature.h. */
typedef struct pmj_curved_row {
    uint32_t row;
    phy_dof dof;
    bool is_armature;
    double value, kinematic_velocity; /* of its coordinate */
    double curvature;                 /* the part of the coordinate's change that its target allows for */
} pmj_curved_row;

/* A lock row that the trees already hold, and its part of the iteration in load_sharing.c. */
typedef struct pmj_redundant_row {
    uint32_t row;
    int links[2];
    pmj_spatial wrenches[2]; /* for a unit force, about the centres of the links' trees */
    double force, residual, direction, response;
} pmj_redundant_row;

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
    vec warm_force;        /* for warm starting, along the normal and the tangents */
    bool was_missed;       /* it was found only on the path of an earlier try, on which nothing had bounced */
} pmj_contact_point;

typedef struct pmj_rows {
    PHYI_ARRAY(pmj_jacobian) jacobians;
    PHYI_ARRAY(pmj_term) terms;
    PHYI_ARRAY(pmj_entry) entries;
    PHYI_ARRAY(pmj_row) rows;
    PHYI_ARRAY(pmj_curved_row) curved;
    PHYI_ARRAY(pmj_redundant_row) redundant;
    PHYI_ARRAY(pmj_contact_point) points;
    size_t lock_count;        /* the first rows are the locks */
    size_t armature_count;    /* and the next stand for the armature that no dof has */
    PHYI_ARRAY(double) basis; /* see reject_from_basis */
    bool has_basis;
} pmj_rows;

static inline const pmj_term *pmj_row_terms(const pmj_rows *rows, const pmj_row *row) {
    return rows->terms.items + rows->jacobians.items[row->jacobian].first_term;
}

/* The velocity of the second body relative to the first at a contact point. */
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

/* Adds a row that belongs to no joint, with a Jacobian of its own. */
void pmj_rows_add_plain(pmj_rows *rows, pmj_model *model, const pmj_term *terms, int term_count, pmj_row_kind kind,
                        double target, double damping);

/* J times a velocity in joint coordinates. */
double pmj_rows_rate(const pmj_rows *rows, uint32_t jacobian, const double *velocity);

/* The work of a row's force in the last solution, if kinematic bodies give its coordinate this rate besides. */
double pmj_row_work(const pmj_rows *rows, const pmj_model *model, const pmj_row *row, double kinematic_velocity);

/* Returns J M^-1 J', computing both inverse masses on the first call. The mass matrix's factors must be up to date. */
double pmj_rows_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian);

/* Whether qacc_position or qacc would violate an inactive row. */
bool pmj_rows_violate_inactive(const pmj_rows *rows, const pmj_model *model);

void pmj_rows_activate_all(pmj_rows *rows, pmj_model *model);

/* A coordinate's inverse effective mass with the lock rows satisfied too, such as those that close loops, and with the
 * rows of armature. In a large island it returns `fallback`. */
double pmj_rows_constrained_inverse_mass(pmj_rows *rows, pmj_model *model, uint32_t jacobian, double fallback);

/* Zeroes the forces of all but the constant rows. */
void pmj_rows_forget_forces(pmj_rows *rows);

/* Sets each link's constraint_wrench from the rows' forces. */
void pmj_rows_apply_forces(const pmj_rows *rows, pmj_model *model);

#endif
