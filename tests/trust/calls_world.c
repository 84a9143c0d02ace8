/* Time, settings, snapshots and backends. */
#include "backends.h"
#include "calls.h"

#include <string.h>

enum {
    CALM_STEPS = 12
};

#define SETTERS(X)                                                                                                     \
    X(2, phy_world_set_gravity, (phy_vec3){number(p, -1, 1), number(p, -12, 0), 0})                                    \
    X(1, phy_world_set_sleep_thresholds, (phy_sleep_thresholds){number(p, 0, 0.5f), number(p, 0, 1), number(p, 0, 1)}) \
    X(1, phy_world_set_min_bounce_speed, number(p, 0, 2))                                                              \
    X(2, phy_world_set_allow_sleep, !chance(p, 4))
SETTERS(DEFINE_CALL)

/* A call that was refused outright leaves the last one's events. */
static phy_status after_advancing(player *p, phy_status status) {
    if (status != PHY_ERROR_INVALID && status != PHY_ERROR_BUSY) {
        player_read_events(p);
    }
    return status;
}

static phy_status world_step(player *p) {
    phy_world *w = world(p);
    phy_status status = PHY_OK;
    for (int left = p->is_calm ? CALM_STEPS : 1; left > 0 && status == PHY_OK; left--) {
        status = after_advancing(p, phy_world_step(w));
    }
    return status;
}

static phy_status world_update(player *p) {
    return after_advancing(p, phy_world_update(world(p), number(p, 0, 0.05f)));
}

static phy_status world_reset(player *p) {
    const phy_status status = phy_world_reset(world(p));
    p->open_count = status == PHY_OK ? 0 : p->open_count;
    return status;
}

static phy_status world_set_fixed_dt(player *p) {
    return phy_world_set_fixed_dt(world(p), number(p, 1.0f / 240, 1.0f / 30));
}

static phy_status world_set_callbacks(player *p) {
    const phy_step_fn before = chance(p, 4) ? NULL : player_visit_step, after = chance(p, 4) ? NULL : player_visit_step;
    const phy_status status = phy_world_set_callbacks(world(p), before, after, p);
    if (status == PHY_OK) {
        p->before_step = before;
        p->after_step = after;
    }
    return status;
}

static phy_status world_set_contact_callbacks(player *p) {
    const bool before = p->controls_contacts;
    p->controls_contacts = !chance(p, 4);
    const phy_status status = phy_world_set_contact_callbacks(world(p), player_contact_callbacks(p));
    p->controls_contacts = status == PHY_OK ? p->controls_contacts : before;
    return status;
}

static phy_status world_set_backend(player *p) {
    const unsigned set = chance(p, 2) ? 0 : (unsigned)choice(p, OPTION_SETS);
    const backend_options options = options_for(p->backend, set);
    const phy_status status = phy_world_set_backend(world(p), required(p, (void *)p->backend), options_base(&options));
    p->options = status == PHY_OK ? set : p->options;
    return status;
}

static phy_status save(player *p, phy_buffer *snapshot) {
    return (chance(p, 2) ? phy_world_save : phy_world_save_light)(world(p), required(p, snapshot));
}

static phy_status world_save(player *p) {
    phy_buffer snapshot = {0};
    const phy_status status = save(p, &snapshot);
    phy_buffer_free(&snapshot);
    return status;
}

static phy_status world_restore(player *p) {
    phy_buffer snapshot = {0};
    phy_status status = save(p, &snapshot);
    if (status == PHY_OK) {
        const bool damaged = damage(p, &snapshot);
        status = phy_world_restore(p->world, snapshot.data, snapshot.size);
        player_expect(p, damaged || status != PHY_ERROR_FORMAT, "a snapshot can be restored");
        player_expect(p, status != PHY_OK || phy_world_restore_was_exact(p->world), "a world's own snapshot is exact");
    }
    phy_buffer_free(&snapshot);
    return status;
}

static phy_status world_release_saved_meshes(player *p) {
    return p->owes_restore ? PHY_OK : phy_world_release_saved_meshes(world(p));
}

/* Makes another world and destroys it, or from a callback tries to destroy this one. */
static phy_status world_create_and_destroy(player *p) {
    if (p->origin != FROM_GAME && p->origin != FROM_WORKER) {
        p->now.must_fail = true;
        return phy_world_destroy(p->world);
    }
    phy_world_def def = phy_world_def_default(chance(p, 4) ? NULL : p->backend);
    def.detached = chance(p, 2);
    def.dimension = (phy_dimension)choice(p, 2);
    def.gravity = vector(p, 10);
    def.fixed_dt = number(p, 0.001f, 0.1f);
    def.max_steps_per_update = choice(p, 8);
    def.required.determinism = (phy_determinism)choice(p, PHY_DETERMINISM_CROSS_PLATFORM);
    def.required.accuracy = (phy_accuracy)choice(p, PHY_ACCURACY_PRECISE);
    def.allocator = p->allocator;
    phy_world *other = phy_world_create(given(p, &def));
    const phy_status status = other ? phy_world_step(other) : recorded();
    player_expect(p, phy_world_destroy(other) == PHY_OK, "a world can be destroyed");
    return status;
}

