/* Contact control, layers and groups: ice, a belt, a trampoline, a ledge to drop through and a door for one team.
 * Each is checked against mechanics. Usage: contact_rules [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81f

/* A material's `surface` is the game's own number, and comes with each contact. */
enum {
    PLAIN,
    ICE,
    BELT,
    TRAMPOLINE,
    LEDGE
};

/* A collider's user data. */
enum {
    RED_TEAM = 1,
    BLUE_TEAM
};

typedef struct game {
    phy_body dropping; /* the player who holds the down key */
} game;

static void stop_on_error(phy_error error, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* Only the door opts in to this, so it comes first. */
static bool stops_other_teams(const phy_world *world, phy_collider door, phy_collider other, void *context) {
    (void)context;
    return phy_collider_user_data(world, other) != phy_collider_user_data(world, door);
}

static void apply_surface(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    const game *state = context;
    if (contact->surface == ICE) {
        contact->friction = 0.05f;
    } else if (contact->surface == BELT) {
        contact->surface_velocity = (phy_vec3){2, 0, 0};
    } else if (contact->surface == TRAMPOLINE) {
        contact->restitution = 0.9f;
    } else if (contact->surface == LEDGE) {
        contact->enabled = contact->other_body.id != state->dropping.id;
    }
}

static phy_body add(phy_world *world, phy_body_type type, phy_vec3 at, const phy_collider_def *collider) {
    phy_body_def def = phy_body_def_default(type);
    def.pose.position = at;
    const phy_body body = phy_body_create(world, &def);
    phy_collider_create(world, body, collider);
    return body;
}

/* Its top is at `height`, in the lane at `z`. */
static void add_floor(phy_world *world, float height, float z, uint32_t surface) {
    phy_collider_def def = phy_collider_def_default(phy_shape_box((phy_vec3){20, 0.1f, 2}));
    def.material.surface = surface;
    def.contact_control = surface == PLAIN ? 0 : PHY_CONTROL_CONTACTS;
    add(world, PHY_STATIC, (phy_vec3){0, height - 0.1f, z}, &def);
}

static phy_collider_def crate(void) {
    return phy_collider_def_default(phy_shape_box((phy_vec3){0.25f, 0.25f, 0.25f}));
}

static void run(phy_world *world, float seconds) {
    for (long step = lroundf(60 * seconds); step > 0; --step) {
        phy_world_step(world);
    }
}

static bool check(const char *what, float value, float expected) {
    printf("%-52s %7.3f, expected %7.3f\n", what, value, expected);
    return fabsf(value - expected) < 0.02f * fabsf(expected);
}

static bool try_surfaces(phy_world *world) {
    add_floor(world, 0, 0, ICE);
    add_floor(world, 0, 5, BELT);
    add_floor(world, 0, 10, TRAMPOLINE);
    const phy_collider_def box = crate(), ball = phy_collider_def_default(phy_shape_sphere(0.25f));
    const phy_body skater = add(world, PHY_DYNAMIC, (phy_vec3){0, 0.25f, 0}, &box);
    const phy_body parcel = add(world, PHY_DYNAMIC, (phy_vec3){0, 0.25f, 5}, &box);
    const phy_body jumper = add(world, PHY_DYNAMIC, (phy_vec3){0, 0.25f + GRAVITY / 2, 10}, &ball);
    phy_body_set_linear_velocity(world, skater, (phy_vec3){3, 0, 0});
    run(world, 1.9f); /* the jumper falls for 1 s, and rises for 0.9 s */
    bool passed =
        check("Speed lost on ice, m/s", 3 - phy_body_linear_velocity(world, skater).x, 0.05f * GRAVITY * 1.9f);
    passed &= check("Speed on the belt, m/s", phy_body_linear_velocity(world, parcel).x, 2);
    passed &= check("Height of the bounce, m", phy_body_pose(world, jumper).position.y - 0.25f, 0.81f * GRAVITY / 2);
    return passed;
}

static bool try_ledge(phy_world *world, game *state) {
    add_floor(world, 0, 15, PLAIN);
    add_floor(world, 2, 15, LEDGE);
    const phy_collider_def box = crate();
    const phy_body player = add(world, PHY_DYNAMIC, (phy_vec3){0, 2.25f, 15}, &box);
    run(world, 2);
    const bool stood = check("Height on the ledge, m", phy_body_pose(world, player).position.y, 2.25f);
    state->dropping = player;
    phy_body_wake(world, player); /* a sleeping pair is not asked about */
    run(world, 1.5f);
    return check("Height after dropping through it, m", phy_body_pose(world, player).position.y, 0.25f) && stood;
}

/* Fires a ball at a wall 2 m away, and returns where it is 0.1 s later. */
static float shoot(phy_world *world, float z, const phy_collider_def *wall, const phy_collider_def *shot) {
    add(world, PHY_STATIC, (phy_vec3){2, 0, z}, wall);
    const phy_body ball = add(world, PHY_DYNAMIC, (phy_vec3){0, 0, z}, shot);
    phy_body_set_linear_velocity(world, ball, (phy_vec3){100, 0, 0});
    run(world, 0.1f);
    return phy_body_pose(world, ball).position.x;
}

static bool try_walls(phy_world *world) {
    const phy_collider_def plain = phy_collider_def_default(phy_shape_box((phy_vec3){0.1f, 2, 2}));
    phy_collider_def wall = plain, shot = phy_collider_def_default(phy_shape_sphere(0.1f));
    wall.contact_control = PHY_CONTROL_PAIRS;
    wall.user_data = shot.user_data = RED_TEAM;
    bool passed = check("A red shot passes the red door, m", shoot(world, 20, &wall, &shot), 10);
    shot.user_data = BLUE_TEAM;
    passed &= check("A blue shot stops at it, m", shoot(world, 25, &wall, &shot), 1.8f);

    /* A rule that layers or a group can state needs no callback. */
    wall = plain;
    wall.wide_filter.membership = PHY_LAYER(40);
    passed &= check("A shot stops at a wall on layer 40, m", shoot(world, 30, &wall, &shot), 1.8f);
    shot.wide_filter.mask = ~PHY_LAYER(40);
    passed &= check("One that masks that layer out passes, m", shoot(world, 35, &wall, &shot), 10);
    wall.group = shot.group = 1;
    passed &= check("Unless both are in one positive group, m", shoot(world, 40, &wall, &shot), 1.8f);
    return passed;
}

int main(int argc, char **argv) {
    game state = {0};
    phy_world_def def = phy_world_def_default(phy_backend_load(argc > 1 ? argv[1] : "builtin"));
    def.on_error = stop_on_error;
    def.contact_callbacks = (phy_contact_callbacks){stops_other_teams, apply_surface, &state};
    phy_world *world = phy_world_create(&def);
    bool passed = try_surfaces(world);
    passed &= try_ledge(world, &state);
    passed &= try_walls(world);
    phy_world_destroy(world);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
