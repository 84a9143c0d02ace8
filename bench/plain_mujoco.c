/* Copies trees of bodies that have one box or capsule each, which is all that MuJoCo is compared on. */
#include "baseline.h"
#include "measure.h"
#include "scene.h"

#include <mujoco/mujoco.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Left to choose, MuJoCo reserves gigabytes for a thousand bodies. */
#define ARENA_BYTES (256 << 20)
/* The values of MuJoCo's own humanoid. With neither, mj_step diverges as the ragdolls land, and starts them again. */
#define JOINT_ARMATURE 0.01
#define JOINT_DAMPING 0.2

typedef struct plain_mujoco {
    mjModel *model;
    mjData *data;
    size_t body_count;
    phy_body *handles; /* parents before their children */
    int *ids;          /* MuJoCo's, for each handle */
} plain_mujoco;

static void store_vector(double out[3], phy_vec3 v) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static void store_pose(double position[3], double rotation[4], phy_pose pose) {
    store_vector(position, pose.position);
    rotation[0] = pose.rotation.w;
    store_vector(rotation + 1, (phy_vec3){pose.rotation.x, pose.rotation.y, pose.rotation.z});
}

static phy_vec3 load_vector(const double v[3]) {
    return (phy_vec3){(float)v[0], (float)v[1], (float)v[2]};
}

static void add_geom(mjsBody *body, const phy_world *world, phy_body handle) {
    phy_collider collider;
    bench_require(phy_body_colliders(world, handle, &collider, 1) == 1,
                  "the MuJoCo baseline copies one collider a body");
    phy_collider_def def = phy_collider_definition(world, collider);
    mjsGeom *geom = mjs_addGeom(body, NULL);
    if (def.shape.type == PHY_BOX) {
        geom->type = mjGEOM_BOX;
        store_vector(geom->size, def.shape.half_extents);
    } else {
        bench_require(def.shape.type == PHY_CAPSULE, "the MuJoCo baseline copies boxes and capsules only");
        geom->type = mjGEOM_CAPSULE;
        store_vector(geom->size, (phy_vec3){def.shape.radius, def.shape.half_height, 0});
        const phy_quat z_to_y = phy_quat_between((phy_vec3){0, 0, 1}, (phy_vec3){0, 1, 0});
        def.pose.rotation = phy_quat_multiply(def.pose.rotation, z_to_y);
    }
    store_pose(geom->pos, geom->quat, def.pose);
    geom->friction[0] = def.material.friction;
    geom->density = def.material.density;
}

/* MuJoCo's ball joint has one limit, on its whole angle. */
static void add_joint(mjsBody *body, const phy_joint_def *def) {
    mjsJoint *joint = mjs_addJoint(body, NULL);
    store_vector(joint->pos, def->frame_b.position);
    joint->limited = mjLIMITED_TRUE;
    joint->armature = JOINT_ARMATURE;
    joint->damping[0] = JOINT_DAMPING;
    if (def->type == PHY_REVOLUTE) {
        joint->type = mjJNT_HINGE;
        store_vector(joint->axis, phy_quat_rotate(def->frame_b.rotation, (phy_vec3){1, 0, 0}));
        joint->range[0] = def->limits[PHY_DOF_MAIN].lower;
        joint->range[1] = def->limits[PHY_DOF_MAIN].upper;
    } else {
        bench_require(def->type == PHY_SPHERICAL, "the MuJoCo baseline copies revolute and spherical joints only");
        joint->type = mjJNT_BALL;
        joint->range[1] = fmaxf(def->swing_limit, def->limits[PHY_DOF_RX].upper);
    }
}

/* Finds the joint that hangs a body from another. */
static bool find_parent_joint(const phy_world *world, phy_body handle, phy_joint_def *def) {
    phy_joint joints[SCENE_RAGDOLL_BODIES];
    const size_t count = phy_body_joints(world, handle, joints, SCENE_RAGDOLL_BODIES);
    for (size_t index = 0; index < count && index < SCENE_RAGDOLL_BODIES; ++index) {
        *def = phy_joint_definition(world, joints[index]);
        if (def->body_b.id == handle.id) {
            return true;
        }
    }
    return false;
}

