#include "player.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>
#include <xxhash.h>

void player_expect(const player *p, bool condition, const char *rule) {
    if (!condition) {
        fail_msg("seed %" PRIu64 ", call %" PRIu64 " (%s): %s. Last error: %s", p->seed, p->calls, p->call_name, rule,
                 phy_last_error().message);
    }
}

unsigned pick(player *p, unsigned count) {
    p->random++;
    const uint64_t share = XXH3_64bits_withSeed(&p->random, sizeof p->random, p->seed);
    return count > 1 ? (unsigned)(share % count) : 0;
}

bool chance(player *p, unsigned one_in) {
    return pick(p, one_in) == 0;
}

float number(player *p, float least, float most) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, -1, 0, 0, 2e12f, 1e-30f, 1e-6f, 3e4f, 1e11f};
    if (p->spoils && chance(p, 6)) {
        return odd[pick(p, COUNT(odd))];
    }
    return least + (most - least) * (float)pick(p, 1001) / 1000;
}

phy_vec3 vector(player *p, float size) {
    phy_vec3 v;
    v.x = number(p, -size, size);
    v.y = number(p, -size, size);
    v.z = p->is_flat && !p->spoils ? 0 : number(p, -size, size);
    return v;
}

int choice(player *p, int count) {
    return p->spoils && chance(p, 6) ? count : (int)pick(p, (unsigned)count);
}

static bool is_valid(const phy_world *world, handle_kind kind, uint64_t id) {
    switch (kind) {
    case NODE:
        return phy_node_is_valid(world, (phy_node){id});
    case BODY:
        return phy_body_is_valid(world, (phy_body){id});
    case COLLIDER:
        return phy_collider_is_valid(world, (phy_collider){id});
    case JOINT:
        return phy_joint_is_valid(world, (phy_joint){id});
    default:
        return phy_character_is_valid(world, (phy_character){id});
    }
}

uint64_t some_id(player *p, handle_kind kind) {
    const unsigned first = pick(p, REMEMBERED);
    uint64_t id = p->handles[kind][first];
    for (unsigned i = 1; i < REMEMBERED && !p->spoils && !is_valid(p->world, kind, id); i++) {
        id = p->handles[kind][(first + i) % REMEMBERED];
    }
    id = id != 0 ? id : UINT64_MAX - pick(p, 1000); /* "none" has a meaning to some calls */
    p->used_stale = p->used_stale || !is_valid(p->world, kind, id);
    return id;
}

void remember(player *p, handle_kind kind, uint64_t id) {
    if (id != 0) {
        player_expect(p, is_valid(p->world, kind, id), "a new handle is valid");
        for (unsigned i = 0; i < REMEMBERED; i++) {
            player_expect(p, p->handles[kind][i] != id, "an id is not issued twice");
        }
        p->handles[kind][pick(p, REMEMBERED)] = id;
    }
}

static void add_history(player *p, const void *bytes, size_t size) {
    p->history = XXH3_64bits_withSeed(bytes, size, p->history);
}

static void pair_up(player *p, const phy_event *event) {
    const bool of_trigger = event->type == PHY_TRIGGER_ENTER || event->type == PHY_TRIGGER_EXIT;
    const open_event key = {of_trigger ? event->collider_a.id : event->body_a.id, event->body_b.id};
    size_t at = 0;
    while (at < p->open_count && (p->open[at].a != key.a || p->open[at].b != key.b)) {
        at++;
    }
    if (event->type == PHY_CONTACT_BEGIN || event->type == PHY_TRIGGER_ENTER) {
        player_expect(p, at == p->open_count && at < MAX_OPEN, "a begin or enter comes once");
        p->open[p->open_count++] = key;
    } else if (event->type != PHY_JOINT_BREAK) {
        player_expect(p, at < p->open_count, "a stay, hit, end or exit follows a begin or enter");
    }
    if (event->type == PHY_CONTACT_END || event->type == PHY_TRIGGER_EXIT) {
        p->open[at] = p->open[--p->open_count];
    }
}

void read_events(player *p) {
    for (size_t i = 0; i < phy_world_event_count(p->world); i++) {
        const phy_event *event = phy_world_event(p->world, i);
        const uint64_t ids[] = {event->type,          event->body_a.id,     event->body_b.id,
                                event->collider_a.id, event->collider_b.id, event->joint.id};
        const float values[] = {event->point.x, event->point.y, event->normal.y, event->impulse, event->approach_speed};
        player_expect(p, isfinite(values[0] + values[1] + values[2] + values[4]) && event->impulse >= 0,
                      "an event's values are numbers");
        add_history(p, ids, sizeof ids);
        add_history(p, values, sizeof values);
        pair_up(p, event);
    }
}

static const random_call *some_call(player *p) {
    unsigned total = 0;
    for (size_t i = 0; i < random_call_count; i++) {
        total += random_calls[i].weight;
    }
    const random_call *call = random_calls;
    for (unsigned left = pick(p, total); left >= call->weight; call++) {
        left -= call->weight;
    }
    return call;
}

void player_call(player *p) {
    const random_call *call = some_call(p);
    p->calls++;
    p->call_name = call->name;
    p->spoils = chance(p, 10);
    p->used_stale = false;
    const bool audited = (p->spoils || p->audits_all) && (!call->advances || p->in_callback);
    const uint64_t before = audited ? fingerprint(p->world) : 0;
    const unsigned errors_before = p->errors_heard;
    phy_clear_error();
    call->make(p);
    const phy_error error = phy_last_error();
    add_history(p, &error.status, sizeof error.status);
    p->out_of_memory += error.status == PHY_ERROR_OUT_OF_MEMORY;
    if (call->advances && !p->in_callback) {
        return;
    }
    player_expect(p, !p->used_stale || error.status != PHY_OK, "a stale handle is refused");
    player_expect(p, !call->advances || error.status == PHY_ERROR_BUSY, "a callback cannot advance the world");
    if (error.status != PHY_OK) {
        player_expect(p, strlen(error.message) > 10 && p->errors_heard > errors_before,
                      "a failure has a message, and on_error hears it");
        player_expect(p, !audited || fingerprint(p->world) == before, "a failed call changes nothing");
    }
}

static void hear_error(phy_error error, void *context) {
    (void)error;
    ((player *)context)->errors_heard++;
}

static void play_in_step(phy_world *world, double dt, void *context) {
    (void)world;
    (void)dt;
    player *p = context;
    if (p->plays_in_steps && chance(p, 2)) {
        p->in_callback = true;
        player_call(p);
        p->in_callback = false;
        phy_clear_error();
    }
}

bool player_start(player *p, const phy_backend *backend, uint64_t seed, phy_allocator allocator) {
    *p = (player){.seed = seed, .call_name = "start", .is_flat = seed % 8 == 7};
    phy_world_def def = phy_world_def_default(backend);
    def.dimension = p->is_flat ? PHY_2D : PHY_3D;
    def.before_step = def.after_step = play_in_step;
    def.on_error = hear_error;
    def.context = p;
    def.allocator = allocator;
    p->world = phy_world_create(&def);
    if (!p->world) {
        return false;
    }
    const phy_body_def ground = phy_body_def_default(PHY_STATIC);
    phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    plane.pose.position.y = -3;
    const phy_body floor = phy_body_create(p->world, &ground);
    return floor.id != 0 && phy_collider_create(p->world, floor, &plane).id != 0;
}
