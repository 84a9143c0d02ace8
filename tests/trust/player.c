#include "player.h"

#include "arguments.h"
#include "backends.h"
#include "calls.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>
#include <xxhash.h>

enum {
    TASK_THREADS = 3
};

void player_expect(const player *p, bool condition, const char *rule) {
    if (!condition) { /* printed here, since cmocka loses a message from the worker's thread */
        fprintf(stderr, "seed %" PRIu64 ", call %" PRIu64 " (%s): %s. Last error: %s\n", p->seed, p->calls,
                p->now.call ? p->now.call->name : "none", rule, phy_last_error().message);
        fail();
    }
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
    case VEHICLE:
        return phy_vehicle_is_valid(world, (phy_vehicle){id});
    case WATER:
        return phy_water_is_valid(world, (phy_water){id});
    case RAGDOLL:
        return phy_ragdoll_is_valid(world, (phy_ragdoll){id});
    case CHARACTER:
        return phy_character_is_valid(world, (phy_character){id});
    default:
        return phy_rig_is_valid(world, (phy_rig){id});
    }
}

uint64_t some_id(player *p, handle_kind kind) {
    const uint64_t *known = p->handles[spoiled(p, 10) ? pick(p, KIND_COUNT) : kind];
    const unsigned first = pick(p, REMEMBERED);
    const bool takes_any = spoiled(p, 2);
    uint64_t id = known[first];
    for (unsigned i = 1; i < REMEMBERED && !takes_any && !is_valid(p->world, kind, id); i++) {
        id = known[(first + i) % REMEMBERED];
    }
    id = id != 0 ? id : UINT64_MAX - pick(p, 1000); /* "none" has a meaning to some calls */
    p->now.must_fail = p->now.must_fail || !is_valid(p->world, kind, id);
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

void player_note(player *p, const void *bytes, size_t size) {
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

void player_note_event(player *p, const phy_event *event) {
    const uint64_t ids[] = {event->type,          event->body_a.id, event->body_b.id,   event->collider_a.id,
                            event->collider_b.id, event->joint.id,  event->user_data_a, event->user_data_b};
    const float values[] = {event->point.x, event->point.y, event->normal.y, event->impulse, event->approach_speed};
    player_expect(p, isfinite(values[0] + values[1] + values[2] + values[4]) && event->impulse >= 0,
                  "an event's values are numbers");
    player_note(p, ids, sizeof ids);
    player_note(p, values, sizeof values);
    pair_up(p, event);
}

void player_read_events(player *p) {
    for (size_t i = 0; i < phy_world_event_count(p->world); i++) {
        player_note_event(p, phy_world_event(p->world, i));
    }
}

void player_get_set(player *p) {
    p->out_of_memory += recorded() == PHY_ERROR_OUT_OF_MEMORY;
    p->is_in_library = false;
    p->now.fingerprint = p->now.audited ? fingerprint(p) : 0;
    p->now.step_count = phy_world_step_count(p->world);
    p->now.calls = p->calls;
    p->now.errors_heard = p->errors_heard;
    p->is_in_library = true;
    phy_clear_error();
}

/* Callbacks, and the steps of an update before the one that failed, change the world in their own right. */
static bool owes_no_change(const player *p, phy_error error) {
    const attempt *now = &p->now;
    return now->audited && p->calls == now->calls && phy_world_step_count(p->world) == now->step_count &&
           !((now->call->traits & ANIMATES) && strstr(error.message, "at most 1e12"));
}

static void judge(player *p, phy_status status) {
    const attempt *now = &p->now;
    const unsigned traits = now->call->traits;
    const phy_error error = phy_last_error();
    player_expect(p, status == error.status, "a call returns the status that it records");
    player_expect(p, !now->must_fail || status != PHY_OK, "a stale handle or a NULL pointer is refused");
    player_expect(p, !(traits & ADVANCES) || p->origin == FROM_GAME || status != PHY_OK,
                  "a callback cannot advance the world");
    player_expect(p, (traits & READS_BYTES) || status != PHY_ERROR_FORMAT, "no call damages what the kit keeps");
    if (status != PHY_OK) {
        const bool unheard = now->unheard || (traits & WORLDLESS) || p->origin == FROM_ON_ERROR;
        player_expect(p, strlen(error.message) > 10 && (unheard || p->errors_heard > now->errors_heard),
                      "a failure has a message, and on_error hears it");
        char rule[256]; /* with the error, which a getter may replace */
        snprintf(rule, sizeof rule, "a failed call changes nothing (%s)", error.message);
        player_expect(p, !owes_no_change(p, error) || fingerprint(p) == now->fingerprint, rule);
    }
    player_expect(p, p->origin != FROM_CONTACT || fingerprint(p) == now->fingerprint,
                  "a contact callback cannot change the world");
}

static phy_status make(player *p, const random_call *call, bool spoils) {
    const size_t meshes_before = p->mesh_count;
    p->calls++;
    p->now = (attempt){call, spoils,
                       .audited = spoils || p->audits_all || (call->traits & ADVANCES) || p->origin == FROM_CONTACT};
    phy_clear_error();
    player_get_set(p);
    const phy_status status = call->make(p);
    p->is_in_library = false;
    judge(p, status);
    player_note(p, &status, sizeof status);
    p->out_of_memory += status == PHY_ERROR_OUT_OF_MEMORY;
    while (p->mesh_count > meshes_before) {
        phy_mesh_release(p->meshes[--p->mesh_count]);
    }
    return status;
}

phy_status player_make(player *p, const random_call *call) {
    return make(p, call, false);
}

/* Each seed favours one topic, so that rare calls also come close together. */
static const random_call *some_call(player *p) {
    const call_topic *topic = call_topics[chance(p, 4) ? p->seed / 2 % call_topic_count : pick(p, call_topic_count)];
    while (!chance(p, topic->rarity)) {
        topic = call_topics[pick(p, call_topic_count)];
    }
    unsigned total = 0;
    for (size_t i = 0; i < topic->count; i++) {
        total += topic->calls[i].weight;
    }
    const random_call *call = topic->calls;
    for (unsigned left = pick(p, total); left >= call->weight; call++) {
        left -= call->weight;
    }
    return call;
}

phy_status player_call(player *p) {
    const random_call *call = some_call(p);
    while (p->origin == FROM_WORKER && (call->traits & ADVANCES)) { /* it is the game's part not to */
        call = some_call(p);
    }
    return make(p, call, chance(p, 10));
}

void player_call_from(player *p, origin from) {
    const attempt outer = p->now;
    const origin outer_origin = p->origin;
    p->origin = from;
    player_call(p);
    p->origin = outer_origin;
    p->now = outer;
    p->is_in_library = true;
    phy_clear_error();
}

static void hear_error(phy_error error, void *context) {
    (void)error;
    player *p = context;
    p->errors_heard++;
    if (p->plays_in_callbacks && p->is_in_library && chance(p, 4)) {
        player_call_from(p, FROM_ON_ERROR);
    }
}

void player_visit_step(phy_world *world, double dt, void *context) {
    (void)world;
    (void)dt;
    player *p = context;
    if (p->plays_in_callbacks && chance(p, 2)) {
        player_call_from(p, FROM_STEP);
    }
}

static bool accept_pair(const phy_world *world, phy_collider collider, phy_collider other, void *context) {
    player *p = context;
    player_expect(p, phy_collider_body(world, collider).id != phy_collider_body(world, other).id,
                  "a pair is of two bodies");
    if (p->now.call && !(p->now.call->traits & ADVANCES)) { /* a character or a rig asks often, in no fixed order */
        return (collider.id + other.id + phy_world_step_count(world)) % 4 != 0;
    }
    return !chance(p, 4);
}

static void modify_contact(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    player *p = context;
    player_expect(
        p, isfinite(contact->point.x + contact->separation) && fabsf(phy_vec3_length(contact->normal) - 1) < 0.01f,
        "a pending contact has a point and a normal");
    player_note(p, contact, offsetof(phy_pending_contact, enabled));
    contact->enabled = !chance(p, 4);
    contact->friction = chance(p, 4) ? (float)pick(p, 3) : contact->friction;
    contact->restitution = chance(p, 4) ? 0.5f : contact->restitution;
    contact->surface_velocity.x += chance(p, 4) ? 1 : 0;
    if (p->plays_in_callbacks && chance(p, 2)) {
        player_call_from(p, FROM_CONTACT);
    }
}

phy_contact_callbacks player_contact_callbacks(player *p) {
    return p->controls_contacts ? (phy_contact_callbacks){accept_pair, modify_contact, p} : (phy_contact_callbacks){0};
}

/* Runs them last first, as if on several threads. No result may show it. */
static void run_tasks(phy_task_fn task, uint32_t count, void *data, void *context) {
    (void)context;
    for (uint32_t i = count; i-- > 0;) {
        task(i, i % TASK_THREADS, data);
    }
}

phy_world *player_create_world(player *p) {
    static const double rates[] = {60, 60, 60, 30, 240};
    const backend_options options = options_for(p->backend, p->options);
    phy_world_def def = phy_world_def_default(p->backend);
    def.backend_options = options_base(&options);
    def.dimension = p->is_flat ? PHY_2D : PHY_3D;
    def.fixed_dt = 1 / rates[p->seed % COUNT(rates)];
    def.before_step = p->before_step;
    def.after_step = p->after_step;
    def.on_error = hear_error;
    def.context = p;
    def.contact_callbacks = player_contact_callbacks(p);
    def.allocator = p->allocator;
    def.task_runner = (phy_task_runner){p->lends_tasks ? run_tasks : NULL, TASK_THREADS, NULL};
    return phy_world_create(&def);
}

bool player_start(player *p, const phy_backend *backend, uint64_t seed, phy_allocator allocator) {
    *p = (player){.allocator = allocator,
                  .backend = backend,
                  .before_step = player_visit_step,
                  .after_step = player_visit_step,
                  .controls_contacts = true,
                  .seed = seed,
                  .is_flat = seed % 7 == 6,
                  .is_calm = seed % 17 == 0};
    p->world = player_create_world(p);
    if (!p->world) {
        return false;
    }
    const phy_body_def ground = phy_body_def_default(PHY_STATIC);
    phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    plane.pose.position.y = -3;
    const phy_body floor = phy_body_create(p->world, &ground);
    return floor.id != 0 && phy_collider_create(p->world, floor, &plane).id != 0;
}
