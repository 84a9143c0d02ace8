/* A 2D game: a level of chains, shapes with mass by area, and a player who runs up a hill and jumps through a ledge.
 * Each figure is checked against mechanics. Usage: platformer_2d [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81f
#define STEP (1.0 / 60)

enum {
    FLAT_SEGMENTS = 60
};

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static bool check(const char *what, float value, float expected, float tolerance) {
    printf("%-48s %8.3f, expected %8.3f\n", what, value, expected);
    return fabsf(value - expected) <= tolerance;
}

static phy_body add(phy_world *world, phy_body_type type, float x, float y, phy_collider_def collider) {
    phy_body_def def = phy_body_def_default(type);
    def.pose = phy_pose_at(x, y, 0);
    const phy_body body = phy_body_create(world, &def);
    phy_collider_create(world, body, &collider);
    phy_mesh_release(collider.shape.mesh); /* the collider holds its own reference */
    return body;
}

/* Level ground from x = 0 to 30 in many short segments, a hill of 1 in 4, and a plateau with a ledge 2 m above it. */
static void add_level(phy_world *world) {
    phy_vec2 points[FLAT_SEGMENTS + 3];
    for (int index = 0; index <= FLAT_SEGMENTS; ++index) {
        points[index] = (phy_vec2){0.5f * (float)index, 0};
    }
    points[FLAT_SEGMENTS + 1] = (phy_vec2){42, 3};
    points[FLAT_SEGMENTS + 2] = (phy_vec2){60, 3};
    add(world, PHY_STATIC, 0, 0,
        phy_collider_def_default(phy_shape_mesh(phy_mesh_create_chain(points, FLAT_SEGMENTS + 3, false))));

    const phy_vec2 ends[] = {{-2, 0}, {2, 0}};
    phy_collider_def ledge = phy_collider_def_default(phy_shape_mesh(phy_mesh_create_chain(ends, 2, false)));
    ledge.one_way = (phy_vec3){0, 1, 0};
    add(world, PHY_STATIC, 46, 5, ledge);
}

static bool try_shapes(phy_world *world) {
    const phy_vec2 outline[] = {{0, 0}, {2, 0}, {2, 0.5f}, {0.5f, 0.5f}, {0.5f, 1}, {0, 1}}; /* a sled, and concave */
    phy_collider_def def = phy_collider_def_default(phy_shape_mesh(phy_mesh_create_polygon(outline, 6)));
    def.material.density = 20; /* kg/m^2 */
    def.material.friction = 0;
    const phy_body sled = add(world, PHY_DYNAMIC, 1, 0, def);
    phy_body_set_linear_velocity(world, sled, (phy_vec3){10, 0, 0});

    const float sine = 1 / sqrtf(17), cosine = 4 * sine;
    const phy_body wheel =
        add(world, PHY_DYNAMIC, 40, 2.5f + 0.5f / cosine, phy_collider_def_default(phy_shape_circle(0.5f)));
    for (int step = 0; step < 120; ++step) {
        phy_world_step(world);
    }
    bool passed = check("The sled's mass, kg", phy_body_mass(world, sled), 20 * 1.25f, 0.001f);
    passed &= check("Its speed after 40 joins, m/s", phy_body_linear_velocity(world, sled).x, 10, 0.02f);
    passed &= check("A disc's speed after 2 s on the hill, m/s",
                    phy_vec3_length(phy_body_linear_velocity(world, wheel)), 2 * (2.0f / 3) * GRAVITY * sine, 0.05f);

    /* A ray from a camera picks what is under the pointer. */
    const phy_vec3 eye = {20, 5, 30}, pointer = phy_pose_transform(phy_body_pose(world, sled), (phy_vec3){1, 0.25f, 0});
    phy_hit hit = {0};
    phy_query_ray(world, eye, phy_vec3_sub(pointer, eye), INFINITY, NULL, &hit);
    passed &= check("Where a click on the sled lands, m", hit.point.x, 22, 0.05f);
    phy_body_destroy(world, sled);
    phy_body_destroy(world, wheel);
    return passed;
}

static phy_vec3 run(phy_world *world, phy_character player, float speed) {
    phy_character_move(world, player, (phy_vec3){speed, 0, 0}, STEP);
    phy_world_step(world);
    return phy_body_pose(world, phy_character_body(world, player)).position;
}

static bool try_player(phy_world *world) {
    phy_character_def def = phy_character_def_default();
    def.pose.position.x = 20;
    const phy_character player = phy_character_create(world, &def);
    phy_vec3 feet = def.pose.position;
    int steps_in_the_air = 0;
    for (int step = 0; step < 600 && feet.x < 46; ++step) {
        feet = run(world, player, 6);
        steps_in_the_air += !phy_character_state_of(world, player).ground.body.id;
    }
    bool passed = check("The player's height under the ledge, m", feet.y, 3, 0.03f);
    passed &= check("Steps in the air on the way there", (float)steps_in_the_air, 0, 0);

    phy_character_jump(world, player, 7);
    float peak = 0;
    for (int step = 0; step < 90; ++step) {
        feet = run(world, player, 0);
        peak = fmaxf(peak, feet.y);
    }
    passed &= check("The top of a jump through the ledge, m", peak, 3 + 7 * 7 / (2 * GRAVITY), 0.08f);
    return check("The player's height on the ledge, m", feet.y, 5, 0.03f) && passed;
}

int main(int argc, char **argv) {
    phy_world_def def = phy_world_def_default(phy_backend_load(argc > 1 ? argv[1] : "builtin"));
    def.dimension = PHY_2D;
    def.on_error = stop_on_error;
    phy_world *world = phy_world_create(&def);
    add_level(world);
    bool passed = try_shapes(world);
    passed &= try_player(world);
    phy_world_destroy(world);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
