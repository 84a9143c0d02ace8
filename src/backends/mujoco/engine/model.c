/* Writes an mjModel's bodies, joints and dofs by hand, in memory from the world's allocator. It fills in only the
 * fields that MuJoCo's kinematics, dynamics and constraint solver read, so it is tied to one minor version of
 * MuJoCo. */
#include "backends/mujoco/engine/model.h"

#include <mujoco/mjxmacro.h>

#include <string.h>

enum {
    JOINTS_PER_LINK = 4,
    DOFS_PER_LINK = 6,
    POSITIONS_PER_LINK = 7,
    ALIGNMENT = 16
};

void pmj_model_init(pmj_model *model, const phy_allocator *allocator) {
    model->allocator = allocator;
    mj_defaultOption(&model->m.opt);
    model->m.opt.jacobian = mjJAC_SPARSE; /* as fast as dense for a stack, and twice as fast for a ragdoll */
    model->m.opt.integrator = mjINT_EULER;
    model->m.opt.disableflags = mjDSBL_AUTORESET | mjDSBL_EULERDAMP | mjDSBL_ISLAND;
}

void pmj_model_release(pmj_model *model) {
    PMJ_RELEASE(model->allocator, model->links);
    PMJ_RELEASE(model->allocator, model->midpoint);
    PMJ_RELEASE(model->allocator, model->qacc_position);
    PMJ_RELEASE(model->allocator, model->budgets);
    PMJ_RELEASE(model->allocator, model->tension_armature);
    PMJ_RELEASE(model->allocator, model->tension_stiffness);
    PMJ_RELEASE(model->allocator, model->next_qpos);
    PMJ_RELEASE(model->allocator, model->scratch);
    PMJ_RELEASE(model->allocator, model->zeros);
    PMJ_RELEASE(model->allocator, model->arrays);
    PMJ_RELEASE(model->allocator, model->arena);
    PMJ_RELEASE(model->allocator, model->mass_columns);
    PMJ_RELEASE(model->allocator, model->mass);
    PMJ_RELEASE(model->allocator, model->mass_factor);
}

static void *take(char *memory, size_t *used, size_t size) {
    void *start = memory ? memory + *used : NULL;
    *used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return start;
}

/* Lays out every array of mjModel and mjData in `memory`, by MuJoCo's own X macros, and returns the bytes that they
 * take. With NULL it only measures. */
static size_t lay_out_arrays(mjModel *m, mjData *d, char *memory) {
    size_t used = 0;
#undef MJ_M
#define MJ_M(size) m->size
#define X(type, name, rows, columns) m->name = take(memory, &used, sizeof(type) * (size_t)(m->rows * (columns)));
    MJMODEL_POINTERS
#undef X
#define X(type, name, rows, columns) d->name = take(memory, &used, sizeof(type) * (size_t)(m->rows * (columns)));
    MJDATA_POINTERS
#undef X
    return used;
}

static void reserve_links(pmj_model *model, size_t count) {
    if (count <= model->link_capacity) {
        return;
    }
    mjModel *m = &model->m;
    const size_t spare_links = 32, capacity = count + count / 2 + spare_links;
    model->link_capacity = 0;
    m->nbody = m->ntree = (mjtSize)capacity;
    m->njnt = JOINTS_PER_LINK * m->nbody;
    m->nv = DOFS_PER_LINK * m->nbody;
    m->nq = POSITIONS_PER_LINK * m->nbody;
    m->nC = 0;
    const size_t size = lay_out_arrays(m, &model->d, NULL);
    PMJ_RESERVE(model->allocator, model->links, capacity);
    PMJ_RESERVE(model->allocator, model->midpoint, m->nv);
    PMJ_RESERVE(model->allocator, model->qacc_position, m->nv);
    PMJ_RESERVE(model->allocator, model->budgets, capacity);
    PMJ_RESERVE(model->allocator, model->tension_armature, m->nv);
    PMJ_RESERVE(model->allocator, model->tension_stiffness, m->nv);
    PMJ_RESERVE(model->allocator, model->next_qpos, m->nq);
    PMJ_RESERVE(model->allocator, model->scratch, m->nv);
    PMJ_RESERVE(model->allocator, model->zeros, m->nv);
    PMJ_RESERVE(model->allocator, model->arrays, size);
    memset(model->arrays.items, 0, size);
    lay_out_arrays(m, &model->d, model->arrays.items);
    model->link_capacity = capacity;
}

