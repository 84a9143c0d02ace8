/* Humanoids of eleven capsules, with the limits of human joints, dropped side by side. */
#include "parts.h"

/* A capsule from `from` to `to`, in a figure that stands at the origin with its arms out and faces +Z. */
typedef struct limb {
    const char *name;
    int parent; /* an earlier limb, joined at `from`; -1 for none */
    phy_vec3 from, to;
    float radius;
    phy_vec3 hinge;   /* a knee's or elbow's axis; zero for a ball joint */
    float swing;      /* a ball joint's cone */
    phy_range travel; /* a hinge's angle, or a ball joint's twist */
} limb;

static const limb limbs[SCENE_RAGDOLL_BODIES] = {
    {"pelvis", -1, {0, 0.92f, 0}, {0, 1.12f, 0}, 0.14f, {0, 0, 0}, 0, {0, 0}},
    {"chest", 0, {0, 1.12f, 0}, {0, 1.5f, 0}, 0.15f, {0, 0, 0}, 0.5f, {-0.4f, 0.4f}},
    {"head", 1, {0, 1.52f, 0}, {0, 1.78f, 0}, 0.1f, {0, 0, 0}, 0.6f, {-0.8f, 0.8f}},
    {"left upper arm", 1, {0.18f, 1.42f, 0}, {0.47f, 1.42f, 0}, 0.055f, {0, 0, 0}, 1.4f, {-0.8f, 0.8f}},
    {"left forearm", 3, {0.47f, 1.42f, 0}, {0.82f, 1.42f, 0}, 0.045f, {0, -1, 0}, 0, {0, 2.3f}},
    {"right upper arm", 1, {-0.18f, 1.42f, 0}, {-0.47f, 1.42f, 0}, 0.055f, {0, 0, 0}, 1.4f, {-0.8f, 0.8f}},
    {"right forearm", 5, {-0.47f, 1.42f, 0}, {-0.82f, 1.42f, 0}, 0.045f, {0, 1, 0}, 0, {0, 2.3f}},
    {"left thigh", 0, {0.1f, 0.92f, 0}, {0.1f, 0.5f, 0}, 0.08f, {0, 0, 0}, 1.1f, {-0.4f, 0.4f}},
    {"left shin", 7, {0.1f, 0.5f, 0}, {0.1f, 0.02f, 0}, 0.06f, {1, 0, 0}, 0, {0, 2.3f}},
    {"right thigh", 0, {-0.1f, 0.92f, 0}, {-0.1f, 0.5f, 0}, 0.08f, {0, 0, 0}, 1.1f, {-0.4f, 0.4f}},
    {"right shin", 9, {-0.1f, 0.5f, 0}, {-0.1f, 0.02f, 0}, 0.06f, {1, 0, 0}, 0, {0, 2.3f}},
};

static phy_body add_limb(scene_instance *instance, const limb *part, phy_pose figure) {
    const phy_vec3 span = phy_vec3_sub(part->to, part->from);
    const phy_pose pose = {phy_vec3_lerp(part->from, part->to, 0.5f),
                           phy_quat_between((phy_vec3){0, 1, 0}, phy_vec3_normalize(span))};
    /* Each capsule reaches half its radius past its ends, so that the figure shows no gaps. */
    const phy_shape shape = phy_shape_capsule(part->radius, (phy_vec3_length(span) - part->radius) / 2);
    return scene_add_dynamic(instance, part->name, shape, phy_pose_multiply(figure, pose), 0);
}

static void join_limb(scene_instance *instance, const limb *part, phy_pose figure, phy_body parent, phy_body child) {
    const phy_vec3 anchor = phy_pose_transform(figure, part->from);
    phy_joint_def def;
    if (part->swing > 0) {
        const phy_vec3 along = phy_quat_rotate(figure.rotation, phy_vec3_sub(part->to, part->from));
        def = phy_joint_def_spherical(instance->world, parent, child, anchor, along);
        def.swing_limit = part->swing;
        def.limits[PHY_DOF_RX] = part->travel;
    } else {
        const phy_vec3 axis = phy_quat_rotate(figure.rotation, part->hinge);
        def = phy_joint_def_revolute(instance->world, parent, child, anchor, axis);
        def.limits[PHY_DOF_MAIN] = part->travel;
    }
    scene_add_joint(instance, &def);
}

void scene_add_ragdoll(scene_instance *instance, phy_pose figure, phy_body bodies[SCENE_RAGDOLL_BODIES]) {
    for (int index = 0; index < SCENE_RAGDOLL_BODIES; ++index) {
        const limb *part = &limbs[index];
        bodies[index] = add_limb(instance, part, figure);
        if (part->parent >= 0) {
            join_limb(instance, part, figure, bodies[part->parent], bodies[index]);
        }
    }
}

static void build(scene_instance *instance) {
    const float spacing = 4;
    const int side = scene_grid_side(instance->size);
    scene_add_ground(instance, (float)side * spacing / 2 + 10);
    for (int index = 0; index < instance->size; ++index) {
        const float heading = scene_random(instance, -PHY_PI, PHY_PI);
        const float lean = scene_random(instance, -0.6f, 0.6f);
        phy_pose figure = {scene_grid_cell(index, side, spacing),
                           phy_quat_multiply(phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, heading),
                                             phy_quat_from_axis_angle((phy_vec3){0.8f, 0, 0.6f}, lean))};
        figure.position.y = scene_random(instance, 0.5f, 2.5f);
        phy_body bodies[SCENE_RAGDOLL_BODIES];
        scene_add_ragdoll(instance, figure, bodies);
    }
}

/* All are down by the end, at the most sitting or kneeling. Lying flat, the mean height is the mean radius, 0.08 m. */
static bool check(const scene_instance *instance) {
    const float mean_height = scene_take_survey(instance->world).mean_height;
    return mean_height > 0.06f && mean_height < 0.4f;
}

const scene_type scene_ragdolls = {
    .name = "ragdolls",
    .description = "Size humanoids of eleven bodies, falling",
    .default_size = 9,
    .seconds = 3,
    .camera = {{7, 6, 11}, {0, 0.8f, 0}},
    .build = build,
    .check = check,
};
