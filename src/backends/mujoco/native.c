/* Builds the whole-world model through mjSpec and MuJoCo's compiler, from the same kinematic trees that a step would
 * build. It is recompiled when objects or trees have changed. Otherwise only the state is copied into it. */
#include "backends/mujoco/native.h"

#include "backends/mujoco/collision/shapes.h"
#include "backends/mujoco/model/integrator.h"
#include "backends/mujoco/model/kinematic_trees.h"

#include <stdio.h>
#include <xxhash.h>

/* An object of the spec, and its id once that is compiled. */
typedef struct element {
    mjsElement *in_spec;
    int id;
} element;

typedef PHYI_ARRAY(element) elements;

typedef struct pmj_native_model {
    mjSpec *spec;
    mjModel *model;
    mjData *data;
    uint64_t signature; /* of what was compiled */
    pmj_worker worker;  /* whose model has the trees, as the steps build them */
    phyi_slot_list dynamic_bodies, active_joints;
    elements bodies, geoms; /* by slot */
    elements tree_joints;   /* by their index in the worker's model */
    PHYI_ARRAY(int) joint_ids;
} pmj_native_model;

static void discard_compiled(pmj_native_model *native) {
    mj_deleteData(native->data);
    mj_deleteModel(native->model);
    mj_deleteSpec(native->spec);
    native->data = NULL;
    native->model = NULL;
    native->spec = NULL;
}

void pmj_release_native(pmj_world *world) {
    pmj_native_model *native = world->native;
    if (!native) {
        return;
    }
    discard_compiled(native);
    pmj_solver_release(&native->worker.solver);
    PMJ_RELEASE(world->allocator, native->worker.roots);
    PMJ_RELEASE(world->allocator, native->dynamic_bodies);
    PMJ_RELEASE(world->allocator, native->active_joints);
    PMJ_RELEASE(world->allocator, native->bodies);
    PMJ_RELEASE(world->allocator, native->geoms);
    PMJ_RELEASE(world->allocator, native->tree_joints);
    PMJ_RELEASE(world->allocator, native->joint_ids);
    phyi_free(world->allocator, native);
}

/* Builds the trees of all dynamic bodies, asleep or not, as if they were one island. */
static void build_trees(pmj_world *world, pmj_native_model *native) {
    const phy_scene *scene = world->scene;
    native->dynamic_bodies.count = native->active_joints.count = 0;
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        if (world->bodies.items[slot].active && world->bodies.items[slot].dynamic) {
            world->bodies.items[slot].manifold_count = 0;
            *PMJ_APPEND(world->allocator, native->dynamic_bodies) = slot;
        }
    }
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        if (phy_scene_joint_at(scene, slot)->active) {
            *PMJ_APPEND(world->allocator, native->active_joints) = slot;
        }
    }
    const pmj_island everything = {.bodies.count = (uint32_t)native->dynamic_bodies.count,
                                   .joints.count = (uint32_t)native->active_joints.count};
    pmj_island_context context = {.world = world,
                                  .scene = scene,
                                  .island = &everything,
                                  .bodies = native->dynamic_bodies.items,
                                  .joints = native->active_joints.items,
                                  .worker = &native->worker,
                                  .model = &native->worker.solver.model};
    pmj_build_model(&context);
    pmj_update_poses(context.model);
    pmj_update_inertia(context.model);
    pmj_project_velocities(context.model);
}

/* A hash of all that needs a recompile. The trees are included because they can change with no edit: a joint enters
 * one once position correction has brought it into line. */
static uint64_t signature_of(const pmj_world *world, const pmj_model *trees) {
    uint64_t hash = world->revision;
    for (int link = 1; link < trees->m.nbody; link++) {
        const uint32_t place[] = {trees->links.items[link].body, trees->links.items[link].joint,
                                  (uint32_t)trees->m.body_parentid[link], (uint32_t)trees->m.body_dofnum[link]};
        hash = XXH64(place, sizeof place, hash);
    }
    return hash;
}

static mjsGeom *add_geom(mjsBody *body, const phy_scene_collider *collider, pmj_frame frame, mjtGeom type) {
    mjsGeom *geom = mjs_addGeom(body, NULL);
    geom->type = type;
    geom->contype = (int)collider->filter.membership;
    geom->conaffinity = (int)collider->filter.mask;
    geom->friction[0] = collider->material.friction;
    vec_store(geom->pos, frame.position);
    quat_store(geom->quat, frame.rotation);
    return geom;
}

