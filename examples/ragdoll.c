/* A humanoid falls down stairs and goes to sleep. Then a hand of limited strength drags it along the floor, and
 * cannot pull it through a wall. Usage: ragdoll [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STAIR_RISE 0.25f
#define STAIR_TREAD 0.28f
#define WALL_X 8.0f       /* the near face of a wall 20 cm thick */
#define HAND_FORCE 900.0f /* N along each axis; the figure weighs about 750 N */

enum {
    STAIRS = 10
};

typedef struct ragdoll {
    phy_world *world;
    phy_body parts[PHY_HUMANOID_PARTS];
    phy_joint_def joints[PHY_HUMANOID_PARTS - 1];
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

/* It leans out from the top of the stairs, already stumbling down them along +X. Returns the chest. */
static phy_body add_figure(ragdoll *figure) {
    phy_world *world = figure->world;
    phy_node_def feet = phy_node_def_default();
    feet.pose.position.y = STAIRS * STAIR_RISE + 0.1f;
    feet.pose.rotation = phy_quat_multiply(phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, PHY_PI / 2),
                                           phy_quat_from_axis_angle((phy_vec3){1, 0, 0}, 0.4f));
    phy_node bones[PHY_HUMANOID_BONES];
    phy_ragdoll_part parts[PHY_HUMANOID_PARTS];
    phy_humanoid_create_skeleton(world, phy_node_create(world, &feet), 1.8f, bones);
    phy_humanoid_fit_parts(world, bones, 75, parts);
    const phy_ragdoll_def def = phy_ragdoll_def_default(bones, PHY_HUMANOID_BONES, parts, PHY_HUMANOID_PARTS);
    const phy_ragdoll made = phy_ragdoll_create(world, &def);
    phy_ragdoll_add_velocity(world, made, (phy_vec3){2.5f, 0, 0});

    for (size_t bone = 0, count = 0; bone < PHY_HUMANOID_BONES; ++bone) {
        const phy_body body = phy_ragdoll_body(world, made, bone);
        if (body.id != 0) {
            if (count > 0) {
                figure->joints[count - 1] = phy_joint_definition(world, phy_ragdoll_joint(world, made, bone));
            }
            figure->parts[count++] = body;
        }
    }
    return phy_ragdoll_body(world, made, PHY_HUMANOID_CHEST);
}

static float widest_gap(const ragdoll *figure) {
    float widest = 0;
    for (int index = 0; index < PHY_HUMANOID_PARTS - 1; ++index) {
        const phy_joint_def *joint = &figure->joints[index];
        const phy_vec3 a = phy_pose_transform(phy_body_pose(figure->world, joint->body_a), joint->frame_a.position);
        const phy_vec3 b = phy_pose_transform(phy_body_pose(figure->world, joint->body_b), joint->frame_b.position);
        widest = fmaxf(widest, phy_vec3_distance(a, b));
    }
    return widest;
}

static bool is_asleep(const ragdoll *figure) {
    for (int index = 0; index < PHY_HUMANOID_PARTS; ++index) {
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
    const phy_pose grip = {phy_body_center_of_mass(world, body), {0, 0, 0, 1}};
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
    const float start = phy_body_center_of_mass(world, chest).x;
    const phy_joint hand = grab(world, chest);
    float farthest = start;
    for (int step = 1; step <= 480; ++step) {
        const phy_drive_target target = {.position = 1.5f * (float)step / 60, .velocity = 1.5f};
        phy_joint_set_target(world, hand, PHY_DOF_X, target);
        phy_world_step(world);
        for (int index = 0; index < PHY_HUMANOID_PARTS; ++index) {
            farthest = fmaxf(farthest, phy_body_bounds(world, figure->parts[index]).upper.x);
        }
    }

    const float end = phy_body_center_of_mass(world, chest).x;
    const float pull = phy_joint_force(world, hand).x;
    printf("dragged %.2f m; the hand pulls with %.0f N, and it reached %.0f mm into the wall\n", end - start, pull,
           1000 * (farthest - WALL_X));
    return fabsf(farthest - WALL_X) < 0.03f && fabsf(pull / HAND_FORCE - 1) < 0.02f;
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