void pmj_model_begin(pmj_model *model, size_t link_count) {
    reserve_links(model, link_count + 1);
    mjModel *m = &model->m;
    m->nbody = 1;
    m->ntree = m->njnt = m->nv = m->nq = 0;
    m->body_mocapid[0] = -1;
    m->body_subtreemass[0] = 0;
    model->links.items[0] = (pmj_link){.body = PHY_NO_SLOT, .joint = PHY_NO_SLOT};
}

int pmj_model_add_link(pmj_model *model, int parent, pmj_frame rest, double mass, vec inertia) {
    mjModel *m = &model->m;
    const int link = (int)m->nbody++;
    if (parent == 0) {
        const int tree = (int)m->ntree++;
        m->tree_bodyadr[tree] = link;
        m->tree_dofadr[tree] = (int)m->nv;
        m->tree_bodynum[tree] = m->tree_dofnum[tree] = 0;
    }
    m->tree_bodynum[m->ntree - 1]++;
    m->body_treeid[link] = (int)m->ntree - 1;
    m->body_parentid[link] = parent;
    m->body_rootid[link] = parent == 0 ? link : m->body_rootid[parent];
    m->body_weldid[link] = m->body_weldid[parent];
    m->body_mocapid[link] = -1;
    m->body_jntadr[link] = (int)m->njnt;
    m->body_dofadr[link] = (int)m->nv;
    m->body_jntnum[link] = m->body_dofnum[link] = 0;
    m->body_sameframe[link] = mjSAMEFRAME_BODY;
    m->body_mass[link] = m->body_subtreemass[link] = mass;
    vec_store(m->body_inertia + 3 * link, inertia);
    vec_store(m->body_pos + 3 * link, rest.position);
    quat_store(m->body_quat + 4 * link, rest.rotation);
    model->links.items[link] = (pmj_link){.body = PHY_NO_SLOT, .joint = PHY_NO_SLOT};
    return link;
}

static void add_dof(pmj_model *model, int link, int joint) {
    mjModel *m = &model->m;
    const int dof = (int)m->nv++;
    m->dof_parentid[dof] = pmj_link_last_dof(m, link);
    m->dof_bodyid[dof] = link;
    m->dof_jntid[dof] = joint;
    m->dof_armature[dof] = m->dof_M0[dof] = 0;
    m->dof_simplenum[dof] = 0;
    m->body_weldid[link] = link;
    m->body_dofnum[link]++;
    m->tree_dofnum[m->ntree - 1]++;
    model->d.qvel[dof] = model->tension_armature.items[dof] = model->tension_stiffness.items[dof] = 0;
}

double *pmj_model_add_joint(pmj_model *model, mjtJoint type, vec anchor, vec axis) {
    static const int dof_counts[] = {[mjJNT_FREE] = 6, [mjJNT_BALL] = 3, [mjJNT_SLIDE] = 1, [mjJNT_HINGE] = 1};
    static const int position_counts[] = {[mjJNT_FREE] = 7, [mjJNT_BALL] = 4, [mjJNT_SLIDE] = 1, [mjJNT_HINGE] = 1};
    mjModel *m = &model->m;
    const int link = (int)m->nbody - 1;
    const int joint = (int)m->njnt++;
    m->body_jntnum[link]++;
    m->jnt_type[joint] = (int)type;
    m->jnt_bodyid[joint] = link;
    m->jnt_actuatorid[joint] = -1;
    m->jnt_qposadr[joint] = (int)m->nq;
    m->jnt_dofadr[joint] = (int)m->nv;
    vec_store(m->jnt_pos + 3 * joint, anchor);
    vec_store(m->jnt_axis + 3 * joint, axis);
    for (int i = 0; i < dof_counts[type]; i++) {
        add_dof(model, link, joint);
    }
    m->nq += position_counts[type];
    return model->d.qpos + m->jnt_qposadr[joint];
}

