/* A character walks up stairs and a ramp, is stopped by a steeper one, rides a lift, and then wanders at random.
 * Usage: character [builtin|bullet|mujoco]... Given several, it also checks that their paths are the same. */
#include <physics/physics.h>

#include <stdio.h>
#include <stdlib.h>

#define DEGREE (PHY_PI / 180)

enum {
    RANDOM_MOVES = 10000,
    STEPS_A_MOVE = 6
};

static const float YARD = 8;                                            /* from the middle to each wall */
static const float STAIRS_Z = -6, RAMP_Z = -2, STEEP_Z = 2, LIFT_Z = 6; /* four lanes along X */
static const float TERRACE = 1.5f;                                      /* the height that they lead to */

typedef struct game {
    phy_world *world;
    phy_character hero;
    phy_body lift;
    phy_vec3 stick; /* the player's input, in m/s */
} game;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void before_step(phy_world *world, double dt, void *context) {
    const game *playing = context;
    phy_character_move(world, playing->hero, playing->stick, dt);
}

static phy_body add_shape(phy_world *world, phy_body_type type, phy_shape shape, phy_pose pose) {
    phy_body_def def = phy_body_def_default(type);
    def.pose = pose;
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    phy_collider_create(world, body, &collider);
    return body;
}

static void add_box(phy_world *world, phy_vec3 center, phy_vec3 half_extents, float yaw) {
    const phy_quat turn = phy_quat_from_axis_angle((phy_vec3){0, 1, 0}, yaw);
    add_shape(world, PHY_STATIC, phy_shape_box(half_extents), phy_pose_make(center, turn));
}

/* A wedge that rises to the terrace's edge at x = 4. */
static void add_ramp(phy_world *world, float z, float angle) {
    const float foot = 4 - TERRACE / tanf(angle);
    const phy_vec3 corners[] = {{foot, 0, -1}, {4, 0, -1}, {4, TERRACE, -1}, {foot, 0, 1}, {4, 0, 1}, {4, TERRACE, 1}};
    phy_mesh *wedge = phy_mesh_create_hull(corners, 6);
    add_shape(world, PHY_STATIC, phy_shape_mesh(wedge), phy_pose_at(0, 0, z));
    phy_mesh_release(wedge);
}

static void build_level(phy_world *world) {
    add_box(world, (phy_vec3){0, -0.05f, 0}, (phy_vec3){YARD, 0.05f, YARD}, 0);
    for (int side = -1; side <= 1; side += 2) {
        add_box(world, (phy_vec3){(float)side * YARD, 4, 0}, (phy_vec3){0.01f, 4, YARD}, 0);
        add_box(world, (phy_vec3){0, 4, (float)side * YARD}, (phy_vec3){YARD, 4, 0.01f}, 0);
    }
    add_box(world, (phy_vec3){6, TERRACE / 2, 0}, (phy_vec3){2, TERRACE / 2, YARD}, 0);
    for (int i = 1; i <= 5; ++i) { /* 25 cm risers; the terrace is the sixth */
        const float top = 0.25f * (float)i;
        add_box(world, (phy_vec3){2.35f + 0.3f * (float)i, top / 2, STAIRS_Z}, (phy_vec3){0.15f, top / 2, 1}, 0);
    }
    add_ramp(world, RAMP_Z, 40 * DEGREE);
    add_ramp(world, STEEP_Z, 55 * DEGREE);

    /* Places to get stuck in: a sharp corner, a ball to wedge under, and a post near a wall. */
    add_box(world, (phy_vec3){-5.5f, 1.5f, -7.3f}, (phy_vec3){2.5f, 1.5f, 0.05f}, -15 * DEGREE);
    add_shape(world, PHY_STATIC, phy_shape_sphere(2), phy_pose_at(-5, 2, 0));
    add_shape(world, PHY_STATIC, phy_shape_cylinder(0.3f, 2), phy_pose_at(-4, 2, 7.15f));
}

static game start_game(const char *backend_name) {
    phy_world_def def = phy_world_def_default(phy_backend_load(backend_name));
    if (!def.backend) {
        stop_on_error(phy_last_error(), NULL);
    }
    def.on_error = stop_on_error;
    game playing = {.world = phy_world_create(&def)};
    build_level(playing.world);
    playing.lift =
        add_shape(playing.world, PHY_KINEMATIC, phy_shape_box((phy_vec3){1, 0.1f, 1}), phy_pose_at(3, 0, LIFT_Z));
    const phy_character_def hero = phy_character_def_default();
    playing.hero = phy_character_create(playing.world, &hero);
    return playing;
}

/* Holds the stick for some steps, and returns where the feet are then. */
static phy_vec3 play(game *playing, phy_vec3 stick, int steps) {
    playing->stick = stick;
    for (int i = 0; i < steps; ++i) {
        phy_world_step(playing->world);
    }
    return phy_character_state_of(playing->world, playing->hero).pose.position;
}