/* Returns the first geom; NULL for a concave mesh, which MuJoCo would take for its hull. */
static mjsGeom *add_hulls(const pmj_world *world, mjsBody *body, uint32_t slot, pmj_frame frame) {
    const phy_scene_collider *collider = phy_scene_collider_at(world->scene, slot);
    mjSpec *spec = world->native->spec;
    uint32_t count = 0;
    const phy_hull *hulls = world->host->geometry->mesh_hulls(collider->shape.mesh, &count);
    mjsGeom *first = NULL;
    for (uint32_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%p/%u", (void *)collider->shape.mesh, i);
        if (!mjs_findElement(spec, mjOBJ_MESH, name)) {
            mjsMesh *mesh = mjs_addMesh(spec, NULL);
            mjs_setName(mesh->element, name);
            mjs_setFloat(mesh->uservert, &hulls[i].vertices->x, 3 * (int)hulls[i].vertex_count);
        }
        mjsGeom *geom = add_geom(body, collider, frame, mjGEOM_MESH);
        mjs_setString(geom->meshname, name);
        first = first ? first : geom;
    }
    return first;
}

static void add_geoms(const pmj_world *world, mjsBody *body, uint32_t body_slot) {
    PHYI_EACH_ACTIVE_COLLIDER (slot, world->scene, body_slot) {
        const phy_scene_collider *collider = phy_scene_collider_at(world->scene, slot);
        const pmj_frame frame = pmj_principal_local(world->bodies.items[body_slot].principal, collider->pose);
        mjsGeom *geom = NULL;
        if (collider->shape.type == PHY_MESH) {
            geom = add_hulls(world, body, slot, frame);
        } else {
            const pmj_geom primitive = pmj_geom_of(&collider->shape, frame);
            geom = add_geom(body, collider, primitive.frame, primitive.type);
            vec_store(geom->size, primitive.size);
        }
        world->native->geoms.items[slot].in_spec = geom ? geom->element : NULL;
    }
}

static mjsBody *add_body(const pmj_world *world, mjsBody *parent, uint32_t slot) {
    mjsBody *body = mjs_addBody(parent, NULL);
    world->native->bodies.items[slot].in_spec = body->element;
    add_geoms(world, body, slot);
    return body;
}

static void add_link(const pmj_world *world, int link) {
    pmj_native_model *native = world->native;
    const pmj_model *trees = &native->worker.solver.model;
    const mjModel *m = &trees->m;
    const uint32_t parent = trees->links.items[m->body_parentid[link]].body;
    mjsBody *body = add_body(world,
                             parent == PHY_NO_SLOT ? mjs_findBody(native->spec, "world")
                                                   : mjs_asBody(native->bodies.items[parent].in_spec),
                             trees->links.items[link].body);
    mju_copy3(body->pos, m->body_pos + 3 * link);
    mju_copy4(body->quat, m->body_quat + 4 * link);
    body->explicitinertial = 1;
    body->mass = m->body_mass[link];
    mju_zero3(body->ipos);
    mju_copy3(body->inertia, m->body_inertia + 3 * link);
    for (int i = m->body_jntadr[link]; i < m->body_jntadr[link] + m->body_jntnum[link]; i++) {
        mjsJoint *joint = mjs_addJoint(body, NULL);
        joint->type = (mjtJoint)m->jnt_type[i];
        mju_copy3(joint->pos, m->jnt_pos + 3 * i);
        if (joint->type == mjJNT_SLIDE || joint->type == mjJNT_HINGE) {
            mju_copy3(joint->axis, m->jnt_axis + 3 * i);
        }
        native->tree_joints.items[i].in_spec = joint->element;
    }
}

static void clear_elements(const phy_allocator *allocator, elements *list, size_t count) {
    PMJ_RESIZE(allocator, *list, count);
    for (size_t i = 0; i < count; i++) {
        list->items[i] = (element){NULL, -1};
    }
}

static void read_ids(elements *list) {
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].id = list->items[i].in_spec ? mjs_getId(list->items[i].in_spec) : -1;
    }
}

static void compile(pmj_world *world, pmj_native_model *native) {
    /* The compiler's default arena size is quadratic in the number of bodies. */
    const mjtSize least_arena = 1 << 22, arena_per_body = 1 << 14;
    const mjModel *trees = &native->worker.solver.model.m;
    world->host->log(world->host, PHY_LOG_INFO, "compiling a MuJoCo model of the whole world");
    world->compilations++;
    discard_compiled(native);
    clear_elements(world->allocator, &native->bodies, world->bodies.count);
    clear_elements(world->allocator, &native->geoms, world->collider_frames.count);
    clear_elements(world->allocator, &native->tree_joints, (size_t)trees->njnt);
    mjSpec *spec = native->spec = mj_makeSpec();
    spec->memory = least_arena + arena_per_body * trees->nbody;
    spec->compiler.inertiafromgeom = mjINERTIAFROMGEOM_FALSE;
    spec->compiler.balanceinertia = 1;
    spec->compiler.usethread = 0;
    spec->option.timestep = world->dt;
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        if (world->bodies.items[slot].active && !world->bodies.items[slot].dynamic) {
            add_body(world, mjs_findBody(spec, "world"), slot)->mocap = 1;
        }
    }
    for (int link = 1; link < trees->nbody; link++) {
        add_link(world, link);
    }
    native->model = mj_compile(spec, NULL);
    if (!native->model) {
        pmj_fail(PHY_ERROR_UNSUPPORTED, mjs_getError(spec));
    }
    read_ids(&native->bodies);
    read_ids(&native->geoms);
    read_ids(&native->tree_joints);
    native->data = mj_makeData(native->model);
}

