/* The ready humanoid. Lengths are shares of its height and masses shares of its mass, rounded from the usual tables of
 * body segments. Parts are laid out in the world, from the bones' positions, and only then put in the bones' axes. */
#include "base/check.h"
#include "kit/ragdoll/drives.h"
#include "kit/report.h"

enum {
    HIPS = PHY_HUMANOID_HIPS,
    SPINE = PHY_HUMANOID_SPINE,
    CHEST = PHY_HUMANOID_CHEST,
    HEAD = PHY_HUMANOID_HEAD,
    LEFT_ARM = PHY_HUMANOID_LEFT_UPPER_ARM, /* each limb is three bones in a row */
    RIGHT_ARM = PHY_HUMANOID_RIGHT_UPPER_ARM,
    LEFT_LEG = PHY_HUMANOID_LEFT_THIGH,
    RIGHT_LEG = PHY_HUMANOID_RIGHT_THIGH
};

static const struct {
    const char *name;
    int parent;
    phy_vec3 position; /* in the standard skeleton */
    float mass;
} BONES[PHY_HUMANOID_BONES] = {{"hips", HIPS, {0, 0.53f, 0}, 0.14f},
                               {"spine", HIPS, {0, 0.6f, 0}, 0.13f},
                               {"chest", SPINE, {0, 0.7f, 0}, 0.21f},
                               {"head", CHEST, {0, 0.87f, 0}, 0.08f},
                               {"left upper arm", CHEST, {0.11f, 0.81f, 0}, 0.028f},
                               {"left forearm", LEFT_ARM, {0.27f, 0.81f, 0}, 0.022f},
                               {"left hand", LEFT_ARM + 1, {0.415f, 0.81f, 0}, 0},
                               {"right upper arm", CHEST, {-0.11f, 0.81f, 0}, 0.028f},
                               {"right forearm", RIGHT_ARM, {-0.27f, 0.81f, 0}, 0.022f},
                               {"right hand", RIGHT_ARM + 1, {-0.415f, 0.81f, 0}, 0},
                               {"left thigh", HIPS, {0.052f, 0.51f, 0}, 0.105f},
                               {"left shin", LEFT_LEG, {0.052f, 0.28f, 0}, 0.048f},
                               {"left foot", LEFT_LEG + 1, {0.052f, 0.045f, 0}, 0.017f},
                               {"right thigh", HIPS, {-0.052f, 0.51f, 0}, 0.105f},
                               {"right shin", RIGHT_LEG, {-0.052f, 0.28f, 0}, 0.048f},
                               {"right foot", RIGHT_LEG + 1, {-0.052f, 0.045f, 0}, 0.017f}};

/* kg for each cubic metre of its height: 75 kg at 1.8 m. */
static const float BUILD = 12.86f;

/* Of its height: bones that are closer give no direction. */
static const float LEAST_LENGTH = 1e-3f;

/* rad. A knee or an elbow that is bent by more at creation shows its hinge's axis. */
static const float CLEARLY_BENT = 0.3f;

static bool add_bones(phy_world *world, phy_node parent, float height, phy_node *bones) {
    for (int i = 0; i < PHY_HUMANOID_BONES; i++) {
        const phy_vec3 base = i > 0 ? BONES[BONES[i].parent].position : phy_vec3_zero();
        phy_node_def def = phy_node_def_default();
        def.parent = i > 0 ? bones[BONES[i].parent] : parent;
        def.pose.position = phy_vec3_scale(phy_vec3_sub(BONES[i].position, base), height);
        def.name = BONES[i].name;
        bones[i] = phy_node_create(world, &def);
        if (bones[i].id == 0) {
            if (i > 0) {
                phy_node_destroy(world, bones[HIPS]);
            }
            return false;
        }
    }
    return true;
}

