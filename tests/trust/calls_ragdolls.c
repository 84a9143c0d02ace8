#include "calls.h"

enum {
    PARTS = 3
};

/* A root with no part, a trunk, and two limbs, one of them beyond a bone with no part. */
static const size_t parents[BONES] = {0, 0, 1, 1, 3, 4}, bones_of_parts[PARTS] = {1, 2, 4};

static phy_ragdoll ragdoll(player *p) {
    return (phy_ragdoll){some_id(p, RAGDOLL)};
}

static phy_pose rest_pose(size_t bone) {
    return phy_pose_at(bone == 2 ? -0.3f : 0.3f, 0, 0);
}

#define SETTERS(X)                                                                                                     \
    X(1, phy_ragdoll_destroy, ragdoll(p))                                                                              \
    X(1, phy_ragdoll_set_strength, ragdoll(p), (size_t)choice(p, BONES), chance(p, 3) ? 0 : number(p, 0, 2))           \
    X(1, phy_ragdoll_set_support, ragdoll(p), chance(p, 3) ? 0 : number(p, 0, 2))                                      \
    X(3, phy_ragdoll_set_mode, ragdoll(p), (phy_ragdoll_mode)choice(p, PHY_RAGDOLL_ANIMATED + 1),                      \
      chance(p, 2) ? 0 : number(p, 0, 0.2f))                                                                           \
    X(1, phy_ragdoll_add_velocity, ragdoll(p), vector(p, 5))                                                           \
    X(1, phy_ragdoll_set_enabled, ragdoll(p), !chance(p, 3))
SETTERS(DEFINE_CALL)

static phy_ragdoll_part part(player *p, phy_node bone) {
    static const phy_joint_type joints[] = {PHY_SPHERICAL, PHY_REVOLUTE, PHY_FIXED, PHY_GEAR};
    phy_ragdoll_part made = phy_ragdoll_part_default(bone, chance(p, 8) ? shape(p) : phy_shape_sphere(0.12f),
                                                     chance(p, 8) ? offset(p) : phy_pose_at(0.1f, 0, 0));
    if (chance(p, 3)) {
        made.mass = number(p, 0, 10);
        made.joint = joints[spoiled(p, 8) ? 3 : pick(p, 3)];
        made.axis = vector(p, 1);
        made.limits = (phy_range){number(p, -1, 0), number(p, 0, 1)};
        made.cone_axis = vector(p, 1);
        made.cone = number(p, 0.1f, 3);
        made.max_torque = number(p, 0, 100);
    }
    return made;
}

static phy_status ragdoll_create(player *p) {
    phy_node bones[BONES];
    for (size_t i = 0; i < BONES; i++) {
        phy_node_def def = phy_node_def_default();
        def.parent = i > 0 ? bones[parents[i]] : parent(p);
        def.pose = i > 0 ? rest_pose(i) : pose(p);
        player_get_set(p);
        bones[i] = phy_node_create(p->world, &def);
        if (bones[i].id == 0) {
            return recorded();
        }
    }
    remember(p, NODE, bones[pick(p, BONES)].id);
    phy_ragdoll_part parts[PARTS];
    for (size_t i = 0; i < PARTS; i++) {
        parts[i] = part(p, bones[spoiled(p, 10) ? pick(p, BONES) : bones_of_parts[i]]);
    }
    phy_ragdoll_def def =
        phy_ragdoll_def_default(required(p, bones), BONES, required(p, parts), spoiled(p, 20) ? SIZE_MAX : PARTS);
    def.mode = (phy_ragdoll_mode)choice(p, PHY_RAGDOLL_ANIMATED + 1);
    def.material = chance(p, 4) ? material(p) : def.material;
    def.self_collision = chance(p, 2);
    def.name = name(p);
    player_get_set(p);
    const phy_ragdoll made = phy_ragdoll_create(world(p), given(p, &def));
    if (made.id != 0 && chance(p, 2)) { /* so that other calls meddle with its parts */
        remember(p, BODY, phy_ragdoll_body(p->world, made, pick(p, BONES)).id);
        remember(p, JOINT, phy_ragdoll_joint(p->world, made, pick(p, BONES)).id);
    }
    return created(p, RAGDOLL, made.id);
}

static phy_status ragdoll_set_poses(player *p) {
    phy_pose poses[BONES];
    for (size_t i = 0; i < BONES; i++) {
        poses[i] = rest_pose(i);
    }
    poses[pick(p, BONES)] = chance(p, 4) ? pose(p) : offset(p);
    return phy_ragdoll_set_poses(world(p), ragdoll(p), required(p, poses), BONES - spoiled(p, 10), number(p, 0, 0.05f));
}

static phy_status ragdoll_before_step(player *p) {
    return phy_ragdoll_before_step(world(p), ragdoll(p));
}

static phy_status ragdoll_snap(player *p) {
    return phy_ragdoll_snap(world(p), ragdoll(p));
}

static phy_status ragdoll_getters(player *p) {
    const phy_world *w = world(p);
    const phy_ragdoll r = ragdoll(p);
    READ(phy_ragdoll_mode_of(w, r));
    READ(phy_ragdoll_support(w, r));
    READ(phy_ragdoll_strength(w, r, (size_t)choice(p, BONES)));
    READ(phy_ragdoll_read_poses(w, r, required(p, (phy_pose[BONES]){0}), BONES - spoiled(p, 10)));
    return recorded();
}

static phy_status body_ragdoll(player *p) {
    size_t bone = 0;
    const phy_ragdoll found = phy_body_ragdoll(world(p), body(p), &bone);
    player_note(p, &found, sizeof found);
    return recorded();
}

/* The skeleton is destroyed again, since so many nodes would crowd out the rest. */
static phy_status humanoid(player *p) {
    phy_node bones[PHY_HUMANOID_BONES];
    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    if (phy_humanoid_create_skeleton(world(p), parent(p), number(p, 0.5f, 3), required(p, bones)) != PHY_OK) {
        return recorded();
    }
    const phy_node hips = bones[PHY_HUMANOID_HIPS];
    if (spoiled(p, 3)) {
        bones[pick(p, PHY_HUMANOID_BONES)] = node(p);
    }
    player_get_set(p);
    const phy_status status =
        phy_humanoid_fit_parts(world(p), required(p, bones), number(p, 0, 100), required(p, parts));
    return status == PHY_OK ? phy_node_destroy(p->world, hips) : status;
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(3, ragdoll_create, 0),
                                    CALL(3, ragdoll_set_poses, 0),
                                    CALL(8, ragdoll_before_step, ANIMATES),
                                    CALL(2, ragdoll_snap, ANIMATES),
                                    CALL(1, ragdoll_getters, 0),
                                    CALL(1, body_ragdoll, 0),
                                    CALL(1, humanoid, 0)};

const call_topic ragdoll_calls = {calls, COUNT(calls), 3};
