#include "calls.h"

/* A trunk with a limb and two strands, one of them two pieces long. */
static const struct {
    size_t parent;
    phy_bone_mode mode;
    phy_vec3 position;
} skeleton[BONES] = {{0, PHY_BONE_ANIMATED, {0, 0, 0}},    {0, PHY_BONE_FOLLOW, {0, -0.2f, 0}},
                     {0, PHY_BONE_PINNED, {0.4f, 0, 0}},   {2, PHY_BONE_SIMULATE, {0, -0.3f, 0}},
                     {1, PHY_BONE_SIMULATE, {0, 0, 0.4f}}, {3, PHY_BONE_ANIMATED, {0, -0.3f, 0}}};

static phy_rig rig(player *p) {
    return (phy_rig){some_id(p, RIG)};
}

static phy_rig_settings settings(player *p) {
    phy_rig_settings made = phy_rig_def_default(NULL, 0).settings;
    if (chance(p, 2)) {
        made = (phy_rig_settings){.flags = (uint32_t)choice(p, 4),
                                  .motion_share = number(p, 0, 1),
                                  .max_jolt = number(p, 0.1f, 5),
                                  .drag = number(p, 0, 5),
                                  .max_linear_speed = number(p, 1, 50),
                                  .max_angular_speed = number(p, 1, 100),
                                  .teleport_distance = number(p, 0.1f, 5),
                                  .teleport_angle = number(p, 0.1f, 4),
                                  .gravity = vector(p, 10),
                                  .floor = offset(p)};
    }
    return made;
}

#define SETTERS(X)                                                                                                     \
    X(1, phy_rig_destroy, rig(p))                                                                                      \
    X(1, phy_rig_set_settings, rig(p), settings(p))
SETTERS(DEFINE_CALL)

static phy_bone bone(player *p, size_t index, phy_node at) {
    const phy_bone_mode mode = spoiled(p, 10) ? (phy_bone_mode)choice(p, PHY_BONE_PINNED + 1) : skeleton[index].mode;
    phy_bone made = phy_bone_default(at, mode, chance(p, 8) ? shape(p) : phy_shape_capsule(0.05f, 0.1f));
    made.shape_pose = chance(p, 8) ? offset(p) : phy_pose_at(0, -0.15f, 0);
    if (chance(p, 4)) {
        made.mass = number(p, 0.01f, 1);
        made.hertz = number(p, 0, 10);
        made.damping_ratio = number(p, 0, 2);
        made.cone = number(p, 0.1f, 3);
    }
    return made;
}

static bool make_bones(player *p, phy_bone bones[BONES]) {
    phy_node_def def = phy_node_def_default();
    def.parent = parent(p);
    def.pose = pose(p);
    for (size_t i = 0; i < BONES; i++) {
        if (i > 0) {
            def.parent = bones[skeleton[i].parent].node;
            def.pose = phy_pose_make(skeleton[i].position, phy_quat_identity());
        }
        player_get_set(p);
        const phy_node made = phy_node_create(p->world, &def);
        if (made.id == 0) {
            return false;
        }
        bones[i] = bone(p, i, made);
    }
    remember(p, NODE, bones[pick(p, BONES)].node.id);
    return true;
}

static phy_status rig_create(player *p) {
    phy_bone bones[BONES];
    if (!make_bones(p, bones)) {
        return recorded();
    }
    const phy_cross_link link = {3, spoiled(p, 6) ? pick(p, 2 * BONES) : 4, number(p, 0, 0.5f)};
    phy_rig_def def = phy_rig_def_default(required(p, bones), spoiled(p, 20) ? SIZE_MAX : BONES);
    def.links = &link;
    def.link_count = pick(p, 2);
    def.settings = settings(p);
    def.limb_padding = number(p, 0, 0.05f);
    def.cloth_inset = number(p, 0, 0.05f);
    def.name = name(p);
    player_get_set(p);
    const phy_rig made = phy_rig_create(world(p), given(p, &def));
    if (made.id != 0 && chance(p, 2)) { /* so that other calls meddle with its parts */
        remember(p, BODY, phy_rig_body(p->world, made, pick(p, BONES)).id);
    }
    return created(p, RIG, made.id);
}

static phy_status rig_set_poses(player *p) {
    phy_pose poses[BONES];
    for (size_t i = 0; i < BONES; i++) {
        poses[i] = i == 0 ? offset(p) : phy_pose_make(skeleton[i].position, phy_quat_identity());
    }
    poses[pick(p, BONES)] = chance(p, 4) ? pose(p) : offset(p);
    return phy_rig_set_poses(world(p), rig(p), required(p, poses), BONES - spoiled(p, 10), number(p, 0, 0.05f));
}

static phy_status rig_before_step(player *p) {
    return phy_rig_before_step(world(p), rig(p));
}

static phy_status rig_after_step(player *p) {
    return phy_rig_after_step(world(p), rig(p));
}

static phy_status rig_reset(player *p) {
    return phy_rig_reset(world(p), rig(p), spoiled(p, 6) ? -1 : (int)pick(p, 3));
}

static phy_status rig_getters(player *p) {
    const phy_world *w = world(p);
    const phy_rig r = rig(p);
    READ(phy_rig_settings_of(w, r));
    READ(phy_rig_body(w, r, (size_t)choice(p, BONES)));
    READ(phy_rig_read_poses(w, r, required(p, (phy_pose[BONES]){0}), BONES - spoiled(p, 10)));
    return recorded();
}

static const random_call calls[] = {
    SETTERS(LIST_CALL) CALL(3, rig_create, 0), CALL(4, rig_set_poses, ANIMATES), CALL(8, rig_before_step, ANIMATES),
    CALL(4, rig_after_step, ANIMATES),         CALL(1, rig_reset, ANIMATES),     CALL(1, rig_getters, 0)};

const call_topic rig_calls = {calls, COUNT(calls), 3};
