/* A humanoid falls down stairs and goes to sleep. Then a hand of limited strength drags it along the floor, and
 * cannot pull it through a wall. Usage: ragdoll [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STAIR_RISE 0.25f
#define STAIR_TREAD 0.28f
#define WALL_X 8.0f         /* the near face of a wall 20 cm thick */
#define HAND_FORCE 900.0f   /* N along each axis; the figure weighs about 750 N */
#define JOINT_FRICTION 0.3f /* N m; without any, a hanging arm would swing for ever */

enum {
    STAIRS = 10,
    PARTS = 11
};

/* The figure stands at the top of the stairs and faces down them, along +X. */
typedef struct ragdoll {
    phy_world *world;
    phy_body parts[PARTS];
    phy_joint_def joints[PARTS - 1];
    int part_count;
} ragdoll;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void add_level(phy_world *world) {
    const phy_body_def def = phy_body_def_default(PHY_STATIC);
    const phy_body level = phy_body_create(world, &def);
    phy_collider_def piece = phy_collider_def_default(phy_shape_plane());
    phy_collider_create(world, level, &piece);

    for (int stair = 0; stair < STAIRS; ++stair) {
        piece.shape = phy_shape_box((phy_vec3){2, STAIR_RISE / 2, 2});
        piece.pose.position.x = STAIR_TREAD * (float)(STAIRS - 1 - stair) - 2;
        piece.pose.position.y = STAIR_RISE * ((float)stair + 0.5f);
        phy_collider_create(world, level, &piece);
    }

    piece.shape = phy_shape_box((phy_vec3){0.1f, 2, 5});
    piece.pose.position = (phy_vec3){WALL_X + 0.1f, 2, 0};
    phy_collider_create(world, level, &piece);
}

static phy_vec3 on_figure(float height, float sideways) {
    return (phy_vec3){0, STAIRS * STAIR_RISE + height, sideways};
}

/* An upright capsule between two heights, already stumbling forward. */
static phy_body add_part(ragdoll *figure, float bottom, float top, float sideways, float radius) {
    phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    def.pose.position = on_figure((bottom + top) / 2, sideways);
    def.linear_velocity.x = 1 + 1.5f * (bottom + top) / 2;
    def.angular_velocity.z = -1.5f;
    const phy_body part = phy_body_create(figure->world, &def);
    const phy_collider_def capsule = phy_collider_def_default(phy_shape_capsule(radius, (top - bottom - radius) / 2));
    phy_collider_create(figure->world, part, &capsule);
    return figure->parts[figure->part_count++] = part;
}

/* Joins the newest part to an earlier one. */
static void add_joint(ragdoll *figure, phy_joint_def def) {
    phy_joint_create(figure->world, &def);
    figure->joints[figure->part_count - 2] = def;
}

static void add_ball_joint(ragdoll *figure, phy_body parent, phy_body part, phy_vec3 anchor, float swing) {
    phy_joint_def def = phy_joint_def_spherical(figure->world, parent, part, anchor, (phy_vec3){0, 1, 0});
    def.swing_limit = swing;
    def.limits[PHY_DOF_RX] = (phy_range){-0.5f, 0.5f};
    def.friction[PHY_DOF_RX] = def.friction[PHY_DOF_RY] = def.friction[PHY_DOF_RZ] = JOINT_FRICTION;
    add_joint(figure, def);
}

/* An arm or a leg: a ball joint at the top, and a hinge that bends forward (+1) or back (-1) in the middle. */
static void add_limb(ragdoll *figure, phy_body parent, phy_range heights, float sideways, float radius, float bend) {
    const float middle = (heights.lower + heights.upper) / 2;
    const phy_body upper = add_part(figure, middle, heights.upper, sideways, radius);
    add_ball_joint(figure, parent, upper, on_figure(heights.upper, sideways), 1.4f);

    const phy_body lower = add_part(figure, heights.lower, middle, sideways, 0.8f * radius);
    phy_joint_def hinge =
        phy_joint_def_revolute(figure->world, upper, lower, on_figure(middle, sideways), (phy_vec3){0, 0, bend});
    hinge.limits[PHY_DOF_MAIN] = (phy_range){0, 2.2f};
    hinge.friction[PHY_DOF_MAIN] = JOINT_FRICTION;
    add_joint(figure, hinge);
}

