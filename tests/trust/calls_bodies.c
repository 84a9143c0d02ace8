#include "calls.h"

#define SETTERS(X)                                                                                                     \
    X(4, phy_body_destroy, body(p))                                                                                    \
    X(3, phy_body_set_type, body(p), body_type(p))                                                                     \
    X(1, phy_body_set_damping, body(p), number(p, 0, 2), number(p, 0, 2))                                              \
    X(1, phy_body_set_gravity_scale, body(p), number(p, -0.2f, 2))                                                     \
    X(1, phy_body_set_speed_limits, body(p), number(p, 1, 100), number(p, 1, 100))                                     \
    X(2, phy_body_set_locks, body(p), (uint32_t)choice(p, 64))                                                         \
    X(1, phy_body_set_ccd, body(p), chance(p, 2))                                                                      \
    X(1, phy_body_set_allow_sleep, body(p), chance(p, 2))                                                              \
    X(1, phy_body_set_stay_events, body(p), chance(p, 2))                                                              \
    X(1, phy_body_set_hit_speed, body(p), number(p, 0, 3))                                                             \
    X(1, phy_body_set_user_data, body(p), pick(p, 100))                                                                \
    X(3, phy_body_set_enabled, body(p), !chance(p, 3))                                                                 \
    X(2, phy_body_set_pair_excluded, body(p), body(p), chance(p, 2))                                                   \
    X(1, phy_body_set_mass, body(p), number(p, 0, 100))
SETTERS(DEFINE_CALL)

static phy_status body_create(player *p) {
    phy_body_def def = body_def(p);
    const phy_body made = phy_body_create(world(p), given(p, &def));
    if (made.id != 0) {
        remember(p, NODE, phy_body_node(p->world, made).id);
    }
    return created(p, BODY, made.id);
}

static phy_status body_set_mass_properties(player *p) {
    const phy_mass_properties mass = {number(p, 1, 50),
                                      vector(p, 0.2f),
                                      {number(p, 1, 2), number(p, 1, 2), chance(p, 4) ? INFINITY : 1.5f},
                                      pose(p).rotation};
    return phy_body_set_mass_properties(world(p), body(p), chance(p, 4) ? NULL : &mass);
}

static phy_status body_find(player *p) {
    const phy_body found = phy_body_find(world(p), name(p));
    player_note(p, &found, sizeof found);
    return recorded();
}

static phy_status body_getters(player *p) {
    const phy_world *w = world(p);
    const phy_body b = body(p);
    READ(phy_body_definition(w, b));
    READ(phy_body_node(w, b));
    READ(phy_body_name(w, b));
    READ(phy_body_user_data(w, b));
    READ(phy_body_type_of(w, b));
    READ(phy_body_is_enabled(w, b));
    READ(phy_body_mass(w, b));
    READ(phy_body_mass_properties(w, b));
    READ(phy_body_center_of_mass(w, b));
    READ(phy_body_character(w, b));
    READ(phy_body_colliders(w, b, required(p, (phy_collider[2]){0}), 2));
    return recorded();
}

static phy_status body_is_pair_excluded(player *p) {
    const bool excluded = phy_body_is_pair_excluded(world(p), body(p), body(p));
    player_note(p, &excluded, sizeof excluded);
    return recorded();
}

static phy_status body_joints(player *p) {
    phy_joint found[2] = {0};
    phy_body_joints(world(p), body(p), required(p, found), COUNT(found));
    player_note(p, found, sizeof found);
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(14, body_create, 0),
                                    CALL(1, body_set_mass_properties, 0),
                                    CALL(1, body_find, 0),
                                    CALL(1, body_getters, 0),
                                    CALL(1, body_is_pair_excluded, 0),
                                    CALL(1, body_joints, 0)};

const call_topic body_calls = {calls, COUNT(calls), 1};