/* `made` holds the bodies of the handles before this one. */
static mjsBody *add_body(mjSpec *spec, const phy_world *world, const phy_body *handles, mjsBody **made, size_t index) {
    phy_pose pose = phy_body_pose(world, handles[index]);
    phy_joint_def joint;
    mjsBody *body;
    if (find_parent_joint(world, handles[index], &joint)) {
        size_t parent = 0;
        while (parent < index && handles[parent].id != joint.body_a.id) {
            ++parent;
        }
        bench_require(parent < index, "the MuJoCo baseline needs a joint's base to be created first");
        body = mjs_addBody(made[parent], NULL);
        pose = phy_pose_relative(phy_body_pose(world, joint.body_a), pose);
        add_joint(body, &joint);
    } else {
        body = mjs_addBody(mjs_findBody(spec, "world"), NULL);
        if (phy_body_type_of(world, handles[index]) == PHY_DYNAMIC) {
            mjs_addFreeJoint(body);
        }
    }
    store_pose(body->pos, body->quat, pose);
    add_geom(body, world, handles[index]);
    return body;
}

/* In place of MuJoCo's handler, which writes a log file. */
static void print_warning(const char *message) {
    fprintf(stderr, "bench: plain MuJoCo: %s\n", message);
}

static void *create(const phy_world *world) {
    plain_mujoco *copy = bench_allocate(1, sizeof *copy);
    copy->handles = scene_list_bodies(world, &copy->body_count);
    copy->ids = bench_allocate(copy->body_count, sizeof *copy->ids);
    mjsBody **made = bench_allocate(copy->body_count, sizeof(mjsBody *));

    mju_user_warning = print_warning;
    mjSpec *spec = mj_makeSpec();
    spec->compiler.degree = 0;
    spec->memory = ARENA_BYTES;
    spec->option.timestep = phy_world_definition(world).fixed_dt;
    store_vector(spec->option.gravity, phy_world_gravity(world));
    for (size_t index = 0; index < copy->body_count; ++index) {
        made[index] = add_body(spec, world, copy->handles, made, index);
    }
    copy->model = mj_compile(spec, NULL);
    bench_require(copy->model != NULL, mjs_getError(spec));
    copy->data = mj_makeData(copy->model);

    for (size_t index = 0; index < copy->body_count; ++index) {
        copy->ids[index] = mjs_getId(made[index]->element);
    }
    free(made);
    mj_deleteSpec(spec);
    return copy;
}

static void destroy(void *context) {
    plain_mujoco *copy = context;
    mj_deleteData(copy->data);
    mj_deleteModel(copy->model);
    free(copy->handles);
    free(copy->ids);
    free(copy);
}

static void step(void *context) {
    const plain_mujoco *copy = context;
    mj_step(copy->model, copy->data);
}

static void write_back(const void *context, phy_world *world) {
    const plain_mujoco *copy = context;
    for (size_t index = 0; index < copy->body_count; ++index) {
        if (phy_body_type_of(world, copy->handles[index]) == PHY_DYNAMIC) {
            const int id = copy->ids[index];
            const double *q = copy->data->xquat + 4 * id;
            const phy_quat rotation = {(float)q[1], (float)q[2], (float)q[3], (float)q[0]};
            double velocity[6]; /* angular, then linear */
            mj_objectVelocity(copy->model, copy->data, mjOBJ_BODY, id, velocity, 0);
            phy_body_teleport(world, copy->handles[index],
                              (phy_pose){load_vector(copy->data->xpos + 3 * id), rotation});
            phy_body_set_linear_velocity(world, copy->handles[index], load_vector(velocity + 3));
        }
    }
}

const bench_baseline bench_plain_mujoco = {"plain MuJoCo", create, destroy, step, write_back};