/* Returns the chest. */
static phy_body add_figure(ragdoll *figure) {
    const phy_body pelvis = add_part(figure, 0.92f, 1.14f, 0, 0.14f);
    const phy_body chest = add_part(figure, 1.14f, 1.5f, 0, 0.15f);
    add_ball_joint(figure, pelvis, chest, on_figure(1.14f, 0), 0.5f);
    const phy_body head = add_part(figure, 1.54f, 1.76f, 0, 0.1f);
    add_ball_joint(figure, chest, head, on_figure(1.54f, 0), 0.6f);
    for (int side = -1; side <= 1; side += 2) {
        add_limb(figure, chest, (phy_range){0.82f, 1.46f}, 0.22f * (float)side, 0.055f, 1);
        add_limb(figure, pelvis, (phy_range){0.04f, 0.92f}, 0.1f * (float)side, 0.08f, -1);
    }
    return chest;
}

static float widest_gap(const ragdoll *figure) {
    float widest = 0;
    for (int index = 0; index < PARTS - 1; ++index) {
        const phy_joint_def *joint = &figure->joints[index];
        const phy_vec3 a = phy_pose_transform(phy_body_pose(figure->world, joint->body_a), joint->frame_a.position);
        const phy_vec3 b = phy_pose_transform(phy_body_pose(figure->world, joint->body_b), joint->frame_b.position);
        widest = fmaxf(widest, phy_vec3_distance(a, b));
    }
    return widest;
}

static bool is_asleep(const ragdoll *figure) {
    for (int index = 0; index < PARTS; ++index) {
        if (phy_body_is_awake(figure->world, figure->parts[index])) {
            return false;
        }
    }
    return true;
}

static bool fall(const ragdoll *figure, phy_body chest) {
    do {
        phy_world_step(figure->world);
    } while (!is_asleep(figure) && phy_world_time(figure->world) < 20);

    const float height = phy_body_pose(figure->world, chest).position.y;
    printf("%s after %.2f s, with its chest %.2f m up and a widest joint gap of %.2f mm\n",
           is_asleep(figure) ? "asleep" : "still awake", phy_world_time(figure->world), height,
           1000 * widest_gap(figure));
    return is_asleep(figure) && widest_gap(figure) < 0.005f && height < STAIRS * STAIR_RISE / 2;
}

/* The hand is a generic joint to the world with every axis free, and a capped spring along each of X, Y and Z. */
static phy_joint grab(phy_world *world, phy_body body) {
    const phy_pose grip = {phy_body_pose(world, body).position, {0, 0, 0, 1}};
    phy_joint_def def = phy_joint_def_generic(world, (phy_body){0}, body, grip);
    for (int dof = PHY_DOF_X; dof <= PHY_DOF_RZ; ++dof) {
        def.limits[dof] = (phy_range){-INFINITY, INFINITY};
    }
    const phy_joint hand = phy_joint_create(world, &def);

    phy_drive_def spring = phy_drive_def_default();
    spring.stiffness = 20000;
    spring.damping = 2000;
    spring.max_force = HAND_FORCE;
    for (int dof = PHY_DOF_X; dof <= PHY_DOF_Z; ++dof) {
        phy_joint_set_drive(world, hand, (phy_dof)dof, &spring);
    }
    return hand;
}

/* Moves the hand at 1.5 m/s for 8 s, which takes it well past the wall. */
static bool drag(const ragdoll *figure, phy_body chest) {
    phy_world *world = figure->world;
    const float start = phy_body_pose(world, chest).position.x;
    const phy_joint hand = grab(world, chest);
    float farthest = start;
    for (int step = 1; step <= 480; ++step) {
        const phy_drive_target target = {.position = 1.5f * (float)step / 60, .velocity = 1.5f};
        phy_joint_set_target(world, hand, PHY_DOF_X, target);
        phy_world_step(world);
        for (int index = 0; index < PARTS; ++index) {
            farthest = fmaxf(farthest, phy_body_pose(world, figure->parts[index]).position.x);
        }
    }

    const float end = phy_body_pose(world, chest).position.x;
    const float pull = phy_joint_force(world, hand).x;
    printf("dragged %.2f m; the hand pulls with %.0f N, and no part's centre came within %.0f mm of the wall\n",
           end - start, pull, 1000 * (WALL_X - farthest));
    return end > WALL_X - 0.6f && farthest < WALL_X && fabsf(pull / HAND_FORCE - 1) < 0.02f;
}

int main(int argc, char **argv) {
    phy_world_def def = phy_world_def_default(phy_backend_load(argc > 1 ? argv[1] : "builtin"));
    if (!def.backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    def.on_error = stop_on_error;
    ragdoll figure = {.world = phy_world_create(&def)};
    add_level(figure.world);
    const phy_body chest = add_figure(&figure);

    const bool came_to_rest = fall(&figure, chest);
    const bool was_stopped = drag(&figure, chest);
    phy_world_destroy(figure.world);
    return came_to_rest && was_stopped ? EXIT_SUCCESS : EXIT_FAILURE;
}