phy_status phy_humanoid_create_skeleton(phy_world *world, phy_node parent, float height,
                                        phy_node bones[PHY_HUMANOID_BONES]) {
    phy_node made[PHY_HUMANOID_BONES];
    phyi_error_callbacks_suspend();
    const bool good = (bones || PHYI_REFUSE("the list of bones is NULL")) &&
                      phyi_check_range("the height", height, 0.1f, 100) && add_bones(world, parent, height, made);
    phyi_error_callbacks_resume();
    for (int i = 0; good && i < PHY_HUMANOID_BONES; i++) {
        bones[i] = made[i];
    }
    return good ? PHY_OK : phyi_kit_report(world, "humanoid", NULL);
}

/* A skeleton as it stands in the world. */
typedef struct figure {
    const phy_node *bones;
    phy_pose poses[PHY_HUMANOID_BONES];
    phy_vec3 left, up, forward;
    phy_vec3 pelvis, shoulders; /* midway between the thighs, and between the arms */
    float height, mass, weight;
    phy_ragdoll_part *next;
} figure;

static phy_vec3 place(const figure *body, int bone) {
    return body->poses[bone].position;
}

/* From a bone to the next of its limb. */
static phy_vec3 span(const figure *body, int bone) {
    return phy_vec3_sub(place(body, bone + 1), place(body, bone));
}

static float limb_length(const figure *body, int first) {
    return phy_vec3_length(span(body, first)) + phy_vec3_length(span(body, first + 1));
}

static phy_vec3 direction_in(const figure *body, int bone, phy_vec3 direction) {
    return phy_quat_unrotate(body->poses[bone].rotation, phy_vec3_normalize(direction));
}

/* `lever` is the distance at which the joint could bear the whole body's weight. */
static phy_ragdoll_part *add_part(figure *body, int bone, phy_shape shape, phy_pose pose, float lever) {
    phy_ragdoll_part *part = body->next++;
    *part = phy_ragdoll_part_default(body->bones[bone], shape, phy_pose_relative(body->poses[bone], pose));
    part->mass = BONES[bone].mass * body->mass;
    part->max_torque = lever * body->weight;
    return part;
}

/* A capsule whose tips are a span apart, or a ball if that is too short. */
static phy_ragdoll_part *add_capsule(figure *body, int bone, phy_vec3 center, phy_vec3 tips, float radius,
                                     float lever) {
    const float half_height = phy_vec3_length(tips) / 2 - radius;
    const phy_pose pose = {center, phy_quat_between(phy_vec3_make(0, 1, 0), phy_vec3_normalize(tips))};
    return add_part(body, bone,
                    half_height > LEAST_LENGTH * body->height ? phy_shape_capsule(radius, half_height)
                                                              : phy_shape_sphere(radius),
                    pose, lever);
}

/* It starts half a radius before its joint and ends as far past `length` spans, so that the figure shows no gaps. */
static phy_ragdoll_part *add_segment(figure *body, int bone, float length, float radius, float lever) {
    const phy_vec3 along = phy_vec3_scale(span(body, bone), length);
    return add_capsule(body, bone, phy_vec3_add_scaled(place(body, bone), along, 0.5f),
                       phy_vec3_add_scaled(along, phy_vec3_normalize(along), radius * body->height),
                       radius * body->height, lever);
}

static void set_ball_joint(const figure *body, phy_ragdoll_part *part, int bone, phy_vec3 axis, phy_vec3 middle,
                           float cone, float twist) {
    part->axis = direction_in(body, bone, axis);
    part->cone_axis = direction_in(body, bone, middle);
    part->cone = cone;
    part->limits = (phy_range){-twist, twist};
}

/* From all but straight to 143 degrees, whatever its bend at creation. */
static void set_hinge(const figure *body, phy_ragdoll_part *part, int bone, phy_vec3 toward) {
    const phy_vec3 upper = phy_vec3_normalize(span(body, bone - 1)), lower = phy_vec3_normalize(span(body, bone));
    const phy_vec3 bent = phy_vec3_cross(upper, lower), usual = phy_vec3_cross(upper, toward);
    const phy_vec3 axis = phy_vec3_length(bent) > CLEARLY_BENT
                              ? bent
                              : (phy_vec3_length(usual) > CLEARLY_BENT ? usual : phy_vec3_cross(upper, body->up));
    const float bend = atan2f(phy_vec3_dot(bent, phy_vec3_normalize(axis)), phy_vec3_dot(upper, lower));
    part->joint = PHY_REVOLUTE;
    part->axis = direction_in(body, bone, axis);
    part->limits = (phy_range){fmaxf(fminf(-0.05f - bend, 0), -PHY_PI), fmaxf(2.5f - bend, 0)};
}