void pmj_model_set_joint_armature(pmj_model *model, double armature, double rate) {
    pmj_link *link = &model->links.items[model->m.nbody - 1];
    link->armature = model->m.dof_armature[model->m.nv - 1] = armature;
    link->joint_rate = model->d.qvel[model->m.nv - 1] = rate;
}

/* A free link on its own has a constant, diagonal mass matrix, which MuJoCo calls simple. */
static void mark_simple_links(mjModel *m) {
    for (int tree = 0; tree < m->ntree; tree++) {
        const int link = m->tree_bodyadr[tree];
        if (m->tree_bodynum[tree] > 1 || m->body_jntnum[link] != 1 || m->body_dofnum[link] != DOFS_PER_LINK) {
            continue;
        }
        for (int i = 0; i < DOFS_PER_LINK; i++) {
            const int dof = m->body_dofadr[link] + i;
            m->dof_simplenum[dof] = DOFS_PER_LINK - i;
            m->dof_M0[dof] = m->dof_armature[dof] + (i < 3 ? m->body_mass[link] : m->body_inertia[3 * link + i - 3]);
        }
    }
}

/* MuJoCo stores the lower triangle by sparse rows. A dof's row has its ancestors, and then itself. */
static void lay_out_mass_matrix(pmj_model *model) {
    mjModel *m = &model->m;
    int total = 0;
    for (int dof = 0; dof < m->nv; dof++) {
        const int parent = m->dof_parentid[dof];
        m->M_rownnz[dof] = parent < 0 || m->dof_simplenum[dof] ? 1 : m->M_rownnz[parent] + 1;
        m->M_rowadr[dof] = total;
        total += m->M_rownnz[dof];
    }
    PMJ_RESERVE(model->allocator, model->mass_columns, total + 1);
    PMJ_RESERVE(model->allocator, model->mass, total + 1);
    PMJ_RESERVE(model->allocator, model->mass_factor, total + 1);
    m->nC = total;
    m->M_colind = model->mass_columns.items;
    model->d.M = model->mass.items;
    model->d.qLD = model->mass_factor.items;
    for (int dof = 0; dof < m->nv; dof++) {
        int ancestor = dof;
        for (int i = m->M_rownnz[dof] - 1; i >= 0; i--) {
            m->M_colind[m->M_rowadr[dof] + i] = ancestor;
            ancestor = m->dof_parentid[ancestor];
        }
    }
}

void pmj_model_finish(pmj_model *model) {
    /* Enough for every stage but the constraint solver. */
    const size_t arena_per_link = 1024, least_arena = 65536;
    mjModel *m = &model->m;
    for (int link = (int)m->nbody - 1; link > 0; link--) {
        m->body_subtreemass[m->body_parentid[link]] += m->body_subtreemass[link];
    }
    mark_simple_links(m);
    lay_out_mass_matrix(model);
    model->d.ntree_awake = (int)m->ntree;
    pmj_model_reserve_arena(model, least_arena + arena_per_link * (size_t)m->nbody);
}

void pmj_model_add_armature(pmj_model *model, int dof, double armature) {
    model->m.dof_armature[dof] += armature;
    model->m.dof_M0[dof] += armature;
}

void pmj_model_set_inertia(pmj_model *model, int link, vec inertia) {
    mjModel *m = &model->m;
    vec_store(m->body_inertia + 3 * link, inertia);
    if (m->body_dofnum[link] == DOFS_PER_LINK) {
        const int first = m->body_dofadr[link] + 3;
        vec_store(m->dof_M0 + first, vec_add(inertia, vec_load(m->dof_armature + first)));
    }
}

void pmj_model_reserve_arena(pmj_model *model, size_t size) {
    PMJ_RESERVE(model->allocator, model->arena, size);
    mjData *d = &model->d;
    d->arena = model->arena.items;
    d->narena = (mjtSize)model->arena.capacity / ALIGNMENT * ALIGNMENT;
    d->parena = d->pstack = d->pbase = 0;
    d->warning[mjWARN_CNSTRFULL].number = 0; /* MuJoCo gives a warning only the first time */
}

int pmj_branch_depth(const pmj_model *model, int link) {
    const mjModel *m = &model->m;
    int depth = 0;
    for (int dof = pmj_link_last_dof(m, link); dof >= 0; dof = m->dof_parentid[dof]) {
        depth++;
    }
    return depth;
}
