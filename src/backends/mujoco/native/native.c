/* Keeps two copies of the world. The model is compiled only when objects have changed, and otherwise takes on the new
 * state. The spec is written afresh at each new state, so that its qpos0 and its keyframe are the present. */
#include "backends/mujoco/native/native.h"

#include "backends/mujoco/native/copy.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* Hard constraints are as stiff as MuJoCo allows: it raises a time constant, in s, to two timesteps. */
static const double hard_time_constant = 0.001, hard_impedance = mjMAXIMP;

/* Contacts and dry friction are softer, since many of them share a load. */
static const double contact_time_constant = 0.005, contact_impedance = 0.99;

/* More trees than this can make a pile, on which Newton's method takes tens of times as long as conjugate gradients. */
static const uint32_t most_loose_bodies = 32;

/* The compiler's default arena is quadratic in the number of bodies. These are in bytes. */
static const mjtSize least_arena = 1 << 24, arena_per_object = 1 << 16;

enum {
    MAX_OBJECTS = 20000 /* bodies, colliders and joints together. MuJoCo takes time quadratic in them to add them */
};

typedef struct pmj_native_model {
    pmj_copy compiled, described;
    uint64_t revision, names; /* of the world that was compiled */
    uint64_t described_names;
    bool has_state; /* the compiled copy has the present one */
} pmj_native_model;

static void discard(pmj_copy *copy) {
    pmj_world *world = copy->world;
    mj_deleteData(copy->data);
    mj_deleteModel(copy->model);
    mj_deleteSpec(copy->spec);
    void *const blocks[] = {copy->bodies.items,  copy->colliders.items, copy->joints.items,  copy->attachments.items,
                            copy->axes.items,    copy->note_text.items, copy->xml.items,     copy->slots.items,
                            copy->numbers.items, copy->heights.items,   copy->corners.items, copy->by_name.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        phyi_free(world->allocator, blocks[i]);
    }
    *copy = (pmj_copy){.world = world};
}

void pmj_release_native(pmj_world *world) {
    if (world->native) {
        discard(&world->native->compiled);
        discard(&world->native->described);
        phyi_free(world->allocator, world->native);
    }
}

static void set_softness(double *solref, double *solimp, double time_constant, double impedance) {
    solref[0] = time_constant;
    solimp[0] = solimp[1] = impedance;
}

static void set_defaults(const pmj_copy *copy) {
    const mjsDefault *all = mjs_getSpecDefault(copy->spec);
    set_softness(all->equality->solref, all->equality->solimp, hard_time_constant, hard_impedance);
    set_softness(all->joint->solref_limit, all->joint->solimp_limit, hard_time_constant, hard_impedance);
    set_softness(all->tendon->solref_limit, all->tendon->solimp_limit, hard_time_constant, hard_impedance);
    set_softness(all->joint->solref_friction, all->joint->solimp_friction, hard_time_constant, hard_impedance);
    set_softness(all->tendon->solref_friction, all->tendon->solimp_friction, hard_time_constant, hard_impedance);
    if (!copy->world->options.soft_contacts) {
        set_softness(all->geom->solref, all->geom->solimp, contact_time_constant, contact_impedance);
        set_softness(all->pair->solref, all->pair->solimp, contact_time_constant, contact_impedance);
        set_softness(all->flex->solref, all->flex->solimp, contact_time_constant, contact_impedance);
    }
    all->site->group = PMJ_HIDDEN_GROUP;
}

static bool is_crowded(const pmj_copy *copy) {
    uint32_t loose = 0;
    for (uint32_t i = 0; i < copy->attachments.count; i++) {
        loose += copy->attachments.items[i].joint == PHY_NO_SLOT;
    }
    return loose > most_loose_bodies;
}

static void set_options(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    const phy_mujoco_options *options = &copy->world->options;
    mjSpec *spec = copy->spec;
    mjs_setString(spec->modelname, "world");
    spec->memory = least_arena + arena_per_object * ((mjtSize)scene->collider_slots + scene->joint_slots);
    spec->compiler.degree = 0;
    spec->compiler.inertiafromgeom = mjINERTIAFROMGEOM_FALSE;
    spec->compiler.usethread = 0;
    vec_store(spec->option.gravity, vec_from(scene->gravity));
    spec->option.integrator = mjINT_IMPLICITFAST;
    spec->option.cone = options->cone == PHY_MUJOCO_CONE_PYRAMIDAL ? mjCONE_PYRAMIDAL : mjCONE_ELLIPTIC;
    const bool suits_piles = options->solver == PHY_MUJOCO_SOLVER_AUTOMATIC && copy->is_crowded;
    spec->option.solver = options->solver == PHY_MUJOCO_SOLVER_CONJUGATE_GRADIENT || suits_piles ? mjSOL_CG
                          : options->solver == PHY_MUJOCO_SOLVER_GAUSS_SEIDEL                    ? mjSOL_PGS
                                                                                                 : mjSOL_NEWTON;
    spec->option.iterations = options->iterations;
    spec->option.tolerance = options->tolerance;
    spec->option.impratio = options->impratio;
    spec->option.noslip_iterations = options->noslip_iterations;
    spec->option.disableflags |= mjDSBL_FILTERPARENT; /* the exclusions say which neighbours collide */
}