static phy_status world_native(player *p) {
    const uint64_t id = chance(p, 4) ? 0 : some_id(p, (handle_kind)pick(p, JOINT + 1));
    p->now.must_fail = p->now.must_fail && !phy_node_is_valid(p->world, (phy_node){id}) &&
                       !phy_body_is_valid(p->world, (phy_body){id}) &&
                       !phy_collider_is_valid(p->world, (phy_collider){id}) &&
                       !phy_joint_is_valid(p->world, (phy_joint){id}); /* it takes an id of any kind */
    const char *backend = spoiled(p, 4) ? name(p) : phy_backend_name(p->backend);
    const void *native = phy_world_native(world(p), backend, (uint32_t)choice(p, 8), id);
    player_expect(p, (native != NULL) == (recorded() == PHY_OK), "a call gives an object or an error");
    return recorded();
}

static phy_status world_getters(player *p) {
    const phy_world *w = world(p);
    READ(phy_world_definition(w));
    READ(phy_world_check_editable(w));
    READ(phy_world_gravity(w));
    READ(phy_world_time(w));
    READ(phy_world_step_count(w));
    READ(phy_world_checksum(w));
    READ(phy_world_blend_factor(w));
    READ(phy_world_moved_bodies(w, &(size_t){0}));
    READ(phy_world_stats(w));
    READ(phy_world_restore_was_exact(w));
    READ(phy_world_event_count(w));
    READ(phy_world_nodes(w, (phy_node[2]){0}, 2));
    READ(phy_world_colliders(w, (phy_collider[2]){0}, 2));
    READ(phy_world_joints(w, (phy_joint[2]){0}, 2));
    READ(phy_world_bodies(w, required(p, (phy_body[2]){0}), 2));
    if (spoiled(p, 2)) {
        p->now.must_fail = true;
        READ(phy_world_event(w, phy_world_event_count(w)));
    }
    return recorded();
}

static phy_status report_error(player *p) {
    return phy_report_error(p->world, chance(p, 2) ? PHY_OK : PHY_ERROR_LIMIT, "the game's own failure: %s%n");
}

static phy_status backend_getters(player *p) {
    const char *const names[] = {phy_version(),
                                 phy_status_name((phy_status)choice(p, PHY_ERROR_FORMAT + 1)),
                                 phy_shape_type_name((phy_shape_type)choice(p, PHY_RECTANGLE + 1)),
                                 phy_joint_type_name((phy_joint_type)choice(p, PHY_TENDON + 1)),
                                 phy_feature_name(UINT64_C(1) << choice(p, 11)),
                                 phy_determinism_name((phy_determinism)choice(p, PHY_DETERMINISM_CROSS_PLATFORM + 1)),
                                 phy_accuracy_name((phy_accuracy)choice(p, PHY_ACCURACY_PRECISE + 1))};
    for (size_t i = 0; i < COUNT(names); i++) {
        player_expect(p, p->now.spoils || strlen(names[i]) > 0, "every value has a name");
    }
    const phy_backend *backend = phy_backend_load(spoiled(p, 2) ? name(p) : phy_backend_name(p->backend));
    const backend_options options = options_for(p->backend, (unsigned)choice(p, OPTION_SETS));
    p->now.must_fail = !backend;
    READ(phy_backend_name(backend));
    READ(phy_backend_engine_version(backend));
    READ(phy_backend_capabilities(backend, options_base(&options)));
    return recorded();
}

static const random_call calls[] = {SETTERS(LIST_CALL) CALL(30, world_step, ADVANCES),
                                    CALL(12, world_update, ADVANCES),
                                    CALL(1, world_reset, ADVANCES),
                                    CALL(1, world_set_fixed_dt, ADVANCES),
                                    CALL(1, world_set_callbacks, 0),
                                    CALL(1, world_set_contact_callbacks, 0),
                                    CALL(1, world_set_backend, ADVANCES),
                                    CALL(2, world_save, 0),
                                    CALL(2, world_restore, ADVANCES | READS_BYTES),
                                    CALL(1, world_release_saved_meshes, 0),
                                    CALL(1, world_create_and_destroy, WORLDLESS),
                                    CALL(1, world_native, 0),
                                    CALL(2, world_getters, 0),
                                    CALL(1, report_error, 0),
                                    CALL(1, backend_getters, WORLDLESS)};

const call_topic world_calls = {calls, COUNT(calls), 2};