/* The trunk is three capsules that lie across it. */
static void add_trunk(figure *body) {
    const float height = body->height, trunk = phy_vec3_distance(body->pelvis, place(body, HEAD));
    const float hips = phy_vec3_distance(place(body, LEFT_LEG), place(body, RIGHT_LEG)) + 0.08f * height;
    const float chest = phy_vec3_distance(place(body, LEFT_ARM), place(body, RIGHT_ARM)) - 0.03f * height;
    add_capsule(body, HIPS, phy_vec3_lerp(body->pelvis, place(body, SPINE), 0.45f), phy_vec3_scale(body->left, hips),
                0.06f * height, 0);
    phy_ragdoll_part *part = add_capsule(body, SPINE, phy_vec3_lerp(place(body, SPINE), place(body, CHEST), 0.55f),
                                         phy_vec3_scale(body->left, 0.9f * hips), 0.057f * height, 0.9f * trunk);
    set_ball_joint(body, part, SPINE, body->up, phy_vec3_add_scaled(body->up, body->forward, 0.15f), 0.55f, 0.35f);
    part = add_capsule(body, CHEST, phy_vec3_lerp(place(body, CHEST), body->shoulders, 0.62f),
                       phy_vec3_scale(body->left, chest), 0.066f * height, 0.6f * trunk);
    set_ball_joint(body, part, CHEST, body->up, phy_vec3_add_scaled(body->up, body->forward, 0.1f), 0.45f, 0.45f);
    part = add_capsule(body, HEAD, phy_vec3_add_scaled(place(body, HEAD), body->up, 0.045f * height),
                       phy_vec3_scale(body->up, 0.17f * height), 0.052f * height, 0.025f * height);
    set_ball_joint(body, part, HEAD, body->up, body->up, 0.8f, 1.2f);
}

static void add_arm(figure *body, int arm, phy_vec3 side) {
    const float length = limb_length(body, arm);
    const phy_vec3 middle = phy_vec3_add_scaled(phy_vec3_add_scaled(side, body->forward, 0.6f), body->up, -0.1f);
    set_ball_joint(body, add_segment(body, arm, 1, 0.027f, 0.18f * length), arm, span(body, arm), middle, 2, 1.6f);
    set_hinge(body, add_segment(body, arm + 1, 1.5f, 0.022f, 0.11f * length), arm + 1, body->forward);
}

static void add_leg(figure *body, int leg, phy_vec3 side) {
    const float length = limb_length(body, leg), height = body->height;
    const phy_vec3 middle =
        phy_vec3_add_scaled(phy_vec3_sub(phy_vec3_scale(body->forward, 0.85f), body->up), side, 0.25f);
    set_ball_joint(body, add_segment(body, leg, 1, 0.042f, 0.45f * length), leg, span(body, leg), middle, 1.35f, 0.8f);
    set_hinge(body, add_segment(body, leg + 1, 1, 0.03f, 0.4f * length), leg + 1, phy_vec3_negate(body->forward));

    const phy_quat upright = phy_quat_between(phy_vec3_make(0, 1, 0), body->up);
    const phy_vec3 front = phy_quat_unrotate(upright, body->forward);
    const phy_pose ankle = {
        place(body, leg + 2),
        phy_quat_multiply(upright, phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), atan2f(front.x, front.z)))};
    const phy_shape foot = phy_shape_box(phy_vec3_scale(phy_vec3_make(0.027f, 0.02f, 0.075f), height));
    const phy_pose pose = phy_pose_multiply(ankle, phy_pose_at(0, -0.025f * height, 0.028f * height));
    set_ball_joint(body, add_part(body, leg + 2, foot, pose, 0.25f * length), leg + 2, body->up, body->up, 0.7f, 0.4f);
}