/* MuJoCo's free camera takes Z for up, so its viewer starts on this one, which looks at the dynamic bodies with Y up.
 */
static void add_camera(const pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    vec sum = PMJ_ZERO;
    double count = 0, reach = 1;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
            const vec position = copy->bodies.items[slot].pose.position;
            if (!copy->bodies.items[slot].body || !pmj_slot_is_dynamic(scene, slot)) {
                continue;
            }
            if (pass == 0) {
                sum = vec_add(sum, position);
                count++;
            } else {
                reach = greater(reach, vec_length(vec_along(position, sum, -1 / count)));
            }
        }
    }
    const pmj_quat downward = quat_from_rotation_vector((vec){-0.4, 0, 0});
    mjsCamera *camera = mjs_addCamera(pmj_copied_body_at(copy, PHY_NO_SLOT), NULL);
    pmj_set_name(camera->element, (pmj_name){"overview"});
    vec_store(camera->pos, vec_along(quat_rotate(downward, (vec){0, 0, 3 * reach}), sum, 1 / greater(count, 1)));
    quat_store(camera->quat, downward);
    copy->spec->visual.global.cameraid = 0;
}

static void compile(pmj_copy *copy) {
    mj_deleteData(copy->data);
    mj_deleteModel(copy->model);
    copy->data = NULL;
    copy->model = mj_compile(copy->spec, NULL);
    if (!copy->model) {
        pmj_fail(PHY_ERROR_UNSUPPORTED, mjs_getError(copy->spec));
    }
    copy->data = mj_makeData(copy->model);
}

static void read_ids(const pmj_copy *copy) {
    for (uint32_t slot = 0; slot < copy->bodies.count; slot++) {
        pmj_copied_body *body = &copy->bodies.items[slot];
        body->id = body->body ? mjs_getId(body->body->element) : -1;
    }
    for (uint32_t slot = 0; slot < copy->colliders.count; slot++) {
        pmj_copied_collider *collider = &copy->colliders.items[slot];
        collider->id = collider->first_geom ? mjs_getId(collider->first_geom->element) : -1;
    }
    for (uint32_t slot = 0; slot < copy->joints.count; slot++) {
        pmj_copied_joint *joint = &copy->joints.items[slot];
        const mjsJoint *first =
            joint->attachment == PHY_NO_SLOT ? NULL : pmj_first_joint(&copy->attachments.items[joint->attachment]);
        joint->id = first ? mjs_getId(first->element) : -1;
    }
}

static void add_keyframe(pmj_copy *copy) {
    pmj_copy_state(copy);
    mjsKey *key = mjs_addKey(copy->spec);
    pmj_set_name(key->element, (pmj_name){"start"});
    mjs_setDouble(key->qvel, copy->data->qvel, (int)copy->model->nv);
}

static void check_size(const phy_scene *scene) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        count += phy_scene_body_at(scene, slot)->active;
    }
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        count += phy_scene_collider_at(scene, slot)->active;
    }
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        count += phy_scene_joint_at(scene, slot)->active;
    }
    if (count > MAX_OBJECTS) {
        char reason[PMJ_MESSAGE_SIZE];
        snprintf(reason, sizeof reason,
                 "the world has %u bodies, colliders and joints, and MuJoCo's compiler is given %d at most", count,
                 MAX_OBJECTS);
        pmj_fail(PHY_ERROR_LIMIT, reason);
    }
}

static void build(pmj_copy *copy, bool is_for_spec) {
    pmj_world *world = copy->world;
    const phy_scene *scene = world->scene;
    check_size(scene);
    world->host->log(world->host, PHY_LOG_INFO, "compiling a MuJoCo model of the whole world");
    world->compilations++;
    discard(copy);
    PMJ_RESIZE(world->allocator, copy->bodies, scene->body_slots);
    PMJ_RESIZE(world->allocator, copy->colliders, scene->collider_slots);
    PMJ_RESIZE(world->allocator, copy->joints, scene->joint_slots);
    for (uint32_t slot = 0; slot < scene->joint_slots; slot++) {
        copy->joints.items[slot].attachment = PHY_NO_SLOT;
    }
    copy->spec = mj_makeSpec();
    set_defaults(copy);
    pmj_name_bodies(copy);
    pmj_add_trees(copy);
    copy->is_crowded = is_crowded(copy);
    set_options(copy);
    pmj_sort_filters(copy);
    pmj_add_geoms(copy);
    pmj_add_contact_rules(copy);
    pmj_add_coordinates(copy);
    add_camera(copy);
    compile(copy);
    pmj_set_gains(copy);
    if (is_for_spec) {
        /* Before 3.11, MuJoCo moves a lone body by the midpoint rule, unlike our step, and this flag is its way out. */
        copy->spec->option.enableflags |= mjVERSION_HEADER < 3011000 ? mjENBL_INVDISCRETE : 0;
        add_keyframe(copy);
        pmj_write_notes(copy);
    }
    if (is_for_spec || copy->axes.count > 0 || mjs_firstElement(copy->spec, mjOBJ_ACTUATOR)) {
        compile(copy);
    }
    copy->model->opt.timestep = copy->spec->option.timestep;
    read_ids(copy);
    copy->is_whole = true;
}