static bool walk_lane(game *playing, const char *name, float z, int steps, float expected_height) {
    phy_character_teleport(playing->world, playing->hero, phy_pose_at(0, 0, z));
    const phy_vec3 feet = play(playing, (phy_vec3){3, 0, 0}, steps);
    printf("%-16s ends at x = %.3f m, %.3f m up\n", name, feet.x, feet.y);
    return fabsf(feet.y - expected_height) < 0.002f;
}

static bool ride_lift(game *playing) {
    const bool boarded = walk_lane(playing, "onto the lift", LIFT_Z, 60, 0.1f);
    phy_body_set_linear_velocity(playing->world, playing->lift, (phy_vec3){0, TERRACE - 0.1f, 0});
    float worst_gap = 0;
    for (int i = 0; i < 60; ++i) {
        const float height = play(playing, phy_vec3_zero(), 1).y;
        worst_gap = fmaxf(worst_gap, fabsf(height - phy_body_pose(playing->world, playing->lift).position.y - 0.1f));
    }
    phy_body_set_linear_velocity(playing->world, playing->lift, phy_vec3_zero());
    const phy_vec3 feet = play(playing, (phy_vec3){3, 0, 0}, 60);
    printf("%-16s ends at x = %.3f m, %.3f m up; its feet were within %.2f mm of the deck\n", "off the lift", feet.x,
           feet.y, 1000 * worst_gap);
    phy_body_destroy(playing->world, playing->lift);
    return boarded && worst_gap < 0.002f && feet.x > 5 && fabsf(feet.y - TERRACE) < 0.002f;
}

static phy_vec3 heading(float angle, float speed) {
    return (phy_vec3){speed * cosf(angle), 0, speed * sinf(angle)};
}

/* Tries ways out, and rolls the world back after each. */
static bool can_leave(game *playing, phy_vec3 feet, phy_buffer *snapshot) {
    phy_world_save_light(playing->world, snapshot);
    bool left = false;
    for (int way = 0; way < 8 && !left; ++way) {
        left = phy_vec3_distance(play(playing, heading((float)way * 45 * DEGREE, 3), STEPS_A_MOVE), feet) > 0.15f;
        phy_world_restore(playing->world, snapshot->data, snapshot->size);
    }
    return left;
}

static float random_share(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (float)(*seed >> 8) / (float)(1 << 24);
}

static bool wander(game *playing, phy_vec3 path[RANDOM_MOVES]) {
    phy_character_teleport(playing->world, playing->hero, phy_pose_identity());
    phy_buffer snapshot = {0};
    phy_vec3 feet = phy_vec3_zero();
    uint32_t seed = 4;
    float angle = 0;
    int blocked = 0, stuck = 0, outside = 0;
    for (int move = 0; move < RANDOM_MOVES; ++move) {
        angle += 2 * random_share(&seed) - 1;
        if (random_share(&seed) < 0.03f) {
            phy_character_jump(playing->world, playing->hero, 5);
        }
        path[move] = play(playing, heading(angle, 1 + 14 * random_share(&seed)), STEPS_A_MOVE);
        if (phy_vec3_distance(path[move], feet) < 0.02f) {
            ++blocked;
            stuck += !can_leave(playing, path[move], &snapshot);
        }
        feet = path[move];
        outside += !(fabsf(feet.x) < YARD && fabsf(feet.z) < YARD && feet.y > -0.002f);
    }
    phy_buffer_free(&snapshot);
    printf("%d random moves: %d were blocked, %d of those stuck, and %d left the level\n", RANDOM_MOVES, blocked, stuck,
           outside);
    return stuck == 0 && outside == 0;
}

static bool run(const char *backend_name, phy_vec3 path[RANDOM_MOVES]) {
    printf("%s\n", backend_name);
    game playing = start_game(backend_name);
    phy_world_set_callbacks(playing.world, before_step, NULL, &playing);
    bool good = walk_lane(&playing, "25 cm stairs", STAIRS_Z, 120, TERRACE);
    good &= walk_lane(&playing, "40 degree ramp", RAMP_Z, 120, TERRACE);
    good &= walk_lane(&playing, "55 degree ramp", STEEP_Z, 120, 0);
    good &= ride_lift(&playing);
    good &= wander(&playing, path);
    phy_world_destroy(playing.world);
    return good;
}

int main(int argc, char **argv) {
    static phy_vec3 path[RANDOM_MOVES], other_path[RANDOM_MOVES];
    bool good = run(argc > 1 ? argv[1] : "builtin", path);
    for (int index = 2; index < argc; ++index) {
        good &= run(argv[index], other_path);
        int differing = 0;
        for (int move = 0; move < RANDOM_MOVES; ++move) {
            differing += phy_vec3_distance(path[move], other_path[move]) != 0;
        }
        printf("the paths differ at %d of %d points\n", differing, RANDOM_MOVES);
        good &= differing == 0;
    }
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
