/* The mjModel and mjData of one island.
 *
 * MuJoCo's compiler takes time quadratic in the size of a world, so steps do not use it. Instead the few arrays that
 * describe kinematic trees are written afresh for each island in each step, in linear time.
 *
 * A link is a MuJoCo body. Its frame is at its centre of mass, along its principal axes of inertia. Link 0 is the
 * world. A tree is a root link with all its descendants, and a dof is a degree of freedom. Armature is MuJoCo's term
 * for inertia that is added to one dof's diagonal entry of the mass matrix. */
#ifndef PHYSICS_BACKENDS_MUJOCO_ENGINE_MODEL_H
#define PHYSICS_BACKENDS_MUJOCO_ENGINE_MODEL_H

#include "backends/mujoco/algebra.h"
#include "backends/mujoco/memory.h"

#include <physics/backend/scene.h>

#include <mujoco/mujoco.h>

/* A tree's energy error, carried from one substep to the next; see conservation.h. */
typedef struct pmj_energy_error {
    double deficit;      /* the energy that integration error has removed, or added if negative; J */
    double last_substep; /* s; 0 if there was none */
} pmj_energy_error;

/* The backend's own data for a link. Vectors are in world axes, and about the link's centre of mass unless noted. */
typedef struct pmj_link {
    uint32_t body;  /* its slot; PHY_NO_SLOT for the world and for a kinematic base */
    uint32_t joint; /* the slot of the joint to its parent, or PHY_NO_SLOT */
    bool jointed;   /* it has a joint of any kind */
    bool has_infinite_inertia;
    bool supported;                /* it rests on something; set only by restitution.c */
    double first_impact;           /* s into the substep; scratch for restitution.c */
    pmj_spatial velocity;          /* now */
    double armature, joint_rate;   /* of its joint's one dof, if that has armature */
    pmj_spatial applied;           /* the game's force and torque */
    pmj_spatial constraint_wrench; /* from contacts and joint rows, in this substep */
    pmj_spatial joint_wrench;      /* from its parent, about the centre of mass of its tree */
    vec joint_offset;              /* from that centre to the joint; set only by load_sharing.c */
    pmj_spatial kicked;            /* its velocity after this substep's forces, at the old pose */
    pmj_frame ahead;               /* where pmj_predict_poses expects it after this substep */
    pmj_spatial scratch;
    double load_mass;              /* of the heaviest other body that touches it, or a link welded to it */
    pmj_spatial load_direction;    /* a unit force where that touches, about the world's origin */
    double swing_stiffness;        /* summed over the taut rods and ropes on it; N/m */
    pmj_energy_error energy_error; /* of its tree, if it is the tree's first body */
} pmj_link;

/* The momentum and energy that a tree should have after a substep, and the energy that it does have. */
typedef struct pmj_tree_budget {
    pmj_spatial momentum;
    vec center; /* of mass, if it is in flight */
    double allowed, energy;
    bool has_fixed_base; /* if so, the potential energy of gravity and applied forces is counted too */
} pmj_tree_budget;

typedef struct pmj_model {
    mjModel m;
    mjData d;
    const phy_allocator *allocator;
    size_t link_capacity;
    PHYI_ARRAY(pmj_link) links;
    PHYI_ARRAY(pmj_tree_budget) budgets; /* by tree */
    double step;                         /* the whole step, of which the timestep is a substep; s */
    bool turns_fast;                     /* enough for Coriolis and centrifugal forces to matter in this step */
    /* One number for each degree of freedom. */
    PHYI_ARRAY(double) midpoint; /* the velocity halfway through the substep */
    PHYI_ARRAY(double)
    qacc_position;                        /* positions integrate this, and velocities integrate qacc */
    PHYI_ARRAY(double) tension_armature;  /* the part of the armature that is an implicit damper */
    PHYI_ARRAY(double) tension_stiffness; /* the geometric stiffness; N m/rad */
    PHYI_ARRAY(double) next_qpos;
    PHYI_ARRAY(double) scratch, zeros; /* a user of `zeros` must zero it again */
    PHYI_ARRAY(char) arrays, arena;
    PHYI_ARRAY(int) mass_columns;
    PHYI_ARRAY(double) mass, mass_factor;
} pmj_model;

/* `model` starts zeroed. */
void pmj_model_init(pmj_model *model, const phy_allocator *allocator);
void pmj_model_release(pmj_model *model);

/* Empties the model and makes room for this many links besides the world. */
void pmj_model_begin(pmj_model *model, size_t link_count);

/* Adds a link whose pose in its parent's frame is `rest` when its joints are at zero. A tree's links must be added
 * together, parents first. */
int pmj_model_add_link(pmj_model *model, int parent, pmj_frame rest, double mass, vec inertia);