static void write_xml(pmj_copy *copy) {
    char error[PMJ_MESSAGE_SIZE] = "";
    int length = 1 << 20; /* a guess; a longer text is written again */
    do {
        PMJ_RESERVE(copy->world->allocator, copy->xml, (size_t)length + 1);
        length = mj_saveXMLString(copy->spec, copy->xml.items, length + 1, error, sizeof error);
    } while (length > 0);
    if (length < 0) {
        pmj_fail(PHY_ERROR_UNSUPPORTED, error);
    }
    copy->xml.count = 1;
}

/* Renaming a body is no edit to a backend, so the names are compared. */
static uint64_t hash_names(const phy_scene *scene) {
    uint64_t hash = 0;
    for (uint32_t slot = 0; slot < scene->body_slots; slot++) {
        const char *name = phy_scene_body_at(scene, slot)->active ? scene->body_name(scene, slot) : "";
        hash = XXH64(name, strlen(name), hash);
    }
    return hash;
}

static void *describe(pmj_native_model *native, uint32_t kind) {
    pmj_copy *copy = &native->described;
    const uint64_t names = hash_names(copy->world->scene);
    if (!copy->is_whole || names != native->described_names) {
        build(copy, true);
        native->described_names = names;
    }
    if (kind == PHY_MUJOCO_NATIVE_XML && copy->xml.count == 0) {
        write_xml(copy);
    }
    return kind == PHY_MUJOCO_NATIVE_SPEC  ? (void *)copy->spec
           : kind == PHY_MUJOCO_NATIVE_XML ? copy->xml.items
                                           : copy->note_text.items;
}

static void update_model(pmj_native_model *native) {
    pmj_copy *copy = &native->compiled;
    const uint64_t names = hash_names(copy->world->scene);
    if (!copy->is_whole || native->revision != copy->world->revision || native->names != names ||
        !pmj_copy_fits(copy)) {
        build(copy, false);
        native->revision = copy->world->revision;
        native->names = names;
    }
    pmj_copy_state(copy);
    mj_fwdKinematics(copy->model, copy->data);
    mj_makeM(copy->model, copy->data);
    mj_factorM(copy->model, copy->data);
    mj_comVel(copy->model, copy->data);
    mj_rne(copy->model, copy->data, 0, copy->data->qfrc_bias);
    native->has_state = true;
}

void *pmj_native(pmj_world *world, uint32_t kind, uint32_t slot) {
    if (!world->native) {
        world->native = pmj_allocate(world->allocator, sizeof *world->native);
        world->native->compiled.world = world->native->described.world = world;
    }
    pmj_native_model *native = world->native;
    if (!world->native_is_current) {
        discard(&native->described);
        native->has_state = false;
        world->native_is_current = true;
    }
    if (kind == PHY_MUJOCO_NATIVE_SPEC || kind == PHY_MUJOCO_NATIVE_XML || kind == PHY_MUJOCO_NATIVE_NOTES) {
        return describe(native, kind);
    }
    pmj_copy *copy = &native->compiled;
    if (!native->has_state || !copy->is_whole ||
        (kind == PHY_MUJOCO_NATIVE_MODEL && native->names != hash_names(world->scene))) {
        native->has_state = false;
        update_model(native);
    }
    if (kind == PHY_MUJOCO_NATIVE_MODEL || kind == PHY_MUJOCO_NATIVE_DATA) {
        return kind == PHY_MUJOCO_NATIVE_MODEL ? (void *)copy->model : (void *)copy->data;
    }
    int *id = NULL;
    if (kind == PHY_MUJOCO_NATIVE_BODY && slot < copy->bodies.count) {
        id = &copy->bodies.items[slot].id;
    } else if (kind == PHY_MUJOCO_NATIVE_GEOM && slot < copy->colliders.count) {
        id = &copy->colliders.items[slot].id;
    } else if (kind == PHY_MUJOCO_NATIVE_JOINT && slot < copy->joints.count) {
        id = &copy->joints.items[slot].id;
    }
    return id && *id >= 0 ? id : NULL;
}
