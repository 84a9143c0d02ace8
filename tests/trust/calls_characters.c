#include "calls.h"

static phy_character character(player *p) {
    return (phy_character){some_id(p, CHARACTER)};
}

static phy_character_settings settings(player *p) {
    phy_character_settings made = phy_character_def_default().settings;
    if (chance(p, 2)) {
        made = (phy_character_settings){.radius = number(p, 0.1f, 0.5f),
                                        .height = number(p, 1, 2),
                                        .step_height = number(p, 0, 0.5f),
                                        .snap_distance = number(p, 0, 0.5f),
                                        .max_slope = number(p, 0.1f, 1.5f),
                                        .gravity_scale = chance(p, 4) ? 0 : number(p, 0.5f, 20),
                                        .max_fall_speed = number(p, 1, 100),
                                        .mass = number(p, 0, 100),
                                        .push_force = number(p, 0, 1000),
                                        .filter = filter(p)};
    }
    return made;
}

#define SETTERS(X)                                                                                                     \
    X(1, phy_character_destroy, character(p))                                                                          \
    X(12, phy_character_move, character(p), vector(p, 5), number(p, 0.001f, chance(p, 4) ? 1 : 0.03f))                 \
    X(2, phy_character_set_settings, character(p), settings(p))                                                        \
    X(1, phy_character_launch, character(p), vector(p, 10))                                                            \
    X(1, phy_character_teleport, character(p), pose(p))                                                                \
    X(1, phy_character_set_rotation, character(p), pose(p).rotation)
SETTERS(DEFINE_CALL)

/* Its parts are remembered too, so that other calls meddle with them. */
static phy_status character_create(player *p) {
    phy_character_def def = phy_character_def_default();
    def.pose.position = vector(p, 3);
    def.settings = settings(p);
    def.name = name(p);
    const phy_character made = phy_character_create(world(p), given(p, &def));
    if (made.id != 0 && chance(p, 2)) {
        const phy_body own = phy_character_body(p->world, made);
        phy_collider capsule = {0};
        phy_body_colliders(p->world, own, &capsule, 1);
        remember(p, BODY, own.id);
        remember(p, NODE, phy_body_node(p->world, own).id);
        remember(p, COLLIDER, capsule.id);
    }
    return created(p, CHARACTER, made.id);
}

static phy_status character_set_state(player *p) {
    phy_character_state state = {.size = sizeof state,
                                 .pose = pose(p),
                                 .velocity = vector(p, 5),
                                 .on_ground = chance(p, 2),
                                 .ground_velocity = vector(p, 2),
                                 .free_velocity = vector(p, 5),
                                 .skidding = chance(p, 2)};
    return phy_character_set_state(world(p), character(p), given(p, &state));
}

static phy_status character_jump(player *p) {
    const bool jumped = phy_character_jump(world(p), character(p), number(p, 1, 5));
    player_note(p, &jumped, sizeof jumped);
    return recorded();
}

static phy_status character_fits(player *p) {
    const bool fits = phy_character_fits(world(p), character(p), number(p, 1, 3));
    player_note(p, &fits, sizeof fits);
    return recorded();
}

static phy_status character_getters(player *p) {
    const phy_world *w = world(p);
    const phy_character c = character(p);
    READ(phy_character_body(w, c));
    READ(phy_character_settings_of(w, c));
    READ(phy_character_state_of(w, c));
    READ(phy_character_hits(w, c, required(p, (phy_hit[2]){0}), 2));
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(3, character_create, 0), CALL(1, character_jump, 0),
                                    CALL(1, character_set_state, 0), CALL(1, character_fits, 0),
                                    CALL(1, character_getters, 0)};

const call_topic character_calls = {calls, COUNT(calls), 3};
