/* A 2D level of chains and polygons. A character runs over hills, kicks a ball and jumps up through a ledge. */
#include "parts.h"

#include <math.h>

#define HALF_WIDTH 12.0f
#define RUNNING_SPEED 4.0f
#define JUMPING_SPEED 7.0f
#define LEDGE_X 9.0f
#define LEDGE_HEIGHT 2.0f

enum {
    BALL = SCENE_PLAYER + 1,
    HILL_POINTS = 49
};

static void add_outline(scene_instance *instance, const char *name, phy_body_type type, phy_mesh *mesh, phy_vec3 at) {
    scene_expect(instance, mesh != NULL);
    const phy_pose pose = phy_pose_make(at, phy_quat_identity());
    if (type == PHY_DYNAMIC) {
        scene_add_dynamic(instance, name, phy_shape_mesh(mesh), pose, 5);
    } else {
        scene_add_static(instance, name, phy_shape_mesh(mesh), pose);
    }
    phy_mesh_release(mesh);
}

/* One closed chain is the ground, the walls and the roof. Its left half has two hills. */
static void add_level(scene_instance *instance) {
    phy_vec2 points[HILL_POINTS + 3];
    for (int index = 0; index < HILL_POINTS; ++index) {
        const float share = (float)index / (HILL_POINTS - 1);
        points[index] = (phy_vec2){HALF_WIDTH * (share - 1), 0.35f * (1 - cosf(4 * PHY_PI * share))};
    }
    points[HILL_POINTS] = (phy_vec2){HALF_WIDTH, 0};
    points[HILL_POINTS + 1] = (phy_vec2){HALF_WIDTH, 8};
    points[HILL_POINTS + 2] = (phy_vec2){-HALF_WIDTH, 8};
    add_outline(instance, "level", PHY_STATIC, phy_mesh_create_chain(points, HILL_POINTS + 3, true), phy_vec3_zero());

    const phy_vec2 bowl[] = {{-3, 1}, {-2, -0.4f}, {2, -0.4f}, {3, 1}, {1.6f, 0}, {-1.6f, 0}};
    add_outline(instance, "bowl", PHY_STATIC, phy_mesh_create_polygon(bowl, 6), (phy_vec3){-5, 4, 0});

    phy_body_def body = phy_body_def_default(PHY_STATIC);
    body.name = "ledge";
    body.pose = phy_pose_at(LEDGE_X, LEDGE_HEIGHT - 0.1f, 0);
    phy_collider_def ledge = phy_collider_def_default(phy_shape_rectangle((phy_vec2){1.5f, 0.1f}));
    ledge.one_way = (phy_vec3){0, 1, 0};
    scene_add_defined(instance, &body, &ledge);
}

static void add_loose_shapes(scene_instance *instance) {
    const phy_vec2 arrow[] = {{-0.4f, -0.3f}, {0, -0.1f}, {0.4f, -0.3f}, {0, 0.4f}};
    for (int index = 0; index < 12; ++index) {
        const int row = index / 4;
        const phy_vec3 at = {-6.5f + (float)(index % 4) + 0.2f * (float)row, 5.2f + 0.9f * (float)row, 0};
        const phy_pose pose = phy_pose_make(at, phy_quat_identity());
        if (index % 3 == 0) {
            add_outline(instance, "arrow", PHY_DYNAMIC, phy_mesh_create_polygon(arrow, 4), at);
        } else if (index % 3 == 1) {
            scene_add_dynamic(instance, "circle", phy_shape_circle(0.3f), pose, 5);
        } else {
            scene_add_dynamic(instance, "rectangle", phy_shape_rectangle((phy_vec2){0.35f, 0.2f}), pose, 5);
        }
    }
    instance->bodies[BALL] = scene_add_dynamic(instance, "ball", phy_shape_circle(0.5f), phy_pose_at(3, 0.5f, 0), 2);
}

static void build(scene_instance *instance) {
    add_level(instance);
    add_loose_shapes(instance);
    phy_character_def def = phy_character_def_default();
    def.name = "player";
    def.pose.position = (phy_vec3){1 - HALF_WIDTH, 0.3f, 0};
    def.settings.height = 1.4f;
    const phy_character player = phy_character_create(instance->world, &def);
    scene_expect(instance, player.id != 0);
    instance->bodies[SCENE_PLAYER] = phy_character_body(instance->world, player);
}

static void play(const scene_instance *instance, const scene_keys *keys) {
    const phy_character player = phy_body_character(instance->world, instance->bodies[SCENE_PLAYER]);
    if (keys->action) {
        phy_character_jump(instance->world, player, JUMPING_SPEED);
    }
    phy_character_move(instance->world, player, (phy_vec3){RUNNING_SPEED * keys->right, 0, 0},
                       phy_world_definition(instance->world).fixed_dt);
}

static void control(const scene_instance *instance) {
    const phy_vec3 feet = phy_body_pose(instance->world, instance->bodies[SCENE_PLAYER]).position;
    const bool is_there = feet.x > LEDGE_X;
    play(instance, &(scene_keys){.right = is_there ? 0 : 1, .action = is_there && feet.y < 1});
}

/* The player stands on the ledge, having kicked the ball on, and nothing has left the level. */
static bool check(const scene_instance *instance) {
    const phy_vec3 feet = phy_body_pose(instance->world, instance->bodies[SCENE_PLAYER]).position;
    const scene_survey survey = scene_take_survey(instance->world);
    return fabsf(feet.y - LEDGE_HEIGHT) < 0.05f && survey.lowest > 0.1f && survey.farthest < HALF_WIDTH &&
           survey.mean_height > 3 && phy_body_pose(instance->world, instance->bodies[BALL]).position.x > 5;
}

const scene_type scene_platformer = {
    .name = "platformer",
    .description = "A 2D level of chains and polygons: a character runs over hills and jumps up through a ledge",
    .dimension = PHY_2D,
    .seconds = 8,
    .camera = {{0, 4, 22}, {0, 3.5f, 0}},
    .keys = "Left and right arrows run, Enter jumps",
    .build = build,
    .control = control,
    .play = play,
    .check = check,
};