/* Adds a joint to the last link, and returns its entries of qpos for the caller to fill. The anchor and axis are in the
 * link's frame. A link has at most three slides and one joint of another type. */
double *pmj_model_add_joint(pmj_model *model, mjtJoint type, vec anchor, vec axis);

/* Gives the last link's one dof armature, which is moving at this rate. */
void pmj_model_set_joint_armature(pmj_model *model, double armature, double rate);

/* How many dofs move a link. */
int pmj_branch_depth(const pmj_model *model, int link);

/* Derives what MuJoCo's compiler would: the subtree masses and the sparsity pattern of the mass matrix. */
void pmj_model_finish(pmj_model *model);

/* Adds to the inertia of one degree of freedom of a finished model. */
void pmj_model_add_armature(pmj_model *model, int dof, double armature);

/* Changes the principal moments of a link of a finished model. */
void pmj_model_set_inertia(pmj_model *model, int link, vec inertia);

/* Gives MuJoCo an arena of at least this many bytes. Its contents are lost. */
void pmj_model_reserve_arena(pmj_model *model, size_t size);

static inline pmj_frame pmj_link_frame(const pmj_model *model, int link) {
    return (pmj_frame){vec_load(model->d.xpos + 3 * link), quat_load(model->d.xquat + 4 * link)};
}

/* The vector from the centre of mass of a link's tree to the link's own. MuJoCo states cdof, cvel and cfrc_int about
 * the former. */
static inline vec pmj_link_offset(const pmj_model *model, int link) {
    const double *center = model->d.subtree_com + 3 * model->m.body_rootid[link];
    return vec_sub(vec_load(model->d.xpos + 3 * link), vec_load(center));
}

/* As of the last mj_comVel. */
static inline pmj_spatial pmj_link_velocity(const pmj_model *model, int link) {
    const pmj_spatial velocity = spatial_load(model->d.cvel + 6 * link);
    return (pmj_spatial){velocity_at(velocity, pmj_link_offset(model, link)), velocity.angular};
}

/* Where a link's joints are; its centre of mass if it has none. */
static inline vec pmj_link_anchor(const pmj_model *model, int link) {
    const mjModel *m = &model->m;
    return vec_load(m->body_jntnum[link] ? model->d.xanchor + 3 * m->body_jntadr[link] : model->d.xpos + 3 * link);
}

/* About the link's own centre of mass. */
static inline pmj_spatial pmj_link_own_momentum(const pmj_model *model, int link, pmj_spatial velocity) {
    const pmj_quat rotation = quat_load(model->d.xquat + 4 * link);
    const vec inertia = vec_load(model->m.body_inertia + 3 * link);
    return (pmj_spatial){vec_scale(velocity.linear, model->m.body_mass[link]),
                         quat_rotate(rotation, vec_multiply(inertia, quat_unrotate(rotation, velocity.angular)))};
}

static inline double pmj_link_armature_energy(const pmj_link *link) {
    return link->armature * link->joint_rate * link->joint_rate / 2;
}

/* About the centre of mass of the link's tree. */
static inline pmj_spatial pmj_link_momentum(const pmj_model *model, int link, pmj_spatial velocity) {
    return wrench_from(pmj_link_own_momentum(model, link, velocity), pmj_link_offset(model, link));
}

static inline bool pmj_dof_is_angular(const mjModel *m, int dof) {
    const int joint = m->dof_jntid[dof];
    return m->jnt_type[joint] == mjJNT_FREE ? dof - m->jnt_dofadr[joint] >= 3 : m->jnt_type[joint] != mjJNT_SLIDE;
}

/* The last dof that moves a link, or -1 for none. Following dof_parentid gives the others. */
static inline int pmj_link_last_dof(const mjModel *m, int link) {
    const int moved = m->body_weldid[link];
    return moved == 0 ? -1 : m->body_dofadr[moved] + m->body_dofnum[moved] - 1;
}

static inline double pmj_link_mass(const pmj_model *model, int link) {
    return model->m.body_mass[link];
}

/* Its principal moments. */
static inline vec pmj_link_inertia(const pmj_model *model, int link) {
    return vec_load(model->m.body_inertia + 3 * link);
}

static inline int pmj_link_parent(const pmj_model *model, int link) {
    return model->m.body_parentid[link];
}

/* The same for links that are welded together, and 0 for those that are welded to the world. */
static inline int pmj_link_rigid_part(const pmj_model *model, int link) {
    return model->m.body_weldid[link];
}

/* The centre of mass of a link's tree. */
static inline vec pmj_link_tree_center(const pmj_model *model, int link) {
    return vec_load(model->d.subtree_com + 3 * model->m.body_rootid[link]);
}

/* The kinetic energy that the whole island would have at a speed. */
static inline double pmj_energy_at_speed(const pmj_model *model, double speed) {
    return model->m.body_subtreemass[0] * speed * speed / 2;
}

#endif