static bool is_beneath(const phy_world *world, phy_node node, phy_node ancestor) {
    do {
        node = phy_node_parent(world, node);
    } while (node.id != 0 && node.id != ancestor.id);
    return node.id != 0;
}

static bool check_bones(const phy_world *world, const phy_node *bones) {
    for (int i = 0; i < PHY_HUMANOID_BONES; i++) {
        if (!phyi_skeleton_check_node(world, bones[i]) ||
            !(i == HIPS || is_beneath(world, bones[i], bones[BONES[i].parent]) ||
              PHYI_REFUSE("its node must be beneath that of the %s", BONES[BONES[i].parent].name))) {
            phyi_fail(phyi_last_status(), "the %s: %s", BONES[i].name, phy_last_error().message);
            return false;
        }
    }
    return true;
}

/* A leg and the trunk up to the head are 0.825 of the height. */
static bool measure(const phy_world *world, figure *body) {
    for (int i = 0; i < PHY_HUMANOID_BONES; i++) {
        body->poses[i] = phy_node_world_pose(world, body->bones[i]);
    }
    body->pelvis = phy_vec3_lerp(place(body, LEFT_LEG), place(body, RIGHT_LEG), 0.5f);
    body->shoulders = phy_vec3_lerp(place(body, LEFT_ARM), place(body, RIGHT_ARM), 0.5f);
    const phy_vec3 trunk = phy_vec3_sub(place(body, HEAD), body->pelvis);
    const phy_vec3 feet = phy_vec3_lerp(place(body, LEFT_LEG + 2), place(body, RIGHT_LEG + 2), 0.5f);
    body->height = (phy_vec3_length(trunk) + (limb_length(body, LEFT_LEG) + limb_length(body, RIGHT_LEG)) / 2) / 0.825f;
    body->up = phy_vec3_normalize(phy_vec3_sub(place(body, HEAD), feet));
    const phy_vec3 front = phy_vec3_cross(phy_vec3_sub(place(body, LEFT_LEG), place(body, RIGHT_LEG)), body->up);
    body->forward = phy_vec3_normalize(front);
    body->left = phy_vec3_cross(body->up, body->forward);
    const float least = LEAST_LENGTH * body->height;
    for (int i = LEFT_ARM; i < PHY_HUMANOID_BONES; i++) {
        if (BONES[i].parent >= LEFT_ARM && !(phy_vec3_length(span(body, i - 1)) > least)) {
            return PHYI_REFUSE("the %s is at the same place as the %s", BONES[i].name, BONES[i - 1].name);
        }
    }
    return phy_vec3_length(front) > least ||
           PHYI_REFUSE("it has no front; the thighs must be side by side, and the head above the feet");
}

phy_status phy_humanoid_fit_parts(const phy_world *world, const phy_node bones[PHY_HUMANOID_BONES], float mass,
                                  phy_ragdoll_part parts[PHY_HUMANOID_PARTS]) {
    figure body = {.bones = bones, .next = parts};
    if (!(world || PHYI_REFUSE("the world is NULL")) ||
        !((bones && parts) || PHYI_REFUSE("the list of bones or of parts is NULL")) ||
        !phyi_check_not_negative("the mass", mass) || !check_bones(world, bones) || !measure(world, &body)) {
        return phyi_kit_report(world, "humanoid", NULL);
    }
    body.mass = mass > 0 ? mass : BUILD * body.height * body.height * body.height;
    body.weight = body.mass * phyi_ragdoll_gravity(world);
    add_trunk(&body);
    add_arm(&body, LEFT_ARM, body.left);
    add_arm(&body, RIGHT_ARM, phy_vec3_negate(body.left));
    add_leg(&body, LEFT_LEG, body.left);
    add_leg(&body, RIGHT_LEG, phy_vec3_negate(body.left));
    return PHY_OK;
}