static void copy_link(pmj_native_model *native, int link) {
    const pmj_model *trees = &native->worker.solver.model;
    const mjModel *from = &trees->m;
    mjModel *to = native->model;
    const int body = native->bodies.items[trees->links.items[link].body].id;
    mju_copy3(to->body_pos + 3 * body, from->body_pos + 3 * link);
    mju_copy4(to->body_quat + 4 * body, from->body_quat + 4 * link);
    for (int i = from->body_jntadr[link]; i < from->body_jntadr[link] + from->body_jntnum[link]; i++) {
        const int joint = native->tree_joints.items[i].id;
        const bool last = i + 1 == from->njnt;
        mju_copy(native->data->qpos + to->jnt_qposadr[joint], trees->d.qpos + from->jnt_qposadr[i],
                 (last ? (int)from->nq : from->jnt_qposadr[i + 1]) - from->jnt_qposadr[i]);
        mju_copy(native->data->qvel + to->jnt_dofadr[joint], trees->d.qvel + from->jnt_dofadr[i],
                 (last ? (int)from->nv : from->jnt_dofadr[i + 1]) - from->jnt_dofadr[i]);
        if (from->jnt_type[i] == mjJNT_SLIDE || from->jnt_type[i] == mjJNT_HINGE) {
            mju_copy3(to->jnt_axis + 3 * joint, from->jnt_axis + 3 * i);
        }
    }
    if (trees->links.items[link].joint != PHY_NO_SLOT && from->body_jntnum[link] > 0) {
        native->joint_ids.items[trees->links.items[link].joint] = to->body_jntadr[body];
    }
}

static void copy_state(pmj_world *world, pmj_native_model *native) {
    mjModel *m = native->model;
    mjData *d = native->data;
    PMJ_RESIZE(world->allocator, native->joint_ids, world->joints.count);
    for (size_t i = 0; i < native->joint_ids.count; i++) {
        native->joint_ids.items[i] = -1;
    }
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        const pmj_body *body = &world->bodies.items[slot];
        if (body->active && !body->dynamic) {
            const int mocap = m->body_mocapid[native->bodies.items[slot].id];
            vec_store(d->mocap_pos + 3 * mocap, body->frame.position);
            quat_store(d->mocap_quat + 4 * mocap, body->frame.rotation);
        }
    }
    for (int link = 1; link < native->worker.solver.model.m.nbody; link++) {
        copy_link(native, link);
    }
    vec_store(m->opt.gravity, vec_from(world->scene->gravity));
    mj_fwdKinematics(m, d);
    mj_makeM(m, d);
    mj_factorM(m, d);
    mj_comVel(m, d);
    mj_rne(m, d, 0, d->qfrc_bias);
}

static void update(pmj_world *world) {
    if (!world->native) {
        world->native = pmj_allocate(world->allocator, sizeof *world->native);
        pmj_solver_init(&world->native->worker.solver, world->allocator, &world->options);
    }
    pmj_native_model *native = world->native;
    build_trees(world, native);
    const uint64_t signature = signature_of(world, &native->worker.solver.model);
    if (!native->data || signature != native->signature) {
        compile(world, native);
        native->signature = signature;
    }
    copy_state(world, native);
    world->native_is_current = true;
}

void *pmj_native(pmj_world *world, uint32_t kind, uint32_t slot) {
    if (!world->native_is_current) {
        update(world);
    }
    pmj_native_model *native = world->native;
    int *id = NULL;
    if (kind == PHY_MUJOCO_NATIVE_MODEL || kind == PHY_MUJOCO_NATIVE_DATA) {
        return kind == PHY_MUJOCO_NATIVE_MODEL ? (void *)native->model : (void *)native->data;
    }
    if (kind == PHY_MUJOCO_NATIVE_BODY && slot < native->bodies.count) {
        id = &native->bodies.items[slot].id;
    } else if (kind == PHY_MUJOCO_NATIVE_GEOM && slot < native->geoms.count) {
        id = &native->geoms.items[slot].id;
    } else if (kind == PHY_MUJOCO_NATIVE_JOINT && slot < native->joint_ids.count) {
        id = &native->joint_ids.items[slot];
    }
    return id && *id >= 0 ? id : NULL;
}
