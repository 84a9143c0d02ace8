#include "calls.h"

#define SETTERS(X)                                                                                                     \
    X(2, phy_node_destroy, node(p))                                                                                    \
    X(4, phy_node_set_local_pose, node(p), pose(p))                                                                    \
    X(3, phy_node_set_world_pose, node(p), pose(p))                                                                    \
    X(2, phy_node_set_scale, node(p), scale(p))                                                                        \
    X(5, phy_node_set_parent, node(p), chance(p, 2) ? node(p) : parent(p), (phy_keep)choice(p, 2))                     \
    X(1, phy_node_set_name, node(p), name(p))                                                                          \
    X(1, phy_node_set_user_data, node(p), pick(p, 100))                                                                \
    X(1, phy_node_attach, node(p), 1, spoiled(p, 4) ? SIZE_MAX : pick(p, 100))
SETTERS(DEFINE_CALL)

static phy_status node_create(player *p) {
    phy_node_def def = phy_node_def_default();
    def.parent = parent(p);
    def.pose = pose(p);
    def.scale = scale(p);
    def.name = name(p);
    return created(p, NODE, phy_node_create(world(p), given(p, &def)).id);
}

static phy_status node_find(player *p) {
    const phy_node found = phy_node_find(world(p), parent(p), name(p));
    player_note(p, &found, sizeof found);
    return recorded();
}

static phy_status node_getters(player *p) {
    const phy_world *w = world(p);
    const phy_node n = node(p);
    READ(phy_node_local_pose(w, n));
    READ(phy_node_world_pose(w, n));
    READ(phy_node_interpolated_pose(w, n));
    READ(phy_node_scale(w, n));
    READ(phy_node_world_scale(w, n));
    READ(phy_node_parent(w, n));
    READ(phy_node_first_child(w, n));
    READ(phy_node_next_sibling(w, n));
    READ(phy_node_body(w, n));
    READ(phy_node_name(w, n));
    READ(phy_node_user_data(w, n));
    READ(phy_node_attachment(w, n, pick(p, 2), NULL));
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(4, node_create, 0), CALL(1, node_find, 0),
                                    CALL(2, node_getters, 0)};

const call_topic node_calls = {calls, COUNT(calls), 2};
