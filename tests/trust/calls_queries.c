/* Calls that only look: queries, contacts and debug drawing. Their answers are part of what a replay must match. */
#include "calls.h"

#include <stddef.h>

static bool accept(const phy_world *w, phy_collider c, void *context) {
    player_expect(context, phy_body_is_valid(w, phy_collider_body(w, c)), "a filter is asked about living colliders");
    return phy_collider_user_data(w, c) % 2 == 0;
}

/* `storage` holds the filter, unless that is NULL for the default. */
static const phy_query_filter *query_filter(player *p, phy_query_filter *storage) {
    *storage = phy_query_filter_default();
    storage->filter = chance(p, 2) ? filter(p) : storage->filter;
    storage->wide_filter = chance(p, 4) ? wide_filter(p) : storage->wide_filter;
    storage->group = group(p);
    storage->exclude.id = p->handles[BODY][pick(p, REMEMBERED)];
    storage->include_triggers = chance(p, 2);
    storage->accept = chance(p, 2) ? accept : NULL;
    storage->context = p;
    storage->size = spoiled(p, 20) ? 0 : storage->size;
    return chance(p, 3) ? NULL : storage;
}

#define FILTER query_filter(p, &(phy_query_filter){0})

static float reach(player *p) {
    return chance(p, 4) ? INFINITY : number(p, 0, 20);
}

static phy_status note_hits(player *p, size_t count, const phy_hit *hits, size_t capacity) {
    player_note(p, &count, sizeof count);
    for (size_t i = 0; i < count && i < capacity; i++) {
        player_expect(p, isfinite(hits[i].distance) && phy_collider_is_valid(p->world, hits[i].collider),
                      "a hit is on a living collider, at a finite distance");
        player_note(p, &hits[i], offsetof(phy_hit, surface));
    }
    return recorded();
}

static phy_status query_ray(player *p) {
    phy_hit hit;
    return note_hits(p, phy_query_ray(world(p), vector(p, 4), vector(p, 1), reach(p), FILTER, &hit), &hit, 1);
}

static phy_status query_ray_any(player *p) {
    return note_hits(p, phy_query_ray_any(world(p), vector(p, 4), vector(p, 1), reach(p), FILTER), NULL, 0);
}

static phy_status query_ray_all(player *p) {
    phy_hit hits[2];
    const size_t count =
        phy_query_ray_all(world(p), vector(p, 4), vector(p, 1), reach(p), FILTER, required(p, hits), 2);
    return note_hits(p, count, hits, 2);
}

static phy_status query_sweep(player *p) {
    phy_hit hit;
    return note_hits(p, phy_query_sweep(world(p), shape(p), pose(p), vector(p, 1), reach(p), FILTER, &hit), &hit, 1);
}

static phy_status query_sweep_all(player *p) {
    phy_hit hits[2];
    const size_t count =
        phy_query_sweep_all(world(p), shape(p), pose(p), vector(p, 1), reach(p), FILTER, required(p, hits), 2);
    return note_hits(p, count, hits, 2);
}

static phy_aabb bounds(player *p) {
    const phy_vec3 center = vector(p, 3);
    return phy_aabb_expand((phy_aabb){center, center}, reach(p));
}

static phy_status query_bounds(player *p) {
    phy_collider found[2] = {0};
    phy_query_bounds(world(p), bounds(p), required(p, found), COUNT(found));
    player_note(p, found, sizeof found);
    return recorded();
}

static phy_status collider_distance(player *p) {
    phy_hit hit;
    return note_hits(p, phy_collider_distance(world(p), collider(p), shape(p), pose(p), reach(p), &hit), &hit, 1);
}

static phy_status query_overlap(player *p) {
    phy_collider found[2] = {0};
    phy_query_overlap(world(p), shape(p), pose(p), FILTER, required(p, found), COUNT(found));
    player_note(p, found, sizeof found);
    return recorded();
}

static phy_status query_point(player *p) {
    phy_collider found[2] = {0};
    phy_query_point(world(p), vector(p, 3), FILTER, required(p, found), COUNT(found));
    player_note(p, found, sizeof found);
    return recorded();
}

static phy_status collider_closest_point(player *p) {
    const phy_vec3 point = phy_collider_closest_point(world(p), collider(p), vector(p, 3));
    player_expect(p, isfinite(point.x + point.y + point.z), "a closest point is finite");
    player_note(p, &point, sizeof point);
    return recorded();
}

static phy_status body_contacts(player *p) {
    phy_contact found[2];
    const size_t count = phy_body_contacts(world(p), body(p), required(p, found), COUNT(found));
    for (size_t i = 0; i < count && i < COUNT(found); i++) {
        player_note(p, &found[i], offsetof(phy_contact, triangle));
    }
    return recorded();
}

static phy_status trigger_bodies(player *p) {
    phy_body found[2] = {0};
    phy_trigger_bodies(world(p), collider(p), required(p, found), COUNT(found));
    player_note(p, found, sizeof found);
    return recorded();
}

static void draw_shape(const phy_drawn_shape *drawn, void *context) {
    player *p = context;
    player_expect(p, phy_collider_body(p->world, drawn->collider).id == drawn->body.id, "a drawn shape is its body's");
    player_note(p, &drawn->pose, sizeof drawn->pose);
}

static void draw_line(phy_vec3 from, phy_vec3 to, phy_draw_layer layer, void *context) {
    player_expect(context, isfinite(from.x + from.y + from.z + to.x + to.y + to.z) && (layer & PHY_DRAW_ALL),
                  "a drawn line is finite, and in a layer");
}

static phy_status world_debug_draw(player *p) {
    phy_debug_draw_def def = phy_debug_draw_def_default();
    def.layers = (uint32_t)choice(p, PHY_DRAW_ALL + 1);
    def.marker_size = number(p, 0.1f, 1);
    def.interpolate = chance(p, 2);
    def.bounds = bounds(p);
    def.shape = chance(p, 8) ? NULL : draw_shape;
    def.line = chance(p, 8) ? NULL : draw_line;
    def.context = p;
    return phy_world_debug_draw(world(p), given(p, &def));
}

static const random_call calls[] = {
    CALL(2, query_ray, 0),      CALL(1, query_ray_any, 0),          CALL(1, query_ray_all, 0),
    CALL(2, query_sweep, 0),    CALL(2, collider_distance, 0),      CALL(1, query_overlap, 0),
    CALL(1, query_point, 0),    CALL(1, collider_closest_point, 0), CALL(1, body_contacts, 0),
    CALL(1, trigger_bodies, 0), CALL(1, world_debug_draw, 0),       CALL(1, query_sweep_all, 0),
    CALL(1, query_bounds, 0)};

const call_topic query_calls = {calls, COUNT(calls), 3};
